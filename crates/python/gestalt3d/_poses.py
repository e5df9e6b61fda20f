"""A known part's pose, and the motion between two scans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _inputs, _native
from ._files import read
from ._inputs import Path, Points
from ._scenes import position
from ._shape import Shape


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """One place where a part was found.

    Attributes:
        pose: The 4 x 4 matrix that takes the scaled part's coordinates to the scene's.
        score: How well the scene bears it out, from 0 to 1.
    """

    pose: NDArray[np.float64]
    score: float

    def __repr__(self) -> str:
        return f"Instance(score {self.score:.2f}, {_motion(self.pose)})"


class Part:
    """A rigid part, prepared once to be given to `locate` for any number of scenes.

    Any number of threads may share one, and it can be pickled.

    Args:
        shape: A mesh, or a scan of all of the part or of one side.
        part_scale: Multiplies its coordinates: 0.001 for a part in millimetres and scenes in metres.
    """

    def __init__(self, shape: Points, part_scale: float = 1.0) -> None:
        self._arguments = read(shape), part_scale
        self._part = _native.Part(*self._arguments)

    @property
    def diameter(self) -> float:
        """The greatest distance between two of its points, after scaling."""
        return self._part.diameter

    def __reduce__(self) -> tuple[type["Part"], tuple[Shape, float]]:
        return Part, self._arguments

    def __repr__(self) -> str:
        return f"Part({self.diameter:.3g} across)"


def locate(
    part: Part | Points,
    scene: Points,
    *,
    count: int = 1,
    part_scale: float = 1.0,
    min_score: float | None = None,
    picture: Path | None = None,
) -> list[Instance]:
    """Finds a known part in a scene, best first. The list is empty if it is not there.

    Args:
        part: A mesh or a scan. Preparing it takes as long as a search, so keep a `Part` for many scenes.
        count: The most instances to find.
        part_scale: As for `Part`.
        min_score: Leave out instances under this score. The default is 0.4.
        picture: A .png file to draw the scene and the instances into.
    """
    if not isinstance(part, Part):
        prepared = _native.Part(_inputs.source(part), part_scale)
    elif part_scale == 1.0:
        prepared = part._part
    else:
        raise ValueError("a Part is already scaled: give `part_scale` when you make it")
    found = prepared.locate(_inputs.source(scene), count, min_score, picture)
    return [Instance(**instance) for instance in found]


@dataclass(frozen=True, eq=False, repr=False)
class Registration:
    """How one scan lies on another.

    Attributes:
        pose: The 4 x 4 matrix that takes the source's coordinates to the target's.
        fitness: The share of the source's surface that then lies on the target's, from 0 to 1.
        rmse: The root mean square distance of that share from the target's surface.
    """

    pose: NDArray[np.float64]
    fitness: float
    rmse: float

    def __repr__(self) -> str:
        return f"Registration(fitness {self.fitness:.2f}, rmse {self.rmse:.3g}, {_motion(self.pose)})"


def register(
    source: Points,
    target: Points,
    *,
    initial: ArrayLike | None = None,
    picture: Path | None = None,
) -> Registration:
    """Finds the pose that lays `source` on `target`. Scans that do not overlap raise ValueError.

    Args:
        initial: Only refine this 4 x 4 pose, by ICP. It should be within about 10 degrees and a
            tenth of the scans' extent.
        picture: A .png file to draw both scans into.
    """
    start = None if initial is None else _inputs.pose(initial, "initial")
    scans = _inputs.source(source), _inputs.source(target)
    return Registration(**_native.register(*scans, start, picture))


def transform(points: Points, pose: ArrayLike) -> Shape:
    """A copy of a shape at a rigid 4 x 4 `pose`. Its normals and viewpoint move with it."""
    return Shape(
        **_native.transform(_inputs.source(points), _inputs.pose(pose, "pose"))
    )


def _motion(pose: NDArray[np.float64]) -> str:
    cosine = np.clip((np.trace(pose[:3, :3]) - 1) / 2, -1, 1)
    return f"turned {np.degrees(np.arccos(cosine)):.1f}°, at {position(pose[:3, 3])}"
