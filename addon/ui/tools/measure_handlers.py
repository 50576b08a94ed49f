"""Draws the scene's measures, and hears when what they cross may have changed."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

# Filled by `readings`, which needs NumPy. Keys are addresses of depsgraphs.
worlds: dict[int, Any] = {}
stale: set[int] = set()
readings: dict[Any, Any] = {}

_handles: list[Any] = []


@persistent
def _note_updates(scene: Any, depsgraph: Any) -> None:
    if not worlds or not depsgraph or depsgraph.mode != "VIEWPORT":
        return
    if not scene.analytic_measures:
        _forget()
    elif not all(_is_bare_empty(update.id) for update in depsgraph.updates):
        stale.add(depsgraph.as_pointer())


def _is_bare_empty(block: Any) -> bool:
    """Moving one, such as a measure's end, changes no surface."""
    return isinstance(block, bpy.types.Object) and block.type == "EMPTY" and not block.is_instancer


@persistent
def _forget(*_arguments: Any) -> None:
    for cache in (worlds, stale, readings):
        cache.clear()


def _draw() -> None:
    context = bpy.context
    if context.scene.analytic_measures and context.space_data.overlay.show_overlays:
        from .readings import draw_measures

        draw_measures(context)


HANDLERS = {
    **dict.fromkeys(("depsgraph_update_post", "frame_change_post"), _note_updates),
    **dict.fromkeys(("load_post", "undo_post", "redo_post"), _forget),
}


def register() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).insert(0, handler)
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    for event, handler in HANDLERS.items():
        if handler in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(handler)
    _forget()
