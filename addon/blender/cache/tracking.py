"""Keeps the scene cache and other caches of each view layer in use, and tells them of changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from .. import app_handlers
from ..identity import forget_objects
from ..typed import present
from .updates import Updates

if TYPE_CHECKING:
    from .scene_cache import SceneCache

# View layers that were closed or deleted make way after this many others.
MOST_LAYERS = 8


class Cache(Protocol):
    def note_updates(self, updates: Updates) -> None: ...

    def note_reshaped(self, session_ids: set[int], /) -> None: ...

    def refresh(self, depsgraph: Depsgraph) -> None: ...


Kept = TypeVar("Kept", bound=Cache)
_layers: dict[tuple[int, int], dict[type, Cache]] = {}
# Called after the caches: for every update but a change of frame, and for those.
listeners: list[Callable[[Updates], None]] = []
frame_listeners: list[Callable[[Updates], None]] = []


def scene_cache_of(depsgraph: Depsgraph) -> SceneCache:
    from .scene_cache import SceneCache

    return kept(SceneCache, depsgraph)


def kept(cache_type: type[Kept], depsgraph: Depsgraph) -> Kept:
    """The view layer's cache of a type, up to date. It is kept only if updates will be heard of."""
    key, caches = _key(depsgraph), {}
    if depsgraph.mode == "VIEWPORT" and _after_update in bpy.app.handlers.depsgraph_update_post:
        caches = _layers[key] = _layers.pop(key, {})
        if len(_layers) > MOST_LAYERS:
            del _layers[next(iter(_layers))]
    held = caches.pop(cache_type, None)  # One that fails to refresh is dropped.
    cache = held if isinstance(held, cache_type) else cache_type()
    cache.refresh(depsgraph)
    caches[cache_type] = cache
    return cache


def note_reshaped(session_ids: set[int]) -> None:
    """For objects that a handler has changed: Blender evaluates them, but tells no handler."""
    for caches in _layers.values() if session_ids else ():
        for cache in caches.values():
            cache.note_reshaped(session_ids)


def _key(depsgraph: Depsgraph) -> tuple[int, int]:
    return depsgraph.as_pointer(), present(depsgraph.scene).session_uid


def _tell_caches(depsgraph: Depsgraph | None) -> Updates | None:
    # A render calls handlers on its own thread.
    if not (depsgraph and depsgraph.mode == "VIEWPORT"):
        return None
    updates = Updates(depsgraph)
    for cache in _layers.get(_key(depsgraph), {}).values():
        cache.note_updates(updates)
    return updates


@persistent
def _after_update(_scene: Scene, depsgraph: Depsgraph | None) -> None:
    if updates := _tell_caches(depsgraph):
        for listener in listeners:
            listener(updates)


@persistent
def _after_frame_change(_scene: Scene, depsgraph: Depsgraph | None) -> None:
    if updates := _tell_caches(depsgraph):
        for listener in frame_listeners:
            listener(updates)


@persistent
def _forget(*_arguments: object) -> None:
    _layers.clear()
    forget_objects()


HANDLERS = {
    "depsgraph_update_post": _after_update,
    "frame_change_post": _after_frame_change,
    **{
        f"{event}_{when}": _forget for event in ("load", "undo", "redo") for when in ("pre", "post")
    },
}


def register() -> None:
    # First in line, so that a query from someone else's handler is not stale.
    app_handlers.add(HANDLERS, first=True)


def unregister() -> None:
    app_handlers.remove(HANDLERS)
    _forget()
