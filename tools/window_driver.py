"""Lets a script work in a Blender window step by step, while Blender draws and handles events."""

import queue
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from importlib import import_module
from typing import Any

import bpy

EXTENSION = "bl_ext.user_default.analytic_primitives"
# Seconds. A step that never ends must not hang the run.
PATIENCE = 1200

Steps = Generator[None, None, Any]

_jobs: queue.SimpleQueue[tuple[Steps, Future[Any]]] = queue.SimpleQueue()
_current: tuple[Steps, Future[Any]] | None = None


def on_main_thread(steps: Steps) -> Any:
    """Runs a generator to its end. At each `yield`, Blender takes a turn of its event loop."""
    outcome: Future[Any] = Future()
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


def enable_extension() -> Iterator[None]:
    """Also makes `import analytic_primitives` give the installed extension."""
    bpy.ops.preferences.addon_enable(module=EXTENSION)
    for part in ("drawing.viewport", "drawing.image", "world", "blender.sets.primitive_set"):
        import_module(f"{EXTENSION}.addon.{part}")
    for name, module in list(sys.modules.items()):
        if name.startswith(EXTENSION):
            sys.modules[name.replace(EXTENSION, "analytic_primitives")] = module
    yield
