"""The handlers of sets. Each imports what does its work only once a file has a set."""

import sys
from functools import partial

import bpy
from bpy.app.handlers import persistent
from bpy.types import Scene

from .. import app_handlers
from ..cache import tracking
from ..cache.updates import Updates
from ..main_thread import is_main_thread, run_on_main_thread, start_taking_jobs, stop_taking_jobs
from ..objects.stored_format import file_has_sets
from ..sets.scratch import SCRATCH_PROPERTY
from ..typed import present


def _is_ours_to_change(scene: Scene | None) -> bool:
    """An export may call handlers on a thread of its own."""
    return file_has_sets() and not present(scene).get(SCRATCH_PROPERTY) and is_main_thread()


@persistent
def _before_update(scene: Scene, *_arguments: object) -> None:
    if _is_ours_to_change(scene) and (layer := bpy.context.view_layer) and layer.depsgraph:
        from . import following

        following.before_update(layer.depsgraph)


def _after_update(updates: Updates) -> None:
    if _is_ours_to_change(updates.depsgraph.scene):
        from . import following

        following.after_update(updates)
        start_taking_jobs()


def _after_frame_change(updates: Updates) -> None:
    if _is_ours_to_change(updates.depsgraph.scene):
        from . import following

        following.after_frame_change(updates)
        start_taking_jobs()


@persistent
def _after_load(*_arguments: object) -> None:
    _forget()
    if file_has_sets():
        from . import following

        following.after_load()
        start_taking_jobs()


@persistent
def _after_import(*_arguments: object) -> None:
    if file_has_sets():
        from .migration import migrate

        tracking.note_reshaped(migrate())


@persistent
def _after_undo(*_arguments: object, is_redo: bool = False) -> None:
    if file_has_sets():
        from . import following

        following.after_undo(is_redo)


@persistent
def _after_redo(*_arguments: object) -> None:
    _after_undo(is_redo=True)


@persistent
def _before_render(scene: Scene, *_arguments: object) -> None:
    if file_has_sets():
        from . import render_forms

        run_on_main_thread(partial(render_forms.before_render, scene), waits=True)


@persistent
def _after_render(*_arguments: object) -> None:
    if file_has_sets():
        from . import render_forms

        run_on_main_thread(render_forms.after_render, waits=False)


@persistent
def _before_save(*_arguments: object) -> None:
    if file_has_sets():
        from . import render_forms

        render_forms.before_save()


@persistent
def _after_save(*_arguments: object) -> None:
    if file_has_sets():
        from . import render_forms

        render_forms.rest_all()


def _forget() -> None:
    for name in ("following", "demand"):
        if module := sys.modules.get(f"{__package__}.{name}"):
            module.forget()


HANDLERS = {
    "depsgraph_update_pre": _before_update,
    "load_post": _after_load,
    "blend_import_post": _after_import,
    "undo_post": _after_undo,
    "redo_post": _after_redo,
    "render_init": _before_render,
    "render_complete": _after_render,
    "render_cancel": _after_render,
    "save_pre": _before_save,
    "save_post": _after_save,
    "save_post_fail": _after_save,
}


def register() -> None:
    app_handlers.add(HANDLERS)
    tracking.listeners.append(_after_update)
    tracking.frame_listeners.append(_after_frame_change)
    app_handlers.run_once_data_is_readable(_after_load)


def unregister() -> None:
    if app_handlers.is_data_readable():
        _before_save()  # Nothing will prepare a render from now on.
    app_handlers.remove(HANDLERS)
    if _after_update in tracking.listeners:
        tracking.listeners.remove(_after_update)
        tracking.frame_listeners.remove(_after_frame_change)
    app_handlers.cancel_timers(_after_load)
    stop_taking_jobs()
    _forget()
