"""Reads what the scene shows as nodes, at one frame or over many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ...formats.animation import Track
from ...formats.scene_graph import IDENTITY, Group, Node, without_bare_branches
from ...geometry.arguments import Array
from ...geometry.transforms import relative
from ..cache.rows import placers
from ..cache.tracking import scene_cache_of
from ..identity import find_object
from ..objects.stored_format import our_modifier
from . import contents

Key = tuple[Any, ...]  # an object's session id, then more for what is not the object itself


def gather(context: Any, selected_only: bool, frames: Sequence[int] = ()) -> list[Node]:
    """With no frames, it reads the present one."""
    scene, gatherer = context.scene, Gatherer(context, selected_only)
    if not frames:
        gatherer.read(0.0)
        return gatherer.nodes()
    now = scene.frame_current, scene.frame_subframe
    try:
        for frame in frames:
            scene.frame_set(frame)
            gatherer.read(frame)
    finally:
        scene.frame_set(now[0], subframe=now[1])
    return gatherer.nodes()


class Gatherer:
    def __init__(self, context: Any, selected_only: bool) -> None:
        self.context = context
        chosen = context.selected_objects if selected_only else context.view_layer.objects
        self._chosen = {obj.session_uid for obj in chosen}
        self._objects = list(bpy.data.objects)
        place_of = {obj: place for place, obj in enumerate(self._objects)}
        self._place = {obj.session_uid: place for obj, place in place_of.items()}
        self._parents = np.array([place_of.get(obj.parent, -1) for obj in self._objects], int)
        self._primitives = {obj.session_uid for obj in chosen if our_modifier(obj)}
        self._matrices: list[Track[Array]] = []
        self._nodes: dict[Key, Node] = {}  # of what holds something
        self._groups: dict[int, Any] = {}  # the collection of each object that instances one
        self._shown: set[Key] = set()
        self._rows: dict[int, bytes] = {}
        self._start = self._before = self._time = 0.0

    def read(self, time: float) -> None:
        if not self._matrices:
            self._start = self._time = time
        self._before, self._time = self._time, time
        depsgraph = self.context.evaluated_depsgraph_get()
        self._read_matrices()
        shown = set()
        for key, content in self._contents(depsgraph):
            shown.add(key)
            if content:
                self._record(key, content)
        for key in shown ^ self._shown:
            node = self._nodes[key]
            node.shown = node.shown or Track(time == self._start, self._start)
            node.shown.add(time, key in shown, self._before)
        self._shown = shown

    def nodes(self) -> list[Node]:
        """Each after its parent."""
        own = [
            self._nodes.get((obj.session_uid,)) or Node(obj.name, None, matrix)
            for obj, matrix in zip(self._objects, self._matrices, strict=True)
        ]
        children: dict[Node | None, list[Node]] = {}
        for node, matrix, parent in zip(own, self._matrices, self._parents.tolist(), strict=True):
            node.matrix, node.parent = matrix, own[parent] if parent >= 0 else None
            children.setdefault(node.parent, []).append(node)
        groups = {item: Group(item.name, []) for item in set(self._groups.values())}
        for (owner, *rest), node in self._nodes.items():
            if owner in groups:
                groups[owner].nodes.append(node)
            elif rest:
                node.parent = own[self._place[owner]]
                children.setdefault(node.parent, []).append(node)
        for uid, collection in self._groups.items():
            own[self._place[uid]].group = groups[collection]
        ordered = children.pop(None, [])
        for node in ordered:  # It grows as it is walked.
            ordered += children.get(node, ())
        return without_bare_branches(ordered)

    def _read_matrices(self) -> None:
        world, basis, inverse = map(_matrices_of, ("world", "basis", "parent_inverse"))
        has_parent = (self._parents >= 0)[:, None, None]
        parents = np.where(has_parent, world[self._parents], IDENTITY)
        local = relative(parents, world, np.where(has_parent, inverse @ basis, world))
        if self._matrices:
            for place in np.flatnonzero((local != self._local).any(axis=(1, 2))).tolist():
                self._matrices[place].add(self._time, local[place].copy(), self._before)
        else:
            self._matrices = [Track(matrix, self._time) for matrix in local]
        self._local: Array = local
        self._world = world

    def _contents(self, depsgraph: Any) -> Iterator[tuple[Key, contents.Content | None]]:
        """What is shown now. None stands for what has not changed since the last frame."""
        scene_cache = scene_cache_of(depsgraph)
        table = scene_cache.table
        rows = np.flatnonzero(scene_cache.visible & np.isin(placers(table), list(self._chosen)))
        is_instance = table["instancer"][rows] != 0
        own, before = table[rows[~is_instance]], self._rows
        looks = contents.looks_of(own)
        self._rows = dict(zip(own["object"].tolist(), looks, strict=True))
        is_new = [before.get(uid) != look for uid, look in self._rows.items()]
        changed = contents.of_rows(own[np.array(is_new, bool)], scene_cache)
        for uid, new in zip(self._rows, is_new, strict=True):
            yield (uid,), next(changed) if new else None
        for obj in map(find_object, self._primitives - self._rows.keys()):
            if obj.visible_get():  # Something has turned it into other geometry.
                mesh = contents.of_mesh(obj.evaluated_get(depsgraph))
                yield (obj.session_uid,), contents.Content(obj.name, shape=mesh, color=obj.color[:])

        instances = rows[is_instance]
        instances = instances[np.argsort(table["instancer"][instances], kind="stable")]
        uids, starts = np.unique(table["instancer"][instances], return_index=True)
        samples: dict[Any, tuple[float, Array, Array]] = {}
        for uid, own_rows in zip(uids.tolist(), np.split(instances, starts[1:]), strict=False):
            obj, world = find_object(uid), self._world[self._place[uid]]
            if obj.type == "EMPTY" and obj.instance_type == "COLLECTION":
                collection = self._groups.setdefault(uid, obj.instance_collection)
                yield (uid,), contents.Content(obj.name, color=contents.color_of(obj.color[:]))
                # All its instances show the same, so it is read from the least flattened.
                volume = abs(np.linalg.det(world))
                if collection not in samples or volume > samples[collection][0]:
                    samples[collection] = volume, world, own_rows
            else:
                yield (uid, "instances"), contents.of_instances(obj, world, scene_cache, own_rows)
        for collection, (_, world, own_rows) in samples.items():
            seen: Counter[str] = Counter()
            for content in contents.of_collection(collection, world, scene_cache, own_rows):
                seen[content.name] += 1
                yield (collection, content.name, seen[content.name]), content

    def _record(self, key: Key, content: contents.Content) -> None:
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = Node(content.name, None, Track(content.matrix, self._time))
        for name in ("matrix", "shape", "crowd", "color"):
            value, track = getattr(content, name), getattr(node, name)
            if value is not None and track:
                track.add(self._time, value, self._before)
            elif value is not None:
                setattr(node, name, Track(value, self._time))


def _matrices_of(which: str) -> Array:
    columns = np.empty((len(bpy.data.objects), 4, 4), "f4")
    bpy.data.objects.foreach_get(f"matrix_{which}", columns.ravel())
    return np.nan_to_num(columns.swapaxes(1, 2).astype(float), posinf=0.0, neginf=0.0)
