"""Follows what is done to sets, and decides which repair each needs."""

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Material, Mesh, NodeTree, Object, Scene

from ..bulk import matrix_rows, read_values
from ..cache import tracking
from ..cache.updates import Updates
from ..identity import find_object
from ..notices import tell
from ..objects.stored_format import BAKED_INDEX
from ..objects.validation import is_linked
from ..sets import format_1, layout, stack
from ..sets.writing import take_from_edit_mode
from ..typed import mesh_data, nodes_modifiers, original, present, uid_of
from . import axes, demand, edit_mode, joining, render_forms, sightings, taking_back
from .applied import finish_applying, has_result, refusal
from .migration import is_old, migrate
from .sightings import Sighting

# More than the undo steps that Blender keeps.
MOST_REPAIRS = 1024

_seen: dict[int, Sighting] = {}  # by the session id of the object
_from_other_frames: set[int] = set()
_left_old: set[tuple[int, str, bool, bool]] = set()
# By the state that needed each. Undo comes back to states from before their repair.
_repairs: dict[tuple[object, ...], axes.Repair] = {}


def forget() -> None:
    _seen.clear()
    _from_other_frames.clear()
    edit_mode.forget()
    _left_old.clear()
    _repairs.clear()


def before_update(depsgraph: Depsgraph) -> None:
    """The depsgraph is still as it was before the last operator."""
    is_users_doing, refused, steps = taking_back.is_users_doing(), {}, []
    for uid, seen in _seen.items() if depsgraph.id_type_updated("MESH") else ():
        obj = find_object(uid)
        if obj and (has_result(obj) or not obj.modifiers) and _was_applied(obj, depsgraph):
            step = taking_back.step_key(obj)
            if obj.evaluated_get(depsgraph).type == "POINTCLOUD":
                taking_back.give_result(obj, seen.data_uid, depsgraph)
                steps.append(step)
            if has_result(obj) and (why := refusal(obj, seen.inputs)):
                refused[obj] = why
                steps.append(step)
    if refused:
        tell("Convert", [line for why in refused.values() for line in why])
        data_uids = {obj: _seen.pop(obj.session_uid).data_uid for obj in refused}
        for obj in taking_back.take_back(data_uids, depsgraph):
            _note(obj)
    if steps and is_users_doing and not bpy.app.background:
        taking_back.bridge_step(steps)


def _was_applied(obj: Object, depsgraph: Depsgraph) -> bool:
    return _has_own_mesh(obj) and len(obj.evaluated_get(depsgraph).modifiers) > len(obj.modifiers)


def after_update(updates: Updates) -> None:
    reshaped, moved, meshes = [], [], {}
    may_have_deleted = has_new_looks = False
    for update in updates:
        block = update.id
        if isinstance(block, Object):
            if update.is_updated_geometry:
                reshaped.append(original(block))
            elif uid_of(block) in _seen:
                moved.append(original(block))
            has_new_looks |= update.is_updated_shading and not update.is_updated_transform
        elif isinstance(block, Mesh):
            meshes[uid_of(block)] = update.is_updated_geometry
        may_have_deleted |= isinstance(block, Scene | Collection)
        has_new_looks |= isinstance(block, Material | NodeTree)
    deleted = _take_deleted() if may_have_deleted else []
    is_set = layout.set_test()

    def concerns_us(obj: Object) -> bool:
        if is_set(obj):
            return True
        names = mesh_data(obj).attributes if obj.type == "MESH" else ()
        return (
            obj.session_uid in _seen
            or layout.ROLE in names
            or bool(deleted and layout.KIND in names)
        )

    sets = list(filter(concerns_us, reshaped))
    _migrate_if_freed(sets)
    # Apply takes the active object's transform to a mesh that several share.
    active = present(updates.depsgraph.view_layer).objects.active
    followed: set[int] = set()
    for obj in sorted(sets, key=lambda obj: obj != active):
        mesh_uid = obj.data.session_uid if obj.data else 0
        _follow(obj, meshes.get(mesh_uid, False), deleted, is_repaired=mesh_uid in followed)
        followed.add(mesh_uid)
    for obj in moved:
        _note_transform(obj)
    for obj in sets + moved:
        if obj.mode == "EDIT" and present(obj.data).session_uid in meshes:
            edit_mode.after_mesh_update(obj)
    if may_have_deleted:
        _note_selection(updates.depsgraph)
    render_forms.rest(sets)
    if sets or has_new_looks or may_have_deleted:
        demand.reconsider()


def after_frame_change(updates: Updates) -> None:
    """A script's changes just before `frame_set` are reported here, and nowhere else."""
    is_set = layout.set_test()
    for obj in [
        original(u.id) for u in updates if u.is_updated_geometry and isinstance(u.id, Object)
    ]:
        seen = _seen.get(obj.session_uid)
        is_new = seen is None and is_set(obj)
        if is_new or (seen and seen.modifier_count != len(obj.modifiers)):
            _follow(obj, False, [], is_repaired=False)
            render_forms.rest([obj])
    _from_other_frames.update(_seen)
    _note_selection(updates.depsgraph)


def _migrate_if_freed(sets: list[Object]) -> None:
    """Make Local, or leaving Edit Mode, may have freed a set of format 1."""
    states = {
        (obj.session_uid, obj.mode, is_linked(obj), is_linked(present(obj.data)))
        for obj in filter(is_old, sets)
    }
    if not states <= _left_old:
        tracking.note_reshaped(migrate())
        _left_old.update(state for state in states if is_old(present(find_object(state[0]))))


def _note_selection(depsgraph: Depsgraph) -> None:
    """Only what is selected can be applied or joined, so the rest may be frames out of date."""
    for obj in present(depsgraph.view_layer).objects.selected if _from_other_frames else ():
        if obj.session_uid in _from_other_frames:
            _note(obj)


def after_load() -> None:
    tracking.note_reshaped(migrate())
    render_forms.after_render()
    _follow_stored_state()
    demand.withdraw(map(present, map(find_object, _seen)))


def after_undo(is_redo: bool) -> None:
    taking_back.pass_harmed_step(is_redo)
    _seen.clear()
    _left_old.clear()
    demand.reconsider()
    render_forms.rest_all()
    _follow_stored_state()


def _follow_stored_state() -> None:
    """The next update cannot tell what changed, so what the data itself shows is settled now."""
    repaired, followed = {key[0] for key in _repairs}, set()
    for obj in [obj for obj in bpy.data.objects if obj.session_uid in repaired]:
        if obj.type == "MESH" and (repair := _repairs.get(sightings.state_key(obj))):
            repair(obj)
            followed.add(obj.data)
            _note(obj)
    for obj in layout.all_sets():
        _follow(obj, False, [], is_repaired=obj.data in followed)
        followed.add(obj.data)


def _take_deleted() -> list[Sighting]:
    alive = read_values(bpy.data.objects, "session_uid", np.int32)
    uids = np.array(list(_seen), int)
    return [_seen.pop(uid) for uid in uids[~np.isin(uids, alive)].tolist()]


def _follow(
    obj: Object, has_mesh_changed: bool, deleted: list[Sighting], is_repaired: bool
) -> None:
    if _has_own_mesh(obj) and not mesh_data(obj).is_editmode:
        mesh, before = mesh_data(obj), _seen.get(obj.session_uid)
        if has_result(obj):
            finish_applying(obj, before.inputs if before else {})
        elif sightings.was_edited(mesh):
            if domain := stack.source_domain(obj):
                take_from_edit_mode(mesh, domain)
            del mesh[layout.SEEN_PROPERTY]
        elif not is_repaired and (repair := _repair_for(obj, before, has_mesh_changed, deleted)):
            _repairs[sightings.state_key(obj)] = repair
            if len(_repairs) > MOST_REPAIRS:
                del _repairs[next(iter(_repairs))]
            repair(obj)
        if stack.is_stored(obj) and layout.SIDE in mesh.attributes:
            axes.restore_vertices(obj)
        if stack.is_stored(obj) and BAKED_INDEX in mesh.attributes:
            joining.absorb_primitives(obj)
    _note(obj)
    if obj.session_uid in _seen and not (is_linked(obj) or is_old(obj)):
        # A group may have lost an input, and Blender keeps some modifiers first.
        with suppress(ValueError, RuntimeError):
            stack.tidy(obj)


def _repair_for(
    obj: Object, before: Sighting | None, has_mesh_changed: bool, deleted: list[Sighting]
) -> axes.Repair | None:
    record, count = sightings.read_record(obj), len(mesh_data(obj).vertices)
    has_grown = before.vertex_count < count if before and record else not layout.uses_set_group(obj)
    if deleted and has_mesh_changed and has_grown:
        return joining.after_join(obj, before, deleted)
    if record is None or layout.KIND not in mesh_data(obj).attributes:
        return None
    if repair := axes.after_apply_transforms(obj, record, has_mesh_changed):
        return repair
    return axes.after_apply_modifier(obj, before) if before and has_mesh_changed else None


def _note(obj: Object) -> None:
    _seen.pop(obj.session_uid, None)
    _from_other_frames.discard(obj.session_uid)
    if not layout.uses_set_group(obj):
        return
    with suppress(ValueError):  # A group that has lost an input.
        _seen[obj.session_uid] = sightings.sight(obj)
    if _has_own_mesh(obj) and mesh_data(obj).is_editmode:
        sightings.note_edit_mode(mesh_data(obj))
    elif _has_own_mesh(obj) and stack.is_stored(obj):
        sightings.write_record(obj)


def _note_transform(obj: Object) -> None:
    if seen := _seen.get(obj.session_uid):
        _seen[obj.session_uid] = seen._replace(world=np.array(matrix_rows(obj.matrix_world)))
        if seen.vertex_count and _has_own_mesh(obj):
            sightings.write_record(obj)


def _has_own_mesh(obj: Object) -> bool:
    """Whether it has a mesh of this format that can be changed."""
    if obj.type != "MESH" or is_linked(mesh_data(obj)) or format_1.has_markers(mesh_data(obj)):
        return False
    return not any(layout.is_newer(group) for m in nodes_modifiers(obj) if (group := m.node_group))
