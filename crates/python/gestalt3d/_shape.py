"""Clouds and meshes as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# NumPy 1.21 cannot subscript its number types.
Floats = NDArray["np.floating[Any]"]
Vector = tuple[float, float, float]

_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Shape:
    """A cloud or a mesh, as `read` gives it. Make one to give points a viewpoint or triangles.

    Attributes:
        points: N x 3, or H x W x 3 for an image. A missing return keeps its row, as NaN.
        triangles: For a mesh, M x 3 indices into the points.
        normals: One for each point.
        colors: Red, green and blue for each point, from 0 to 255. Floats are taken to end at 1.
        intensity: One for each point, on the sensor's own scale.
        viewpoint: Where the sensor stood.
        up: The vertical, where the format has another than z.
    """

    points: Floats
    triangles: NDArray[np.uint32] | None
    normals: NDArray[np.float32] | None
    colors: NDArray[np.uint8] | None
    intensity: NDArray[np.float32] | None
    viewpoint: Vector | None
    up: Vector | None

    def __init__(
        self,
        points: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        intensity: ArrayLike | None = None,
        viewpoint: ArrayLike | None = None,
        up: ArrayLike | None = None,
    ) -> None:
        own = as_points(numbers(points, "points"))
        rows = own.shape[:-1]
        vars(self).update(
            points=own,
            triangles=None if triangles is None else _triangles(triangles),
            normals=_attached(normals, "normals", (*rows, 3), np.float32),
            colors=_attached(_bytes(colors), "colors", (*rows, 3), np.uint8),
            intensity=_attached(intensity, "intensity", rows, np.float32),
            viewpoint=vector(viewpoint, "viewpoint"),
            up=vector(up, "up"),
        )

    @property
    def valid(self) -> NDArray[np.bool_]:
        """Which rows or pixels have a finite point."""
        return np.asarray(np.isfinite(self.points).all(axis=-1))

    @property
    def bounds(self) -> Floats:
        """The least and the greatest coordinates, as two rows. They are NaN if there is no point."""
        points = self.points[self.valid]
        if len(points) == 0:
            return np.full((2, 3), np.nan)
        return np.stack([points.min(axis=0), points.max(axis=0)])

    def __len__(self) -> int:
        """The number of rows or pixels, missing ones included."""
        return self.points.size // 3

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return (np.array if copy else np.asarray)(self.points, dtype)

    def _facts(self) -> list[str]:
        facts = [" x ".join(map(str, self.points.shape[:-1])) + " points"]
        if missing := len(self) - int(self.valid.sum()):
            facts.append(f"{missing} missing")
        if self.triangles is not None:
            facts.append(f"{len(self.triangles)} triangles")
        attached = ("normals", "colors", "intensity")
        return facts + [name for name in attached if getattr(self, name) is not None]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._facts())})"


def numbers(value: object, name: str) -> NDArray[Any]:
    """Anything that holds real numbers, or records of them, as an array."""
    if isinstance(value, np.ma.MaskedArray):
        value = np.where(value.mask, np.nan, value.data)
    elif not isinstance(value, np.ndarray):
        # PyTorch's and Open3D's tensors may be on another device, or carry a gradient.
        for step in ("detach", "cpu"):
            value = getattr(value, step)() if hasattr(value, step) else value
        if str(getattr(value, "dtype", "")) == "torch.bfloat16":
            value = getattr(value, "float")()  # noqa: B009
        if hasattr(value, "numpy"):
            value = value.numpy()
    array = np.asarray(value)
    if array.dtype.kind not in "fiu" and array.dtype.names is None:
        found = array.dtype if array.ndim else type(value).__name__
        raise ValueError(f"`{name}` must hold real numbers, not {found}")
    return array


def is_points(array: NDArray[Any]) -> bool:
    return array.ndim in (2, 3) and array.shape[-1] == 3 and array.dtype.kind in "fiu"


def as_points(array: NDArray[Any]) -> Floats:
    """In the layout that the native module reads, and in single precision only if that loses nothing."""
    if not is_points(array):
        raise ValueError(
            f"`points` must be N x 3 or H x W x 3 numbers, not an array of shape {array.shape}"
        )
    dtype = array.dtype
    is_narrow = dtype.itemsize <= (4 if dtype.kind == "f" else 2)
    return _packed(array, _SINGLE if is_narrow else _DOUBLE)


def vector(value: ArrayLike | None, name: str) -> Vector | None:
    if value is None:
        return None
    array = numbers(value, name)
    if array.size != 3 or array.dtype.names or not np.isfinite(array).all():
        raise ValueError(f"`{name}` must be three finite numbers")
    x, y, z = map(float, array.flat)
    return x, y, z


def _packed(array: NDArray[Any], dtype: Any) -> NDArray[Any]:
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def _attached(
    values: ArrayLike | None, name: str, shape: tuple[int, ...], dtype: Any
) -> NDArray[Any] | None:
    if values is None:
        return None
    array = numbers(values, name)
    if array.shape != shape:
        raise ValueError(f"`{name}` must have the shape {shape}, not {array.shape}")
    return _packed(array, dtype)


def _bytes(colors: ArrayLike | None) -> NDArray[Any] | None:
    if colors is None:
        return None
    array = numbers(colors, "colors")
    if array.dtype.kind == "f":
        array = np.rint(np.nan_to_num(array) * 255)
    if array.dtype != np.uint8 and ((array < 0) | (array > 255)).any():
        raise ValueError("`colors` must be integers up to 255, or floats from 0 to 1")
    return array


def _triangles(triangles: ArrayLike) -> NDArray[np.uint32] | None:
    array = numbers(triangles, "triangles")
    if array.size == 0:
        return None
    is_sound = array.dtype.kind in "iu" and array.shape[1:] == (3,)
    if not is_sound or array.min() < 0 or int(array.max()) >= 2**32:
        raise ValueError("`triangles` must be M x 3 indices into the points")
    return _packed(array, np.uint32)
