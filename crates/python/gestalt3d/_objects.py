"""Naming single objects, and teaching new ones."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._inputs import Path, Points, Source, is_path, source, text
from ._models import Model, chosen, wrapped

Up: TypeAlias = str | ArrayLike | None


@dataclass(frozen=True, repr=False)
class Prediction:
    """What an object is.

    Attributes:
        label: The likeliest class, or "unknown" for an object unlike them all. It is None for one
            that is too small or too flat to judge.
        confidence: The chance that the likeliest class is right, if the object is of any class.
        scores: Every class's chance, the likeliest first.
        novelty: How far it is from the training objects. Past 1 it is unknown.
        heading_degrees: Its turn about the vertical, from a model that tells it.
        reason: Why there is no label.
    """

    label: str | None
    confidence: float | None
    scores: dict[str, float]
    novelty: float | None
    heading_degrees: float | None
    reason: str | None

    def __str__(self) -> str:
        if self.label is None:
            return str(self.reason)
        if self.label == "unknown":
            return f"unknown (nearest: {', '.join(list(self.scores)[:3])})"
        return f"{self.label} ({self.confidence:.0%})"

    def __repr__(self) -> str:
        return f"Prediction({self})"


def prediction(fields: dict[str, Any]) -> Prediction:
    return Prediction(**fields | {"scores": dict(fields["scores"])})


def classify(
    points: Points,
    *,
    model: Model | Path | None = None,
    up: Up = None,
    single: bool = False,
    seed: int = 0,
) -> Prediction:
    """Names one object. `classify_scene` is for a scene with several.

    Args:
        model: A `Model`, a bundled model's name, or a model file.
        up: The vertical, such as "z", "-y" or three numbers. Knowing it helps the default model.
        single: Take the points for one object even if they look like a scene.
        seed: The same points and seed always give the same answer.
    """
    return prediction(_naming(model, up, single, seed).classify(source(points)))


def classify_views(
    views: Iterable[Points],
    *,
    model: Model | Path | None = None,
    up: Up = None,
    single: bool = False,
    seed: int = 0,
) -> Prediction:
    """Names one object from several views, which need not share a frame. The options are `classify`'s."""
    naming = _naming(model, up, single, seed)
    answer, left_out = naming.classify_views(_sources(views, "views"))
    for place, reason in left_out:
        warnings.warn(f"view {place} is left out: {reason}", stacklevel=2)
    return prediction(answer)


def embedding(
    points: Points, *, model: Model | Path | None = None, up: Up = None, seed: int = 0
) -> NDArray[np.float32]:
    """A trained model's vector for one object, which `teach` fits its classes to."""
    return _naming(model, up, True, seed).embedding(source(points))


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why an object got its label.

    Attributes:
        prediction: The answer that is explained.
        points: Up to 100,000 of a cloud's measured points, in their order, or 20,000 of a mesh.
        weights: Each of those points' part in the answer, from 0 to 1.
        patches: The centres of the leading patches, best first.
        pairs: The two ends of each leading pair of patches, best first.
    """

    prediction: Prediction
    points: NDArray[np.float64] = field(repr=False)
    weights: NDArray[np.float32] = field(repr=False)
    patches: NDArray[np.float64] = field(repr=False)
    pairs: NDArray[np.float64] = field(repr=False)


def explain(
    points: Points,
    output: Path | None = None,
    *,
    model: Model | Path | None = None,
    up: Up = None,
    single: bool = False,
    seed: int = 0,
) -> Explanation:
    """Finds the points that decided an object's label, and draws them into a .png or .ply `output`.

    The options are `classify`'s.
    """
    why = _naming(model, up, single, seed).explain(source(points), output)
    return Explanation(**why | {"prediction": prediction(why["prediction"])})


@dataclass(frozen=True)
class Tally:
    """How one class did in cross-validation.

    Attributes:
        right: The distinct shapes that were named rightly while left out. None if there is only one.
        distinct: Its examples, with copies of one shape counted once.
        examples: All of its examples.
        views: The views that were rendered of its meshes.
        views_right: Those that were named rightly while left out.
    """

    right: int | None
    distinct: int
    examples: int
    views: int
    views_right: int


@dataclass(frozen=True)
class Taught:
    """A model for your own classes, and how each did. `model.save` keeps it."""

    model: Model = field(repr=False)
    accuracy: float | None
    classes: dict[str, Tally]


def teach(
    examples: Path | Mapping[str, Iterable[Points]],
    *,
    model: Model | Path | None = None,
    size: bool = False,
    up: Up = None,
    seed: int = 0,
) -> Taught:
    """Fits a classifier for your own objects, in seconds.

    Args:
        examples: Each class's name and its shapes, or a folder with a subfolder for each class.
            One mesh a class is enough, or two clouds. A bad file in a folder is left out, with a
            warning.
        model: The model whose features the classes are fitted to.
        size: Use size too. These shapes and all later ones must then be in one unit.
    """
    naming = _naming(model, up, True, seed)
    if isinstance(examples, Mapping):
        classes = [(str(name), _sources(own, name)) for name, own in examples.items()]
        result = _native.teach(naming, classes, size)
    else:
        result = _native.teach_folder(naming, examples, size)
    for failure in result["skipped"]:
        warnings.warn(f"left out: {failure}", stacklevel=2)
    taught = wrapped("taught", result["model"])
    tallies = {name: Tally(*counts) for name, counts in result["tallies"]}
    return Taught(taught, taught.accuracy, tallies)


def _naming(
    model: Model | Path | None, up: Up, single: bool, seed: int
) -> _native.Naming:
    return _native.Naming(chosen(model)._model, text(up), single, seed)


def _sources(shapes: Iterable[Points], name: str) -> list[Source]:
    if is_path(shapes) or not isinstance(shapes, Iterable):
        raise ValueError(f"`{name}` must be a list of shapes")
    return [source(shape) for shape in shapes]
