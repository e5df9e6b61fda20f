from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from ._inputs import Path, Source
from ._shape import Floats, Vector

_Fields: TypeAlias = dict[str, Any]
_Rows: TypeAlias = list[list[float]]

__all__ = [
    "DEFAULT_MODEL",
    "VERSION",
    "Cutting",
    "Describing",
    "Frames",
    "Model",
    "Naming",
    "Part",
    "Reading",
    "SceneModels",
    "bundled",
    "cluster",
    "convert",
    "describe",
    "detect",
    "downsample",
    "main",
    "parse_array",
    "read",
    "register",
    "sample",
    "set_threads",
    "support_radius",
    "teach",
    "teach_folder",
    "topics",
    "transform",
]

DEFAULT_MODEL: str
VERSION: str

@final
class Reading:
    def __new__(
        cls,
        *,
        format: str | None = None,
        columns: str | None = None,
        skip_lines: str | None = None,
        decimal: str | None = None,
        sensor: str | None = None,
        intrinsics: str | None = None,
        depth_unit: str | None = None,
        topic: str | None = None,
        frame: str | None = None,
    ) -> Self: ...

@final
class Frames:
    def __new__(cls, path: Path, reading: Reading) -> Self: ...
    def next(self) -> tuple[_Fields, _Fields] | None: ...

@final
class Model:
    def __new__(cls, name: Path) -> Self: ...
    @staticmethod
    def parse(name: str, data: bytes) -> Model: ...
    def save(self, path: Path) -> None: ...
    def facts(self, name: str) -> _Fields: ...

@final
class Naming:
    def __new__(cls, model: Model, up: str | None, single: bool, seed: int) -> Self: ...
    def classify(self, source: Source) -> _Fields: ...
    def classify_views(
        self, sources: list[Source]
    ) -> tuple[_Fields, list[tuple[int, str]]]: ...
    def embedding(self, source: Source) -> NDArray[np.float32]: ...
    def explain(self, source: Source, output: Path | None) -> _Fields: ...

@final
class Cutting:
    def __new__(
        cls,
        up: str | None,
        support: str | None,
        tolerance: float | None,
        voxel: float | None,
        clearance: float | None,
        min_points: int | None,
        keep_touching: bool,
        unit: str | None,
        seed: int,
    ) -> Self: ...

@final
class SceneModels:
    def __new__(cls, model: Model | None) -> Self: ...
    def segment(
        self,
        source: Source,
        cutting: Cutting,
        picture: Path | None,
        saving: tuple[Path, Path, bool, bool] | None,
    ) -> _Fields: ...
    def classify(
        self, source: Source, cutting: Cutting, picture: Path | None
    ) -> _Fields: ...

@final
class Part:
    def __new__(cls, source: Source, scale: float) -> Self: ...
    @property
    def diameter(self) -> float: ...
    def locate(
        self, scene: Source, count: int, min_score: float | None, picture: Path | None
    ) -> list[_Fields]: ...

@final
class Describing:
    def __new__(
        cls,
        descriptor: str,
        neighbors: int,
        radius: float | None,
        viewpoint: Vector | None,
        own_normals: bool,
        count: int | None,
        patch_size: int,
        seed: int,
    ) -> Self: ...

def main(arguments: list[str]) -> int: ...
def set_threads(count: int | None) -> None: ...
def read(source: Source, reading: Reading) -> _Fields: ...
def parse_array(npy: bytes, reading: Reading) -> _Fields: ...
def sample(source: Source, count: int, seed: int) -> _Fields: ...
def convert(source: Source, output: Path, count: int | None, seed: int) -> bool: ...
def topics(path: Path) -> list[_Fields]: ...
def bundled() -> list[str]: ...
def teach(
    naming: Naming, classes: list[tuple[str, list[Source]]], size: bool
) -> _Fields: ...
def teach_folder(naming: Naming, folder: Path, size: bool) -> _Fields: ...
def detect(
    source: Source,
    model: Model,
    min_score: float | None,
    up: str | None,
    unit: str | None,
    picture: Path | None,
) -> list[_Fields]: ...
def register(
    source: Source, target: Source, initial: _Rows | None, picture: Path | None
) -> _Fields: ...
def transform(source: Source, pose: _Rows) -> _Fields: ...
def describe(
    source: Source, describing: Describing, keypoints: Source | None
) -> NDArray[np.float32]: ...
def support_radius(source: Source, seed: int) -> float: ...
def downsample(
    points: Floats, voxel: float, with_owners: bool
) -> tuple[Floats, NDArray[np.int64] | None]: ...
def cluster(source: Source, tolerance: float, min_points: int) -> NDArray[np.int32]: ...
