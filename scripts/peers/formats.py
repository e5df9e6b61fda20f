"""Checks that PCL, Open3D and NumPy read what gestalt3d writes, and times reading beside Open3D.

`scripts/compare-formats` sets up the peers and runs this.
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
T = TypeVar("T")

VIEWPOINT = [1.5, -2.0, 0.25]
MAP_ORIGIN = [512_345.0, 5_403_201.0, 200.0]
MIB = 1 << 20

# The files that Open3D writes for timing. Their names say how.
TIMED = ["binary.pcd", "compressed.pcd", "text.pcd", "doubles.ply", "text.ply"]


def apart(function: Callable[..., T], *arguments: object) -> T:
    """Runs a function in a new process, so that its memory is counted against nothing else."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def write_source(path: Path, rows: Matrix) -> None:
    header = (
        "FIELDS x y z normal_x normal_y normal_z intensity\n"
        f"SIZE{' 8' * 7}\nTYPE{' F' * 7}\nWIDTH {len(rows)}\nHEIGHT 1\n"
        f"VIEWPOINT {' '.join(map(str, VIEWPOINT))} 1 0 0 0\n"
        f"POINTS {len(rows)}\nDATA binary\n"
    )
    path.write_bytes(header.encode() + rows.astype("<f8").tobytes())


def read_with_peers(path: Path, pcl: Path) -> dict[str, Matrix]:
    """Each peer's rows of x, y, z, normal and intensity, as far as it reads them."""
    import open3d

    rows: dict[str, Matrix] = {}
    if path.suffix != ".npy":
        cloud = open3d.io.read_point_cloud(path)
        normals = [cloud.normals] if path.suffix != ".xyz" else []
        rows["Open3D"] = np.hstack([cloud.points, *normals])
    if path.suffix in (".ply", ".pcd"):
        run = subprocess.run([pcl, path], check=True, capture_output=True, text=True)
        viewpoint, *lines = run.stdout.splitlines()
        # PCL 1.13 returns zero for a PLY file's camera.
        if path.suffix == ".pcd" and list(map(float, viewpoint.split())) != VIEWPOINT:
            raise ValueError(f"PCL finds the viewpoint {viewpoint} in {path}")
        rows["PCL"] = np.loadtxt(lines)
    else:
        rows["NumPy"] = np.load(path) if path.suffix == ".npy" else np.loadtxt(path)
    return rows


def check_writing(command: Path, pcl: Path, folder: Path) -> bool:
    import open3d

    random = np.random.default_rng(0)
    normals = random.normal(size=(1000, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    near = np.hstack(
        [random.uniform(-50, 50, (1000, 3)), normals, random.random((1000, 1))]
    )
    far = near + [*MAP_ORIGIN, 0, 0, 0, 0]

    passed = True
    print("| Cloud | File | Reader | Largest error |\n|---|---|---|---|")
    for name, rows in (("near", near), ("map", far)):
        source = folder / f"{name}-source.pcd"
        write_source(source, rows)
        for extension in ("ply", "pcd", "npy", "xyz"):
            path = folder / f"{name}.{extension}"
            convert(command, source, path)
            for reader, found in read_with_peers(path, pcl).items():
                errors = np.abs(found - rows[:, : found.shape[1]])
                # PCL rounds text to the floats that it stores.
                rounds = (name, extension, reader) == ("map", "pcd", "PCL")
                good = errors[:, :3].max() <= (0.25 if rounds else 4e-6)
                good &= errors[:, 3:].max(initial=0) < 1e-7
                passed &= bool(good)
                verdict = "" if good else " FAILED"
                print(
                    f"| {name} | {extension} | {reader} | {errors[:, :3].max():.1e}{verdict} |"
                )

    sphere = open3d.geometry.TriangleMesh.create_sphere()
    open3d.io.write_triangle_mesh(folder / "sphere.off", sphere)
    convert(command, folder / "sphere.off", folder / "sphere.ply")
    mesh = open3d.io.read_triangle_mesh(folder / "sphere.ply")
    error = np.abs(np.asarray(mesh.vertices) - np.asarray(sphere.vertices)).max()
    good = np.array_equal(mesh.triangles, sphere.triangles) and error < 4e-6
    print(f"| mesh | ply | Open3D | {error:.1e}{'' if good else ' FAILED'} |")
    sys.stdout.flush()
    return passed and bool(good)


def convert(command: Path, source: Path, target: Path) -> None:
    subprocess.run(
        [command, "convert", source, target], check=True, capture_output=True
    )


def write_timed(command: Path, folder: Path, count: int) -> None:
    """A rolling terrain in millimetre steps, row by row as a scanner gives it."""
    import open3d

    random = np.random.default_rng(0)
    index = np.arange(count)
    x, y = index % 4000 * 0.025, index // 4000 * 0.025
    points = np.column_stack([x, y, np.sin(x / 7) * np.cos(y / 5)])
    points = np.round(points + random.normal(0, 0.003, points.shape), 3)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    for name in TIMED:
        if not open3d.io.write_point_cloud(
            folder / name,
            cloud,
            write_ascii="text" in name,
            compressed="compressed" in name,
        ):
            raise OSError(f"Open3D could not write {folder / name}")
    convert(command, folder / "binary.pcd", folder / "floats.ply")


def time_open3d(path: Path) -> dict[str, Any]:
    """The call alone, and the memory that it adds to the loaded library's."""
    import open3d

    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = time.perf_counter()
    cloud = open3d.io.read_point_cloud(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return {
        "seconds": seconds,
        "bytes": 1024 * peak,
        "points": len(cloud.points),
        "min": cloud.get_min_bound(),
        "max": cloud.get_max_bound(),
    }


def time_ours(command: Path, path: Path) -> dict[str, Any]:
    """The whole `info` process, which also finds the bounds."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [command, "info", "--json", path], stdout=subprocess.PIPE
    )
    assert process.stdout is not None
    info: dict[str, Any] = json.load(process.stdout)
    _, _, usage = os.wait4(process.pid, 0)
    return info | {
        "seconds": time.perf_counter() - start,
        "bytes": 1024 * usage.ru_maxrss,
    }


def time_reading(command: Path, folder: Path, runs: int) -> bool:
    passed = True
    print("\n| File | Ours, s | Open3D, s | Ratio | Ours, MiB | Open3D, MiB |")
    print("|---|---|---|---|---|---|")
    for name in [*TIMED, "floats.ply"]:
        path = folder / name
        pairs = [
            (time_ours(command, path), apart(time_open3d, path)) for _ in range(runs)
        ]
        ours, theirs = (
            min(side, key=lambda run: run["seconds"]) for side in zip(*pairs)
        )
        agree = all(
            np.allclose(ours[key], theirs[key], rtol=0, atol=1e-5)
            for key in ("points", "min", "max")
        )
        passed &= agree
        print(
            f"| {name}{'' if agree else ' DISAGREES'} | {ours['seconds']:.2f} | {theirs['seconds']:.2f} "
            f"| {theirs['seconds'] / ours['seconds']:.1f}× "
            f"| {ours['bytes'] / MIB:.0f} | {theirs['bytes'] / MIB:.0f} |",
            flush=True,
        )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="compare-formats", description=__doc__)
    parser.add_argument("--command", type=Path, required=True, help="gestalt3d")
    parser.add_argument("--pcl", type=Path, required=True, help="pcl_read, built")
    parser.add_argument("--folder", type=Path, required=True, help="for the files")
    parser.add_argument(
        "--points", type=int, default=10_000_000, help="in a timed file"
    )
    parser.add_argument(
        "--runs", type=int, default=3, help="the best counts; 0 times nothing"
    )
    args = parser.parse_args()

    folder = args.folder / str(args.points)
    folder.mkdir(parents=True, exist_ok=True)
    passed = apart(check_writing, args.command, args.pcl, args.folder)
    if not (folder / "floats.ply").exists():
        apart(write_timed, args.command, folder, args.points)
    if args.runs > 0:
        passed &= time_reading(args.command, folder, args.runs)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
