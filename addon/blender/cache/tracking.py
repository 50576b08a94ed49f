"""Keeps the mirror and the other caches of each view layer in use, and tells them of changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import bpy
from bpy.app.handlers import persistent

from ..identity import forget_objects
from ..nodes.node_groups import merge_appended_groups
from ..objects.stored_format import GROUP_MARKS
from ..sets import layout

if TYPE_CHECKING:
    from .scene_cache import SceneCache

# View layers that were closed or deleted make way after this many others.
MOST_LAYERS = 8


class Cache(Protocol):
    def note_updates(self, depsgraph: Any) -> None: ...

    def refresh(self, depsgraph: Any) -> None: ...


Kept = TypeVar("Kept", bound=Cache)
_layers: dict[tuple[int, int], dict[type, Any]] = {}


def scene_cache_of(depsgraph: Any) -> SceneCache:
    from .scene_cache import SceneCache

    return kept(SceneCache, depsgraph)


def kept(kind: type[Kept], depsgraph: Any) -> Kept:
    """The view layer's cache of a kind, up to date. It is kept only if updates will be heard of."""
    key, caches = _key(depsgraph), {}
    if depsgraph.mode == "VIEWPORT" and _note_updates in bpy.app.handlers.depsgraph_update_post:
        caches = _layers[key] = _layers.pop(key, {})
        if len(_layers) > MOST_LAYERS:
            del _layers[next(iter(_layers))]
    cache: Kept = caches.pop(kind, None) or kind()  # One that fails to refresh is dropped.
    cache.refresh(depsgraph)
    caches[kind] = cache
    return cache


def _key(depsgraph: Any) -> tuple[int, int]:
    return depsgraph.as_pointer(), depsgraph.scene.session_uid


@persistent
def _note_updates(_scene: Any, depsgraph: Any) -> None:
    # A render calls this on its own thread.
    if depsgraph and depsgraph.mode == "VIEWPORT":
        for cache in _layers.get(_key(depsgraph), {}).values():
            cache.note_updates(depsgraph)


@persistent
def _forget(*_arguments: Any) -> None:
    _layers.clear()
    forget_objects()


@persistent
def _merge_groups(import_context: Any) -> None:
    appended = {item.id.session_uid for item in import_context.import_items if item.id}
    for marks in (GROUP_MARKS, *map(layout.group_marks, layout.GROUPS)):
        merge_appended_groups(marks, appended)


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
