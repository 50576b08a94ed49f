"""Turns the layers on and off.

Importing NumPy alone takes most of the time that enabling may. So what is registered here imports
the modules that do the work only when it is first used.
"""

import atexit
from contextlib import ExitStack
from pathlib import Path

import bpy

from .blender.baking import handlers as baking
from .blender.cache import tracking
from .blender.exchange import gltf_hooks, options
from .blender.set_upkeep import handlers as set_upkeep
from .drawing import handlers
from .jit import dispatch
from .ui import exchange, objects, sets, tools

# Modules below the interface that have handlers or hooks.
HOOKS = (tracking, baking, set_upkeep, gltf_hooks, options, handlers)
INTERFACES = (objects.INTERFACE, tools.INTERFACE, sets.INTERFACE, exchange.INTERFACE)

_undo: ExitStack | None = None


def register() -> None:
    """If a step fails, those before it are undone."""
    global _undo
    if _undo:
        return
    if gltf_hooks.PACKAGE.startswith("bl_ext."):
        dispatch.cache_folder = Path(
            bpy.utils.extension_path_user(gltf_hooks.PACKAGE, path="numba")
        )
    with ExitStack() as undo:
        if bpy.app.module:  # Before 5.0 it crashes on exit if we are still registered.
            atexit.register(unregister)
            undo.callback(atexit.unregister, unregister)
        for module in HOOKS:
            module.register()
            undo.callback(module.unregister)
        for interface in INTERFACES:
            interface.register(undo)
        _undo = undo.pop_all()


def unregister() -> None:
    global _undo
    undo, _undo = _undo, None
    if undo:
        undo.close()
