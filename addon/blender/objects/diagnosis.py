"""Says why a primitive is not drawn and hit as an exact shape, and what its panel should add."""

from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, NodesModifier, Object

from ...geometry.records import pack_records
from ...geometry.transforms import decomposed
from ...kinds.scaling import SCALE_TOLERANCE
from ..baking.base_mesh import read_base
from ..baking.migration import why_not_migrated
from ..baking.user_data import TOPOLOGY_MODIFIERS
from ..cache.rows import shape_of_object
from ..typed import mesh_data, present
from . import stored_format as stored
from .inputs import ModifierInputs
from .parameters import PARAMETERS
from .primitive import Primitive
from .restoring import why_not_restorable
from .validation import checked, is_linked


class Diagnosis(NamedTuple):
    reason: str = ""  # empty if it is an exact shape
    can_restore: bool = False
    has_parameters: bool = True  # whether they still decide its shape


class Stretch(NamedTuple):
    """The scale that was applied to a shape, and that its parameters do not show."""

    scale: tuple[float, ...]
    is_sheared: bool


def why_not_exact(obj: Object, depsgraph: Depsgraph) -> str:
    return diagnose(obj, depsgraph).reason


def diagnose(obj: Object, depsgraph: Depsgraph) -> Diagnosis:
    if obj.type == "MESH" and not stored.our_modifier(obj):
        return _as_mesh(obj, "its modifier was applied or removed")
    evaluated = obj.evaluated_get(depsgraph)
    try:
        modifier = Primitive(obj).modifier
        values = Primitive(evaluated).values()
    except ValueError as error:
        return Diagnosis(str(error), has_parameters=False)
    if obj.type != "MESH":
        return Diagnosis("Only a mesh object can be a primitive", has_parameters=False)
    if not obj.visible_get():
        return Diagnosis()
    if (shapes := shape_of_object(evaluated)) is not None:
        _, is_regular = pack_records(shapes)
        flat = "Not hit by rays: its transform is flat, or a value is out of range"
        return Diagnosis("" if is_regular.all() else flat)
    if not modifier.show_viewport:
        return Diagnosis("Treated as a mesh: its modifier is off in the viewport")
    if stored.group_format(modifier.node_group) == stored.FORMAT_VERSION and (
        edit := _edit_of(obj, modifier)
    ):
        return _as_mesh(obj, edit)
    try:
        for name, value in values.items():
            if PARAMETERS[name].socket in ("Float", "Vector"):
                checked(name, value)
    except ValueError as error:
        return Diagnosis(f"Not shown: {error}")
    if others := [item.name for item in obj.modifiers if item != modifier and item.show_viewport]:
        return Diagnosis(f"Treated as a mesh: its geometry is changed by {', '.join(others)}")
    if mesh_data(obj).shape_keys:
        return Diagnosis("Treated as a mesh: its geometry is changed by a shape key")
    return Diagnosis("Treated as a mesh: its geometry is not that of its parameters")


def note_on(obj: Object) -> str:
    """What else a user should know of a primitive. Mostly empty."""
    modifier = present(stored.our_modifier(obj))
    if stored.group_format(modifier.node_group) < stored.FORMAT_VERSION:
        why = why_not_migrated(obj) or "its upgrade was undone"
        return f"It has the format of 0.2, since {why}. Join, physics and Edit Mode miss its shape"
    use = ModifierInputs(obj, modifier).read("mesh_use") if obj.mode == "OBJECT" else stored.REBUILT
    if use == stored.SHOWN:
        return "Shown and rendered at Segments, to keep its own shading, materials or colors"
    users = [item.name for item in obj.modifiers if item.type in TOPOLOGY_MODIFIERS]
    why = f"for {', '.join(users)}" if users else "to keep its vertices and their data"
    return f"Rendered at Segments, {why}" if use == stored.KEPT else ""


def stretch_of(obj: Object) -> Stretch | None:
    mesh = mesh_data(obj)
    base = None if mesh.is_editmode else read_base(mesh)
    if base is None:
        return None
    _, (scale,), (is_square,) = decomposed(base.now.placement[np.newaxis, :3, :3])
    if is_square and np.abs(np.abs(scale) - 1).max() <= SCALE_TOLERANCE:
        return None
    return Stretch(tuple(np.abs(scale).tolist()), not is_square)


def _as_mesh(obj: Object, why: str) -> Diagnosis:
    is_readable = not mesh_data(obj).is_editmode
    obstacle = why_not_restorable(obj) if is_readable else ""
    can_restore = is_readable and obj.mode == "OBJECT" and not (obstacle or is_linked(obj))
    return Diagnosis(f"Treated as a mesh: {obstacle or why}", can_restore, False)


def _edit_of(obj: Object, modifier: NodesModifier) -> str:
    mesh = mesh_data(obj)
    if mesh.is_editmode:
        has_others = any(item != modifier and item.show_viewport for item in obj.modifiers)
        return "" if has_others else "it was edited"
    if base := read_base(mesh):
        is_own = base.baked.key == ModifierInputs(obj, modifier).read("mesh_key")
        return "" if is_own else "its mesh is another shape's, which its keys or drivers do not fit"
    is_ours = stored.BAKED_INDEX in mesh.attributes
    return "it was edited" if is_ours else "other geometry was added in place of its own"
