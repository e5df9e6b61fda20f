"""Threads, forks, pickles, and what the package brings with it."""

import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import gestalt3d as g
import numpy as np
from gestalt3d import demo
from numpy.testing import assert_array_equal

FORKING = """
import multiprocessing, os, threading
import gestalt3d as g, numpy as np
from gestalt3d import demo

table = demo.scan(0)

def work(_=None):
    few = table[100:110, 100:150]
    return [g.normals(table).tobytes(), g.fpfh(few).tobytes(), g.normals(few).tobytes(),
            g.downsample(table, 0.01).tobytes(), repr(g.classify_scene(table).objects)]

def work_in_a_grandchild(_):
    work()
    if (child := os.fork()) == 0:
        os._exit(int(work() != expected))
    return os.waitpid(child, 0)[1]

def keep_busy():
    while not done.is_set():
        g.normals(table)

expected, done = work(), threading.Event()
threading.Thread(target=keep_busy).start()
try:
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(work, range(4)).get(60) == [expected] * 4
        assert pool.map_async(work_in_a_grandchild, [0]).get(60) == [0]
finally:
    done.set()
assert work() == expected
"""


def test_children_work_after_the_parent_has_and_while_it_does(python, monkeypatch):
    monkeypatch.setenv("RAYON_NUM_THREADS", "3")
    python("-c", FORKING)


def test_other_threads_run_during_a_call(table):
    ticks, stop = [], threading.Event()

    def tick():
        while not stop.is_set():
            ticks.append(None)
            time.sleep(0.0001)

    # With so long an interval, the other thread runs only when this one gives up the lock itself.
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    g.normals(table)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = len(ticks)
        g.fpfh(table)
        during = len(ticks) - before
    finally:
        stop.set()
        sys.setswitchinterval(interval)
    thread.join()
    assert during > 0


def test_threads_share_models_and_change_no_answer(blob):
    model = g.Model()

    def work(rows):
        return g.normals(blob[:rows]).tobytes(), g.classify(blob[:rows], model=model)

    sizes = [100, 3000] * 4
    expected = list(map(work, sizes))
    for count in (1, 3, None):
        g.set_threads(count)
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(work, sizes)) == expected


def test_models_and_results_can_be_pickled(blob, table):
    def copied(value):
        return pickle.loads(pickle.dumps(value))

    model, part = g.Model("furniture"), g.Part(demo.bracket(), 0.001)
    assert g.classify(blob, model=copied(model)) == copied(
        g.classify(blob, model=model)
    )
    assert_array_equal(
        g.locate(copied(part), table)[0].pose, copied(g.locate(part, table))[0].pose
    )
    scene = g.classify_scene(table)
    assert repr(copied(scene).objects) == repr(scene.objects)
    assert_array_equal(copied(g.read(table)), table)


def test_only_numpy_is_imported_and_not_by_the_command(python):
    script = """
import sys
before = set(sys.modules)
import gestalt3d.__main__
assert "numpy" not in sys.modules
gestalt3d.normals([[0, 0, 1]])
new = {name.split(".")[0] for name in set(sys.modules) - before}
print(*sorted(name for name in new - sys.stdlib_module_names if "cython" not in name))
"""
    assert python("-c", script).stdout.split() == ["gestalt3d", "numpy"]


def test_the_command_s_exit_statuses(python):
    assert (
        python("-m", "gestalt3d", "--version").stdout == f"gestalt3d {g.__version__}\n"
    )
    assert (
        "absent.ply" in python("-m", "gestalt3d", "info", "absent.ply", status=1).stderr
    )
    assert "Usage: gestalt3d" in python("-m", "gestalt3d", "info", status=2).stderr


def test_results_are_the_caller_s_own(blob):
    normals = g.normals(blob)
    normals[:] = 0
    assert np.abs(g.normals(blob)).max() > 0.9 and normals.flags.c_contiguous
