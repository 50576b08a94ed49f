"""Keeps a scene's ordinary geometry as prototypes: meshes, point clouds and hair, instances too."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import ID, Curves, Depsgraph, Mesh, Object, PointCloud

from ...geometry.arrays import RecordArray
from ...geometry.triangle_meshes import TriangleMesh
from ...queries.contents.groups import valid_matrices
from ...queries.contents.owners import OWNER
from ...queries.contents.placed import NOTHING_PLACED, Instances, Placed, joined, place_instances
from ...queries.contents.prototypes import MeshPrototype, Prototype, UnreadMesh
from ..bulk import MatrixRows, matrix_rows
from ..cache.instances import Instanced, InstanceStore
from ..cache.roster import Roster
from ..cache.row_content import has_other_nodes
from ..cache.scene_cache import SceneCache
from ..identity import evaluated_object
from ..objects.description import describe, describe_object
from ..set_upkeep.curve_objects import TEMPORARY_PROPERTY
from ..sets.evaluated import is_rendered_as_curves
from ..typed import mesh_data, original, present, uid_of
from ..visibility import (
    GEOMETRY_TYPES,
    INSTANCED_TYPES,
    instancer_flag,
    is_only_instanced,
    shows_itself,
)
from .ordinary_geometry import plain_bounds, read_hair, read_mesh, read_points

_revisions = count(1)


class _Shown(NamedTuple):
    """What one object shows."""

    own: tuple[Prototype, ...]
    instances: Placed | None
    is_walked: bool  # The instances are in world space.

    def matches(self, other: "_Shown | None") -> bool:
        return other is not None and self.own == other.own and self.instances is other.instances


class MeshCache:
    """With `is_lazy` a mesh is read when a ray first comes near it, so its depsgraph must last."""

    def __init__(self, only: frozenset[int] | None = None, *, is_lazy: bool = True) -> None:
        self.roster, self.placed, self.revision = Roster(only), NOTHING_PLACED, next(_revisions)
        self._is_lazy = is_lazy
        self._instances: InstanceStore[Prototype] = InstanceStore(self, self.roster)
        self._shown: dict[int, _Shown] = {}
        self._matrices: dict[int, MatrixRows] = {}
        # The rows of `placed` that follow each object, and all their matrices within the objects.
        self._rows: dict[int, list[int]] = {}
        self._local = NOTHING_PLACED.matrices
        # By the id of an object, or of a mesh that objects share. Then those that are out of date.
        self._own: dict[int, tuple[Prototype, ...]] = {}
        self._replaced: dict[int, tuple[Prototype, ...]] = {}
        self._key_of: dict[int, int] = {}
        # By the id of an object: what its nodes made, in this reading and in the one before.
        self._made: dict[int, list[Prototype]] = {}
        self._made_before: dict[int, list[Prototype]] = {}
        self._placed_of: WeakKeyDictionary[Instanced[Prototype], Placed] = WeakKeyDictionary()

    def refresh(self, depsgraph: Depsgraph, primitives: SceneCache) -> None:
        self._depsgraph, self._primitives = depsgraph, primitives
        if not (changes := self.roster.take_changes(depsgraph)):
            return
        reshaped, gone, shown = changes.reshaped, changes.gone, self.roster.shown
        keys = changes.meshes | {self._key_of.pop(uid) for uid in reshaped & self._key_of.keys()}
        self._replaced = {key: self._own.pop(key) for key in keys & self._own.keys()}
        users = (
            {uid for uid, key in self._key_of.items() if key in keys} if self._replaced else set()
        )
        changed, self._made_before = {*changes.objects, *users}, {}
        earlier = dict(self._instances.by_instancer)
        stale = self._instances.forget(
            depsgraph, reshaped | gone, changed | gone, changes.is_rescanned
        )
        objects = {
            uid: evaluated_object(uid, depsgraph) for uid in sorted((stale | changed) & shown)
        }
        self._instances.read(depsgraph, objects, reshaped)

        is_rearranged, moved, flag = False, [], instancer_flag(depsgraph)
        for uid in gone:
            self._instances.by_instancer.pop(uid, None)
            is_rearranged |= self._shown.pop(uid, None) is not None
        for uid, obj in objects.items():
            self.roster.remember(uid, obj)
            is_hidden = obj.type in INSTANCED_TYPES and is_only_instanced(obj)
            own = self.read_object(obj) if shows_itself(obj, flag) and not is_hidden else ()
            now = _Shown(own, *self._instances_of(uid, earlier.get(uid)))
            if not (now.own or now.instances):
                is_rearranged |= self._shown.pop(uid, None) is not None
                continue
            is_rearranged |= not now.matches(self._shown.get(uid))
            self._shown[uid], matrix = now, matrix_rows(obj.matrix_world)
            if matrix != self._matrices.get(uid):
                self._matrices[uid] = matrix
                moved.append(uid)
        if is_rearranged:
            self._lay_out()
        if is_rearranged or moved:
            self._move(list(self._shown) if is_rearranged else moved)
        self._replaced, self._made_before = {}, {}
        if changes.is_rescanned:
            self._drop_unused()

    def read_object(self, evaluated: Object) -> tuple[Prototype, ...]:
        uid = uid_of(evaluated)
        if self._key_of.get(uid) not in self._own:
            self._key_of[uid] = _shared_mesh(evaluated) or uid
        key = self._key_of[uid]
        if key not in self._own:
            self._own[key] = tuple(filter(None, self._read_own(evaluated, uid, key)))
        return self._own[key]

    def read_data(self, data: ID, source: Object) -> Iterator[Prototype]:
        uid = uid_of(source)
        if uid not in self._made_before:
            self._made_before[uid], self._made[uid] = self._made.get(uid, [])[::-1], []
        earlier = self._made_before[uid]
        if isinstance(data, Mesh) and describe(data) is not None:
            return
        if prototype := _prototype_of(data, source, earlier[-1] if earlier else None):
            prototype.material_names = [m.name_full if m else "" for m in data.materials]  # type: ignore[attr-defined]
            self._made[uid].append(prototype)
            del earlier[-1:]
            yield prototype

    def _read_own(self, obj: Object, uid: int, key: int) -> Iterator[Prototype | None]:
        before = {item.has_triangles: item for item in self._replaced.get(key, ())}
        if obj.type not in GEOMETRY_TYPES or original(obj).get(TEMPORARY_PROPERTY):
            return
        if obj.type == "MESH":
            yield self._read_own_mesh(obj, uid, key, before.get(True))
        if obj.type != "MESH" or has_other_nodes(obj):
            geometry = obj.evaluated_geometry()
            if obj.type != "MESH" and geometry.mesh:
                yield _prototype_of(geometry.mesh, obj, before.get(True))
            is_ours = self._depsgraph.mode == "RENDER" and is_rendered_as_curves(obj)
            for data in filter(None, (geometry.pointcloud, geometry.curves)):
                yield None if is_ours else _prototype_of(data, obj, before.get(False))

    def _read_own_mesh(
        self, obj: Object, uid: int, key: int, before: Prototype | None
    ) -> Prototype | None:
        if self._primitives.is_primitive(uid) or describe_object(obj) is not None:
            return None
        if mesh_data(original(obj)).is_editmode:  # `data` then answers for what is being edited.
            prototype = _prototype_of(obj.to_mesh(), obj, before)
            obj.to_mesh_clear()
            return prototype
        mesh = mesh_data(obj)
        corners = plain_bounds(mesh) if self._is_lazy and mesh.polygons else None
        if corners is None:
            return _prototype_of(mesh, obj, before)
        read = partial(self._read_later, uid if key == uid else mesh_data(original(obj)))
        return UnreadMesh(read, len(mesh.loops) - 2 * len(mesh.polygons), corners, before)

    def _read_later(self, holder: int | Mesh) -> TriangleMesh:
        if isinstance(holder, int):
            return present(read_mesh(mesh_data(evaluated_object(holder, self._depsgraph))))
        return present(read_mesh(holder.evaluated_get(self._depsgraph)))

    def _instances_of(
        self, uid: int, earlier: Instanced[Prototype] | None
    ) -> tuple[Placed | None, bool]:
        instanced = self._instances.by_instancer.get(uid)
        if not (instanced and instanced.pieces):
            return None, False
        if instanced not in self._placed_of:
            before = self._placed_of.get(earlier) if earlier else None
            if before and earlier and instanced.matches(earlier):
                self._placed_of[instanced] = before
            else:
                batches = [
                    Instances(content, _owners([(source, 0, is_rendered)]), matrices, keys)
                    for content, source, matrices, keys, is_rendered in instanced.pieces
                ]
                self._placed_of[instanced] = place_instances(batches, before)
        return self._placed_of[instanced], instanced.is_walked

    def _lay_out(self) -> None:
        own = [(uid, item) for uid, shown in self._shown.items() for item in shown.own]
        matrices, keys = np.broadcast_to(np.eye(4), (len(own), 4, 4)), np.zeros(len(own), np.int64)
        owners = _owners([(uid, 0, True) for uid, _ in own])
        parts = [Placed.of([item for _, item in own], matrices, keys, owners)]
        instancers, followed = [0] * len(own), [uid for uid, _ in own]
        for uid, (_, instances, is_walked) in self._shown.items():
            if instances:
                parts.append(instances)
                instancers += [uid] * len(instances.keys)
                followed += [0 if is_walked else uid] * len(instances.keys)
        self.placed, self._rows = joined(parts), {}
        self.placed.owners["instancer"], self._local = instancers, self.placed.matrices.copy()
        for row, uid in enumerate(followed):
            self._rows.setdefault(uid, []).append(row)

    def _move(self, uids: list[int]) -> None:
        groups = [self._rows.get(uid, []) for uid in uids]
        rows = [row for group in groups for row in group]
        matrices = valid_matrices(np.reshape([self._matrices[uid] for uid in uids], (-1, 4, 4)))
        placed = matrices.repeat(list(map(len, groups)), axis=0) @ self._local[rows]
        self.placed.matrices[rows], self.revision = placed, next(_revisions)

    def _drop_unused(self) -> None:
        sources = (item.sources for item in self._instances.by_instancer.values())
        used = self.roster.shown.union(*sources)
        if not used.issuperset(self._key_of) or not used.issuperset(self._made):
            self._key_of = {uid: key for uid, key in self._key_of.items() if uid in used}
            self._own = {key: self._own[key] for key in self._own.keys() & self._key_of.values()}
            self._made = {uid: made for uid, made in self._made.items() if uid in used}
            self._matrices = {uid: self._matrices[uid] for uid in self._shown}


def _shared_mesh(obj: Object) -> int:
    """The id of an object's mesh if it is evaluated alike for every object that has it, or 0."""
    if obj.type != "MESH" or obj.modifiers or obj.parent_type in ("ARMATURE", "LATTICE"):
        return 0
    mesh = mesh_data(original(obj))
    return 0 if mesh.shape_keys or mesh.is_editmode else mesh.session_uid


def _prototype_of(data: object, source: Object, before: Prototype | None) -> Prototype | None:
    if isinstance(data, PointCloud):
        return read_points(data, before)
    if isinstance(data, Curves):  # Only those of a Curves object are rendered.
        return read_hair(data, before) if source.type == "CURVES" else None
    mesh = read_mesh(data) if isinstance(data, Mesh) else None
    if mesh and type(before) is MeshPrototype and all(map(np.array_equal, mesh, before.mesh)):  # type: ignore[arg-type]
        return before
    return MeshPrototype(mesh, before) if mesh else None


def _owners(rows: list[tuple[int, int, bool]]) -> RecordArray:
    """From each one's object, its instancer and whether it is rendered."""
    return np.array([(uid, instancer, 0, False, flag) for uid, instancer, flag in rows], OWNER)
