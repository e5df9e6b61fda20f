"""Measures our kernels, register, locate or the Python package beside other libraries, and prints Markdown tables.

Without a FILE, the tables also replace those in docs/performance.md.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import agreement
import drivers
import generated
import locating
import numpy as np
import registering
from drivers import ROOT, Case
from tables import figure, processor, record, table

# Each sample's path, radius and stride.
SAMPLES = {
    "milk": ("pcl/milk.pcd", 0.03, 10),
    "car6": ("pcl/car6.pcd", 0.6, 5),
    "cturtle": ("pcl/cturtle.pcd", 0.03, 100),
    "KITTI": ("kitti/000001.bin", 0.5, 50),
}
KERNELS = {
    "normals": "Normals",
    "lrf": "SHOT frames",
    "shot": "SHOT-352",
    "fpfh": "FPFH-33",
    "esf": "ESF-640",
    "pairs": "L-ESF pairs",
}


def speed(cases: list[Case]) -> str:
    rows = []
    for threads in (1, 2):
        times: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for case in cases:
            print(f"timing {case.name}, threads: {threads}", file=sys.stderr)
            pcl, others = (
                drivers.pcl(case, threads, save=False),
                drivers.python_peers(case, threads),
            )
            for kernel, title in KERNELS.items():
                mine = drivers.ours(case, kernel, threads)
                peers = (
                    {"PCL's ESF": pcl["esf"]}
                    if kernel == "pairs"
                    else {"PCL": pcl[kernel]}
                )
                peers |= {
                    peer: ms[kernel] for peer, ms in others.items() if kernel in ms
                }
                for peer, ms in peers.items():
                    times.setdefault((title, peer), []).append((mine["ms"], ms))
        for (title, peer), pairs in times.items():
            ratio = geometric_mean(theirs / ours for ours, theirs in pairs)
            cells = [f"{figure(ours)} / {figure(theirs)}" for ours, theirs in pairs]
            rows.append([title, peer, str(threads), *cells, f"**{figure(ratio)}×**"])
    header = ["Kernel", "Peer", "Threads", *(case.name for case in cases), "Speed-up"]
    return (
        f"{table(header, rows)}\n\n{processor()}, {mine['instructions']} path. PCL {pcl['version']}, "
        f"Open3D {others['Open3D']['version']}, small_gicp {others['small_gicp']['version']}."
    )


def agree(cases: list[Case]) -> str:
    columns = [agreement.measure(case) for case in cases]
    rows = [[title, *(column[title] for column in columns)] for title in columns[0]]
    return table(["", *(case.name for case in cases)], rows)


def scaling(scratch: Path) -> str:
    cells: dict[str, list[str]] = {kernel: [] for kernel in KERNELS}
    for count in (10**5, 10**6, 10**7):
        print(f"timing {count:,} points", file=sys.stderr)
        # The radius shrinks with the spacing, to keep about 100 neighbours.
        case = Case("lumpy", scratch, 10, 7 / count**0.5, 100)
        case.save("points", generated.lumpy_object(count))
        for kernel, row in cells.items():
            result = drivers.ours(case, kernel, 1, runs=3)
            row.append(f"{figure(result['ms'])} ms, {result['peak_mib']} MiB")
    rows = [[KERNELS[kernel], *row] for kernel, row in cells.items()]
    return table(["Kernel", "10⁵ points", "10⁶ points", "10⁷ points"], rows)


def bindings(samples: Path) -> dict[str, str]:
    script = [sys.executable, Path(__file__).with_name("bindings.py")]
    counts = [10**power for power in range(3, 8)]
    tables = {
        "open3d": drivers.run([*script, "open3d", 1, *counts]),
        "open3d-threads": drivers.run([*script, "open3d", 2, *counts[:-1]], 2),
        "bindings": drivers.run([*script, "rust", samples / SAMPLES["KITTI"][0]]),
    }
    return {name: text.strip() for name, text in tables.items()}


def save_fixtures() -> None:
    """The settings are those of crates/descriptors/tests/descriptors/pcl.rs."""
    clouds = {
        "object": generated.lumpy_object(1200),
        "scan": generated.gridded_scan(),
        "rings": generated.lidar_rings(),
    }
    for name, points in clouds.items():
        case = Case(name, ROOT / "crates/descriptors/tests/pcl" / name, 10, 0.2, 29)
        case.save("points", points)
        drivers.pcl(case, 1, save=True)
        draws = case.rows("esf")
        case.save("esf", np.vstack([draws[12:].mean(axis=0), draws[:12]]))
        case.save("fpfh", case.rows("fpfh")[:: case.stride])
        if (
            name != "object"
        ):  # The others have ties and repeats, which PCL counts differently.
            case.path("fpfh").unlink()
        if name == "rings":  # Only its normals are tested.
            for kernel in ("lrf", "shot", "esf"):
                case.path(kernel).unlink()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    job = parser.add_mutually_exclusive_group()
    job.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a cloud of your own"
    )
    job.add_argument(
        "--scaling", action="store_true", help="time and memory up to 10⁷ points"
    )
    job.add_argument(
        "--register",
        action="store_true",
        help="register and its ICP, on cuts of real scans",
    )
    job.add_argument(
        "--locate", type=Path, metavar="LM", help="locate, on LINEMOD in BOP's layout"
    )
    job.add_argument(
        "--python", action="store_true", help="the package beside Open3D and Rust"
    )
    job.add_argument(
        "--fixtures", action="store_true", help="save PCL's answers for the tests"
    )
    parser.add_argument(
        "--radius",
        type=float,
        help="SHOT's radius, and three times FPFH's; required with FILE",
    )
    parser.add_argument(
        "--neighbors", type=int, default=10, help="normals' K for FILE (10)"
    )
    parser.add_argument(
        "--stride", type=int, default=10, help="keypoint spacing for FILE (10)"
    )
    parser.add_argument(
        "--samples",
        type=Path,
        default=ROOT.parent / "shared/samples",
        help=f"the folder that holds {', '.join(sample[0] for sample in SAMPLES.values())} and the scans for --register",
    )
    arguments = parser.parse_args()
    if (arguments.file is None) != (arguments.radius is None):
        parser.error("FILE and --radius go together")
    if arguments.stride < 1:
        parser.error("--stride must be at least 1")
    if not (
        arguments.file
        or arguments.scaling
        or arguments.fixtures
        or arguments.locate
        or arguments.samples.is_dir()
    ):
        parser.error(
            f"no samples in {arguments.samples}: give --samples, or a FILE and --radius"
        )
    return arguments


def prepare(arguments: argparse.Namespace, scratch: Path) -> list[Case]:
    if arguments.file:
        settings = arguments.neighbors, arguments.radius, arguments.stride
        files = {Case(arguments.file.name, scratch, *settings): arguments.file}
    else:
        files = {
            Case(name, scratch / name, 10, radius, stride): arguments.samples / path
            for name, (path, radius, stride) in SAMPLES.items()
        }
    for case, file in files.items():
        case.save("points", drivers.read_cloud(file, scratch))
        # What our kernels refuse, such as a line, PCL may never return from.
        for kernel in ("normals", "lrf", "esf"):
            drivers.ours(case, kernel, 1, runs=1)
    return list(files)


def main() -> None:
    arguments = parse_arguments()
    if arguments.fixtures:
        save_fixtures()
        return
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.scaling:
            tables = {"scaling": scaling(Path(scratch))}
        elif arguments.python:
            tables = bindings(arguments.samples)
        elif arguments.register:
            tables = registering.measure(arguments.samples, Path(scratch))
        elif arguments.locate:
            tables = {"locate": locating.measure(arguments.locate, Path(scratch))}
        else:
            cases = prepare(arguments, Path(scratch))
            tables = {"speed": speed(cases), "agreement": agree(cases)}
    print("\n\n".join(tables.values()))
    if not arguments.file:
        record(tables)


if __name__ == "__main__":
    main()
