"""Bad input gets ValueError or OSError, with a message that speaks Python."""

from contextlib import suppress
from pathlib import Path

import gestalt3d as g
import numpy as np
import pytest
from gestalt3d import demo

REFUSALS = {
    "real numbers, not NoneType": lambda p: g.normals(None),
    "real numbers, not complex": lambda p: g.normals(p.astype(complex)),
    "real numbers, not dict": lambda p: g.normals({}),
    "does not hold points": lambda p: g.normals(p[:, :2]),
    "batch of clouds": lambda p: g.normals(p.reshape(2, 2, -1, 3)),
    "list of clouds": lambda p: g.classify([p, p]),
    "neighbours is 2": lambda p: g.normals(p, 2),
    "-1 is negative": lambda p: g.normals(p, -1),
    "too large for a count or a seed": lambda p: g.classify(p, seed=2**64),
    "`radius` is NaN": lambda p: g.fpfh(p, np.nan),
    "`voxel` is 0": lambda p: g.downsample(p, 0),
    "`voxel` is too small": lambda p: g.downsample(p, 1e-12),
    "`tolerance` is too small": lambda p: g.cluster(p, 1e-12),
    "`clearance` is -1": lambda p: g.segment(p, clearance=-1),
    "`viewpoint` must be three": lambda p: g.normals(p, viewpoint=[1, 2]),
    "none of the descriptors": lambda p: g.describe(p, "sift"),
    "needs a cloud that has normals": lambda p: g.shot(p, own_normals=True),
    '`up` is "0,0,0"': lambda p: g.classify(p, up=(0, 0, 0)),
    '`unit` is "yard"': lambda p: g.detect(p, unit="yard"),
    "expected plane, ground or none": lambda p: g.segment(p, support="floor"),
    "`min_score` is 2": lambda p: g.detect(p, min_score=2),
    "no such model": lambda p: g.classify(p, model="nothing"),
    "use it with `classify_scene`": lambda p: g.classify(p, model="rooms"),
    "not a detector's": lambda p: g.detect(p, model="orion"),
    "single=True": lambda p: g.classify(demo.scan(0)),
    "gestalt3d.sample": lambda p: g.detect(demo.bracket()),
    "part_scale=0.001": lambda p: g.locate(demo.bracket(), p),
    "already scaled": lambda p: g.locate(g.Part(p), p, part_scale=2),
    "a rotation": lambda p: g.register(p, p, initial=np.diag([2, 2, 2, 1])),
    "4 x 4": lambda p: g.transform(p, np.eye(3)),
    "uses vertex 5000": lambda p: g.read(g.Shape(p, [[0, 1, 5000]])),
    "`triangles` must be": lambda p: g.Shape(p, [[0, 1, -1]]),
    "`normals` must have the shape": lambda p: g.Shape(p, normals=p[1:]),
    "no views": lambda p: g.classify_views([]),
    "must be a list": lambda p: g.classify_views("a.ply"),
    "example 1 of `b`": lambda p: g.teach({"a": [p, p], "b": [p, p[:5]]}),
    "must end in .png": lambda p: g.segment(p, picture="out.jpg"),
    "files are written": lambda p: g.write("out.txt", p),
    "columns count from 1": lambda p: g.read(p, columns=[0, 1, 2]),
    "threads is 0": lambda p: g.set_threads(0),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(blob, message):
    with pytest.raises(ValueError, match=message):
        REFUSALS[message](blob)


def test_files(blob):
    for call in (g.read, g.segment, g.Model, g.teach, g.topics):
        with pytest.raises(FileNotFoundError, match="absent.mcap"):
            call("absent.mcap")
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        g.write("absent/out.ply", blob)
    Path("a --b.dat").write_text("1 2 3\n")
    with pytest.raises(
        ValueError, match=r"^a --b.dat: .* with `format` \(see gestalt3d.read\)"
    ):
        g.classify("a --b.dat")
    assert g.read("a --b.dat", format="xyz").points.tolist() == [[1, 2, 3]]


def test_no_output_replaces_an_input_or_another_kind_of_file(blob):
    g.write("blob.ply", blob)
    Path("notes.png").write_text("mine")
    before = Path("blob.ply").read_bytes()
    for call in (
        lambda: g.convert("blob.ply", "blob.ply", points=5),
        lambda: g.explain("blob.ply", "blob.ply"),
        lambda: g.Model().save("blob.ply"),
        lambda: g.segment(blob, picture="notes.png"),
    ):
        with pytest.raises(ValueError, match="would replace"):
            call()
    assert (Path("blob.ply").read_bytes(), Path("notes.png").read_text()) == (
        before,
        "mine",
    )


def test_degenerate_clouds_never_panic(blob):
    clouds = [
        blob[:0],
        blob[:1],
        blob[:2],
        np.ones((200, 3)),
        blob[:200] * [1, 0, 0],
        blob[:200] * [1, 1, 0],
    ]
    clouds += [blob[:200] * scale for scale in (1e-40, 1e-20, 1e14, 1e30)]
    clouds += [blob[:200].astype("f8") * 1e300, np.vstack([blob[:200], [1e14, 0, 0]])]
    clouds += [g.Shape(np.zeros((3, 3)), [[0, 1, 2]])]
    calls = [
        g.classify,
        g.classify_scene,
        g.detect,
        g.explain,
        g.embedding,
        g.Part,
        g.support_radius,
    ]
    calls += [
        g.normals,
        g.fpfh,
        g.shot,
        g.esf,
        lambda p: g.describe(p, "patches"),
        lambda p: g.describe(p, "voxels"),
    ]
    calls += [
        lambda p: g.register(p, p),
        lambda p: g.register(p, blob, initial=np.eye(4)),
    ]
    calls += [
        lambda p: g.downsample(p, 0.1),
        lambda p: g.cluster(p, 0.1),
        lambda p: g.sample(p, 9),
    ]
    for cloud in clouds:
        for call in calls:
            # A panic would be a RuntimeError.
            with suppress(ValueError):
                repr(call(cloud))
