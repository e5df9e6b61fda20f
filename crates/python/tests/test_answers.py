"""The package gives the command's answers, and true ones where the truth is known."""

from dataclasses import asdict
from pathlib import Path

import gestalt3d as g
import numpy as np
import pytest
from gestalt3d import demo
from numpy.testing import assert_allclose, assert_array_equal


def assert_same(prediction, line):
    own = {key: value for key, value in asdict(prediction).items() if value is not None}
    assert own == {key: line[key] for key in own} and prediction.label == line["label"]


def same_bytes(first, second):
    return Path(first).read_bytes() == Path(second).read_bytes()


@pytest.mark.parametrize(
    "options", [{}, {"up": "-y", "seed": 3}, {"model": "orion", "up": "1,0,0"}]
)
def test_classify(command, blob, options):
    g.write("blob.pcd", blob)
    g.write("part.ply", demo.bracket())
    g.write("few.xyz", blob[:5])
    files = ["blob.pcd", "part.ply", "few.xyz"]
    lines = command(
        "classify", *files, *(f"--{key}={value}" for key, value in options.items())
    )
    for points, line in zip([blob, "part.ply", blob[:5]], lines, strict=True):
        assert_same(g.classify(points, **options), line)


def test_a_camera_s_view_is_classified_as_its_file_is(command, table):
    depth = np.where(g.segment(table).mask == 1, table[..., 2], 0)
    np.save("view.npy", depth)
    view = g.read(depth, intrinsics=(320, 320, 159.5, 119.5))
    for model in (g.Model().name, "furniture"):
        [line] = command(
            "classify", "view.npy", "--intrinsics=320,320,159.5,119.5", "--model", model
        )
        assert_same(g.classify(view, model=model), line)


def test_views_explanations_and_embeddings(command, blob):
    halves = [blob[blob[:, 0] > 0], blob[blob[:, 1] > 0]]
    for name, points in zip(["a.ply", "b.ply"], halves):
        g.write(name, points)
    with pytest.warns(match="view 1 is left out: too small"):
        joined = g.classify_views([halves[0], blob[:5], halves[1]])
    assert_same(joined, *command("classify", "a.ply", "b.ply", "--views"))
    for kind in ("png", "ply"):
        why = g.explain(halves[0], f"ours.{kind}")
        [line] = command("explain", "a.ply", "-o", f"theirs.{kind}")
        assert same_bytes(f"ours.{kind}", f"theirs.{kind}")
    assert_same(why.prediction, line)
    assert (why.patches.tolist(), why.pairs.tolist()) == (
        line["patches"],
        line["pairs"],
    )
    assert len(why.weights) == len(why.points) == len(halves[0])
    command("describe", "a.ply", "--descriptor=embedding", "-o", "out.npy")
    assert_array_equal(g.embedding(halves[0]), np.load("out.npy")[0])


@pytest.mark.parametrize(
    "options", [{}, {"support": "none", "tolerance": 0.02, "min_points": 7}]
)
def test_scenes(command, table, options):
    np.save("table.npy", table.reshape(-1, 3))
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    lines = command(
        "classify",
        "--scene",
        "table.npy",
        "--mask=mask.npy",
        "--picture=theirs.png",
        *flags,
    )
    scene = g.classify_scene(table, picture="ours.png", **options)
    assert_array_equal(scene.mask.ravel(), np.load("mask.npy"))
    assert same_bytes("ours.png", "theirs.png") and len(scene) > 0
    for own, line in zip(scene, lines, strict=True):
        assert_same(own.prediction, line)
        for key in ("center", "size", "axes"):
            assert getattr(own, key).tolist() == line[key]


def test_touching_things_can_be_kept_together(command, samples):
    scene = samples / "pcl/milk_cartoon_all_small_clorox.pcd"
    command("segment", scene, "--keep-touching", "--unit=m", "--mask=mask.npy")
    mask = g.segment(scene, keep_touching=True, unit="m").mask
    assert_array_equal(mask, np.load("mask.npy"))


def test_segment_writes_the_command_s_files(command, table):
    np.save("table.npy", table.reshape(-1, 3))
    command("segment", "table.npy", "-o", "theirs", "--upright")
    g.segment("table.npy", "ours", upright=True)
    with pytest.raises(FileExistsError, match="force=True"):
        g.segment(table, "ours", name="table")
    g.segment(table, "ours", name="table", upright=True, force=True)
    names = sorted(file.name for file in Path("ours").iterdir())
    assert names == sorted(file.name for file in Path("theirs").iterdir())
    assert {"table-003.ply", "table.png"} <= set(names)
    assert all(same_bytes(f"ours/{name}", f"theirs/{name}") for name in names)


def test_a_real_room_and_a_real_street(command, samples):
    [depth] = (samples / "sunrgbd/img_0063/depth").iterdir()
    lines = command("classify", "--scene", depth, "--mask=mask.npy")
    room = g.classify_scene(g.read(depth))
    assert room.support == "room" and [own.label for own in room] == [
        line["label"] for line in lines
    ]
    assert_array_equal(room.mask, np.load("mask.npy"))
    scan = samples / "kitti/000001.bin"
    lines = command("detect", scan, "--min-score=0.3")
    cars = g.detect(np.fromfile(scan, "f4").reshape(-1, 4), min_score=0.3)
    assert cars and [(car.score, car.center.tolist(), car.yaw) for car in cars] == [
        (line["score"], line["center"], line["yaw"]) for line in lines
    ]


def test_teach(command):
    random = np.random.default_rng(2)
    sides = {"slab": [1, 1, 0.2], "rod": [1, 0.15, 0.15]}
    examples = {
        name: [
            random.uniform(-1, 1, (500, 3)).astype("f4")
            * np.float32(own)
            * np.float32(random.uniform(0.7, 1.3, 3))
            for _ in range(4)
        ]
        for name, own in sorted(sides.items())
    }
    for name, clouds in examples.items():
        Path("parts", name).mkdir(parents=True)
        for number, cloud in enumerate(clouds):
            g.write(f"parts/{name}/{number}.ply", cloud)
    [line] = command("teach", "parts", "-o", "theirs.safetensors")
    Path("parts/rod/bad.ply").write_text("ply")
    with pytest.warns(match="left out: .*bad.ply"):
        from_folder = g.teach("parts")
    for taught in (from_folder, g.teach(examples)):
        taught.model.save("ours.safetensors")
        assert same_bytes("ours.safetensors", "theirs.safetensors")
        assert taught.accuracy == line["accuracy"]
        assert {name: asdict(own) for name, own in taught.classes.items()} == line[
            "classes"
        ]
    for model in (taught.model, "ours.safetensors"):
        assert g.classify(examples["rod"][0], model=model).label == "rod"


def test_models(command):
    for model, line in zip(g.models(), command("models"), strict=True):
        keys = ("name", "classes", "accuracy", "metric", "method", "dataset", "terms")
        assert [getattr(model, key) for key in keys] == [line[key] for key in keys]
        assert (model.name == g.Model().name) == line["default"]


@pytest.mark.parametrize(
    "name", ["normals", "lrf", "shot", "fpfh", "esf", "pairs", "patches", "voxels"]
)
def test_describe(command, blob, name):
    g.write("blob.ply", blob)
    [line] = command(
        "describe",
        "blob.ply",
        "--descriptor",
        name,
        "--neighbors=14",
        "--seed=5",
        "-o",
        "out.npy",
    )
    assert_array_equal(g.describe(blob, name, neighbors=14, seed=5), np.load("out.npy"))
    assert line["radius"] in (None, g.support_radius(blob))


def test_convert_and_sample(command):
    g.write("part.ply", demo.bracket())
    command("convert", "part.ply", "theirs.npy", "--points=100", "--seed=4")
    g.convert("part.ply", "ours.npy", points=100, seed=4)
    assert same_bytes("ours.npy", "theirs.npy")
    assert_array_equal(g.sample(demo.bracket(), 100, seed=4), np.load("theirs.npy"))
    with pytest.warns(match="only the mesh's vertices"):
        g.convert("part.ply", "part.pcd")


def test_all_that_is_attached_survives_a_file(blob):
    attached = {
        "normals": blob[::-1],
        "colors": (blob * 200 + 128).astype("u1"),
        "intensity": blob[:, 0],
        "viewpoint": (1, 2, 3),
    }
    g.write("all.ply", g.Shape(blob, **attached))
    for name, values in attached.items():
        assert_array_equal(getattr(g.read("all.ply"), name), values)


def test_poses_are_true(table):
    [found] = g.locate(demo.bracket(), table, part_scale=0.001, picture="found.png")
    assert_allclose(found.pose, np.linalg.inv(demo.camera(0)), atol=0.01)
    assert_array_equal(
        g.locate(g.Part(demo.bracket(), 0.001), table)[0].pose, found.pose
    )
    second, true = demo.scan(1), np.linalg.inv(demo.camera(0)) @ demo.camera(1)
    for initial in (None, true.round(2)):
        assert_allclose(
            g.register(second, table, initial=initial).pose, true, atol=0.01
        )
    assert_allclose(
        g.transform(second, true), second @ true[:3, :3].T + true[:3, 3], atol=1e-6
    )


def test_downsampling_and_clustering_by_pencil():
    points = [[0.25, 0, 0], [5, 5, 5], [-0.25, 0, 0], [0.75, 0.5, 0], [np.nan, 0, 0]]
    centroids, inverse = g.downsample(points, 1, return_inverse=True)
    assert centroids.tolist() == [[0.5, 0.25, 0], [5, 5, 5], [-0.25, 0, 0]]
    assert inverse.tolist() == [0, 1, 2, 0, -1]
    assert g.cluster(points, 0.75).tolist() == [1, 2, 1, 1, 0]
    assert g.cluster(points, 0.75, min_points=2).tolist() == [1, 0, 1, 1, 0]
