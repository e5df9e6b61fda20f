"""3D object recognition for robots, with trained models inside.

    >>> import gestalt3d as g
    >>> g.classify("chair.ply").label
    'chair'

Wherever a function takes points, it takes an N x 3 or H x W x 3 array, a path, a `Shape`, a
PointCloud2 message, or a cloud or mesh of Open3D or trimesh. Results that have a row for each
point line up with the caller's, missing ones included. Bad input raises ValueError or OSError.
"""

from importlib import import_module

# The names are loaded on first use, so that the command starts without importing NumPy.


def _load() -> dict[str, object]:
    api = import_module("._api", __name__)
    names = [*api.__all__, "__all__", "__version__"]
    globals().update({name: getattr(api, name) for name in names})
    return globals()


def __getattr__(name: str) -> object:
    is_public = not name.startswith("_") or name in ("__all__", "__version__")
    if is_public and name in _load():
        return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_load())
