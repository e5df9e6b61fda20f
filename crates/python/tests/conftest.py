import json
import os
import subprocess
import sys
from pathlib import Path

import gestalt3d as g
import numpy as np
import pytest
from gestalt3d import demo

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(g.__file__).parents[1]))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def samples():
    folder = ROOT.parent / "shared/samples"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def table():
    """A 240 x 320 frame, with holes, of a carton, a bottle and a bracket."""
    points = demo.scan(0)
    points.flags.writeable = False
    return points


@pytest.fixture(scope="session")
def blob():
    """3,000 points of a lumpy surface, whose coordinates half precision holds exactly."""
    ways = np.random.default_rng(0).normal(size=(3000, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    points = ways * (1 + 0.2 * np.sin(5 * ways[:, :1]) * np.cos(4 * ways[:, 1:2]))
    points = (points * [0.5, 0.35, 0.25]).astype("f2").astype("f4")
    points.flags.writeable = False
    return points


@pytest.fixture
def python():
    def run(*arguments, status=0):
        words = [sys.executable, *map(str, arguments)]
        done = subprocess.run(words, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def command(python):
    def run(*arguments):
        lines = python("-m", "gestalt3d", "--json", *arguments).stdout.splitlines()
        return [json.loads(line) for line in lines]

    return run
