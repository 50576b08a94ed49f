"""Finds the primitives among collection, particle and Geometry Nodes instances."""

from collections.abc import Iterator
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


def read_instances(depsgraph: Any, instancers: list[Any]) -> Array:
    """A row for every instance of a primitive, given the evaluated objects that may have some."""
    tables = [_object_instances(depsgraph)]
    for instancer in filter(_has_other_nodes, instancers):
        placed = np.array(instancer.matrix_world)[np.newaxis]
        tables += _geometry_instances(instancer.evaluated_geometry(), placed, instancer)
    return np.concatenate(tables)


def _geometry_instances(geometry: Any, placed: Array, instancer: Any) -> Iterator[Array]:
    """Stand-ins that an object's nodes instance as bare geometry, which can be read in bulk."""
    cloud = geometry.instances_pointcloud()
    if cloud is None:
        return
    choices, columns = (
        np.empty(len(cloud.points), np.int32),
        np.empty((len(cloud.points), 4, 4), "f4"),
    )
    cloud.attributes[".reference_index"].data.foreach_get("value", choices)
    cloud.attributes["instance_transform"].data.foreach_get("value", columns.ravel())
    for number, part in enumerate(geometry.instance_references()):
        if isinstance(part, bpy.types.GeometrySet) and _may_hold_primitives(part):
            matrices = (placed[:, np.newaxis] @ columns[choices == number].swapaxes(1, 2)).reshape(
                -1, 4, 4
            )
            if part.mesh and (description := describe(part.mesh)) is not None:
                row = read_row(instancer, description, instancer, part.mesh)
                table = np.array([row], ROW).repeat(len(matrices))
                table["matrix"] = matrices
                yield table
            yield from _geometry_instances(part, matrices, instancer)


def _object_instances(depsgraph: Any) -> Array:
    """All other instances, which Blender gives out one at a time."""
    templates: list[tuple[Any, ...]] = []
    template_of: dict[tuple[Any, Any, int], int | None] = {}
    has_geometry_instances: dict[Any, bool] = {}
    chosen, matrices = [], []
    for instance in depsgraph.object_instances:
        source, instancer = instance.instance_object, instance.parent
        if source == instancer:  # Not an instance, or one of the instancer's own geometry.
            continue
        if source not in has_geometry_instances:
            has_geometry_instances[source] = _has_other_nodes(source) and may_instance_primitives(
                source
            )
        # Blender never frees what `instance.object` returns, so it is asked for only if need be.
        data = instance.object.data if has_geometry_instances[source] else None
        mesh = data if isinstance(data, bpy.types.Mesh) else None
        key = (source, instancer, mesh.as_pointer() if mesh else 0)
        if key not in template_of:
            description = describe(mesh) if mesh else describe_object(source)
            template_of[key] = None if description is None else len(templates)
            if description is not None:
                templates.append(read_row(source, description, instancer, mesh))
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
