"""Lays out the datasets nyuv2-frames and nyuv2-regions from NYUv2's official files.

It needs `pip install h5py pillow scipy`. docs/datasets.md describes what it writes.
"""

import argparse
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.io import loadmat

Floats = NDArray[np.float64]

# The colour camera of NYUv2's toolbox, which counts pixels from 1, at half its size.
FX, FY = 518.85790117450188 / 2, 519.46961112127485 / 2
CX, CY = (325.58244941119034 - 1) / 2, (253.73616633400465 - 1) / 2
# The part of a halved frame that the depth camera saw.
SEEN = np.s_[22:236, 20:301]


def halved(stored: NDArray[np.generic]) -> Floats:
    """Every second pixel of a frame, which MATLAB stores by columns, with its border zeroed."""
    frame = np.zeros((240, 320))
    frame[SEEN] = stored.T[::2, ::2][SEEN]
    return frame


def normals(depth: Floats) -> Floats:
    """Unit normals of the surface, from steps of six pixels."""
    rows, columns = np.indices(depth.shape)
    rays = np.dstack([(columns - CX) / FX, (rows - CY) / FY, np.ones(depth.shape)])
    points = (rays * depth[..., None])[SEEN][::3, ::3]
    across, down = (
        points[1:-1, 2:] - points[1:-1, :-2],
        points[2:, 1:-1] - points[:-2, 1:-1],
    )
    crossed = np.cross(across, down).reshape(-1, 3)
    lengths = np.linalg.norm(crossed, axis=1)
    return np.asarray(crossed[lengths > 0] / lengths[lengths > 0, None])


def levelling(depth: Floats) -> Floats:
    """The rotation from the camera's axes to upright ones.

    The vertical is the direction to which most normals are either parallel or square, sought from
    the camera's own upward axis with a narrowing tolerance (Gupta, Arbeláez and Malik, CVPR 2013).
    """
    surface, up = normals(depth), np.array([0.0, -1.0, 0.0])
    for tolerance in np.radians([45] * 5 + [15] * 5 if len(surface) else []):
        cosines = np.abs(surface @ up)
        level, walls = (
            surface[cosines > np.cos(tolerance)],
            surface[cosines < np.sin(tolerance)],
        )
        # The last term keeps the old direction where the surface leaves it open, as one wall does.
        cost = (
            walls.T @ walls - level.T @ level - 1e-3 * len(surface) * np.outer(up, up)
        )
        found = np.linalg.eigh(cost).eigenvectors[:, 0]
        up = np.copysign(1.0, found @ up) * found
    right = np.cross([0.0, 0.0, 1.0], up)
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(up, right), up])


def write_frames(data: h5py.File, folder: Path) -> None:
    lines = [
        "# A frame, then the rotation from the camera's axes to upright ones, row by row"
    ]
    for part in ["depth", "label"]:
        (folder / part).mkdir()
    for index in range(len(data["depths"])):
        depth, label = halved(data["depths"][index]), halved(data["labels"][index])
        for part, image in [("depth", np.rint(1000 * depth)), ("label", label)]:
            Image.fromarray(image.astype(np.uint16)).save(
                folder / part / f"{index + 1:04}.png"
            )
        lines.append(
            " ".join([str(index + 1), *(f"{x:.6f}" for x in levelling(depth).flat)])
        )
    (folder / "camera_to_upright.txt").write_text("\n".join(lines) + "\n")
    (folder / "intrinsics.txt").write_text(
        f"{FX:.4f} 0 {CX:.4f}\n0 {FY:.4f} {CY:.4f}\n0 0 1\n"
    )


def write_classes(data: h5py.File, mapping: Path, folder: Path) -> None:
    groups = loadmat(mapping, squeeze_me=True)
    lines = ["label\tname\tclass40"]
    pairs = zip(data["names"][()].flat, groups["mapClass"], strict=True)
    for label, (reference, group) in enumerate(pairs, 1):
        name = "".join(map(chr, data[reference][()].flat))
        lines.append(f"{label}\t{name}\t{groups['className'][int(group) - 1]}")
    (folder / "classes.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_split(splits: Path, folder: Path) -> None:
    numbers = loadmat(splits)
    for side in ["train", "test"]:
        lines = (f"{int(number):04}\n" for number in numbers[f"{side}Ndxs"].flat)
        (folder / f"{side}.txt").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labeled", type=Path, help="nyu_depth_v2_labeled.mat")
    parser.add_argument("splits", type=Path, help="splits.mat")
    parser.add_argument("mapping", type=Path, help="classMapping40.mat")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("datasets/nyuv2-frames")
    )
    arguments = parser.parse_args()
    output = arguments.output
    if output.exists():
        parser.error(f"{output} exists already")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        # The folder gets its name only once it is whole.
        with (
            tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as scratch,
            h5py.File(arguments.labeled) as data,
        ):
            folder = Path(scratch) / "frames"
            folder.mkdir()
            write_split(arguments.splits, folder)
            write_classes(data, arguments.mapping, folder)
            write_frames(data, folder)
            folder.rename(output)
    except KeyError as error:
        parser.exit(
            1, f"error: a variable is missing; are the files in this order? {error}\n"
        )
    except (OSError, ValueError, NotImplementedError) as error:
        parser.exit(1, f"error: {error}\n")
    print(output)


if __name__ == "__main__":
    main()
