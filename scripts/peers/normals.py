"""Prints Open3D's and small_gicp's median milliseconds for normals, search tree included.

Usage: normals.py POINTS.f32 K THREADS RUNS
"""

import json
import statistics
import sys
import time
from importlib.metadata import version

import numpy as np
import open3d
import small_gicp


def main() -> None:
    points = np.fromfile(sys.argv[1], "<f4").reshape(-1, 3).astype(np.float64)
    k, threads, runs = map(int, sys.argv[2:])
    times: dict[str, list[float]] = {"open3d": [], "small_gicp": []}
    for _ in range(runs):
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        start = time.perf_counter()
        cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(k))
        times["open3d"].append(time.perf_counter() - start)
    for _ in range(runs):
        cloud = small_gicp.PointCloud(points)
        start = time.perf_counter()
        tree = small_gicp.KdTree(cloud, num_threads=threads)
        small_gicp.estimate_normals(cloud, tree, num_neighbors=k, num_threads=threads)
        times["small_gicp"].append(time.perf_counter() - start)
    medians = {
        peer: 1000 * statistics.median(seconds) for peer, seconds in times.items()
    }
    print(
        json.dumps(
            {peer: {"version": version(peer), "ms": ms} for peer, ms in medians.items()}
        )
    )


if __name__ == "__main__":
    main()
