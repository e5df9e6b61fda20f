"""Normals, descriptors, downsampling and clustering."""

from typing import Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._files import read
from ._inputs import Points, source
from ._shape import Floats, Shape, vector

Descriptor: TypeAlias = Literal[
    "normals", "lrf", "shot", "fpfh", "esf", "pairs", "patches", "voxels"
]


def describe(
    points: Points,
    descriptor: Descriptor,
    *,
    neighbors: int = 10,
    radius: float | None = None,
    keypoints: Points | None = None,
    viewpoint: ArrayLike | None = None,
    own_normals: bool = False,
    count: int | None = None,
    patch_size: int = 32,
    seed: int = 0,
) -> NDArray[np.float32]:
    """Computes a descriptor, as `gestalt3d describe` does. A row that is undefined is NaN.

    Args:
        descriptor: "normals" (3 values), "lrf" (9), "shot" (352) and "fpfh" (33) have a row for each
            point or keypoint. "pairs" (5) and "patches" have one for each that is drawn. "esf" (640)
            and "voxels" (32 x 32 x 32) have one row.
        neighbors: The points that each normal is fitted to, counting its own.
        radius: The support of "lrf", "shot" and "fpfh". The default is `support_radius(points)`.
            Rows can be compared only if they share it.
        keypoints: Where those three are computed, such as `points[::10]`. The default is every point.
        viewpoint: Where normals face. The default is the shape's viewpoint, or else zero.
        own_normals: Use the shape's own normals in place of estimated ones.
        count: How many pairs or patches to draw. The default is 1,024 pairs or 50 patches.
        patch_size: The points in a patch.
    """
    facing = vector(viewpoint, "viewpoint")
    describing = _native.Describing(
        descriptor, neighbors, radius, facing, own_normals, count, patch_size, seed
    )
    places = None if keypoints is None else source(keypoints)
    return _native.describe(source(points), describing, places)


def normals(
    points: Points, neighbors: int = 10, *, viewpoint: ArrayLike | None = None
) -> NDArray[np.float32]:
    """A unit normal for each point, or NaN where it has none. The options are `describe`'s."""
    return describe(points, "normals", neighbors=neighbors, viewpoint=viewpoint)


def fpfh(
    points: Points,
    radius: float | None = None,
    *,
    keypoints: Points | None = None,
    neighbors: int = 10,
    viewpoint: ArrayLike | None = None,
    own_normals: bool = False,
) -> NDArray[np.float32]:
    """PCL's FPFH, with 33 values for each point or keypoint. The options are `describe`'s."""
    return describe(
        points,
        "fpfh",
        radius=radius,
        keypoints=keypoints,
        neighbors=neighbors,
        viewpoint=viewpoint,
        own_normals=own_normals,
    )


def shot(
    points: Points,
    radius: float | None = None,
    *,
    keypoints: Points | None = None,
    neighbors: int = 10,
    viewpoint: ArrayLike | None = None,
    own_normals: bool = False,
) -> NDArray[np.float32]:
    """PCL's SHOT, with 352 values for each point or keypoint. The options are `describe`'s."""
    return describe(
        points,
        "shot",
        radius=radius,
        keypoints=keypoints,
        neighbors=neighbors,
        viewpoint=viewpoint,
        own_normals=own_normals,
    )


def esf(points: Points, *, seed: int = 0) -> NDArray[np.float32]:
    """PCL's ESF: 640 values for the whole shape."""
    return describe(points, "esf", seed=seed).ravel()


def support_radius(points: Points, *, seed: int = 0) -> float:
    """The radius that local descriptors take by default, which holds about 100 of these points."""
    return _native.support_radius(source(points), seed)


@overload
def downsample(
    points: Points, voxel: float, *, return_inverse: Literal[False] = False
) -> Floats: ...
@overload
def downsample(
    points: Points, voxel: float, *, return_inverse: Literal[True]
) -> tuple[Floats, NDArray[np.int64]]: ...
def downsample(
    points: Points, voxel: float, *, return_inverse: bool = False
) -> Floats | tuple[Floats, NDArray[np.int64]]:
    """The centroid of the points in each cube of side `voxel`, as PCL's VoxelGrid gives them.

    Args:
        return_inverse: Also give, for each of the caller's points, the row of its centroid, or -1
            for a missing one.
    """
    array = source(points)
    if not isinstance(array, np.ndarray):
        array = (array if isinstance(array, Shape) else read(points)).points
    centroids, owners = _native.downsample(array, voxel, return_inverse)
    return (
        centroids if owners is None else (centroids, owners.reshape(array.shape[:-1]))
    )


def cluster(
    points: Points, tolerance: float, *, min_points: int = 1
) -> NDArray[np.int32]:
    """Groups the points that steps no longer than `tolerance` connect, as PCL's Euclidean clustering does.

    Each point gets its cluster's number, from 1 for the largest. A point that is missing, or whose
    cluster has under `min_points`, gets 0.
    """
    return _native.cluster(source(points), tolerance, min_points)
