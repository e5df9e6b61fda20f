"""Writes the tutorial's files into the current folder: `python -m gestalt3d.demo`.

`table/` is a ROS 2 bag from a simulated depth camera that passes a table. `bracket.ply` is a model,
in millimetres, of one of the things on it. Writing the bag needs the package `rosbags`.
"""

import sys
from pathlib import Path

import numpy as np

from ._files import write
from ._shape import Floats, Shape

# Boxes from corner to corner, in metres, with z up and the tabletop at zero.
BRACKET = np.array(
    [
        [[0, 0, 0], [0.15, 0.08, 0.03]],
        [[0, 0, 0], [0.04, 0.08, 0.09]],
        [[0.11, 0, 0], [0.15, 0.03, 0.06]],
    ]
)
_TABLE = [[-1.0, -1.0, -0.1], [1.0, 1.0, 0.0]]
_CARTON = [[-0.3, 0.06, 0.0], [-0.14, 0.12, 0.21]]
# A bottle as upright cylinders, each a radius and a top.
_BOTTLE = [(0.04 - 0.0016 * step, 0.15 + 0.004 * step) for step in range(16)] + [
    (0.014, 0.25)
]


def bracket() -> Shape:
    """The part as a mesh, in millimetres."""
    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    faces = np.array(
        [
            [0, 1, 3, 2],
            [4, 5, 7, 6],
            [0, 1, 5, 4],
            [2, 3, 7, 6],
            [0, 2, 6, 4],
            [1, 3, 7, 5],
        ]
    )
    triangles = np.vstack([faces[:, :3], faces[:, [0, 2, 3]]])
    return Shape(
        1000 * np.vstack([np.where(corners, high, low) for low, high in BRACKET]),
        np.vstack([triangles + 8 * box for box in range(len(BRACKET))]),
    )


def camera(frame: int) -> Floats:
    """The camera's true pose in the bracket's frame. Its x is right, its y down and its z ahead."""
    angle = 0.5 + 0.15 * frame
    eye = np.array([0.75 * np.sin(angle), -0.75 * np.cos(angle), 0.55])
    ahead = ([0, 0.1, 0.05] - eye) / np.linalg.norm([0, 0.1, 0.05] - eye)
    right = np.cross(ahead, [0, 0, 1]) / np.hypot(*ahead[:2])
    return np.vstack(
        [np.column_stack([right, np.cross(ahead, right), ahead, eye]), [0, 0, 0, 1]]
    )


def scan(frame: int, height: int = 240, width: int = 320) -> Floats:
    """What the camera sees, as height x width x 3 points in its own frame, with 1 mm of noise and holes."""
    rows, columns = np.indices((height, width))
    pixels = [
        columns - (width - 1) / 2,
        rows - (height - 1) / 2,
        np.full(rows.shape, width),
    ]
    own = np.stack(pixels, axis=-1) / width
    pose = camera(frame)
    eye, rays = pose[:3, 3], own @ pose[:3, :3].T
    spans = [
        _through_box(eye, rays, np.array(box)) for box in (_TABLE, _CARTON, *BRACKET)
    ]
    spans += [_through_cylinder(eye - [0.1, 0.32, 0], rays, *slab) for slab in _BOTTLE]
    depth = np.min(
        [np.where(enter < leave, enter, np.inf) for enter, leave in spans], axis=0
    )
    random = np.random.default_rng(frame)
    depth[np.isinf(depth) | (random.random(depth.shape) < 0.02)] = np.nan
    noisy = depth + random.normal(0, 0.001, depth.shape)
    return np.asarray(own * noisy[..., None], np.float32)


def _through_box(eye: Floats, rays: Floats, corners: Floats) -> tuple[Floats, Floats]:
    """The depths at which each ray enters and leaves."""
    low, high = ((corner - eye) / rays for corner in corners)
    return np.minimum(low, high).max(axis=-1), np.maximum(low, high).min(axis=-1)


def _through_cylinder(
    eye: Floats, rays: Floats, radius: float, top: float
) -> tuple[Floats, Floats]:
    squares = rays[..., 0] ** 2 + rays[..., 1] ** 2
    middle = -(rays[..., :2] @ eye[:2]) / squares
    half = np.sqrt(np.maximum(middle**2 - (eye[:2] @ eye[:2] - radius**2) / squares, 0))
    # Every ray goes down, so it passes the top first.
    return np.maximum(middle - half, (top - eye[2]) / rays[..., 2]), middle + half


def write_bag(folder: Path, frames: int = 3) -> None:
    """Records that many frames on /camera/points, as MCAP."""
    from rosbags.rosbag2 import StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    store, cloud = get_typestore(Stores.ROS2_HUMBLE), "sensor_msgs/msg/PointCloud2"
    field, time = (
        store.types["sensor_msgs/msg/PointField"],
        store.types["builtin_interfaces/msg/Time"],
    )
    with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        topic = bag.add_connection("/camera/points", cloud, typestore=store)
        for frame in range(frames):
            points, second = scan(frame), 1_700_000_000 + frame
            message = store.types[cloud](
                header=store.types["std_msgs/msg/Header"](
                    time(second, 0), "camera_optical"
                ),
                height=points.shape[0],
                width=points.shape[1],
                fields=[field(name, 4 * axis, 7, 1) for axis, name in enumerate("xyz")],
                is_bigendian=False,
                point_step=12,
                row_step=12 * points.shape[1],
                data=points.astype("<f4").view(np.uint8).ravel(),
                is_dense=False,
            )
            bag.write(topic, second * 10**9, store.serialize_cdr(message, cloud))


def main() -> None:
    bag, part = Path("table"), Path("bracket.ply")
    if bag.exists() or part.exists():
        sys.exit(f"{bag}/ or {part} is here already: run this in an empty folder")
    try:
        write_bag(bag)
    except ImportError as error:
        sys.exit(f"{error}: run `pip install rosbags` first")
    write(part, bracket())
    print(f"wrote {bag}/ and {part}")


if __name__ == "__main__":
    main()
