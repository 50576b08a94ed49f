"""Keeps one mirror for each view layer in use, and tells it of changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy
from bpy.app.handlers import persistent

from .identity import forget_objects

if TYPE_CHECKING:
    from .mirror import Mirror

# Mirrors of view layers that were closed or deleted make way after this many others.
MOST_MIRRORS = 8

_mirrors: dict[tuple[int, int], Mirror] = {}


def mirror_of(depsgraph: Any) -> Mirror:
    """An up-to-date mirror. It is kept only if updates to it will be heard of."""
    from .mirror import Mirror

    key = _key(depsgraph)
    mirror = _mirrors.pop(key, None) or Mirror()
    mirror.refresh(depsgraph)
    if depsgraph.mode == "VIEWPORT" and _note_updates in bpy.app.handlers.depsgraph_update_post:
        _mirrors[key] = mirror
        if len(_mirrors) > MOST_MIRRORS:
            del _mirrors[next(iter(_mirrors))]
    return mirror


def _key(depsgraph: Any) -> tuple[int, int]:
    return depsgraph.as_pointer(), depsgraph.scene.session_uid


@persistent
def _note_updates(_scene: Any, depsgraph: Any) -> None:
    # A render calls this on its own thread.
    if depsgraph and depsgraph.mode == "VIEWPORT" and (mirror := _mirrors.get(_key(depsgraph))):
        mirror.note_updates(depsgraph)


@persistent
def _forget(*_arguments: Any) -> None:
    _mirrors.clear()
    forget_objects()


@persistent
def _merge_groups(import_context: Any) -> None:
    from . import node_group
    from .sets import groups, layout

    appended = {item.id.session_uid for item in import_context.import_items if item.id}
    for copies in (node_group.local_groups(), *map(groups.local_groups, layout.GROUPS)):
        node_group.merge_appended_groups(copies, appended)


HANDLERS = {
    "depsgraph_update_post": _note_updates,
    "frame_change_post": _note_updates,
    "blend_import_post": _merge_groups,
    **{
        f"{event}_{when}": _forget for event in ("load", "undo", "redo") for when in ("pre", "post")
    },
}


def register() -> None:
    for event, handler in HANDLERS.items():
        # First in line, so that a query from someone else's handler is not stale.
        getattr(bpy.app.handlers, event).insert(0, handler)


def unregister() -> None:
    for event, handler in HANDLERS.items():
        handlers = getattr(bpy.app.handlers, event)
        if handler in handlers:
            handlers.remove(handler)
    _forget()
