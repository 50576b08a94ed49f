"""Keeps what tools have read of a view layer, and tells each of its changes."""

from typing import Any, Protocol, TypeVar

import bpy
from bpy.app.handlers import persistent

# Those of view layers that were closed or deleted make way after this many others.
MOST_CACHES = 8


class Cache(Protocol):
    def note_updates(self, depsgraph: Any) -> None: ...


Kept = TypeVar("Kept", bound=Cache)
_caches: dict[tuple[tuple[int, int], type], Any] = {}


def kept(kind: type[Kept], depsgraph: Any) -> Kept:
    """The view layer's one cache of a kind. It is kept only if updates will be heard of."""
    key = _layer(depsgraph), kind
    cache: Kept = _caches.pop(key, None) or kind()
    if _note_updates in bpy.app.handlers.depsgraph_update_post:
        _caches[key] = cache
        if len(_caches) > MOST_CACHES:
            del _caches[next(iter(_caches))]
    return cache


def _layer(depsgraph: Any) -> tuple[int, int]:
    return depsgraph.as_pointer(), depsgraph.scene.session_uid


@persistent
def _note_updates(_scene: Any, depsgraph: Any) -> None:
    # A render calls this on its own thread.
    if _caches and depsgraph and depsgraph.mode == "VIEWPORT":
        for (layer, _), cache in _caches.items():
            if layer == _layer(depsgraph):
                cache.note_updates(depsgraph)


@persistent
def _forget(*_arguments: Any) -> None:
    _caches.clear()


HANDLERS = {
    **dict.fromkeys(("depsgraph_update_post", "frame_change_post"), _note_updates),
    **dict.fromkeys(("load_post", "undo_post", "redo_post"), _forget),
}


def register() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).insert(0, handler)


def unregister() -> None:
    for event, handler in HANDLERS.items():
        if handler in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(handler)
    _forget()
