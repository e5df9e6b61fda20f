import pickle
from pathlib import Path

import gestalt3d as g
import pytest
from gestalt3d import demo
from numpy.testing import assert_array_equal
from rosbags.highlevel import AnyReader


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags") / "table"
    demo.write_bag(folder)
    return folder


def test_frames_are_what_was_recorded(bag):
    assert g.topics(bag) == [
        g.Topic("/camera/points", "sensor_msgs/msg/PointCloud2", 3, True)
    ]
    first, last = g.read_bag(bag, frames=slice(None, None, 2))
    last = pickle.loads(pickle.dumps(last))
    assert (first.index, last.index, last.frame_id) == (0, 2, "camera_optical")
    assert (last.stamp, last.stamp_ns) == (1_700_000_002, 1_700_000_002 * 10**9)
    for shape in (last, g.read(bag, frame=2)):
        assert_array_equal(shape.points, demo.scan(2).reshape(-1, 3))
    with pytest.raises(ValueError, match="`frame`"):
        g.segment(bag)
    with pytest.raises(ValueError, match="/camera/points"):
        g.read_bag(bag, "/absent")


def test_a_message_a_frame_and_the_command_agree(bag, command):
    with AnyReader([bag]) as reader:
        connection, _, data = next(reader.messages())
        message = reader.deserialize(data, connection.msgtype)
    lines = command("classify", "--scene", bag, "--frame=0")
    for points in (message, next(g.read_bag(bag))):
        found = [(own.label, own.center.tolist()) for own in g.classify_scene(points)]
        assert found == [(line["label"], line["center"]) for line in lines]


def test_a_bag_that_was_cut_off_gives_its_whole_frames_first(bag):
    [file] = bag.glob("*.mcap")
    Path("cut.mcap").write_bytes(file.read_bytes()[:-100_000])
    frames = g.read_bag("cut.mcap")
    assert [next(frames).index, next(frames).index] == [0, 1]
    with pytest.raises(ValueError, match="cut.mcap"):
        next(frames)
    assert list(frames) == []
