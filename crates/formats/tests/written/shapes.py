"""Writes the E57, GLB and LAS files in this folder, each with another project's library.

To write them again: pip install pye57 trimesh laspy lazrs, and run this file.
"""

from pathlib import Path
from typing import Any

import laspy
import numpy as np
import pye57
import trimesh

HERE = Path(__file__).parent
POINTS = np.array([[1.0, 0, 0], [0, 2, 0], [0, 0, 3]])
COLORS = np.array([[255, 0, 10], [0, 128, 20], [1, 2, 3]], np.uint8)


def write_e57() -> None:
    """One scan as it is, and one turned a quarter about z and moved onto a map."""
    file = pye57.E57(str(HERE / "scans.e57"), mode="w")
    names = ["cartesianX", "cartesianY", "cartesianZ"]
    names += ["colorRed", "colorGreen", "colorBlue"]
    data = dict(zip(names, [*POINTS.T, *COLORS.T], strict=True))
    data["intensity"] = np.array([5.0, 6, 7])
    file.write_scan_raw(data)
    data["cartesianInvalidState"] = np.array([0, 2, 0], np.int8)
    rotation = np.array([0.7071, 0, 0, 0.7071])
    file.write_scan_raw(data, rotation=rotation, translation=np.array([5e5, 54e5, 200]))
    file.close()


def write_glb() -> None:
    """One triangle twice, under a parent that doubles and moves it. One is mirrored."""
    mesh = trimesh.Trimesh(POINTS, [[0, 1, 2]], vertex_colors=COLORS, process=False)
    scene: Any = trimesh.Scene()
    parent = np.array([[2.0, 0, 0, 10], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    turn = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]])
    scene.graph.update("parent", matrix=parent)
    scene.add_geometry(mesh, "turned", "mesh", "parent", turn)
    mirror = np.diag([-1.0, 1, 1, 1])
    scene.graph.update("mirrored", "parent", matrix=mirror, geometry="mesh")
    scene.export(HERE / "nodes.glb")


def write_las(name: str, point_format: int, scale: int) -> None:
    file = laspy.create(point_format=point_format)
    file.x, file.y, file.z = POINTS.T
    file.red, file.green, file.blue = COLORS.T.astype(np.uint16) * scale
    file.write(HERE / name)


if __name__ == "__main__":
    write_e57()
    write_glb()
    write_las("format-2.las", 2, 1)
    write_las("format-3.laz", 3, 256)
    write_las("format-7.laz", 7, 257)
