"""Turns the layers on and off."""

import atexit
from pathlib import Path

import bpy

from . import ui
from .core import engine
from .drawing import viewport
from .scene import tracking

PACKAGE = __name__.removesuffix(".addon.registration")
IS_EXTENSION = PACKAGE.startswith("bl_ext.")
PARTS = (tracking, viewport, ui)

_is_registered = False


def register() -> None:
    global _is_registered
    if _is_registered:
        return
    if IS_EXTENSION:
        engine.cache_folder = Path(bpy.utils.extension_path_user(PACKAGE, path="numba"))
    else:
        # The bpy module hangs on exit while a handler keeps it alive.
        atexit.register(unregister)
        # The glTF exporter takes hooks only from what the preferences list.
        if bpy.app.background and PACKAGE not in bpy.context.preferences.addons:
            bpy.context.preferences.addons.new().module = PACKAGE
    for part in PARTS:
        part.register()
    _is_registered = True


def unregister() -> None:
    global _is_registered
    if not _is_registered:
        return
    atexit.unregister(unregister)
    addons = bpy.context.preferences.addons
    if not IS_EXTENSION and PACKAGE in addons:
        addons.remove(addons[PACKAGE])
    for part in reversed(PARTS):
        part.unregister()
    _is_registered = False
