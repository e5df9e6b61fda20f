"""Reading and writing files and bags."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._inputs import PLAINLY, Path, Points, source, text
from ._shape import Shape


def read(
    file: Points,
    *,
    format: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    skip_lines: int | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sensor: str | int | None = None,
    intrinsics: ArrayLike | Path | None = None,
    depth_unit: str | float | None = None,
    topic: str | None = None,
    frame: int | None = None,
) -> Shape:
    """Reads a file of any format that the command does, or any other input, as a `Shape`.

    The options settle what a file or an array leaves open, as the command's do.

    Args:
        format: Read as if the file had this extension.
        columns: Those of x, y, z, then perhaps a normal and an intensity: names, or numbers from 1.
        skip_lines: How many lines to pass over at the top of a text file.
        decimal: A text file's decimal mark.
        sensor: A `.bin` file's layout: "kitti", "nuscenes", "sydney", or the floats in a point.
        intrinsics: A depth image's camera: (fx, fy, cx, cy), the 3 x 3 matrix, or a file.
        depth_unit: "mm", "cm", "m", "sunrgbd", the steps in a metre, or the metres in a step.
        topic: Which of a bag's topics to read, if several fit.
        frame: Which of a bag's frames to read, from 0. `read_bag` gives them all.
    """
    reading = _reading(
        format=format,
        columns=columns,
        skip_lines=skip_lines,
        decimal=decimal,
        sensor=sensor,
        intrinsics=_camera(intrinsics),
        depth_unit=depth_unit,
        topic=topic,
        frame=frame,
    )
    return Shape(**_native.read(source(file, reading), reading))


def write(file: Path, points: Points) -> None:
    """Writes PLY, PCD, NPY or XYZ, by the extension. Missing returns are left out.

    Only PLY keeps triangles, only PLY and PCD a viewpoint and a vertical, and NPY no colours.
    An existing file is replaced once the new one is whole, unless it is of another kind.
    """
    _note_loss(_native.convert(source(points), file, None, 0))


def convert(
    file: Path, output: Path, *, points: int | None = None, seed: int = 0
) -> None:
    """Writes a file in another format, after drawing that many `points` from it if asked."""
    _note_loss(_native.convert(source(file), output, points, seed))


def sample(points: Points, count: int, *, seed: int = 0) -> Shape:
    """Draws `count` points evenly over a mesh, or at random from a cloud. A smaller cloud is kept whole."""
    return Shape(**_native.sample(source(points), count, seed))


class Frame(Shape):
    """One message of a bag, as a `Shape`.

    Attributes:
        index: Its place in its topic, from 0.
        topic: The topic's name.
        stamp: The time in its header, in seconds.
        stamp_ns: The same, exactly, in nanoseconds.
        frame_id: The name of its coordinate frame.
    """

    index: int
    topic: str
    stamp: float
    stamp_ns: int
    frame_id: str

    def _facts(self) -> list[str]:
        header = (
            f"{self.topic} #{self.index} at {self.stamp:.3f} s in {self.frame_id!r}"
        )
        return [header, *super()._facts()]


@dataclass(frozen=True)
class Topic:
    """One of a bag's topics. It is `readable` if it holds clouds or depth images."""

    name: str
    message_type: str
    messages: int
    readable: bool


def topics(bag: Path) -> list[Topic]:
    """Lists the topics of a ROS 2 bag, given as its folder or as an MCAP or SQLite file."""
    return [Topic(**topic) for topic in _native.topics(bag)]


def read_bag(
    bag: Path,
    topic: str | None = None,
    *,
    frames: slice | None = None,
    intrinsics: ArrayLike | Path | None = None,
    depth_unit: str | float | None = None,
) -> Iterator[Frame]:
    """Yields a ROS 2 bag's clouds or depth images one at a time, so a long bag takes no more memory.

    A damaged frame raises ValueError, and `next` then goes on to the one after it. A bag that was
    cut off gives its whole frames first.

    Args:
        topic: Needed only if several topics hold clouds or depth images.
        frames: Which to read, such as `slice(0, None, 10)` for every tenth.
        intrinsics: As for `read`, in place of the bag's CameraInfo.
        depth_unit: As for `read`, in place of what the images' encoding implies.
    """
    chosen: object = frames
    if isinstance(frames, slice):
        parts = (frames.start, frames.stop, frames.step or 1)
        chosen = ":".join(text(part) or "" for part in parts)
    reading = _reading(
        topic=topic, frame=chosen, intrinsics=_camera(intrinsics), depth_unit=depth_unit
    )
    return map(_frame, iter(_native.Frames(bag, reading).next, None))


def _frame(parts: tuple[dict[str, Any], dict[str, Any]]) -> Frame:
    arrays, header = parts
    frame = Frame(**arrays)
    vars(frame).update(header)
    return frame


def _reading(**options: object) -> _native.Reading:
    given = {name: text(value) for name, value in options.items() if value is not None}
    return _native.Reading(**given) if given else PLAINLY


def _camera(intrinsics: Any) -> object:
    values = np.ravel(intrinsics)
    return values[[0, 4, 2, 5]] if values.size == 9 else intrinsics


def _note_loss(lost_triangles: bool) -> None:
    if lost_triangles:
        message = "only the mesh's vertices were written: PLY keeps triangles, and `sample` draws points from them"
        warnings.warn(message, stacklevel=3)
