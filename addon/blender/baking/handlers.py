"""Decides when primitives are baked and migrated."""

from __future__ import annotations

from collections.abc import Iterable

import bpy
from bpy.app.handlers import persistent
from bpy.types import BlendImportContext, Depsgraph, Mesh, NodeTree, Object, Scene, ViewLayer

from .. import app_handlers
from ..cache import tracking
from ..cache.updates import Updates
from ..identity import find_object
from ..main_thread import is_main_thread
from ..nodes.node_groups import forget_edits, merge_appended_groups
from ..objects import stored_format as stored
from ..sets import layout
from ..typed import original, present, uid_of
from . import mesh_keys, unsharing

# How often to look whether playback has stopped, in seconds.
PLAYBACK_POLL = 0.1

# Each holds session ids of objects.
_dragged: set[int] = set()  # Their inputs changed in the last update, and so may again.
_baked_ahead: set[int] = set()
_current: set[int] = set()  # Their base meshes are known to agree with their inputs.
_animated: set[int] = set()
_migrated: set[int] = set()
_has_started = False


def _synchronize(objects: Iterable[Object], parents: Iterable[Object] = ()) -> set[int]:
    """Returns those whose inputs had changed."""
    from .sync import Sync

    objects, sync = list(objects), Sync()
    sync.parents.update(parents)
    sync.run(objects)
    _current.update(obj.session_uid for obj in objects)
    _current.difference_update(o.session_uid for o in objects if _is_left(o, sync.animated))
    _animated.update(sync.animated)
    tracking.note_reshaped(sync.written)
    return sync.resized


def _is_left(obj: Object, animated: set[int]) -> bool:
    return obj.session_uid in animated and not obj.select_get()


def _is_ours_to_change(depsgraph: Depsgraph | None) -> bool:
    """A render or an export may call handlers on a thread of its own."""
    return (
        depsgraph is not None
        and stored.file_has_primitives()
        and depsgraph.mode == "VIEWPORT"
        and is_main_thread()
    )


@persistent
def _before_update(*_arguments: object) -> None:
    """Baking a drag ahead of its evaluation saves a second one."""
    _baked_ahead.clear()
    if _dragged and is_main_thread():
        _baked_ahead.update(_synchronize(filter(None, map(find_object, _dragged))))
        _dragged.intersection_update(_baked_ahead)


def _after_update(updates: Updates) -> None:
    depsgraph = updates.depsgraph
    if not _is_ours_to_change(depsgraph):
        return
    if not _has_started:
        _start()
    if depsgraph.id_type_updated("NODETREE"):  # It lists no group that only hidden objects use.
        forget_edits()
    if not stored.evaluates_primitives(depsgraph):
        return
    reshaped, parents, meshes, has_selection_changed = [], [], set(), False
    for update in updates:
        block = update.id
        if isinstance(block, Object):
            if update.is_updated_geometry and block.type == "MESH":
                reshaped.append(original(block))
            if block.parent_type.startswith("VERTEX") and block.parent:
                parents.append(original(block.parent))
        elif isinstance(block, Mesh):
            meshes.add(uid_of(block))
        elif isinstance(block, Scene):
            has_selection_changed = True
    changed = [obj for obj in reshaped if _needs_a_look(obj, meshes)]
    if has_selection_changed:
        changed += _stale_selection(present(depsgraph.view_layer))
    if changed or parents:
        _migrate_late(changed)
        _dragged.update(_synchronize(dict.fromkeys(changed + parents), parents))


def _needs_a_look(obj: Object, changed_meshes: set[int]) -> bool:
    uid = obj.session_uid
    if uid in _baked_ahead or not stored.our_modifier(obj):
        return False
    _current.discard(uid)
    # Thousands may be animated, and have nothing to bake.
    is_playing = uid in _animated and obj.animation_data and not obj.select_get()
    is_plain = len(obj.modifiers) == 1 and obj.instance_type == "NONE"
    return not (is_playing and is_plain) or present(obj.data).session_uid in changed_meshes


def _stale_selection(view_layer: ViewLayer) -> list[Object]:
    selected = view_layer.objects.selected
    uids = [0] * len(selected)
    selected.foreach_get("session_uid", uids)
    return (
        [] if _current.issuperset(uids) else [o for o in selected if o.session_uid not in _current]
    )


def _after_frame_change(updates: Updates) -> None:
    depsgraph = updates.depsgraph
    if not _is_ours_to_change(depsgraph):
        return
    _current.difference_update(_animated)
    if _is_playing():
        if not bpy.app.timers.is_registered(_after_playback):
            bpy.app.timers.register(_after_playback, first_interval=PLAYBACK_POLL)
    elif stale := _stale_selection(present(depsgraph.view_layer)):
        _synchronize(stale)


def _after_playback() -> float | None:
    if _is_playing():
        return PLAYBACK_POLL
    for window in present(bpy.context.window_manager).windows:
        _synchronize(_stale_selection(window.view_layer))
    return None


def _is_playing() -> bool:
    screens = (window.screen for window in present(bpy.context.window_manager).windows)
    return any(screen.is_animation_playing or screen.is_scrubbing for screen in screens)


def _migrate(objects: Iterable[Object]) -> bool:
    if not any(stored.group_format(group) == 1 for group in bpy.data.node_groups):
        return False
    from .migration import migrate

    migrated = migrate(obj for obj in objects if obj.session_uid not in _migrated)
    _migrated.update(migrated)
    tracking.note_reshaped(migrated)
    return bool(migrated)


def _migrate_late(objects: Iterable[Object]) -> None:
    """After Make Local, or once the add-on is enabled, a migration is an undo step of its own.

    It is not repeated for an object, or it could not be undone.
    """
    if _migrate(objects) and not bpy.app.background:
        bpy.app.timers.register(_push_migration)


def _push_migration() -> None:
    with app_handlers.in_first_window():
        bpy.ops.ed.undo_push(message="Upgrade Analytic Primitives")


def _start() -> None:
    """For the file that was open when the add-on was enabled."""
    global _has_started
    if not _has_started:
        _has_started = True
        mesh_keys.note_loaded_meshes()
        _migrate_late(bpy.data.objects)


@persistent
def _after_load(*_arguments: object) -> None:
    global _has_started
    _has_started = True
    _forget()
    _migrated.clear()
    unsharing.forget()
    mesh_keys.note_loaded_meshes()
    _migrate(bpy.data.objects)


@persistent
def _after_import(import_context: BlendImportContext) -> None:
    blocks = [item.id for item in import_context.import_items if item.id]
    appended, objects = (
        {b.session_uid for b in blocks},
        [b for b in blocks if isinstance(b, Object)],
    )
    # A script is yet to be handed the groups that it named, and would crash if they were gone.
    for item in import_context.import_items:
        if isinstance(item.id, NodeTree) and "INDIRECT_USAGE" not in item.import_info:
            item.id.use_extra_user = True
            appended.discard(item.id.session_uid)
    for marks in (stored.GROUP_MARKS, *map(layout.group_marks, layout.GROUPS)):
        merge_appended_groups(marks, appended)
    _migrate(objects)


@persistent
def _before_undo(*_arguments: object) -> None:
    unsharing.before_undo()


@persistent
def _after_undo(*_arguments: object) -> None:
    _forget()
    unsharing.after_undo()


def _forget() -> None:
    for uids in (_dragged, _baked_ahead, _current, _animated):
        uids.clear()
    forget_edits()


HANDLERS = {
    "depsgraph_update_pre": _before_update,
    "load_post": _after_load,
    "blend_import_post": _after_import,
    "undo_pre": _before_undo,
    "redo_pre": _before_undo,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
}


def register() -> None:
    app_handlers.add(HANDLERS, first=True)
    tracking.listeners.append(_after_update)
    tracking.frame_listeners.append(_after_frame_change)
    app_handlers.run_once_data_is_readable(_start)


def unregister() -> None:
    global _has_started
    _has_started = False
    app_handlers.remove(HANDLERS)
    if _after_update in tracking.listeners:
        tracking.listeners.remove(_after_update)
        tracking.frame_listeners.remove(_after_frame_change)
    app_handlers.cancel_timers(_start, _after_playback, _push_migration)
    _forget()
