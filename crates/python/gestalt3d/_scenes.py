"""Cutting up scenes, naming their objects, and finding cars."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._files import Frame
from ._inputs import Path, Points, source, text
from ._models import Model, chosen, for_scenes
from ._objects import Prediction, Up, prediction

Support: TypeAlias = Literal["plane", "ground", "none"]


@dataclass(frozen=True, eq=False, repr=False)
class SceneObject:
    """One object of a scene, with the upright box of least footprint around it.

    Attributes:
        number: Its number in the scene's mask, from 1.
        indices: Its rows of `points.reshape(-1, 3)`. A mesh has none.
        center: The box's middle.
        size: The box's length, width and height.
        axes: The directions of those three, as rows. The last is the vertical.
        prediction: What it is, from `classify_scene`.
    """

    number: int
    indices: NDArray[np.int64] | None
    center: NDArray[np.float64]
    size: NDArray[np.float64]
    axes: NDArray[np.float64]
    prediction: Prediction | None

    @property
    def label(self) -> str | None:
        """Its prediction's label."""
        return self.prediction.label if self.prediction else None

    @property
    def confidence(self) -> float | None:
        """Its prediction's confidence."""
        return self.prediction.confidence if self.prediction else None

    def __repr__(self) -> str:
        name = f"{self.prediction}, " if self.prediction else ""
        points = "" if self.indices is None else f", {len(self.indices)} points"
        return (
            f"SceneObject({self.number}: {name}{_box(self.size, self.center)}{points})"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """A scene's objects. It can be indexed and looped over like the list of them.

    Attributes:
        objects: Those with most points first.
        mask: For each of the caller's points or pixels, its object's number, or 0. A mesh has none.
        up: The vertical.
        support: What was removed, or "room" where the network for rooms did the cutting.
    """

    objects: list[SceneObject]
    mask: NDArray[np.int32] | None
    up: NDArray[np.float64]
    support: Support | Literal["room"]

    def __len__(self) -> int:
        return len(self.objects)

    def __iter__(self) -> Iterator[SceneObject]:
        return iter(self.objects)

    def __getitem__(self, index: int) -> SceneObject:
        return self.objects[index]

    def __repr__(self) -> str:
        names = ", ".join(own.label or "?" for own in self if own.prediction)
        count = f"{len(self)} object{'' if len(self) == 1 else 's'}"
        return f"Scene({count}{names and ': ' + names}; support={self.support!r})"


def segment(
    points: Points,
    output: Path | None = None,
    *,
    up: Up = None,
    support: Support | None = None,
    tolerance: float | None = None,
    voxel: float | None = None,
    clearance: float | None = None,
    min_points: int | None = None,
    keep_touching: bool = False,
    unit: str | float | None = None,
    seed: int = 0,
    picture: Path | None = None,
    name: str | None = None,
    upright: bool = False,
    force: bool = False,
) -> Scene:
    """Cuts a scene into objects. Lengths are in the points' unit, and by default follow their spacing.

    Args:
        output: A folder to write each object into, as NAME-001.ply and so on.
        up: Roughly the vertical, such as "z" or "-y". By default it is found from the scene.
        support: What the objects stand on.
        tolerance: The widest gap within one object.
        voxel: The side of the voxels that are clustered.
        clearance: The height up to which a point is part of the support.
        min_points: The fewest points of an object.
        keep_touching: Leave things that touch as one object.
        unit: "m", "cm", "mm", "ft", "in", or the metres in one of the points' units.
        picture: A .png file to draw the objects into.
        name: The NAME of the files in `output`. The default is the scene's file's, "frame-000007"
            for a bag's frame, or else "scene".
        upright: Turn the objects in `output` so that z is up.
        force: Replace the files that were written to `output` for a scene of this name.
    """
    scene = source(points)
    cutting = _native.Cutting(
        text(up),
        support,
        tolerance,
        voxel,
        clearance,
        min_points,
        keep_touching,
        text(unit),
        seed,
    )
    usual = f"frame-{scene.index:06}" if isinstance(scene, Frame) else "scene"
    file = scene if isinstance(scene, str) and not name else f"{name or usual}.ply"
    saving = None if output is None else (output, file, upright, force)
    return _scene(for_scenes(None).segment(scene, cutting, picture, saving))


def classify_scene(
    points: Points,
    *,
    model: Model | Path | None = None,
    up: Up = None,
    support: Support | None = None,
    tolerance: float | None = None,
    voxel: float | None = None,
    clearance: float | None = None,
    min_points: int | None = None,
    keep_touching: bool = False,
    unit: str | float | None = None,
    seed: int = 0,
    picture: Path | None = None,
) -> Scene:
    """Cuts a scene into objects and names each. The other options are `segment`'s.

    Args:
        model: The model that names them. By default a room goes to the network for rooms, and the
            objects of any other scene to the default classifier.
    """
    cutting = _native.Cutting(
        text(up),
        support,
        tolerance,
        voxel,
        clearance,
        min_points,
        keep_touching,
        text(unit),
        seed,
    )
    return _scene(for_scenes(model).classify(source(points), cutting, picture))


@dataclass(frozen=True, eq=False, repr=False)
class Detection:
    """A car, in the scan's own frame and unit.

    Attributes:
        score: From 0.1 to 1. It ranks boxes, and is not a chance.
        center: The box's middle.
        size: The box's length, width and height.
        yaw: Its turn about the vertical, in radians.
        axes: The directions of its length, width and height, as rows.
        label: "car".
    """

    score: float
    center: NDArray[np.float64]
    size: NDArray[np.float64]
    yaw: float
    axes: NDArray[np.float64]
    label: str = "car"

    def __repr__(self) -> str:
        box = _box(self.size, self.center)
        return f"Detection({self.label} ({self.score:.2f}), {box}, yaw {self.yaw:.2f})"


def detect(
    scan: Points,
    *,
    model: Model | Path | None = None,
    min_score: float | None = None,
    up: Up = None,
    unit: str | float | None = None,
    picture: Path | None = None,
) -> list[Detection]:
    """Finds the cars in a lidar scan, best first.

    Args:
        model: A detector, in place of the bundled "cars".
        min_score: Leave out boxes under this score. The default is 0.8.
        up: Roughly the vertical. By default it is found from the scan.
        unit: As for `segment`. The default is metres, which is checked.
        picture: A .png file to draw the scan and its boxes into.
    """
    detector = chosen(model, "cars")._model
    cars = _native.detect(
        source(scan), detector, min_score, text(up), text(unit), picture
    )
    return [Detection(**car) for car in cars]


def _scene(fields: dict[str, Any]) -> Scene:
    if doubt := fields.pop("doubt"):
        warnings.warn(f"{doubt}: give `unit` to have it named as one", stacklevel=3)
    for own in fields["objects"]:
        own["prediction"] = own["prediction"] and prediction(own["prediction"])
    return Scene(
        **fields | {"objects": [SceneObject(**own) for own in fields["objects"]]}
    )


def _box(size: NDArray[np.float64], center: NDArray[np.float64]) -> str:
    sides = " x ".join(f"{side:.2f}" for side in size)
    return f"{sides} at {position(center)}"


def position(point: NDArray[np.float64]) -> str:
    return f"({', '.join(f'{value:.3f}' for value in point)})"
