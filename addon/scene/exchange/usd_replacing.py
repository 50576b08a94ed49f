"""Tells which meshes of Blender's own USD export are stand-ins."""

from typing import Any

import bpy

from ...formats.usd.replacing import Known, replace_stand_ins
from ...formats.usd.schema import checksum
from ..stand_in import describe_object
from ..stored_format import our_modifier
from .contents import form_of, of_mesh


def replace_meshes(stage: Any, depsgraph: Any, colliders: bool) -> list[str]:
    """Returns a line for each primitive that stays a mesh.

    A stand-in is known by its points, which finds it in instances and prototypes too.
    """
    known = Known({}, set(), set())
    for obj in depsgraph.ids:
        if not (isinstance(obj, bpy.types.Object) and obj.type == "MESH"):
            continue
        if our_modifier(obj):
            known.primitives.add(obj.name)
        elif not any(modifier.type == "NODES" for modifier in obj.modifiers):
            known.meshes.add(obj.name)
        if (description := describe_object(obj)) is not None:
            mesh = of_mesh(obj)
            key = checksum(mesh.points), len(mesh.points), len(mesh.face_sizes)
            known.forms[key] = form_of(description.tolist())
    return replace_stand_ins(stage, known, colliders)
