"""From whatever a caller has to the forms that the native module takes.

Other packages' objects are known by their attributes, so that none of those packages is imported.
"""

import io
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._shape import Floats, Shape, as_points, is_points, numbers

Path: TypeAlias = str | os.PathLike[str]

Points: TypeAlias = ArrayLike | Path | Shape | Any
"""An array, a path, a `Shape`, a PointCloud2 message, or a cloud or mesh of Open3D or trimesh."""

Source: TypeAlias = Floats | str | Shape | dict[str, Any]

PLAINLY = _native.Reading()

_MESSAGE = ("height", "width", "is_bigendian", "point_step", "row_step")

# No list of points has more values in a row, so a wider matrix can only be an image.
_WIDEST = 16


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def source(points: Any, reading: _native.Reading = PLAINLY) -> Source:
    if isinstance(points, np.ndarray):
        return _array(numbers(points, "points"), reading)
    if isinstance(points, Shape):
        return points
    if is_path(points):
        return os.fsdecode(points)
    if hasattr(points, "point_step"):
        return _message(points)
    # NumPy would stack these into what looks like one organised cloud.
    if (
        isinstance(points, (list, tuple))
        and points
        and getattr(points[0], "ndim", 0) > 1
    ):
        raise ValueError("this is a list of clouds: give one at a time")
    shape = _foreign(points)
    return _array(numbers(points, "points"), reading) if shape is None else shape


def text(value: object) -> str | None:
    """An argument as the command would be given it."""
    if value is None:
        return None
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    return ",".join(map(str, np.asarray(value, dtype=object).flat))


def pose(matrix: ArrayLike, name: str) -> list[list[float]]:
    array = numbers(matrix, name)
    if array.shape != (4, 4):
        raise ValueError(f"`{name}` must be a 4 x 4 matrix, not of shape {array.shape}")
    return [[float(value) for value in row] for row in array]


def _array(array: NDArray[Any], reading: _native.Reading) -> Floats | Shape:
    if array.shape == (0,):
        array = np.empty((0, 3))
    if reading is PLAINLY and is_points(array):
        return as_points(array)
    # Records, further columns and depth images mean what they do in an NPY file.
    rows = array.shape if array.dtype.names else array.shape[:-1]
    is_organised = len(rows) == 2 and (
        array.dtype.names or 3 <= array.shape[-1] <= _WIDEST
    )
    parts = _parsed(
        array.reshape(-1, *array.shape[2:]) if is_organised else array, reading
    )
    if is_organised or array.ndim > 1 and len(parts["points"]) == array.size > 0:
        for name in ("points", "normals", "colors", "intensity"):
            if parts[name] is not None:
                parts[name] = parts[name].reshape(
                    *array.shape[:2], *parts[name].shape[1:]
                )
    return Shape(**parts)


def _parsed(array: NDArray[Any], reading: _native.Reading) -> dict[str, Any]:
    if array.dtype.kind == "f" and array.itemsize > 8:
        array = array.astype(np.float64)
    npy = io.BytesIO()
    np.save(npy, array, allow_pickle=False)
    return _native.parse_array(npy.getvalue(), reading)


def _message(message: Any) -> dict[str, Any]:
    try:
        fields = [(f.name, f.offset, f.datatype, f.count) for f in message.fields]
        parts = {name: getattr(message, name) for name in _MESSAGE}
        data = message.data
        data = bytes(data) if isinstance(data, (list, tuple)) else data
        return parts | {
            "is_bigendian": bool(message.is_bigendian),
            "frame_id": getattr(getattr(message, "header", None), "frame_id", ""),
            "fields": fields,
            "data": np.frombuffer(data, np.uint8),
        }
    except (AttributeError, TypeError) as error:
        raise ValueError(f"this is not a whole PointCloud2: {error}") from None


def _foreign(value: Any) -> Shape | None:
    """A cloud or a mesh of Open3D or trimesh."""
    if hasattr(value, "to_legacy") and hasattr(value, "is_empty"):
        return _open3d_tensors(value)
    if hasattr(value, "has_vertex_colors"):
        colors = value.vertex_colors if value.has_vertex_colors() else None
        return Shape(value.vertices, value.triangles, colors=_clipped(colors))
    if hasattr(value, "has_normals"):
        return Shape(
            value.points,
            normals=value.normals if value.has_normals() else None,
            colors=_clipped(value.colors if value.has_colors() else None),
        )
    if hasattr(value, "to_geometry") and hasattr(value, "graph"):
        return _foreign(value.to_geometry())
    if hasattr(value, "vertices"):
        visual = getattr(value, "visual", None)
        rgba = visual.vertex_colors if visual and visual.kind == "vertex" else ()
        colors = np.asarray(rgba)[:, :3] if len(rgba) else None
        return Shape(value.vertices, getattr(value, "faces", None), colors=colors)
    return None


def _open3d_tensors(value: Any) -> Shape | None:
    points = (
        getattr(value, "point", None) if not hasattr(value, "vertex") else value.vertex
    )
    if points is None:
        return None
    if value.is_empty():
        return Shape(np.empty((0, 3)))

    def part(table: Any, name: str) -> Any:
        return numbers(table[name], name) if name in table else None

    intensity = part(points, "intensity")
    return Shape(
        part(points, "positions"),
        part(getattr(value, "triangle", {}), "indices"),
        normals=part(points, "normals"),
        colors=_clipped(part(points, "colors")),
        intensity=None if intensity is None else intensity.ravel(),
    )


def _clipped(colors: Any) -> NDArray[Any] | None:
    """Open3D does not hold its colours to their range, and no answer depends on them."""
    if colors is None:
        return None
    array = np.asarray(colors)
    return np.clip(array, 0, 1 if array.dtype.kind == "f" else 255)
