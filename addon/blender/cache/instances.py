"""Reads what instancers show, and reads each again only when it or its sources change.

Geometry Nodes and collections are read in bulk, by the rules of Blender's `object_dupli.cc`. For
particles, vertices and faces there is only Blender's list of every instance in the scene.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

import bpy
import numpy as np
from bpy.types import ID, Collection, Depsgraph, GeometrySet, Object

from ...geometry.arguments import require_within_limit
from ...geometry.arrays import Float32Array, Int64Array
from ...geometry.limits import MAX_SHAPES
from ...queries.contents.bodies import runs
from ..bulk import MatrixRows, matrix_rows, read_attribute
from ..typed import mesh_data, original, present, uid_of
from ..visibility import (
    INSTANCED_TYPES,
    disabling_flag,
    has_its_geometry,
    instancer_flag,
    instances_children,
    is_only_instanced,
    shows_itself,
)
from .roster import Roster
from .row_content import has_other_nodes

IDENTITY = np.eye(4, dtype=np.float32)[np.newaxis]
NO_KEY = np.zeros(1, np.int64)
# An odd number with well mixed bits. It folds the places along a nested instance's path into one.
KEY_MIXER = np.int64(0x2545F4914F6CDD1D)
# The end of the places in `persistent_id`.
NO_PLACE = 2**31 - 1

Content = TypeVar("Content")
Read = TypeVar("Read", covariant=True)


class Reader(Protocol[Read]):
    """Takes what it wants of some geometry, if anything."""

    def read_object(self, evaluated: Object) -> Iterable[Read]:
        """Of an object's own geometry."""

    def read_data(self, data: ID, source: Object) -> Iterable[Read]:
        """Of a mesh or the like that an object's nodes make. It is valid only during the call."""


class Piece(NamedTuple, Generic[Content]):
    """All the instances of one thing."""

    content: Content
    source: int  # the session id of the object that it is, or whose nodes make it
    matrices: Float32Array  # (N, 4, 4)
    keys: Int64Array  # They tell the instances apart, and last from frame to frame.
    is_rendered: bool


@dataclass(eq=False)
class Instanced(Generic[Content]):
    """What an object or a collection instances, in its own space."""

    pieces: list[Piece[Content]] = field(default_factory=list)
    sources: set[int] = field(default_factory=set)
    collections: dict[int, object] = field(default_factory=dict)  # as they were read
    is_walked: bool = False  # Only Blender's list has all of it, and that is in world space.
    is_stale: bool = False

    def matches(self, other: Instanced[Content]) -> bool:
        return (self.is_walked, len(self.pieces)) == (other.is_walked, len(other.pieces)) and all(
            one.content is two.content and all(map(np.array_equal, one[1:], two[1:]))  # type: ignore[arg-type]
            for one, two in zip(self.pieces, other.pieces, strict=True)
        )

    def watch(self, other: Instanced[Content]) -> None:
        self.sources |= other.sources
        self.collections |= other.collections
        self.is_walked |= other.is_walked


class InstanceStore(Generic[Content]):
    def __init__(self, reader: Reader[Content], roster: Roster) -> None:
        self._reader, self._roster = reader, roster
        self._known: dict[int, Instanced[Content]] = {}  # by the id of an object or a collection
        self._reading: set[int] = set()  # An object that comes to instance itself stops there.
        self.by_instancer: dict[int, Instanced[Content]] = {}

    def forget(
        self, depsgraph: Depsgraph, reshaped: set[int], changed: set[int], has_collections: bool
    ) -> set[int]:
        """Returns the instancers to read again: those `reshaped`, or whose sources `changed`."""
        held = [*self._known.items(), *self.by_instancer.items()]
        now: dict[int, object] = {}
        if has_collections and (asked := {uid for _, item in held for uid in item.collections}):
            found = (item for item in bpy.data.collections if item.session_uid in asked)
            now = {c.session_uid: _state_of(c.evaluated_get(depsgraph), depsgraph) for c in found}
        for uid, item in held:
            item.is_stale |= not changed.isdisjoint(item.sources) or (
                uid in reshaped and self._known.get(uid) is item
            )
            if has_collections and not item.is_stale:
                item.is_stale = any(now.get(c) != state for c, state in item.collections.items())
        self._known = {uid: item for uid, item in self._known.items() if not item.is_stale}
        if has_collections:
            items = self.by_instancer.values()
            used = set(self.by_instancer).union(*(i.sources.union(i.collections) for i in items))
            self._known = {uid: item for uid, item in self._known.items() if uid in used}
        return {uid for uid, item in self.by_instancer.items() if item.is_stale}

    def read(self, depsgraph: Depsgraph, objects: dict[int, Object], reshaped: set[int]) -> None:
        """Brings `by_instancer` up to date for some evaluated objects."""
        self._depsgraph = depsgraph
        walked: dict[Object, Instanced[Content]] = {}
        for uid, evaluated in objects.items():
            may_instance = uid in reshaped or uid in self.by_instancer or evaluated.is_instancer
            found = self._of_instancer(evaluated) if may_instance else None
            if found is None:
                self.by_instancer.pop(uid, None)
            elif found.is_walked:
                self.by_instancer[uid] = walked[evaluated] = Instanced()
                walked[evaluated].watch(found)
            elif is_only_instanced(evaluated):
                self.by_instancer[uid] = Instanced([p for p in found.pieces if p.source != uid])
                self.by_instancer[uid].watch(found)
            else:
                self.by_instancer[uid] = found
        if walked:
            self._walk(walked)

    def _of_instancer(self, obj: Object) -> Instanced[Content] | None:
        if obj.is_instancer and obj.instance_type == "COLLECTION":
            return self._of_collection(obj.instance_collection) if obj.instance_collection else None
        if obj.is_instancer:
            return self._of_emitter(obj)
        if not has_other_nodes(obj):
            return None
        uid = uid_of(obj)
        if uid not in self._known:
            self._known[uid] = self._of_instances(obj.evaluated_geometry(), obj)
        return self._known[uid]

    def _of_emitter(self, obj: Object) -> Instanced[Content]:
        """No pieces, but whether there may be any, and what to watch."""
        settings = [present(system.settings) for system in obj.particle_systems]
        children = original(obj).children_recursive if instances_children(obj) else ()
        parts = [self._of_source(o.evaluated_get(self._depsgraph), True) for o in children]
        parts += [self._of_source(o) for item in settings if (o := item.instance_object)]
        parts += [self._of_collection(c) for item in settings if (c := item.instance_collection)]
        if has_other_nodes(obj):
            parts.append(self._of_instances(obj.evaluated_geometry(), obj))
        found: Instanced[Content] = Instanced(is_walked=any(part.pieces for part in parts))
        for part in parts:
            found.watch(part)
        return found

    def _of_source(self, obj: Object, is_for_parent: bool = False) -> Instanced[Content]:
        """An object and what it instances."""
        uid, is_disabled = uid_of(obj), getattr(obj, disabling_flag(self._depsgraph))
        found: Instanced[Content] = Instanced(sources={uid})
        self._roster.remember(uid, obj)
        if uid in self._reading or not has_its_geometry(obj):
            found.is_walked = obj.is_evaluated
            return found
        self._reading.add(uid)
        is_shown = not (is_disabled and obj.type in INSTANCED_TYPES)
        if is_shown and shows_itself(obj, instancer_flag(self._depsgraph)):
            found.pieces += (_one(content, uid) for content in self._reader.read_object(obj))
        if not is_disabled and (inner := self._of_instancer(obj)):
            found.watch(inner)
            found.pieces += (_rendered_if(not obj.hide_render, piece) for piece in inner.pieces)
        self._reading.remove(uid)
        if obj.parent and not is_for_parent:
            found.sources.add(uid_of(obj.parent))
            self._roster.remember(uid_of(obj.parent), obj.parent)
            if is_only_instanced(obj):
                found.pieces = [piece for piece in found.pieces if piece.source != uid]
        return found

    def _of_collection(self, collection: Collection) -> Instanced[Content]:
        uid = uid_of(collection)
        if uid not in self._known:
            found: Instanced[Content] = Instanced()
            found.collections[uid] = _state_of(collection, self._depsgraph)
            found.sources = set(map(uid_of, collection.all_objects))
            for obj, is_rendered in _members(collection, self._depsgraph).items():
                matrix = np.array([matrix_rows(obj.matrix_world)], np.float32)
                matrix[0, :3, 3] -= collection.instance_offset[:]
                inner = self._of_source(obj)
                found.watch(inner)
                placed = _nested(inner, matrix, np.array([uid_of(obj)]))
                found.pieces += (_rendered_if(is_rendered, piece) for piece in placed)
            self._known[uid] = found
        return self._known[uid]

    def _of_instances(self, geometry: GeometrySet, source: Object) -> Instanced[Content]:
        found: Instanced[Content] = Instanced()
        parts = [self._of_reference(item, source) for item in geometry.instance_references()]
        for part in parts:
            found.watch(part)
        if any(part.pieces for part in parts):
            attributes = present(geometry.instances_pointcloud()).attributes
            references = read_attribute(attributes[".reference_index"], np.int32)
            columns = read_attribute(attributes["instance_transform"], np.float32).reshape(-1, 4, 4)
            is_wanted = np.array([bool(part.pieces) for part in parts])[references]
            for number, rows in runs(references, is_wanted):
                own = columns if len(rows) == len(columns) else columns[rows]
                found.pieces += _nested(parts[number], own.swapaxes(1, 2), rows + 1)
        return found

    def _of_reference(self, reference: object, source: Object) -> Instanced[Content]:
        if isinstance(reference, Object):
            return self._of_source(reference)
        if isinstance(reference, Collection):
            return self._of_collection(reference)
        if not isinstance(reference, GeometrySet):
            return Instanced()
        found = self._of_instances(reference, source)
        for data in filter(None, (reference.mesh, reference.pointcloud, reference.curves)):
            contents = self._reader.read_data(data, source)
            found.pieces += (_one(content, uid_of(source)) for content in contents)
        return found

    def _walk(self, instancers: dict[Object, Instanced[Content]]) -> None:
        lists: dict[tuple[Object, Object, int], _Listed[Content]] = {}
        is_simple: dict[Object, bool] = {}
        for instance in self._depsgraph.object_instances:
            instancer = instance.parent
            if instancer not in instancers:
                continue
            source, path = present(instance.instance_object), instance.persistent_id[:]  # type: ignore[index]
            if source == instancer and path[1] == NO_PLACE:  # This is its own geometry.
                continue
            if source not in is_simple:
                is_simple[source] = source.type == "MESH" and not has_other_nodes(source)
            # Blender never frees what `instance.object` returns, so only mixed geometry asks.
            data = None if is_simple[source] else present(instance.object).data
            key = instancer, source, data.as_pointer() if data else 0
            if key not in lists:
                lists[key] = _Listed(self._contents(source, data, is_simple[source]), [], [])
            if (listed := lists[key]).contents:
                listed.matrices.append(matrix_rows(instance.matrix_world))
                listed.keys.append(hash(path))
        for (instancer, source, _), (contents, matrices, keys) in lists.items():
            # Particles show an object that is itself left out of renders.
            is_rendered = len(instancer.particle_systems) > 0 or not source.hide_render
            placed = np.array(matrices, np.float32), np.array(keys, np.int64), is_rendered
            instancers[instancer].pieces += (Piece(c, uid_of(source), *placed) for c in contents)

    def _contents(self, source: Object, data: ID | None, is_simple: bool) -> list[Content]:
        if not is_simple:
            return list(self._reader.read_data(data, source)) if data else []
        if not shows_itself(source, instancer_flag(self._depsgraph)):
            return []
        if has_its_geometry(source):
            return list(self._reader.read_object(source))
        # Blender shows the mesh before its modifiers, and later evaluates them with no update.
        return list(self._reader.read_data(mesh_data(source), source))


class _Listed(NamedTuple, Generic[Content]):
    contents: list[Content]
    matrices: list[MatrixRows]
    keys: list[int]


def _one(content: Content, source: int) -> Piece[Content]:
    return Piece(content, source, IDENTITY, NO_KEY, True)


def _rendered_if(is_rendered: bool, piece: Piece[Content]) -> Piece[Content]:
    return piece if is_rendered else piece._replace(is_rendered=False)


def _nested(
    inner: Instanced[Content], matrices: Float32Array, places: Int64Array
) -> Iterator[Piece[Content]]:
    for piece in inner.pieces:
        require_within_limit(len(matrices) * len(piece.matrices), MAX_SHAPES, "instances")
        is_plain = np.array_equal(piece.matrices, IDENTITY)
        with np.errstate(invalid="ignore", over="ignore"):
            placed = (
                matrices if is_plain else (matrices[:, None] @ piece.matrices).reshape(-1, 4, 4)
            )
        keys = (places[:, None] + piece.keys * KEY_MIXER).ravel()
        yield piece._replace(matrices=placed, keys=keys)


def _members(collection: Collection, depsgraph: Depsgraph) -> dict[Object, bool]:
    """The objects that an instance of a collection shows, and whether a render has each too."""
    members: dict[Object, bool] = {}
    flag, pending = disabling_flag(depsgraph), [(collection, True)]
    for holder, is_rendered in pending:  # It grows as it is walked.
        if not getattr(holder, flag):
            is_rendered &= not holder.hide_render
            pending += ((child, is_rendered) for child in holder.children)
            for obj in holder.objects:
                if obj.is_evaluated and not getattr(obj, flag):
                    members[obj] = members.get(obj, False) or (is_rendered and not obj.hide_render)
    return members


def _state_of(collection: Collection, depsgraph: Depsgraph) -> object:
    """Blender also reports collections that have not changed."""
    members = _members(collection, depsgraph)
    return collection.instance_offset[:], list(map(uid_of, members)), list(members.values())
