"""Finds the primitives and sets among collection, particle and Geometry Nodes instances."""

from functools import cache, partial

import numpy as np
from bpy.types import Collection, Depsgraph, GeometrySet, Mesh, Object

from ...geometry.arrays import RecordArray
from ..instancing import PieceReader, Prototype, geometry_instances, object_instances
from ..objects import stored_format as stored
from ..sets.element_rows import is_set
from ..typed import present
from .row_content import content_of_mesh, content_of_object, has_other_nodes
from .rows import ROW, read_rows
from .set_store import SetStore


def may_instance_primitives(evaluated: Object) -> bool:
    """False spares a walk over every instance in the scene, such as a million blades of grass."""
    if evaluated.is_instancer and evaluated.instance_type != "NONE":
        return True
    for system in evaluated.particle_systems:
        settings = present(system.settings)
        if _may_hold_primitives(settings.instance_object or settings.instance_collection):
            return True
    return has_other_nodes(evaluated) and _references_primitives(evaluated.evaluated_geometry())


def read_instances(depsgraph: Depsgraph, instancers: list[Object], sets: SetStore) -> RecordArray:
    """A row for every instance of a primitive, given the evaluated objects that may have some."""
    if not instancers:
        return np.empty(0, ROW)
    tables = [_object_rows(depsgraph, sets)]
    for instancer in filter(has_other_nodes, instancers):
        for mesh, matrices in geometry_instances(instancer, _may_hold_primitives):
            if (content := content_of_mesh(mesh, instancer, sets)) is not None:
                rows = read_rows(instancer, content, instancer, mesh)
                tables.append(np.tile(rows, len(matrices)))
                tables[-1]["matrix"] = matrices.repeat(len(rows), axis=0)
    return np.concatenate(tables)


def _object_rows(depsgraph: Depsgraph, sets: SetStore) -> RecordArray:
    """The instances of other objects, which Blender gives out one at a time."""
    tables: list[RecordArray] = []
    comes_in_pieces = cache(_comes_in_pieces)

    def read(source: Object, instancer: Object, mesh: Mesh | None) -> Prototype:
        content = None
        if mesh:
            content = content_of_mesh(mesh, source, sets)
        elif source.type == "MESH":
            content = content_of_object(source, sets)
        if content is None:
            return None
        tables.append(read_rows(source, content, instancer, mesh))
        return len(tables) - 1

    def prototype_of(source: Object, instancer: Object) -> Prototype | PieceReader:
        if source == instancer:  # Its own geometry is read in bulk.
            return None
        if comes_in_pieces(source):
            return partial(read, source, instancer)
        return read(source, instancer, None)

    prototypes, matrices = object_instances(depsgraph, prototype_of)
    sizes = np.array([len(rows) for rows in tables], int)
    counts = sizes[prototypes]
    shifts = (sizes.cumsum() - sizes)[prototypes] - (counts.cumsum() - counts)
    table: RecordArray = np.concatenate([np.empty(0, ROW), *tables])[
        shifts.repeat(counts) + np.arange(counts.sum())
    ]
    table["matrix"] = matrices.repeat(counts, axis=0)
    return table


def _comes_in_pieces(source: Object) -> bool:
    """Whether Blender lists an instance of this object as several, of which one may be ours."""
    if not has_other_nodes(source):
        return False
    geometry = source.evaluated_geometry()
    has_pieces = source.type != "MESH" or bool(geometry.instance_references())
    return may_instance_primitives(source) or (has_pieces and _is_ours(geometry.mesh))


def _references_primitives(geometry: GeometrySet) -> bool:
    return any(map(_may_hold_primitives, geometry.instance_references()))


def _may_hold_primitives(source: Object | Collection | GeometrySet | None) -> bool:
    if source is None:
        return False
    if isinstance(source, Collection):
        return any(map(_may_hold_primitives, source.all_objects))
    if isinstance(source, Object):
        return source.is_instancer or any(item.type == "NODES" for item in source.modifiers)
    return _is_ours(source.mesh) or _references_primitives(source)


def _is_ours(mesh: Mesh | None) -> bool:
    return mesh is not None and (stored.DESCRIPTION_ATTRIBUTE in mesh.attributes or is_set(mesh))
