"""Finds the primitives among collection, particle and Geometry Nodes instances."""

from typing import Any

import bpy
import numpy as np

from ..core.arguments import Array
from . import stored_format as stored
from .rows import ROW, matrix_rows, read_row
from .stand_in import describe, describe_object


def may_instance_primitives(evaluated: Any) -> bool:
    """False spares a walk over every instance in the scene, such as a million blades of grass."""
    if evaluated.is_instancer and evaluated.instance_type != "NONE":
        return True
    for system in evaluated.particle_systems:
        settings = system.settings
        if _may_hold_primitives(settings.instance_object or settings.instance_collection):
            return True
    return _has_other_nodes(evaluated) and _references_primitives(evaluated.evaluated_geometry())


def read_instances(depsgraph: Any) -> Array:
    """A row for every instance of a primitive."""
    templates: list[tuple[Any, ...]] = []
    template_of: dict[tuple[int, int, int], int | None] = {}
    chosen, matrices = [], []
    for instance in depsgraph.object_instances:
        if not instance.is_instance:
            continue
        obj = instance.object
        if obj.type != "MESH":
            continue
        source, instancer = obj.original, instance.parent.original
        key = (obj.data.as_pointer(), source.session_uid, instancer.session_uid)
        if key not in template_of:
            # Instanced geometry has no object of its own, and names the one whose nodes made it.
            description = describe(obj.data) if _has_other_nodes(source) else describe_object(obj)
            template_of[key] = None if description is None else len(templates)
            if description is not None:
                templates.append(read_row(obj, description, instancer))
        if (template := template_of[key]) is not None:
            chosen.append(template)
            matrices.append(matrix_rows(instance.matrix_world))
    table = np.array(templates, ROW)[chosen]
    table["matrix"] = np.array(matrices, np.float32).reshape(-1, 4, 4)
    return table


def _has_other_nodes(obj: Any) -> bool:
    return any(
        modifier.type == "NODES" and not stored.group_format(modifier.node_group)
        for modifier in obj.modifiers
    )


def _references_primitives(geometry: Any) -> bool:
    return any(map(_may_hold_primitives, geometry.instance_references()))


def _may_hold_primitives(source: Any) -> bool:
    """`source` is whatever can be instanced: an object, a collection, geometry or nothing."""
    if source is None:
        return False
    if isinstance(source, bpy.types.Collection):
        return any(map(_may_hold_primitives, source.all_objects))
    if isinstance(source, bpy.types.Object):
        return source.is_instancer or any(item.type == "NODES" for item in source.modifiers)
    is_stand_in = source.mesh and stored.DESCRIPTION_ATTRIBUTE in source.mesh.attributes
    return bool(is_stand_in) or _references_primitives(source)
