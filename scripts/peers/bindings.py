"""The Python package's calls beside Open3D's, and beside the Rust calls behind them.

Usage: bindings.py open3d THREADS POINTS... | rust LIDAR_SCAN

It prints a table. `scripts/compare --python` runs it on the right number of processors.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import gestalt3d as g
import numpy as np
from drivers import BUILD
from generated import Points, lumpy_object
from gestalt3d import demo
from tables import figure, table

Call = Callable[[], Any]

# Open3D's ICP gets the scans thinned to about as many cells as ours makes for itself.
ICP_VOXEL = 0.03


def fastest(
    call: Call, clock: Callable[[], float], seconds: float
) -> tuple[float, Any]:
    """The least time of as many runs as fit in `seconds`, and the answer."""
    times: list[float] = []
    while sum(times) < seconds:
        answer, start = None, clock()
        answer = call()
        times.append(clock() - start)
    return min(times), answer


def scans(count: int) -> tuple[Points, Points, Points]:
    """Two samples of one surface, and the pose of 3° and 1 cm that lays the first on the second."""
    points, middle = lumpy_object(2 * count), np.array([0.3, -0.2, 2.0])
    cosine, sine = np.cos(np.radians(3)), np.sin(np.radians(3))
    pose = np.eye(4)
    pose[:2, :2] = [[cosine, -sine], [sine, cosine]]
    pose[:3, 3] = middle - pose[:3, :3] @ middle + [0.006, 0.0, 0.008]
    return (points[count:] - pose[:3, 3]) @ pose[:3, :3], points[:count], pose


def contests(source: Points, points: Points) -> dict[str, tuple[Call, Call]]:
    """Our call and Open3D's. Each starts from the same doubles, in its own kind of container."""
    import open3d

    geometry, steps = open3d.geometry, open3d.pipelines.registration
    nearest, spacing = geometry.KDTreeSearchParamKNN(10), len(points) ** -0.5
    moving, cloud = (
        geometry.PointCloud(open3d.utility.Vector3dVector(own))
        for own in (source, points)
    )

    def normals() -> None:
        bare.estimate_normals(nearest)
        bare.normals.clear()

    def icp() -> Any:
        thin = [own.voxel_down_sample(ICP_VOXEL) for own in (moving, bare)]
        thin[1].estimate_normals(nearest)
        plane = steps.TransformationEstimationPointToPlane()
        return steps.registration_icp(
            *thin, 3 * ICP_VOXEL, np.eye(4), plane
        ).transformation

    bare = geometry.PointCloud(cloud)
    oriented = g.Shape(points, normals=g.normals(points))
    cloud.normals = open3d.utility.Vector3dVector(np.asarray(oriented.normals, "f8"))
    radius, voxel, gap = 2.4 * spacing, 4 * spacing, 2 * spacing
    return {
        "Normals": (lambda: g.normals(points), normals),
        "FPFH": (
            lambda: g.fpfh(oriented, radius, own_normals=True).shape,
            lambda: steps.compute_fpfh_feature(
                cloud, geometry.KDTreeSearchParamRadius(radius)
            ).num(),
        ),
        "Downsampling": (
            lambda: g.downsample(points, voxel),
            lambda: bare.voxel_down_sample(voxel),
        ),
        "Clustering": (
            lambda: int(g.cluster(points, gap).max()),
            lambda: int(np.asarray(bare.cluster_dbscan(gap, 1)).max()) + 1,
        ),
        "ICP": (lambda: g.register(source, points, initial=np.eye(4)).pose, icp),
    }


def beside_open3d(threads: int, counts: list[int]) -> str:
    # On one thread the processor's time is the call's, whatever else the machine is doing.
    clock = time.process_time if threads == 1 else time.perf_counter
    cells: dict[str, list[str]] = {}
    for count in counts:
        print(f"timing {count:,} points, threads: {threads}", file=sys.stderr)
        source, target, true = scans(count)
        for name, calls in contests(source, target).items():
            (ours, mine), (theirs, other) = (
                fastest(call, clock, 0.15) for call in calls
            )
            times = f"{milliseconds(ours)} / {milliseconds(theirs)}"
            cells.setdefault(name, []).append(f"{times}, **{figure(theirs / ours)}×**")
            if name == "Clustering":
                cells.setdefault("Clusters found", []).append(f"{mine:,} / {other:,}")
            if name == "ICP":
                errors = (
                    1000 * error(pose - true, source[:1000]) for pose in (mine, other)
                )
                cells.setdefault("ICP's error (mm)", []).append(
                    " / ".join(f"{own:.2f}" for own in errors)
                )
    header = ["", *(f"{count:,} points" for count in counts)]
    return table(header, [[name, *row] for name, row in cells.items()])


def error(difference: Points, points: Points) -> float:
    """The mean distance between the places that two poses give the points."""
    gaps = points @ difference[:3, :3].T + difference[:3, 3]
    return float(np.linalg.norm(gaps, axis=1).mean())


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.2g}" if seconds < 0.001 else figure(1000 * seconds)


def jobs(count: int, lidar: Path) -> dict[str, tuple[Call, float, Any, Any]]:
    """Each call, with the length and the two inputs that its Rust twin needs."""
    source, points = (own.astype("f4") for own in scans(count)[:2])
    scene, street = (
        g.sample(own, count).points for own in (demo.scan(0, 300, 400), lidar)
    )
    keypoints, part, size = (
        points[::100].copy(),
        g.Part(demo.bracket(), 0.001),
        count**-0.5,
    )
    still = np.eye(4)
    return {
        "normals": (lambda: g.normals(points), 1, points, keypoints),
        "fpfh": (lambda: g.fpfh(points, 2.4 * size), 2.4 * size, points, keypoints),
        "shot": (
            lambda: g.shot(points, 7 * size, keypoints=keypoints),
            7 * size,
            points,
            keypoints,
        ),
        "esf": (lambda: g.esf(points), 1, points, keypoints),
        "downsample": (
            lambda: g.downsample(points, 4 * size),
            4 * size,
            points,
            keypoints,
        ),
        "cluster": (lambda: g.cluster(points, 2 * size), 2 * size, points, keypoints),
        "classify": (lambda: g.classify(points), 1, points, keypoints),
        "segment": (lambda: g.segment(scene), 1, scene, keypoints),
        "classify_scene": (lambda: g.classify_scene(scene), 1, scene, keypoints),
        "detect": (lambda: g.detect(street), 1, street, keypoints),
        "locate": (lambda: g.locate(part, scene), 1, scene, demo.bracket()),
        "register": (lambda: g.register(source, points), 1, source, points),
        "icp": (lambda: g.register(source, points, initial=still), 1, source, points),
    }


def median(call: Call, runs: int) -> float:
    times = []
    for _ in range(runs):
        # A hundred points are too few for some calls, and their refusal is timed.
        with suppress(ValueError):
            start = time.perf_counter()
            call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def beside_rust(lidar: Path, scratch: Path) -> str:
    driver, pipe = BUILD / "debug/examples/timed_calls", subprocess.PIPE
    files = [scratch / "first.ply", scratch / "second.ply"]
    cells: dict[str, list[str]] = {}
    with subprocess.Popen(driver, stdin=pipe, stdout=pipe, text=True) as rust:
        assert rust.stdin and rust.stdout
        for count, runs in ((10**5, 3), (100, 15)):
            for name, (call, length, *inputs) in jobs(count, lidar).items():
                for file, shape in zip(files, inputs, strict=True):
                    g.write(file, shape)
                rounds: list[tuple[float, float]] = []
                end = time.perf_counter() + 0.7
                while len(rounds) < 5 or time.perf_counter() < end:
                    print(
                        name,
                        runs,
                        length,
                        *files,
                        sep="\t",
                        file=rust.stdin,
                        flush=True,
                    )
                    rounds.append((float(rust.stdout.readline()), median(call, runs)))
                plain, bound = np.min(rounds, axis=0)
                added = (
                    f"{bound / plain - 1:+.0%}"
                    if count > 100
                    else f"{1e6 * (bound - plain):+.0f} µs"
                )
                cells.setdefault(f"`{name}`", []).extend([milliseconds(plain), added])
    header = [
        "Call",
        "Rust on 10⁵ points (ms)",
        "Python adds",
        "Rust on 100 (ms)",
        "Python adds",
    ]
    return table(header, [[name, *row] for name, row in cells.items()])


def main() -> None:
    if sys.argv[1] == "open3d":
        threads, *counts = map(int, sys.argv[2:])
        print(beside_open3d(threads, counts))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            print(beside_rust(Path(sys.argv[2]), Path(scratch)))


if __name__ == "__main__":
    main()
