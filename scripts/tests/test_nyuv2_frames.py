"""The script that lays out NYUv2, on a stand-in with the official files' structure."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from PIL import Image
from scipy.io import savemat

SCRIPT = Path(__file__).parents[1] / "nyuv2_frames.py"
# The camera looks 20 degrees down.
UP = np.array([0, -np.cos(np.radians(20)), -np.sin(np.radians(20))])


def stand_in(folder: Path) -> Any:
    """Two frames of a floor 1.4 m below the camera and a wall 4 m ahead. Returns their depth."""
    rows, columns = np.indices((480, 640))
    rays = np.dstack(
        [(columns - 324.58) / 518.86, (rows - 252.74) / 519.47, np.ones((480, 640))]
    )
    ahead = np.cross(UP, [1, 0, 0])
    depth = 1 / np.maximum(rays @ -UP / 1.4, rays @ ahead / 4)
    with h5py.File(folder / "labeled.mat", "w") as data:
        data["depths"] = np.array([depth.T] * 2, np.float32)
        data["labels"] = np.array([(1 + (columns >= 200)).T] * 2, np.uint16)
        for name in ["book", "night stand"]:
            data[f"#refs#/{name}"] = np.array(
                [[ord(letter)] for letter in name], np.uint16
            )
        references = [[text.ref for text in data["#refs#"].values()]]
        data.create_dataset("names", data=references, dtype=h5py.ref_dtype)
    savemat(folder / "splits.mat", {"trainNdxs": [[2]], "testNdxs": [[1]]})
    groups = np.array([["night stand", "otherprop"]], dtype=object)
    savemat(folder / "mapping.mat", {"mapClass": [[2.0, 1.0]], "className": groups})
    return depth


def run(folder: Path, *files: str) -> Any:
    command = [sys.executable, str(SCRIPT), *files, "-o", "out"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_frames_are_halved_levelled_and_named(tmp_path: Path) -> None:
    depth, out = stand_in(tmp_path), tmp_path / "out"
    assert run(tmp_path, "labeled.mat", "splits.mat", "mapping.mat").returncode == 0
    found, labels = (
        np.array(Image.open(out / part / "0002.png")) for part in ["depth", "label"]
    )
    assert found.shape == (240, 320) and found[21, 100] == 0
    assert found[200, 30] == round(1000 * depth[400, 60])
    assert list(labels[100, 99:101]) == [1, 2]
    assert np.allclose(np.loadtxt(out / "camera_to_upright.txt")[1, 7:], UP, atol=0.01)
    assert (out / "classes.tsv").read_text().splitlines()[1:] == [
        "1\tbook\totherprop",
        "2\tnight stand\tnight stand",
    ]
    assert [(out / f"{side}.txt").read_text() for side in ["train", "test"]] == [
        "0002\n",
        "0001\n",
    ]


def test_files_in_the_wrong_order_leave_nothing(tmp_path: Path) -> None:
    stand_in(tmp_path)
    result = run(tmp_path, "labeled.mat", "mapping.mat", "splits.mat")
    assert result.returncode == 1 and "in this order" in result.stderr
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".mat"] * 3
