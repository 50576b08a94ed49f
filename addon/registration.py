"""Turns the layers on and off.

Importing NumPy alone takes most of the time that enabling may. So what is registered here imports
the modules that do the work only when it is first used.
"""

import atexit
from pathlib import Path

import bpy

from . import ui
from .core import engine
from .drawing import handlers
from .scene import gltf, tracking, versions
from .ui import exchange, sets, tools

PARTS = (tracking, gltf, handlers, ui, sets, tools, exchange)

_is_registered = False

if bpy.app.module:
    atexit.register(versions.let_bpy_exit)


def register() -> None:
    global _is_registered
    if _is_registered:
        return
    if gltf.PACKAGE.startswith("bl_ext."):
        engine.cache_folder = Path(bpy.utils.extension_path_user(gltf.PACKAGE, path="numba"))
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
