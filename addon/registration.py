"""Turns the layers on and off.

Importing NumPy alone takes most of the time that enabling may. So what is registered here imports
the modules that do the work only when it is first used.
"""

import atexit
from pathlib import Path

import bpy

from . import ui
from .blender import compat
from .blender.cache import tracking
from .blender.exchange import gltf_hooks
from .drawing import handlers
from .jit import dispatch
from .ui import exchange, sets, tools

PARTS = (tracking, gltf_hooks, handlers, ui, sets, tools, exchange)

_is_registered = False

if bpy.app.module:
    atexit.register(compat.let_bpy_exit)


def register() -> None:
    global _is_registered
    if _is_registered:
        return
    if gltf_hooks.PACKAGE.startswith("bl_ext."):
        dispatch.cache_folder = Path(
            bpy.utils.extension_path_user(gltf_hooks.PACKAGE, path="numba")
        )
    if bpy.app.module:
        atexit.register(unregister)  # The module hangs on exit while a handler keeps it alive.
    for part in PARTS:
        part.register()
    _is_registered = True


def unregister() -> None:
    global _is_registered
    if not _is_registered:
        return
    atexit.unregister(unregister)
    for part in reversed(PARTS):
        part.unregister()
    _is_registered = False
