"""The package's public names."""

from . import _native
from ._files import Frame, Topic, convert, read, read_bag, sample, topics, write
from ._kernels import (
    cluster,
    describe,
    downsample,
    esf,
    fpfh,
    normals,
    shot,
    support_radius,
)
from ._models import Model, models
from ._objects import (
    Explanation,
    Prediction,
    Tally,
    Taught,
    classify,
    classify_views,
    embedding,
    explain,
    teach,
)
from ._poses import Instance, Part, Registration, locate, register, transform
from ._scenes import Detection, Scene, SceneObject, classify_scene, detect, segment
from ._shape import Shape

__version__: str = _native.VERSION

__all__ = [
    "Detection",
    "Explanation",
    "Frame",
    "Instance",
    "Model",
    "Part",
    "Prediction",
    "Registration",
    "Scene",
    "SceneObject",
    "Shape",
    "Tally",
    "Taught",
    "Topic",
    "classify",
    "classify_scene",
    "classify_views",
    "cluster",
    "convert",
    "describe",
    "detect",
    "downsample",
    "embedding",
    "esf",
    "explain",
    "fpfh",
    "locate",
    "models",
    "normals",
    "read",
    "read_bag",
    "register",
    "sample",
    "segment",
    "set_threads",
    "shot",
    "support_radius",
    "teach",
    "topics",
    "transform",
    "write",
]


def set_threads(count: int | None) -> None:
    """Sets how many threads this process's calls share. No result depends on it.

    None restores the default, which is RAYON_NUM_THREADS or else one for each core.
    """
    _native.set_threads(count)
