"""Writes the bags in this folder with `rosbags`, and one with `mcap`.

To write them again: pip install rosbags mcap pillow, and run this file.
"""

import io
import shutil
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from PIL import Image
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

HERE = Path(__file__).parent
STORE = get_typestore(Stores.ROS2_JAZZY)
CODES = {"i1": 1, "u1": 2, "i2": 3, "u2": 4, "i4": 5, "u4": 6, "f4": 7, "f8": 8}
XYZ = [("x", "f4", 0), ("y", "f4", 4), ("z", "f4", 8)]
K = [20.0, 0, 3.5, 0, 25, 2.5, 0, 0, 1]

Entry = tuple[str, Any]
Layout = list[tuple[str, str, int]]


def make(name: str, *fields: Any) -> Any:
    return STORE.types[name.replace("/", "/msg/")](*fields)


def header(frame: int, frame_id: str) -> Any:
    time = make("builtin_interfaces/Time", 1_700_000_000 + frame, 123_456_789)
    return make("std_msgs/Header", time, frame_id)


def values(frame: int, count: int) -> dict[str, Any]:
    """The tests know these formulas. Point 5 is a missing return."""
    i = np.arange(count)
    red, green, blue = i % 256, 0 * i + frame, 255 - i % 256
    return {
        "x": i,
        "y": np.where(i == 5, np.nan, frame + 1),
        "z": -i / 4,
        "intensity": i % 200,
        "normal_z": 1,
        "rgb": 255 << 24 | red << 16 | green << 8 | blue,
        "r": red,
        "g": green,
        "b": blue,
    }


def cloud(
    frame: int,
    columns: dict[str, Any],
    layout: Layout,
    step: int,
    height: int = 1,
    padding: int = 0,
    order: str = "<",
    frame_id: str = "lidar",
) -> Any:
    count = len(columns["x"])
    data = np.full((count, step), 0xEE, np.uint8)
    for name, kind, offset in layout:
        column = np.zeros(count, order + ("u4" if name == "rgb" else kind))
        column[:] = columns.get(name, 0)
        size = column.itemsize
        data[:, offset : offset + size] = column.view(np.uint8).reshape(count, size)
    width = count // height
    rows = np.pad(data.reshape(height, width * step), ((0, 0), (0, padding)))
    fields = [make("sensor_msgs/PointField", n, o, CODES[k], 1) for n, k, o in layout]
    shape = (height, width, fields, order == ">", step, rows.shape[1])
    head = header(frame, frame_id)
    return make("sensor_msgs/PointCloud2", head, *shape, rows.ravel(), False)


def drive(frames: Iterable[int]) -> Iterator[Entry]:
    for frame in frames:
        yield "/chatter", make("std_msgs/String", f"frame {frame}")
        yield "/points", cloud(frame, values(frame, 500), XYZ, 12)


def layouts() -> Iterator[Entry]:
    own = values(0, 12)
    pcl = [*XYZ, ("rgb", "f4", 16), ("intensity", "f4", 20)]
    yield "/pcl", cloud(0, own, pcl, 32)
    yield "/big_endian", cloud(0, own, pcl, 32, order=">")
    yield "/padded_rows", cloud(0, own, pcl, 24, height=3, padding=7)
    odd = [("ring", "u2", 0), ("z", "f8", 3), ("intensity", "u1", 11), ("y", "f8", 12)]
    odd += [("b", "u1", 20), ("g", "u1", 21), ("r", "u1", 22), ("x", "i2", 23)]
    odd += [(f"normal_{axis}", "f4", 25 + 4 * i) for i, axis in enumerate("xyz")]
    yield "/odd", cloud(0, own, odd, 37, frame_id="map")
    for frame in range(3):
        message = cloud(frame, values(frame, 12), XYZ, 12)
        message.data = message.data[: 100 if frame == 1 else None]
        yield "/short", message


def image(frame: int, pixels: Any, encoding: str, frame_id: str, pad: int = 0) -> Any:
    rows = np.pad(pixels.view(np.uint8), ((0, 0), (0, pad)))
    shape = (*pixels.shape, encoding, pixels.dtype.byteorder == ">", rows.shape[1])
    return make("sensor_msgs/Image", header(frame, frame_id), *shape, rows.ravel())


def packed(pixels: Any, encoding: str) -> Any:
    file = io.BytesIO(struct.pack("<iff", 0, 10100, -1009))
    file.seek(12)
    png = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint16)).save(png, "PNG")
    file.write(png.getvalue())
    data = np.frombuffer(file.getvalue(), np.uint8)
    kind = f"{encoding}; compressedDepth png"
    return make("sensor_msgs/CompressedImage", header(0, "a"), kind, data)


def camera(
    frame: int, frame_id: str, zoom: int = 1, bins: int = 0, k1: float = 0
) -> Any:
    k = np.array(K) * [zoom, 1, 1, 1, zoom, 1, 1, 1, 1]
    k[:6] *= max(bins, 1)
    p = np.array([40.0, 0, 3.5, 0, 0, 50, 2.5, 0, 0, 0, 1, 0])
    lens = ("plumb_bob", np.array([k1, 0, k1 / 10, 0, 0.0]), k, np.eye(3).ravel(), p)
    roi = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    size = (6 * max(bins, 1), 8 * max(bins, 1))
    head = header(frame, frame_id)
    return make("sensor_msgs/CameraInfo", head, *size, *lens, bins, bins, roi)


def depths() -> Iterator[Entry]:
    """8 x 6 pixels, 1000 + 10 i millimetres deep. Pixel 5 is a hole."""
    mm = (1000 + 10 * np.arange(48)).reshape(6, 8).astype(np.uint16)
    mm[0, 5] = 0
    metres = np.where(mm > 0, mm / 1000, np.nan).astype(np.float32)
    for frame in range(2):
        yield "/a/depth", image(frame, mm, "16UC1", "a")
        yield "/a/camera_info", camera(frame, "a", zoom=frame + 1)
    inverse = np.nan_to_num(np.round(10100 / metres - 1009))
    yield "/b/camera_info", camera(0, "b")
    yield "/b/floats", image(0, metres, "32FC1", "b")
    yield "/b/big_endian", image(0, mm.astype(">u2"), "16UC1", "b", pad=3)
    yield "/b/depth/compressedDepth", packed(mm, "16UC1")
    yield "/b/floats/compressedDepth", packed(inverse, "32FC1")
    yield "/b/picture", image(0, mm.astype(np.uint8), "mono8", "b")
    yield "/b/infrared", image(0, mm, "mono16", "b")
    yield "/elsewhere/depth", image(0, mm, "16UC1", "b")
    yield "/binned/camera_info", camera(0, "c", bins=2)
    yield "/binned/depth", image(0, mm, "16UC1", "c")
    yield "/binned/other_size", image(0, mm[:3].copy(), "16UC1", "c")
    yield "/lens/camera_info", camera(0, "d", k1=-0.3)
    yield "/lens/image_raw", image(0, mm, "16UC1", "d")
    yield "/lens/image_rect", image(0, mm, "16UC1", "d")
    yield "/unknown/depth", image(0, mm, "16UC1", "e")


def table() -> Iterator[Entry]:
    """The tests' tabletop twice, with a frame in which nothing was seen between."""
    pcd = (HERE.parent / "sensors/holes-as-zeros.pcd").read_bytes()
    x, y, z = np.frombuffer(pcd.split(b"DATA binary\n")[1], "<f4").reshape(-1, 3).T
    layout = [*XYZ, ("rgb", "f4", 12)]
    for frame in range(3):
        own = {"x": x, "y": y, "z": z, "rgb": np.where(x < 0, 0xFF0000, 0x0000FF)}
        own["x"] = x * np.nan if frame == 1 else x
        yield "/camera/points", cloud(frame, own, layout, 16, 54, frame_id="camera")


def write(
    name: str,
    entries: Iterable[Entry],
    storage: str = "MCAP",
    mode: str = "NONE",
    little_endian: bool = True,
) -> None:
    shutil.rmtree(HERE / name, ignore_errors=True)
    writer = Writer(HERE / name, version=9, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for time, (topic, message) in enumerate(entries):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            data = STORE.serialize_cdr(message, kind, little_endian=little_endian)
            writer.write(connections[topic], time, data)


def write_small_chunks() -> None:
    """As ROS's own recorder can, and `rosbags` cannot: LZ4, and a checksum a chunk."""
    with (HERE / "lz4.mcap").open("wb") as file:
        writer = McapWriter(file, chunk_size=1, compression=CompressionType.LZ4)
        writer.start("ros2")
        channels = {}
        for time, (topic, message) in enumerate(drive(range(6))):
            kind = message.__msgtype__
            if topic not in channels:
                schema = writer.register_schema(kind, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            data = bytes(STORE.serialize_cdr(message, kind))
            writer.add_message(channels[topic], time, data, time)
        writer.finish()


def main() -> None:
    write("mcap", drive(range(6)))
    write("mcap-chunks", drive(range(6)), mode="STORAGE")
    write("mcap-file", drive(range(6)), mode="FILE", little_endian=False)
    write("sqlite", drive(range(6)), "SQLITE3")
    write("sqlite-file", drive(range(6)), "SQLITE3", "FILE")
    write("mcap-message", drive(range(6)), mode="MESSAGE")
    write("later", drive(range(6, 8)), mode="STORAGE")
    write("layouts", layouts(), mode="STORAGE")
    write("depths", depths(), mode="STORAGE")
    write("table", table(), mode="STORAGE")
    write_small_chunks()


if __name__ == "__main__":
    main()
