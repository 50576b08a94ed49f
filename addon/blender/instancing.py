"""The walks over a scene's instances, which the scene cache and the mesh queries share."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from bpy.types import Depsgraph, GeometrySet, Mesh, Object

from ..geometry.arrays import Float32Array, FloatArray, Int64Array
from .bulk import MatrixRows, matrix_rows, read_attribute

# The caller's number for what an instance shows, or None to pass it over.
Prototype = int | None
# Blender lists an instance as several pieces if its source has several geometries. This gives the
# prototype of one piece, from its mesh if it is one.
PieceReader = Callable[[Mesh | None], Prototype]


def object_instances(
    depsgraph: Depsgraph, prototype_of: Callable[[Object, Object], Prototype | PieceReader]
) -> tuple[Int64Array, Float32Array]:
    """The prototype and the (4, 4) world matrix of each instance, in Blender's order.

    `prototype_of` is asked once for each evaluated source and instancer, which are the same object
    for its own geometry. A `PieceReader` is asked once for each mesh.
    """
    known: dict[tuple[Object, Object], Prototype | PieceReader] = {}
    prototypes: list[int] = []
    matrices: list[MatrixRows] = []
    last_source = last_instancer = None
    found: Prototype | PieceReader = None
    for instance in depsgraph.object_instances:
        source, instancer = instance.instance_object, instance.parent
        if source != last_source or instancer != last_instancer:
            last_source, last_instancer, found = source, instancer, None
            if source is not None and instancer is not None:
                if (source, instancer) not in known:
                    found = prototype_of(source, instancer)
                    known[source, instancer] = (
                        partial(_read_piece, found, {}) if callable(found) else found
                    )
                found = known[source, instancer]
        if found is None:
            continue
        # Blender never frees what `instance.object` returns, so only pieces ask for it.
        prototype = found(instance.object.data) if callable(found) else found  # type: ignore[arg-type, union-attr]
        if prototype is not None:
            prototypes.append(prototype)
            matrices.append(matrix_rows(instance.matrix_world))
    return np.array(prototypes, np.int64), np.array(matrices, np.float32).reshape(-1, 4, 4)


def geometry_instances(
    instancer: Object, is_wanted: Callable[[GeometrySet], bool]
) -> Iterator[tuple[Mesh, FloatArray]]:
    """Each mesh that an object's nodes instance as bare geometry, with (N, 4, 4) world matrices.

    These are read in bulk. A mesh is valid only until the next is asked for.
    """
    placed = np.array(instancer.matrix_world)[np.newaxis]
    return _nested_instances(instancer.evaluated_geometry(), placed, is_wanted)


def _nested_instances(
    geometry: GeometrySet, placed: FloatArray, is_wanted: Callable[[GeometrySet], bool]
) -> Iterator[tuple[Mesh, FloatArray]]:
    cloud = geometry.instances_pointcloud()
    if cloud is None:
        return
    references = read_attribute(cloud.attributes[".reference_index"], np.int32)
    columns = read_attribute(cloud.attributes["instance_transform"], np.float32).reshape(-1, 4, 4)
    for number, part in enumerate(geometry.instance_references()):
        if isinstance(part, GeometrySet) and is_wanted(part):
            local = columns[references == number].swapaxes(1, 2)
            matrices = (placed[:, np.newaxis] @ local).reshape(-1, 4, 4)
            if part.mesh:
                yield part.mesh, matrices
            yield from _nested_instances(part, matrices, is_wanted)


def _read_piece(read: PieceReader, known: dict[int, Prototype], data: object) -> Prototype:
    mesh = data if isinstance(data, Mesh) else None
    address = mesh.as_pointer() if mesh else 0
    if address not in known:
        known[address] = read(mesh)
    return known[address]
