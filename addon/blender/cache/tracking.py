"""Keeps the scene cache and other caches of each view layer in use, and tells them of changes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import get_ident
from typing import TYPE_CHECKING, Protocol, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from .. import app_handlers
from ..identity import forget_objects
from ..main_thread import is_main_thread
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


@dataclass
class _Layer:
    frame: float | None = None  # the last that the caches heard of
    caches: dict[type, Cache] = field(default_factory=dict)


_layers: dict[tuple[int, int], _Layer] = {}
# A render's depsgraph with its thread and its caches, while the handlers of a new frame run.
_render: tuple[Depsgraph, int, _Layer] | None = None
_is_registered = False
# Called after the caches: for every update but a change of frame, and for those.
listeners: list[Callable[[Updates], None]] = []
frame_listeners: list[Callable[[Updates], None]] = []


def scene_cache_of(depsgraph: Depsgraph) -> SceneCache:
    from .scene_cache import SceneCache

    return kept(SceneCache, depsgraph)


def kept(cache_type: type[Kept], depsgraph: Depsgraph) -> Kept:
    """The view layer's cache of a type, up to date. It is kept only if updates will be heard of."""
    caches = _layer_of(depsgraph).caches
    held = caches.pop(cache_type, None)  # One that fails to refresh is dropped.
    cache = held if isinstance(held, cache_type) else cache_type()
    cache.refresh(depsgraph)
    caches[cache_type] = cache
    return cache


def current_depsgraph() -> Depsgraph:
    """That of the context. A render moves the scene on, and leaves that at its old frame."""
    is_free = is_main_thread() or present(bpy.context.scene).render.use_lock_interface
    if not is_free and (render := _open_render()):
        return render[0]
    depsgraph = bpy.context.evaluated_depsgraph_get()
    if _frame_of(depsgraph) != present(depsgraph.scene).frame_current_final:
        if not is_free:
            raise RuntimeError(
                "During a render in a window, query the scene from a frame_change_post handler,"
                " or turn on Render > Lock Interface"
            )
        depsgraph.update()
    return depsgraph


def note_reshaped(session_ids: set[int]) -> None:
    """For objects that a handler has changed: Blender evaluates them, but tells no handler."""
    for layer in _layers.values() if session_ids else ():
        for cache in layer.caches.values():
            cache.note_reshaped(session_ids)


def _layer_of(depsgraph: Depsgraph) -> _Layer:
    if depsgraph.mode != "VIEWPORT":
        render = _open_render()
        return render[2] if render and render[0] == depsgraph else _Layer()
    if not _is_registered:
        return _Layer()
    updates, frames = bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post
    if not (
        updates and updates[0] is _after_update and frames and frames[0] is _after_frame_change
    ):
        _catch_up(depsgraph)
    key, frame = _key(depsgraph), _frame_of(depsgraph)
    layer = _layers.pop(key, None)
    layer = _layers[key] = layer if layer and layer.frame == frame else _Layer(frame)
    if len(_layers) > MOST_LAYERS:
        del _layers[next(iter(_layers))]
    return layer


def _catch_up(depsgraph: Depsgraph) -> None:
    """A script has removed our handlers, or has put its own first and may be asking from there."""
    for event in ("depsgraph_update_post", "frame_change_post"):
        listed = getattr(bpy.app.handlers, event)
        if HANDLERS[event] not in listed:
            listed.append(HANDLERS[event])
            _layers.clear()
    _tell_caches(depsgraph, is_heard=False)


def _open_render() -> tuple[Depsgraph, int, _Layer] | None:
    is_open = _render and _end_of_render_frame in bpy.app.handlers.frame_change_post
    return _render if is_open and _render and _render[1] == get_ident() else None


def _key(depsgraph: Depsgraph) -> tuple[int, int]:
    return depsgraph.as_pointer(), present(depsgraph.scene).session_uid


def _frame_of(depsgraph: Depsgraph) -> float:
    return present(depsgraph.scene_eval).frame_current_final


def _tell_caches(depsgraph: Depsgraph | None, *, is_heard: bool = True) -> Updates | None:
    # A render calls handlers on its own thread.
    if not (depsgraph and depsgraph.mode == "VIEWPORT"):
        return None
    updates = Updates(depsgraph)
    if layer := _layers.get(_key(depsgraph)):
        if is_heard or any(updates):
            layer.frame = _frame_of(depsgraph)
        for cache in layer.caches.values():
            cache.note_updates(updates)
    return updates


@persistent
def _after_update(_scene: Scene, depsgraph: Depsgraph | None) -> None:
    if updates := _tell_caches(depsgraph):
        for listener in listeners:
            listener(updates)


@persistent
def _after_frame_change(_scene: Scene, depsgraph: Depsgraph | None) -> None:
    global _render
    if updates := _tell_caches(depsgraph):
        for listener in frame_listeners:
            listener(updates)
    elif depsgraph:
        # Blender frees a render's depsgraph unannounced, so it is held only until the last handler.
        _render = depsgraph, get_ident(), _Layer()
        bpy.app.handlers.frame_change_post.append(_end_of_render_frame)


def _end_of_render_frame(*_arguments: object) -> None:
    global _render
    _render = None
    app_handlers.remove({"frame_change_post": _end_of_render_frame})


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
    global _is_registered
    _is_registered = True
    # First in line, so that a query from someone else's handler is not stale.
    app_handlers.add(HANDLERS, first=True)


def unregister() -> None:
    global _is_registered
    _is_registered = False
    app_handlers.remove(HANDLERS)
    _forget()
