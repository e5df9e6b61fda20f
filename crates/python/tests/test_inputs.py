"""Every kind of input gives the answer of a plain array, in the caller's rows."""

import array
import os
from pathlib import Path
from types import SimpleNamespace

import gestalt3d as g
import numpy as np
import pytest
import trimesh
from gestalt3d import demo
from numpy.testing import assert_allclose, assert_array_equal


def unaligned(points):
    return np.frombuffer(b"\0" + points.tobytes(), "f4", offset=1).reshape(-1, 3)


class Tensor:
    """Like PyTorch's, when it carries a gradient."""

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, False)

    def numpy(self):
        assert not self.attached
        return self.values


FORMS = {
    "half": lambda p: p.astype("f2"),
    "double": lambda p: p.astype("f8"),
    "long double": lambda p: p.astype(np.longdouble),
    "big-endian": lambda p: p.astype(">f4"),
    "by columns": np.asfortranarray,
    "a view": lambda p: np.hstack([p, p])[:, :3],
    "backwards": lambda p: p[::-1].copy()[::-1],
    "unaligned": unaligned,
    "lists": lambda p: p.tolist(),
    "a tensor": Tensor,
    "transposed": lambda p: p.T,
    "with intensity": lambda p: np.hstack([p, p[:, :1] ** 2]),
    "records": lambda p: np.rec.fromarrays(p.T[::-1], names="z,y,x"),
    "a shape": g.Shape,
    "trimesh": trimesh.PointCloud,
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_cloud_agree(blob, form):
    points = FORMS[form](blob)
    assert_array_equal(g.read(points).points, blob)
    assert_array_equal(g.normals(points), g.normals(blob))
    assert_allclose(g.downsample(points, 0.125), g.downsample(blob, 0.125), atol=1e-7)


def test_integers_and_paths(blob):
    whole = np.rint(blob * 1000)
    for dtype in ("i2", "i4", "i8"):
        assert_array_equal(g.normals(whole.astype(dtype)), g.normals(whole))
    g.write("blöb.ply", blob)
    for path in ("blöb.ply", Path("blöb.ply"), os.fsencode("blöb.ply")):
        assert_array_equal(g.normals(path), g.normals(blob))


@pytest.mark.parametrize("blank", [np.nan, np.inf, 0.0, np.ma.masked])
def test_missing_rows_keep_their_place(blob, blank):
    gone = np.random.default_rng(1).random(len(blob)) < 0.3
    gone[[0, 1, -1]] = True
    points = np.ma.array(blob, copy=True) if blank is np.ma.masked else blob.copy()
    points[gone] = blank
    for rows, filler in [
        (g.normals, np.nan),
        (lambda p: g.fpfh(p, 0.1), np.nan),
        (lambda p: g.shot(p, 0.1), np.nan),
        (lambda p: g.describe(p, "lrf", radius=0.1), np.nan),
        (lambda p: g.shot(blob, 0.1, keypoints=p), np.nan),
        (lambda p: g.cluster(p, 0.03), 0),
        (lambda p: g.downsample(p, 0.1, return_inverse=True)[1], -1),
        (lambda p: g.transform(p, np.eye(4)).points, np.nan),
    ]:
        found = rows(points)
        assert_array_equal(found[~gone], rows(blob[~gone]))
        assert_array_equal(found[gone], filler)


def test_an_organised_cloud_keeps_its_shape(table):
    flat = table.reshape(-1, 3)
    assert_array_equal(g.normals(table), g.normals(flat).reshape(240, 320, 3))
    padded = np.dstack([table, np.ones((240, 320), "f4")])
    records = np.rec.fromarrays(np.moveaxis(table, 2, 0), names="x,y,z")
    mask = g.segment(flat).mask.reshape(240, 320)
    for form in (table, padded, records):
        scene = g.segment(form)
        assert_array_equal(scene.mask, mask)
    assert len(scene) >= 3 and not mask[np.isnan(table[..., 0])].any()
    for own in scene:
        assert_array_equal(own.indices, np.flatnonzero(mask == own.number))


@pytest.mark.parametrize("rows", [0, 50])
def test_a_sensor_that_saw_nothing(rows):
    points = np.full((rows, 3), np.nan)
    assert_array_equal(g.normals(points), points)
    assert g.fpfh(points).shape == (rows, 33) and g.shot(points).shape == (rows, 352)
    assert g.downsample(points, 1).shape == (0, 3)
    assert g.cluster(points, 1).tolist() == [0] * rows
    assert_array_equal(g.normals(np.full((rows, 4), np.nan)), points)
    scene = g.classify_scene(points)
    assert (len(scene), scene.mask.tolist()) == (0, [0] * rows)
    assert g.detect(points) == [] and g.locate(demo.bracket(), points) == []
    with pytest.raises(ValueError, match="no points"):
        g.classify(points)


def test_map_coordinates_lose_nothing(blob):
    shift = np.array([512_000.0, 5_403_000.0, 200.0])
    far = blob + shift
    assert_allclose(g.normals(far, viewpoint=shift), g.normals(blob), atol=1e-3)
    near = g.downsample(blob.astype("f8"), 2**-10)
    assert_allclose(g.downsample(far, 2**-10) - shift, near, rtol=0, atol=1e-8)


def test_a_depth_image_ignores_the_files_around_it():
    depth = np.full((20, 30), 2000, "u2")
    depth[0, 0] = 0
    for camera in [(10, 20, 5, 4), [[10, 0, 5], [0, 20, 4], [0, 0, 1]]]:
        points = g.read(depth, intrinsics=camera).points
        assert points.shape == (20, 30, 3) and np.isnan(points[0, 0]).all()
        assert_allclose(points[14, 25], [4, 1, 2])
    assert g.segment(g.read(0 * depth, intrinsics=camera)).mask.shape == (20, 30)
    Path("intrinsics.txt").write_text("1 1 0 0")
    with pytest.raises(ValueError, match="`intrinsics`"):
        g.read(depth)


@pytest.mark.parametrize(
    "container", [bytes, list, lambda data: array.array("B", data)]
)
def test_a_message_with_padding_and_other_fields(container):
    names = {
        "intensity": (">u2", 4, 0),
        "x": (">f8", 8, 3),
        "y": (">f4", 7, 11),
        "z": (">f4", 7, 15),
    }
    formats, codes, offsets = zip(*names.values())
    layout = {
        "names": list(names),
        "formats": formats,
        "offsets": offsets,
        "itemsize": 20,
    }
    rows = np.array(
        [(9, 1, 2, 3), (8, np.nan, 0, 0), (7, 4, 5, 6), (6, 7, 8, 9)], layout
    )
    message = SimpleNamespace(
        header=SimpleNamespace(frame_id="camera_optical_frame"),
        height=2,
        width=2,
        fields=[
            SimpleNamespace(name=name, offset=offset, datatype=code, count=1)
            for name, offset, code in zip(names, offsets, codes)
        ],
        is_bigendian=True,
        point_step=20,
        row_step=44,
        data=container(rows[:2].tobytes() + bytes(4) + rows[2:].tobytes() + bytes(4)),
    )
    shape = g.read(message)
    assert_array_equal(shape.points, [[1, 2, 3], [np.nan] * 3, [4, 5, 6], [7, 8, 9]])
    assert_array_equal(shape.intensity, [9, np.nan, 7, 6])
    assert shape.up == (0, -1, 0) and g.cluster(message, 10).tolist() == [1, 0, 1, 1]
    message.data = message.data[:50]
    with pytest.raises(ValueError, match="cannot hold"):
        g.read(message)
    message.width = -1
    with pytest.raises(ValueError, match="PointCloud2"):
        g.read(message)


def test_trimesh_s_meshes_and_scenes():
    part = demo.bracket()
    mesh = trimesh.Trimesh(part.points, part.triangles, process=False)
    assert g.classify(mesh) == g.classify(part)
    mesh.visual.vertex_colors = [10, 20, 30, 255]
    assert (g.read(mesh).colors == [10, 20, 30]).all()
    scene = trimesh.Scene()
    scene.add_geometry(
        mesh, transform=trimesh.transformations.translation_matrix([0, 0, 5])
    )
    assert g.read(scene).bounds.tolist() == [[0, 0, 5], [150, 80, 95]]


def test_open3d_s_clouds_and_meshes(blob):
    open3d = pytest.importorskip(
        "open3d", reason="Open3D is too large to install for every run"
    )
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(blob))
    cloud.estimate_normals()
    cloud.paint_uniform_color([1, 0, 0.2])
    for own in (cloud, open3d.t.geometry.PointCloud.from_legacy(cloud)):
        shape = g.read(own)
        assert_array_equal(shape.points, blob)
        assert_allclose(shape.normals, cloud.normals, atol=1e-6)
        assert (shape.colors == [255, 0, 51]).all()
    for own in (cloud.points, open3d.core.Tensor(blob)):
        assert_array_equal(g.read(own).points, blob)
    mesh = open3d.geometry.TriangleMesh.create_torus()
    for own in (mesh, open3d.t.geometry.TriangleMesh.from_legacy(mesh)):
        assert_array_equal(g.read(own).triangles, mesh.triangles)
    for own in (open3d.geometry.PointCloud(), open3d.t.geometry.PointCloud()):
        assert g.normals(own).shape == (0, 3)


def test_a_mesh_with_a_missing_vertex_keeps_its_numbers():
    points = [[np.nan] * 3, [0, 0, 0], [1, 0, 0], [0, 1, 0]]
    mesh = g.read(g.Shape(points, [[0, 1, 2], [1, 2, 3]]))
    assert mesh.triangles.tolist() == [[1, 2, 3]]
    assert_array_equal(mesh.points, points)
    assert repr(mesh) == "Shape(4 points, 1 missing, 1 triangles)"
