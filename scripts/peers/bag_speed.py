"""Times reading bags beside `rosbags` with NumPy, and measures our memory on a short and a long one.

usage: python scripts/peers/bag_speed.py GESTALT3D SCENE [FRAMES]
Needs Linux, GNU time and `pip install rosbags`. Each frame is SCENE with new noise and a tenth of holes.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.rosbag2 import (
    CompressionFormat,
    CompressionMode,
    Reader,
    StoragePlugin,
    Writer,
)
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
CLOUD = "sensor_msgs/msg/PointCloud2"
KINDS = [("MCAP", "NONE"), ("MCAP", "STORAGE"), ("SQLITE3", "NONE")]
NAMES = ["x", "y", "z", "intensity"]


def write(
    bag: Path, points: NDArray[np.float32], frames: int, storage: str, mode: str
) -> None:
    types, random = STORE.types, np.random.default_rng(0)
    field = types["sensor_msgs/msg/PointField"]
    fields = [field(name, 4 * i, 7, 1) for i, name in enumerate(NAMES)]
    writer = Writer(bag, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection("/points", CLOUD, typestore=STORE)
        for frame in range(frames):
            rows = np.zeros((len(points), 4), np.float32)
            rows[:, :3] = points[:, :3] + random.random(3) / 100
            rows[frame % 10 :: 10] = np.nan
            stamp = types["builtin_interfaces/msg/Time"](frame, 0)
            header = types["std_msgs/msg/Header"](stamp, "sensor")
            layout = (1, len(rows), fields, False, 16, rows.nbytes)
            message = types[CLOUD](header, *layout, rows.view(np.uint8).ravel(), False)
            writer.write(connection, frame, STORE.serialize_cdr(message, CLOUD))


def theirs(bag: Path) -> tuple[float, int]:
    """Processor seconds to drop the holes and find the bounds, and the points left."""
    start, count = time.process_time(), 0
    with Reader(bag) as reader:
        for _, _, data in reader.messages():
            message: Any = STORE.deserialize_cdr(data, CLOUD)
            rows = message.data.view("<f4").reshape(-1, 4)
            is_measured = np.isfinite(rows[:, 0] + rows[:, 1] + rows[:, 2])
            columns = rows.T.compress(is_measured, axis=1)
            assert (columns[:3].min(axis=1) <= columns[:3].max(axis=1)).all()
            count += columns.shape[1]
    return time.process_time() - start, count


def ours(command: str, bag: Path) -> tuple[float, int, float]:
    """The same for the whole `info` process, and its peak memory in MiB."""
    timer = ["time", "--format=%U %S %M"]
    words = [command, "info", str(bag), "--topic=/points", "--json", "--threads=1"]
    run = subprocess.run(timer + words, capture_output=True, text=True, check=True)
    user, system, kibibytes = map(float, run.stderr.split())
    count = sum(json.loads(line)["points"] for line in run.stdout.splitlines())
    return user + system, count, kibibytes / 1024


def main(command: str, scene: str, frames: str = "200") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([command, "convert", scene, folder / "scene.npy"], check=True)
        points = np.load(folder / "scene.npy")
        print(
            "storage, compression: ms a frame, ours and theirs; MiB, 5 frames and all"
        )
        for storage, mode in KINDS:
            short, long = (folder / f"{storage}-{mode}-{n}" for n in ("short", "long"))
            write(short, points, 5, storage, mode)
            write(long, points, int(frames), storage, mode)
            seconds, count, memory = min(ours(command, long) for _ in range(3))
            peer, expected = min(theirs(long) for _ in range(3))
            assert count == expected
            times = [f"{1000 * total / int(frames):.2f}" for total in (seconds, peer)]
            print(storage, mode, *times, f"{ours(command, short)[2]:.0f} {memory:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
