"""Trained models."""

import os
import tempfile
from functools import cache

from . import _native
from ._inputs import Path


class Model:
    """A bundled model or a model file, loaded once. Give it as any function's `model`.

    Any number of threads may share one, and it can be pickled.

    Attributes:
        name: The bundled name or the path.
        classes: What it can name.
        expects: What its input must be.
        accuracy: Its score in percent, if that was measured.
        metric: What that score measures.
        method: The kind of network.
        dataset: What it learned from.
        terms: That data's credit and terms of use.
    """

    name: str
    classes: list[str]
    expects: str
    accuracy: float | None
    metric: str
    method: str
    dataset: str
    terms: str

    def __init__(self, name: Path = _native.DEFAULT_MODEL) -> None:
        self._hold(os.fspath(name), _native.Model(name))

    def save(self, file: Path) -> None:
        """Writes a model file, which the command takes too."""
        self._model.save(file)

    def _hold(self, name: str, model: _native.Model) -> None:
        self.name, self._model = name, model
        self._for_scenes: _native.SceneModels | None = None
        vars(self).update(model.facts(name))

    def __getstate__(self) -> tuple[str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := os.path.join(folder, "model.safetensors"))
            with open(path, "rb") as file:
                return self.name, file.read()

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self._hold(state[0], _native.Model.parse(*state))

    def __repr__(self) -> str:
        return f"Model({self.name!r}, {len(self.classes)} classes: {self.expects})"


def models() -> list[Model]:
    """The bundled models. They fall under their training data's `terms`."""
    return [_bundled(name) for name in _native.bundled()]


def chosen(model: Model | Path | None, default: str = _native.DEFAULT_MODEL) -> Model:
    """Bundled models stay loaded. A file is read each time, since it may have changed."""
    if isinstance(model, Model):
        return model
    name = default if model is None else model
    return _bundled(str(name)) if name in _native.bundled() else Model(name)


def for_scenes(model: Model | Path | None) -> _native.SceneModels:
    if model is None:
        return _usual_for_scenes()
    own = chosen(model)
    own._for_scenes = own._for_scenes or _native.SceneModels(own._model)
    return own._for_scenes


def wrapped(name: str, native: _native.Model) -> Model:
    model = Model.__new__(Model)
    model._hold(name, native)
    return model


@cache
def _bundled(name: str) -> Model:
    return Model(name)


@cache
def _usual_for_scenes() -> _native.SceneModels:
    return _native.SceneModels(None)
