"""Reads what the scene shows as nodes, at one frame or over many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ...formats.scene_graph import IDENTITY, Matrix4, Node, PrototypeGraph, without_empty_branches
from ...formats.time_samples import TimeSamples
from ...geometry.arrays import Float64Array, IntArray, RecordArray
from ...geometry.transforms import relative
from ..bulk import read_values
from ..cache.rows import placers
from ..cache.scene_cache import SceneCache
from ..cache.tracking import scene_cache_of
from ..objects.stored_format import our_modifier
from ..typed import present
from . import node_data
from .node_data import NodeData, color_of, object_color, object_of


class NodeKey(NamedTuple):
    """What tells a node from the others, from one frame to the next."""

    owner: int | bpy.types.Collection  # an object's session id, or an instanced collection
    part: str = ""  # the name of a collection's member, or an object's "instances" or "copy"
    repeat: int = 0  # which of those of that name


def sample_scene(
    context: bpy.types.Context, selected_only: bool, frames: Sequence[int] = ()
) -> list[Node]:
    """With no frames, it reads the present one."""
    scene, sampler = present(context.scene), SceneSampler(context, selected_only)
    if not frames:
        sampler.read(0.0)
        return sampler.nodes()
    now = scene.frame_current, scene.frame_subframe
    try:
        for frame in frames:
            scene.frame_set(frame)
            sampler.read(frame)
    finally:
        scene.frame_set(now[0], subframe=now[1])
    return sampler.nodes()


class SceneSampler:
    def __init__(self, context: bpy.types.Context, selected_only: bool) -> None:
        self.context = context
        view_layer = present(context.view_layer)
        chosen = present(context.selected_objects) if selected_only else view_layer.objects
        self._chosen = {obj.session_uid for obj in chosen}
        self._objects = list(bpy.data.objects)
        place_of = {obj: place for place, obj in enumerate(self._objects)}
        self._place = {obj.session_uid: place for obj, place in place_of.items()}
        parents = [place_of.get(obj.parent, -1) if obj.parent else -1 for obj in self._objects]
        self._parents = np.array(parents, np.int64)
        self._primitives = {obj.session_uid for obj in chosen if our_modifier(obj)}
        self._matrices: list[TimeSamples[Matrix4]] = []
        self._nodes: dict[NodeKey, Node] = {}  # of what holds something
        self._instanced: dict[int, bpy.types.Collection] = {}  # by the object that instances each
        self._visible: set[NodeKey] = set()
        self._fingerprints: dict[NodeKey, bytes] = {}
        self._start = self._before = self._time = 0.0

    def read(self, time: float) -> None:
        if not self._matrices:
            self._start = self._time = time
        self._before, self._time = self._time, time
        depsgraph = self.context.evaluated_depsgraph_get()
        self._read_matrices()
        visible = set()
        for key, data in self._visible_data(depsgraph):
            visible.add(key)
            if data:
                self._record(key, data)
        for key in visible ^ self._visible:
            node = self._nodes[key]
            node.visible = node.visible or TimeSamples(time == self._start, self._start)
            node.visible.add(time, key in visible, self._before)
        self._visible = visible

    def nodes(self) -> list[Node]:
        """Each after its parent."""
        own = [
            self._nodes.get(NodeKey(obj.session_uid)) or Node(obj.name, None, matrix)
            for obj, matrix in zip(self._objects, self._matrices, strict=True)
        ]
        children: dict[Node | None, list[Node]] = {}
        for node, matrix, parent in zip(own, self._matrices, self._parents.tolist(), strict=True):
            node.matrix, node.parent = matrix, own[parent] if parent >= 0 else None
            children.setdefault(node.parent, []).append(node)
        prototypes = {item: PrototypeGraph(item.name, []) for item in set(self._instanced.values())}
        for (owner, part, _), node in self._nodes.items():
            if not isinstance(owner, int):
                prototypes[owner].nodes.append(node)
            elif part:
                node.parent = own[self._place[owner]]
                children.setdefault(node.parent, []).append(node)
        for uid, collection in self._instanced.items():
            own[self._place[uid]].prototype = prototypes[collection]
        ordered = children.pop(None, [])
        for node in ordered:  # It grows as it is walked.
            ordered += children.get(node, ())
        return without_empty_branches(ordered)

    def _read_matrices(self) -> None:
        world, basis, inverse = map(_matrices_of, ("world", "basis", "parent_inverse"))
        has_parent = (self._parents >= 0)[:, None, None]
        parents = np.where(has_parent, world[self._parents], IDENTITY)
        expected = np.where(has_parent, inverse @ basis, world)
        local = np.asarray(relative(parents, world, expected), np.float64)
        if self._matrices:
            for place in np.flatnonzero((local != self._local).any(axis=(1, 2))).tolist():
                self._matrices[place].add(self._time, local[place].copy(), self._before)
        else:
            self._matrices = [TimeSamples(matrix, self._time) for matrix in local]
        self._local: Float64Array = local
        self._world = world

    def _visible_data(
        self, depsgraph: bpy.types.Depsgraph
    ) -> Iterator[tuple[NodeKey, NodeData | None]]:
        """What is visible now. None stands for what has not changed since the last frame."""
        scene_cache = scene_cache_of(depsgraph)
        table = scene_cache.table
        rows = np.flatnonzero(scene_cache.visible & np.isin(placers(table), list(self._chosen)))
        is_instance = table["instancer"][rows] != 0
        own, instances = table[rows[~is_instance]], rows[is_instance]
        yield from self._object_data(own, scene_cache)
        for obj in map(object_of, self._primitives.difference(own["object"].tolist())):
            if obj.visible_get():  # Something has turned it into other geometry.
                mesh = node_data.of_mesh(obj.evaluated_get(depsgraph))
                if not np.isfinite(mesh.points).all():
                    raise node_data.not_finite(obj)
                if len(mesh.points) or obj.session_uid not in table["instancer"]:
                    data = NodeData(obj.name, shape=mesh, color=object_color(obj))
                    yield NodeKey(obj.session_uid), data

        instances = instances[np.argsort(table["instancer"][instances], kind="stable")]
        uids, starts = np.unique(table["instancer"][instances], return_index=True)
        sources: dict[bpy.types.Collection, tuple[float, Matrix4, IntArray]] = {}
        for uid, own_rows in zip(uids.tolist(), np.split(instances, starts[1:]), strict=False):
            obj, world = object_of(uid), self._world[self._place[uid]]
            if obj.type == "EMPTY" and obj.instance_type == "COLLECTION":
                collection = self._instanced.setdefault(uid, present(obj.instance_collection))
                yield NodeKey(uid), NodeData(obj.name, color=color_of(object_color(obj)))
                # All its instances show the same, so it is read from the least flattened.
                volume = abs(np.linalg.det(world))
                if collection not in sources or volume > sources[collection][0]:
                    sources[collection] = volume, world, own_rows
            else:
                yield (
                    NodeKey(uid, "instances"),
                    node_data.of_instances(obj, world, scene_cache, own_rows),
                )
        for collection, (_, world, own_rows) in sources.items():
            seen: Counter[str] = Counter()
            for data in node_data.of_collection(collection, world, scene_cache, own_rows):
                seen[data.name] += 1
                yield NodeKey(collection, data.name, seen[data.name]), data

    def _object_data(
        self, rows: RecordArray, scene_cache: SceneCache
    ) -> Iterator[tuple[NodeKey, NodeData | None]]:
        """An object holds its first row. Each further copy is a child, which can come and go."""
        seen: Counter[int] = Counter()
        keys = []
        for uid in rows["object"].tolist():
            keys.append(NodeKey(uid, "copy" if seen[uid] else "", seen[uid]))
            seen[uid] += 1
        before = self._fingerprints
        self._fingerprints = dict(zip(keys, node_data.fingerprints(rows), strict=True))
        # The scene cache does not hold a set's attributes, and they may have changed.
        is_new = [
            before.get(key) != fingerprint or bool(elements)
            for (key, fingerprint), elements in zip(
                self._fingerprints.items(), rows["elements"].tolist(), strict=True
            )
        ]
        changed = node_data.of_rows(rows[np.array(is_new, bool)], scene_cache)
        for key, new in zip(keys, is_new, strict=True):
            data = next(changed) if new else None
            yield key, node_data.as_copy(data, key.repeat) if data and key.repeat else data

    def _record(self, key: NodeKey, data: NodeData) -> None:
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = Node(data.name, None, TimeSamples(data.matrix, self._time))
        for name in ("matrix", "shape", "point_set", "color"):
            value, samples = getattr(data, name), getattr(node, name)
            if value is not None and samples:
                samples.add(self._time, value, self._before)
            elif value is not None:
                setattr(node, name, TimeSamples(value, self._time))


def _matrices_of(which: str) -> Float64Array:
    columns = read_values(bpy.data.objects, f"matrix_{which}", np.float32, 4, 4)
    return np.nan_to_num(columns.swapaxes(1, 2).astype(np.float64), posinf=0.0, neginf=0.0)
