"""Tells which meshes of Blender's own USD export are stand-ins."""

from typing import Any

import bpy

from ...formats.tree import Crowd
from ...formats.usd.replacing import Known, replace_stand_ins
from ...formats.usd.replacing_sets import replace_sets
from ...formats.usd.schema import checksum
from ..sets.columns import read_columns
from ..sets.layout import PART, uses_set_group
from ..sets.store import is_set
from ..stand_in import describe_object
from ..stored_format import our_modifier
from .contents import crowd_of, form_of, of_mesh


def replace_meshes(stage: Any, depsgraph: Any, colliders: bool) -> list[str]:
    """Returns a line for each primitive that stays a mesh.

    A stand-in is known by its points, which finds it in instances and prototypes too.
    """
    known = Known({}, set(), set())
    sets = {}
    for obj in depsgraph.ids:
        if not isinstance(obj, bpy.types.Object):
            continue
        if uses_set_group(obj.original):
            sets[obj.name] = _crowd(obj)
        if obj.type != "MESH":
            continue
        if our_modifier(obj):
            known.primitives.add(obj.name)
        elif not any(modifier.type == "NODES" for modifier in obj.modifiers):
            known.meshes.add(obj.name)
        if (description := describe_object(obj)) is not None:
            mesh = of_mesh(obj)
            key = checksum(mesh.points), len(mesh.points), len(mesh.face_sizes)
            known.forms[key] = form_of(description.tolist())
    return replace_stand_ins(stage, known, colliders) + replace_sets(stage, sets, colliders)


def _crowd(evaluated: Any) -> Crowd | None:
    """None unless the elements are all that the object shows."""
    geometry = evaluated.evaluated_geometry()
    meshes = (getattr(part, "mesh", None) for part in geometry.instance_references())
    is_pure = not geometry.curves and all(mesh and PART in mesh.attributes for mesh in meshes)
    if is_pure and is_set(geometry.mesh):
        return crowd_of(read_columns(geometry.mesh), evaluated.color[:])
    return None
