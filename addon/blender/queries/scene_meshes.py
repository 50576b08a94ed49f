"""Reads the visible ordinary meshes of the evaluated scene, instances too, but no stand-in."""

from collections import defaultdict
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...geometry.arguments import Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.triangle_meshes import TriangleMesh
from ..bulk import BareInstances, read_values
from ..cache.rows import matrix_rows
from ..cache.tracking import scene_cache_of
from ..objects.description import describe, describe_object
from ..sets.layout import PART
from .filters import ObjectFilter

# The kinds of object that can evaluate to a mesh.
GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME")


class SceneMeshes(NamedTuple):
    """Meshes, and for each of their matrices in turn the session ids of what it places."""

    meshes: list[TriangleMesh]
    objects: Array
    instancers: Array


def scene_meshes(depsgraph: Any, wanted: ObjectFilter) -> SceneMeshes:
    reader = _Reader(depsgraph, wanted)
    reader.read_objects()
    reader.read_instances()
    return reader.finish()


class _Reader:
    def __init__(self, depsgraph: Any, wanted: ObjectFilter) -> None:
        self.depsgraph, self.wanted = depsgraph, wanted
        self.meshes: list[TriangleMesh] = []
        # By the address of a mesh, which linked duplicates share: its place in `meshes`, or None.
        self.numbers: dict[int, int | None] = {}
        # By that place and the two session ids.
        self.matrices: defaultdict[tuple[int, int, int], list[Any]] = defaultdict(list)

    def read_objects(self) -> None:
        table = scene_cache_of(self.depsgraph).table
        primitives = set(table["object"][table["instancer"] == 0].tolist())
        for obj in self.depsgraph.objects:
            is_ordinary = obj.original.session_uid not in primitives and obj.type == "MESH"
            if is_ordinary and (ids := self._ids(obj, None)):
                self._place(self._number_of_object(obj), ids, [matrix_rows(obj.matrix_world)])

    def read_instances(self) -> None:
        """Curves and text count here: Blender gives out their meshes as instances."""
        known: dict[tuple[Any, Any], tuple[tuple[int, int] | None, bool, int | None]] = {}
        for instance in self.depsgraph.object_instances:
            if not instance.is_instance:
                continue
            source, instancer = pair = instance.instance_object, instance.parent
            if pair not in known:
                known[pair] = self._first_instance(source, instancer)
            ids, has_many_meshes, number = known[pair]
            if ids:
                # Blender never frees what `instance.object` returns, so it is a last resort.
                if has_many_meshes:
                    number = self._number_of_instanced(instance.object.data)
                self._place(number, ids, [matrix_rows(instance.matrix_world)])

    def finish(self) -> SceneMeshes:
        keys = sorted(self.matrices)
        by_mesh: defaultdict[int, list[Any]] = defaultdict(list)
        for key in keys:
            by_mesh[key[0]] += self.matrices[key]
        meshes = [
            self.meshes[number]._replace(matrices=_sound(np.array(matrices, np.float32)))
            for number, matrices in by_mesh.items()
        ]
        counts = [len(self.matrices[key]) for key in keys]
        _, objects, instancers = np.array(keys, np.int64).reshape(-1, 3).repeat(counts, axis=0).T
        return SceneMeshes(meshes, objects, instancers)

    def _first_instance(
        self, source: Any, instancer: Any
    ) -> tuple[tuple[int, int] | None, bool, int | None]:
        """The ids if its instances are wanted, whether their meshes can differ, or else which."""
        is_own = source == instancer
        ids = self._ids(source, None if is_own and source.type != "MESH" else instancer)
        if ids is None or source.type not in GEOMETRY_TYPES:
            return None, False, None
        if source.type != "MESH":
            return ids, True, None
        geometry = source.evaluated_geometry()
        if is_own:
            self._read_geometry(geometry, np.array(source.matrix_world)[np.newaxis], ids)
            return None, False, None
        if geometry.instances_pointcloud() is not None:
            return ids, True, None
        return ids, False, self._number_of_object(source)

    def _read_geometry(self, geometry: Any, placed: Array, ids: tuple[int, int]) -> None:
        """What an object's nodes instance as bare geometry, which can be read in bulk."""
        cloud = geometry.instances_pointcloud()
        if cloud is None:
            return
        instances = BareInstances(cloud)
        for choice, part in enumerate(geometry.instance_references()):
            if isinstance(part, bpy.types.GeometrySet):
                number = self._number_of_instanced(part.mesh)
                if number is None and part.instances_pointcloud() is None:
                    continue
                matrices = instances.matrices(choice, placed)
                self._place(number, ids, list(matrices))
                self._read_geometry(part, matrices, ids)

    def _ids(self, source: Any, instancer: Any) -> tuple[int, int] | None:
        """None if it is hidden or filtered out."""
        ids = source.original.session_uid, instancer.original.session_uid if instancer else 0
        placer = (instancer or source).original
        is_visible = placer.visible_get(view_layer=self.depsgraph.view_layer)
        return ids if is_visible and self.wanted.allows(*ids) else None

    def _place(self, number: int | None, ids: tuple[int, int], matrices: list[Any]) -> None:
        if number is not None and matrices:
            self.matrices[number, *ids] += matrices

    def _number_of_object(self, obj: Any) -> int | None:
        if describe_object(obj) is not None:
            return None
        if not obj.original.data.is_editmode:
            return self._number_of(obj.data)
        # In Edit Mode, `data` answers for the mesh that is being edited.
        number = self._add(obj.to_mesh())
        obj.to_mesh_clear()
        return number

    def _number_of_instanced(self, data: Any) -> int | None:
        if not isinstance(data, bpy.types.Mesh):
            return None
        if data.as_pointer() not in self.numbers and describe(data) is not None:
            self.numbers[data.as_pointer()] = None
        return self._number_of(data)

    def _number_of(self, mesh: Any) -> int | None:
        address = mesh.as_pointer()
        if address not in self.numbers:
            self.numbers[address] = self._add(mesh)
        return self.numbers[address]

    def _add(self, mesh: Any) -> int | None:
        attributes = mesh.attributes
        if not mesh.polygons or PART in attributes:
            return None
        vertices = read_values(attributes["position"].data, "vector", np.float32, 3)
        corners = read_values(attributes[".corner_vert"].data, "value", np.int32)
        triangles = corners[read_values(mesh.loop_triangles, "loops", np.uint32, 3)]
        faces = read_values(mesh.loop_triangle_polygons, "value", np.int32)
        if not (is_sound := np.abs(vertices) <= MAX_MAGNITUDE).all():
            is_whole = is_sound[triangles].all(axis=(1, 2))
            vertices[~is_sound], triangles, faces = 0.0, triangles[is_whole], faces[is_whole]
        self.meshes.append(TriangleMesh(vertices, triangles, faces, np.empty((0, 4, 4))))
        return len(self.meshes) - 1


def _sound(matrices: Array) -> Array:
    """A mesh under a matrix with a bad value shrinks to nothing."""
    matrices[~(np.abs(matrices) <= MAX_MAGNITUDE).all(axis=(1, 2))] = 0.0
    return matrices
