"""Takes back Convert > Mesh, or applying the modifier, where that cannot give a set's shapes.

Neither can be refused beforehand. But until the next evaluation, the depsgraph still has its own
copy of the object and of its mesh.
"""

from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Depsgraph, HookModifier, Key, Mesh, Object

from ..app_handlers import in_first_window
from ..identity import find_object
from ..sets.evaluated import evaluated_set_mesh
from ..sets.layout import uses_set_group
from ..sets.scratch import scratch_scene
from ..typed import mesh_data, original, present

OPERATORS = ("OBJECT_OT_convert", "OBJECT_OT_modifier_apply")

_last_operator = 0  # its address
_harmed_steps: set[tuple[int, int]] = set()


def is_users_doing() -> bool:
    """Whether one of `OPERATORS` has pushed an undo step since this was last called."""
    global _last_operator
    operators = present(bpy.context.window_manager).operators
    before, _last_operator = _last_operator, operators[-1].as_pointer() if operators else 0
    return _last_operator not in (0, before) and operators[-1].bl_idname in OPERATORS


def step_key(obj: Object) -> tuple[int, int]:
    """Tells the undo step that holds a converted set from the others."""
    return obj.session_uid, len(mesh_data(obj).vertices) if obj.type == "MESH" else -1


def bridge_step(keys: list[tuple[int, int]]) -> None:
    """The operator's step holds the harmed sets. One with them put right follows it."""
    _harmed_steps.update(keys)
    bpy.app.timers.register(partial(_run, bpy.ops.ed.undo_push, message="Convert Set"))


def pass_harmed_step(is_redo: bool) -> None:
    """Undo and Redo go on by one, so that the two steps count as one."""
    found = filter(None, (find_object(uid) for uid, _ in _harmed_steps))
    if any(step_key(obj) in _harmed_steps and not uses_set_group(obj) for obj in found):
        bpy.app.timers.register(partial(_run, bpy.ops.ed.redo if is_redo else bpy.ops.ed.undo))


def _run(operator: Any, **arguments: str) -> None:
    with in_first_window():
        if operator.poll():
            operator(**arguments)


def take_back(data_uids: dict[Object, int], depsgraph: Depsgraph) -> list[Object]:
    """For objects with the session ids of their earlier data. One of a new type is replaced."""
    copies = {obj: _earlier_object(obj, uid, depsgraph) for obj, uid in data_uids.items()}
    overwritten = {mesh_data(obj) for obj, copy in copies.items() if obj.data == copy.data}
    for mesh, (earlier, keys) in {m: _earlier_mesh(m, depsgraph) for m in overwritten}.items():
        _replace(mesh, earlier)
        if keys:
            _attach(keys, earlier)
    return [_restored(obj, copy) for obj, copy in copies.items()]


def give_result(obj: Object, data_uid: int, depsgraph: Depsgraph) -> None:
    """Of a point cloud, Convert takes only the points, and its nodes have left none."""
    copy = _earlier_object(obj, data_uid, depsgraph)
    with scratch_scene() as scene:
        present(scene.collection).objects.link(copy)
        scene.view_layers[0].update()
        evaluated = copy.evaluated_get(present(scene.view_layers[0].depsgraph))
        with evaluated_set_mesh(evaluated) as shown:
            result = shown and shown.copy()
    if result:
        result.materials.clear()
        for material in mesh_data(obj).materials:
            result.materials.append(material)
        _replace(mesh_data(obj), result)
    bpy.data.objects.remove(copy)


def _earlier_object(obj: Object, data_uid: int, depsgraph: Depsgraph) -> Object:
    """Convert leaves the data of another type in the file, with no user."""
    blocks = *bpy.data.meshes, *bpy.data.curves, *bpy.data.hair_curves, *bpy.data.pointclouds
    data = {block.session_uid: block for block in blocks}[data_uid]
    copy = obj.evaluated_get(depsgraph).copy()
    copy.data = data  # Until now it points into the depsgraph.
    return copy


def _earlier_mesh(mesh: Mesh, depsgraph: Depsgraph) -> tuple[Mesh, Key | None]:
    """Blender unlinks a copy's shape keys, but Convert has only unlinked the original ones."""
    evaluated, before = mesh.evaluated_get(depsgraph), set(bpy.data.shape_keys)
    copy = evaluated.copy()
    bpy.data.batch_remove(set(bpy.data.shape_keys) - before)
    return copy, evaluated.shape_keys and original(evaluated.shape_keys)


def _attach(keys: Key, mesh: Mesh) -> None:
    """`Mesh.shape_keys` cannot be assigned, so new keys give their place to these."""
    holder = bpy.data.objects.new("Holder", mesh)
    holder.shape_key_add()
    placeholder = present(mesh.shape_keys)
    placeholder.user_remap(keys)
    bpy.data.batch_remove([holder, placeholder])


def _restored(obj: Object, copy: Object) -> Object:
    converted = mesh_data(obj)
    if copy.type == obj.type:
        obj.data = copy.data
        for slot, earlier in zip(obj.material_slots, copy.material_slots, strict=True):
            slot.link = earlier.link
            slot.material = earlier.material
        _copy_modifiers(copy, obj)
        bpy.data.objects.remove(copy)
    else:
        layer = present(bpy.context.view_layer)
        is_active, is_selected = layer.objects.active == obj, obj.select_get()
        _replace(obj, copy)
        obj = copy
        layer.objects.keys()  # This links it to the view layer.
        obj.select_set(is_selected)
        layer.objects.active = obj if is_active else layer.objects.active
    if not converted.users:
        bpy.data.meshes.remove(converted)
    return obj


def _replace(block: ID, other: ID) -> None:
    name = block.name
    block.user_remap(other)
    bpy.data.batch_remove([block])
    other.name = name


def _copy_modifiers(source: Object, obj: Object) -> None:
    """Blender's operator also copies what Python cannot read, such as a binding, but no Hook."""
    obj.modifiers.clear()
    for modifier in source.modifiers:
        if isinstance(modifier, HookModifier):
            hook = obj.modifiers.new(modifier.name, "HOOK")
            for item in hook.bl_rna.properties:
                if not item.is_readonly:
                    setattr(hook, item.identifier, getattr(modifier, item.identifier))
            # Assigning its object has reset this.
            hook.matrix_inverse = modifier.matrix_inverse  # type: ignore[attr-defined]
            hook.vertex_indices_set(list(modifier.vertex_indices))  # type: ignore[attr-defined, call-overload]
        else:
            _copy_by_operator(source, modifier.name, obj)


def _copy_by_operator(source: Object, name: str, obj: Object) -> None:
    """An operator evaluates its scene, which in the user's would break drivers on the others."""
    with (
        scratch_scene() as scene,
        bpy.context.temp_override(  # type: ignore[attr-defined]
            scene=scene,
            view_layer=scene.view_layers[0],
            object=source,
            selected_objects=[source, obj],
        ),
    ):
        bpy.ops.object.modifier_copy_to_selected(modifier=name)
