"""When the compiler runs, where its output is kept, and sharing a World."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.jit import dispatch
from analytic_primitives.addon.jit.threads import CHUNK
from analytic_primitives.addon.queries import search
from analytic_primitives.addon.queries.ray_cast import cast_rays
from support.many_shapes import assert_same_rows
from support.package_copies import PATIENCE, copy_package, run_python

# Compiles a small routine that calls a kernel, and prints its answer and its cache hits.
CACHED_SCRIPT = """
import importlib, pathlib, sys, numpy
dispatch, probe = (
    importlib.import_module(f"{sys.argv[1]}.addon.jit.{name}") for name in ("dispatch", "probe")
)
dispatch.cache_folder = pathlib.Path(sys.argv[2])
print(dispatch.Routine(probe.square)(dispatch.WORTH_COMPILING, probe.Given(numpy.array([3.0]))))
print(len(sys.modules[f"{sys.argv[1]}.addon.jit.compiler"]._dispatchers[0].stats.cache_hits))
"""
PROBE_MODULE = """
from collections import namedtuple
from ..kernels.vector import Vec3, dot_product
Given = namedtuple("Given", "values")
def square(given):
    v = Vec3(given.values[0], 0.0, 0.0)
    return dot_product(v, v)
"""


class Given(NamedTuple):
    values: np.ndarray


def scene(ray_count):
    random = np.random.default_rng(0)
    a, b = random.uniform(-10, 10, (2, 300, 3))
    return ap.World(ap.capsule(a, b, 0.2)), *random.uniform(-10, 10, (2, ray_count, 3))


def copy_with_probe(folder):
    copy_package(folder)
    (folder / "addon/jit/probe.py").write_text(PROBE_MODULE)


@pytest.fixture
def package(tmp_path):
    """A copy of the package, named `copied`, for other processes to import."""
    copy_with_probe(tmp_path / "copied")
    return tmp_path / "copied"


@pytest.fixture
def slow_compiler(monkeypatch):
    """A compiler that finishes when the event is set."""
    may_finish = threading.Event()

    def compile_slowly(_function, _example):
        assert may_finish.wait(PATIENCE)
        return lambda _given: "compiled"

    monkeypatch.setattr(dispatch, "_compile", compile_slowly)
    yield may_finish
    may_finish.set()


def test_a_large_batch_runs_without_numba(package):
    script = """
import sys
sys.modules["numba"] = None
import copied as ap
from copied.addon.jit.dispatch import WORTH_COMPILING as count
print(*set(ap.World(ap.sphere((0, 0, 0), 1)).cast([(0, 0, 5)] * count, (0, 0, -1)).distance))
"""
    assert run_python(package.parent, script) == ["4.0"]


def test_building_and_a_few_rays_do_not_load_numba(package):
    script = """
import sys, numpy, copied as ap
world = ap.World(ap.sphere(numpy.arange(30_000).reshape(-1, 3), 1))
print(world.first_hit((0, 1, -5), (0, 0, 1)).distance, "numba" in sys.modules)
"""
    assert run_python(package.parent, script) == ["6.0", "False"]


def test_small_jobs_start_the_compiler_but_never_wait_for_it(slow_compiler):
    routine, given = dispatch.Routine(lambda _given: "plain"), Given(np.zeros(1))
    assert routine(1, given) == "plain"
    assert routine.compiled is None
    assert [routine(dispatch.WORTH_COMPILING - 1, given) for _ in range(3)] == ["plain"] * 3
    slow_compiler.set()
    routine.compiled.result(PATIENCE)
    assert routine(1, given) == "compiled"


def test_a_large_job_waits_for_the_compiler(slow_compiler):
    threading.Timer(0.05, slow_compiler.set).start()
    routine = dispatch.Routine(lambda _given: "plain")
    assert routine(dispatch.WORTH_COMPILING, Given(np.zeros(1))) == "compiled"


if hasattr(os, "fork"):

    def test_a_process_forked_while_compiling_gets_the_machine_code(package):
        script = """
import os, signal, time, warnings
from copied.addon.jit import dispatch
warnings.simplefilter("ignore", DeprecationWarning)
dispatch._compile = lambda *_: time.sleep(0.2) or (lambda: "compiled")
routine = dispatch.Routine(lambda: "plain")
routine(dispatch.WORTH_COMPILING - 1)
if os.fork():
    os.wait()
else:
    signal.alarm(30)
    print(routine(dispatch.WORTH_COMPILING))
"""
        assert run_python(package.parent, script) == ["compiled"]


@pytest.mark.slow
def test_the_cache_is_reused_until_a_callee_or_the_package_name_changes(package, tmp_path):
    def run(name="copied"):
        return run_python(tmp_path, CACHED_SCRIPT, name, tmp_path / "cache")

    assert run() == ["9.0", "0"]
    assert run() == ["9.0", "1"]
    copy_with_probe(tmp_path / "renamed")
    assert run("renamed") == ["9.0", "0"]
    with (package / "addon/kernels/vector.py").open("a") as kernel:
        kernel.write("\ndef dot_product(a, b):\n    return a.x + b.x\n")
    assert run() == ["6.0", "0"]
    assert len(list((tmp_path / "cache").iterdir())) == 3


def test_a_cache_folder_that_cannot_be_made_is_done_without(package, tmp_path):
    (tmp_path / "file").touch()
    assert run_python(tmp_path, CACHED_SCRIPT, "copied", tmp_path / "file/cache") == ["9.0", "0"]
    assert not list(package.rglob("*.nbi"))


@pytest.mark.slow
def test_the_traversal_is_cached_and_survives_a_reload(package, tmp_path):
    script = """
import pathlib, sys
for _ in range(2):
    import copied as ap
    from copied.addon.jit import dispatch
    dispatch.cache_folder = pathlib.Path("cache")
    world = ap.World(ap.sphere((0, 0, 0), 1))
    print(*set(world.cast([(0, 0, 5)] * dispatch.WORTH_COMPILING, (0, 0, -1)).distance))
    print(len(ap.addon.jit.compiler._dispatchers[0].stats.cache_hits))
    for name in [name for name in sys.modules if name.startswith("copied")]:
        del sys.modules[name]
"""
    assert run_python(tmp_path, script) == ["4.0", "0", "4.0", "1"]
    assert list(Path(tmp_path, "cache").rglob("*.nbi"))


@pytest.mark.parametrize("threads", ["2", "5"])
def test_the_thread_count_does_not_change_the_answers(threads, compiled, monkeypatch):
    world, origins, directions = scene(3 * CHUNK + 7)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    expected = world.cast(origins, directions)
    monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
    assert_same_rows(world.cast(origins, directions), expected)


@pytest.mark.parametrize(("mode", "ray_count"), [("compiled", 20_000), ("uncompiled", 60)])
def test_threads_share_a_world(mode, ray_count, request):
    request.getfixturevalue(mode)
    world, origins, directions = scene(ray_count)
    starts = [origins + shift for shift in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda start: world.cast(start, directions), starts))
    for start, hits in zip(starts, found, strict=True):
        assert_same_rows(hits, world.cast(start, directions))


def test_a_world_pickles(each_mode):
    world, origins, directions = scene(60)
    copy = pickle.loads(pickle.dumps(world))
    assert_same_rows(copy.cast(origins, directions), world.cast(origins, directions))


def test_a_world_unpickles_from_read_only_buffers(each_mode):
    world, origins, directions = scene(60)
    buffers = []
    data = pickle.dumps(world, protocol=5, buffer_callback=buffers.append)
    copy = pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])
    assert_same_rows(copy.cast(origins, directions), world.cast(origins, directions))


def test_compiled_equals_uncompiled(compiled, monkeypatch):
    world, origins, directions = scene(600)
    expected = world.cast(origins, directions)
    monkeypatch.setattr(dispatch, "_compile", lambda *_: None)
    with monkeypatch.context() as patch:
        patch.setattr(search, "_cast_rays", dispatch.Routine(cast_rays))
        assert_same_rows(world.cast(origins, directions), expected)
