"""Turns the layers on and off."""

import atexit
from pathlib import Path

import bpy

from . import ui
from .core import engine
from .drawing import viewport
from .scene import tracking

PACKAGE = __name__.removesuffix(".addon.registration")
PARTS = (tracking, viewport, ui)

_is_registered = False


def register() -> None:
    global _is_registered
    if _is_registered:
        return
    if PACKAGE.startswith("bl_ext."):
        engine.cache_folder = Path(bpy.utils.extension_path_user(PACKAGE, path="numba"))
    else:
        # The bpy module hangs on exit while a handler keeps it alive.
        atexit.register(unregister)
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
