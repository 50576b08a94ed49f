"""Lets a script work in a Blender window step by step, while Blender draws and handles events."""

import queue
import sys
from collections.abc import Generator
from concurrent.futures import Future
from importlib import import_module
from typing import TypeVar

import bpy

EXTENSION = "bl_ext.user_default.analytic_primitives"
# These import the modules that tests and benchmarks use, each of which must be loaded only once.
PRELOADED = (
    "drawing.viewport",
    "drawing.image",
    "drawing.ray_cast.cast",
    "world",
    "blender.sets.primitive_set",
)
# Seconds. A step that never ends must not hang the run.
PATIENCE = 1200

Result = TypeVar("Result")
Steps = Generator[None, None, object]

_jobs: queue.SimpleQueue[tuple[Steps, Future[object]]] = queue.SimpleQueue()
_current: tuple[Steps, Future[object]] | None = None


def on_main_thread(steps: Generator[None, None, Result]) -> Result:
    """Runs a generator to its end. At each `yield`, Blender takes a turn of its event loop."""
    outcome: Future[Result] = Future()
    _jobs.put((steps, outcome))
    return outcome.result(PATIENCE)


def serve() -> float:
    global _current
    if _current is None and not _jobs.empty():
        _current = _jobs.get()
    if _current:
        steps, outcome = _current
        try:
            next(steps)
        except StopIteration as end:
            _current = None
            outcome.set_result(end.value)
        except BaseException as error:
            _current = None
            outcome.set_exception(error)
    return 0.001


def enable_extension() -> Steps:
    """Also makes `import analytic_primitives` give the installed extension."""
    bpy.ops.preferences.addon_enable(module=EXTENSION)
    for part in PRELOADED:
        import_module(f"{EXTENSION}.addon.{part}")
    for name, module in list(sys.modules.items()):
        if name.startswith(EXTENSION):
            sys.modules[name.replace(EXTENSION, "analytic_primitives")] = module
    yield
