"""Finds the primitives and sets among collection, particle and Geometry Nodes instances."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...geometry.arguments import Array
from ..bulk import BareInstances
from ..objects import stored_format as stored
from .content import content_of_mesh, content_of_object, has_other_nodes
from .rows import ROW, matrix_rows, read_row
from .set_store import SetStore, is_set


def may_instance_primitives(evaluated: Any) -> bool:
    """False spares a walk over every instance in the scene, such as a million blades of grass."""
    if evaluated.is_instancer and evaluated.instance_type != "NONE":
        return True
    for system in evaluated.particle_systems:
        settings = system.settings
        if _may_hold_primitives(settings.instance_object or settings.instance_collection):
            return True
    return has_other_nodes(evaluated) and _references_primitives(evaluated.evaluated_geometry())


def read_instances(depsgraph: Any, instancers: list[Any], sets: SetStore) -> Array:
    """A row for every instance of a primitive, given the evaluated objects that may have some."""
    if not instancers:
        return np.empty(0, ROW)
    tables = [_object_instances(depsgraph, sets)]
    for instancer in filter(has_other_nodes, instancers):
        placed = np.array(instancer.matrix_world)[np.newaxis]
        tables += _geometry_instances(instancer.evaluated_geometry(), placed, instancer, sets)
    return np.concatenate(tables)


def _geometry_instances(
    geometry: Any, placed: Array, instancer: Any, sets: SetStore
) -> Iterator[Array]:
    """What an object's nodes instance as bare geometry, which can be read in bulk."""
    cloud = geometry.instances_pointcloud()
    if cloud is None:
        return
    instances = BareInstances(cloud)
    for number, part in enumerate(geometry.instance_references()):
        if isinstance(part, bpy.types.GeometrySet) and _may_hold_primitives(part):
            matrices = instances.matrices(number, placed)
            source = instancer.original.session_uid, part.mesh.as_pointer() if part.mesh else 0
            if part.mesh and (content := content_of_mesh(part.mesh, source, sets)) is not None:
                row = read_row(instancer, content, instancer, part.mesh)
                table = np.array([row], ROW).repeat(len(matrices))
                table["matrix"] = matrices
                yield table
            yield from _geometry_instances(part, matrices, instancer, sets)


def _object_instances(depsgraph: Any, sets: SetStore) -> Array:
    """All other instances, which Blender gives out one at a time."""
    templates: list[tuple[Any, ...]] = []
    template_of: dict[tuple[Any, Any, int], int | None] = {}
    is_in_pieces: dict[Any, bool] = {}
    chosen, matrices = [], []
    for instance in depsgraph.object_instances:
        source, instancer = instance.instance_object, instance.parent
        if source == instancer:  # Not an instance, or one of the instancer's own geometry.
            continue
        if source not in is_in_pieces:
            is_in_pieces[source] = _comes_in_pieces(source)
        # Blender never frees what `instance.object` returns, so it is asked for only if need be.
        data = instance.object.data if is_in_pieces[source] else None
        mesh = data if isinstance(data, bpy.types.Mesh) else None
        key = (source, instancer, mesh.as_pointer() if mesh else 0)
        if key not in template_of:
            content = None
            if mesh:
                content = content_of_mesh(mesh, (source.original.session_uid, key[2]), sets)
            elif source.type == "MESH":
                content = content_of_object(source, sets)
            template_of[key] = None if content is None else len(templates)
            if content is not None:
                templates.append(read_row(source, content, instancer, mesh))
        if (template := template_of[key]) is not None:
            chosen.append(template)
            matrices.append(matrix_rows(instance.matrix_world))
    table = np.array(templates, ROW)[chosen]
    table["matrix"] = np.array(matrices, np.float32).reshape(-1, 4, 4)
    return table


def _comes_in_pieces(source: Any) -> bool:
    """Whether Blender lists an instance of this object as several, of which one may be ours."""
    if not has_other_nodes(source):
        return False
    geometry = source.evaluated_geometry()
    has_pieces = source.type != "MESH" or bool(geometry.instance_references())
    return may_instance_primitives(source) or (has_pieces and _is_ours(geometry.mesh))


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
    return _is_ours(source.mesh) or _references_primitives(source)


def _is_ours(mesh: Any) -> bool:
    return bool(mesh) and (stored.DESCRIPTION_ATTRIBUTE in mesh.attributes or is_set(mesh))
