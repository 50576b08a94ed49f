"""Reads the visible ordinary meshes of the evaluated scene, instances too, but no stand-in."""

from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, GeometrySet, Mesh, Object

from ...geometry.arrays import Float32Array, FloatArray, Int64Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.triangle_meshes import TriangleMesh
from ..bulk import matrix_rows, read_attribute, read_or_zeros, read_values
from ..cache.tracking import scene_cache_of
from ..instancing import PieceReader, Prototype, geometry_instances, object_instances
from ..objects.description import describe, describe_object
from ..sets.element_rows import is_set
from ..sets.layout import PART, ROLE
from ..typed import mesh_data, original, uid_of
from .filters import ObjectFilter

# The types of object that can evaluate to a mesh.
GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME")


class SceneMeshes(NamedTuple):
    """Meshes, and for each of their matrices in turn the session ids of what it places."""

    meshes: list[TriangleMesh]
    objects: Int64Array
    instancers: Int64Array


def scene_meshes(depsgraph: Depsgraph, wanted: ObjectFilter) -> SceneMeshes:
    reader = _Reader(depsgraph, wanted)
    reader.read_objects()
    reader.read_instances()
    return reader.finish()


class _Reader:
    def __init__(self, depsgraph: Depsgraph, wanted: ObjectFilter) -> None:
        self.depsgraph, self.wanted = depsgraph, wanted
        self.meshes: list[TriangleMesh] = []
        # By the address of a mesh, which linked duplicates share: its place in `meshes`, or None.
        self.numbers: dict[int, int | None] = {}
        # A prototype is that place and the two session ids.
        self.prototypes: list[tuple[int, int, int]] = []
        self.placements: list[tuple[Int64Array, FloatArray]] = []  # prototypes, and their matrices

    def read_objects(self) -> None:
        primitives = scene_cache_of(self.depsgraph).primitive_objects()
        prototypes, matrices = [], []
        for obj in self.depsgraph.objects:
            is_ordinary = uid_of(obj) not in primitives and obj.type == "MESH"
            if is_ordinary and (ids := self._ids(obj, None)):
                prototype = self._prototype(self._number_of_object(obj), ids)
                if prototype is not None:
                    prototypes.append(prototype)
                    matrices.append(matrix_rows(obj.matrix_world))
        self.placements.append((np.array(prototypes, np.int64), np.reshape(matrices, (-1, 4, 4))))

    def read_instances(self) -> None:
        """Curves and text count here: Blender gives out their meshes as instances."""
        self.placements.append(object_instances(self.depsgraph, self._prototype_of))

    def finish(self) -> SceneMeshes:
        prototypes, matrices = zip(*self.placements, strict=True)
        keys = np.array(self.prototypes, np.int64).reshape(-1, 3)[np.concatenate(prototypes)]
        order = np.lexsort(keys.T[::-1])
        numbers, objects, instancers = keys[order].T
        used, starts = np.unique(numbers, return_index=True)
        by_mesh = np.split(_valid(np.concatenate(matrices, dtype=np.float32)[order]), starts)[1:]
        meshes = [
            self.meshes[number]._replace(matrices=own)
            for number, own in zip(used.tolist(), by_mesh, strict=True)
        ]
        return SceneMeshes(meshes, objects, instancers)

    def _prototype_of(self, source: Object, instancer: Object) -> Prototype | PieceReader:
        is_own = source == instancer
        ids = self._ids(source, None if is_own and source.type != "MESH" else instancer)
        if ids is None or source.type not in GEOMETRY_TYPES:
            return None
        if source.type == "MESH":
            if is_own:
                self._read_geometry(source, ids)
                return None
            if source.evaluated_geometry().instances_pointcloud() is None:
                return self._prototype(self._number_of_object(source), ids)
        return lambda mesh: self._prototype(self._number_of_instanced(mesh), ids)

    def _read_geometry(self, instancer: Object, ids: tuple[int, int]) -> None:
        def may_hold_meshes(part: GeometrySet) -> bool:
            number = self._number_of_instanced(part.mesh)
            return number is not None or part.instances_pointcloud() is not None

        for mesh, matrices in geometry_instances(instancer, may_hold_meshes):
            prototype = self._prototype(self._number_of_instanced(mesh), ids)
            if prototype is not None:
                self.placements.append((np.full(len(matrices), prototype), matrices))

    def _ids(self, source: Object, instancer: Object | None) -> tuple[int, int] | None:
        """None if it is hidden or filtered out."""
        ids = uid_of(source), uid_of(instancer) if instancer else 0
        placer = original(instancer or source)
        is_visible = placer.visible_get(view_layer=self.depsgraph.view_layer)
        return ids if is_visible and self.wanted.allows(*ids) else None

    def _prototype(self, number: int | None, ids: tuple[int, int]) -> Prototype:
        if number is None:
            return None
        self.prototypes.append((number, *ids))
        return len(self.prototypes) - 1

    def _number_of_object(self, obj: Object) -> int | None:
        if describe_object(obj) is not None:
            return None
        if not mesh_data(original(obj)).is_editmode:
            return self._number_of(mesh_data(obj))
        # In Edit Mode, `data` answers for the mesh that is being edited.
        number = self._add(obj.to_mesh())
        obj.to_mesh_clear()
        return number

    def _number_of_instanced(self, mesh: Mesh | None) -> int | None:
        if mesh is None:
            return None
        if mesh.as_pointer() not in self.numbers and describe(mesh) is not None:
            self.numbers[mesh.as_pointer()] = None
        return self._number_of(mesh)

    def _number_of(self, mesh: Mesh) -> int | None:
        address = mesh.as_pointer()
        if address not in self.numbers:
            self.numbers[address] = self._add(mesh)
        return self.numbers[address]

    def _add(self, mesh: Mesh) -> int | None:
        attributes = mesh.attributes
        if not mesh.polygons or PART in attributes:
            return None
        # A set's stand-in is passed over, but not a mesh that was joined into it.
        is_ordinary = read_or_zeros(mesh, ROLE, "INT") == 0 if is_set(mesh) else None
        if is_ordinary is not None and not is_ordinary.any():
            return None
        vertices = read_attribute(attributes["position"], np.float32)
        corners = read_attribute(attributes[".corner_vert"], np.int32)
        triangles = corners[read_values(mesh.loop_triangles, "loops", np.uint32, 3)]
        faces = read_values(mesh.loop_triangle_polygons, "value", np.int32)
        if is_ordinary is not None:
            is_kept = is_ordinary[triangles[:, 0]]
            triangles, faces = triangles[is_kept], faces[is_kept]
            if not len(faces):
                return None
        if not (is_valid := np.abs(vertices) <= MAX_MAGNITUDE).all():
            is_whole = is_valid[triangles].all(axis=(1, 2))
            vertices[~is_valid], triangles, faces = 0.0, triangles[is_whole], faces[is_whole]
        self.meshes.append(TriangleMesh(vertices, triangles, faces, np.empty((0, 4, 4))))
        return len(self.meshes) - 1


def _valid(matrices: Float32Array) -> Float32Array:
    """A mesh under a matrix with a bad value shrinks to nothing."""
    matrices[~(np.abs(matrices) <= MAX_MAGNITUDE).all(axis=(1, 2))] = 0.0
    return matrices
