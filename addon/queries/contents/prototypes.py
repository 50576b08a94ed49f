"""Prototypes: geometry that has one BVH, however often it is placed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...bvh.leaves import TRIANGLE_QUEUE, shape_queues
from ...bvh.trees import Leaves, Tree, build_tree, build_trees
from ...geometry.arrays import BoolArray, Float64Array, FloatArray, Int64Array, IntArray
from ...geometry.records import ENDLESS, bounds, pack_records
from ...geometry.shapes import NO_SHAPES, Shapes, concatenate
from ...geometry.traits import where_kind
from ...geometry.triangle_meshes import (
    TriangleMesh,
    closed_meshes,
    corners_in_chunks,
    pack_triangles,
)

# Prototypes with fewer leaves are built together, in batches of about this many.
SMALL, BATCH = 4096, 65_536
# Covers float32's roundings in loose bounds, and in the search for what is near a line.
SEARCH_PADDING = 2.0**-20


class Prototype:
    """It never changes, but its tree is built only when that is first needed."""

    has_triangles = False
    material_names: list[str] | None = None  # of geometry that is no object's own

    def __init__(self, size: int, before: Prototype | None) -> None:
        """The tree of `before`, which this replaces, may be refitted."""
        self.size = self.leaf_count = size  # how many indices each instance of it has
        self.tree: Tree | None = None
        self.tree_before: Tree | None = before.tree or before.tree_before if before else None
        self.searches = 0  # by single rays, without its tree

    def __getstate__(self) -> dict[str, object]:
        """Results name their prototypes, and should not carry trees. A world pickles those."""
        return vars(self) | {"tree": None, "tree_before": None}

    @property
    def bounds(self) -> Float64Array:
        """The low and the high corner of an AABB about it."""
        raise NotImplementedError

    @cached_property
    def radius(self) -> float:
        """The largest coordinate in it, but for the ends of what is endless."""
        return float(np.abs(self.bounds).max())

    @classmethod
    def leaves(cls, alike: Sequence[Self]) -> Leaves:
        raise NotImplementedError

    def near_line(
        self, origin: Float64Array, direction: Float64Array
    ) -> tuple[Prototype, Int64Array]:
        """A prototype of only the rows that a line may meet, and those rows."""
        raise NotImplementedError

    def built_tree(self) -> Tree:
        if self.tree is None:
            self.tree, self.tree_before = build_tree(self.leaves([self]), self.tree_before), None
        return self.tree


class ShapeLabels(NamedTuple):
    """What each of some shapes is in a scene."""

    elements: IntArray | int | None = None  # their rows in a set or the like, or the first's
    matrices: FloatArray | None = None  # those of their objects, if each has its own
    instances: Int64Array | None = None  # as `InstanceGroup.keys`


class ShapePrototype(Prototype):
    def __init__(
        self, shapes: Shapes, labels: ShapeLabels | None = None, before: Prototype | None = None
    ) -> None:
        super().__init__(len(shapes), before)
        self.shapes, self.labels = shapes, labels or ShapeLabels()

    def elements(self, rows: IntArray | int) -> IntArray | int:
        elements = self.labels.elements
        if elements is None:
            return -1
        return elements + rows if isinstance(elements, int) else elements[rows]

    @cached_property
    def bounds(self) -> Float64Array:
        if where_kind(self.shapes.codes, lambda kind: not kind.is_bounded).any():
            return np.array([[-ENDLESS] * 3, [ENDLESS] * 3])
        if 0 < self.size < SMALL:
            low, high = bounds(self.shapes)
            return np.array([low.min(axis=1), high.max(axis=1)])
        return self._loose_bounds

    @cached_property
    def radius(self) -> float:
        return float(np.abs(self._loose_bounds).max())

    @classmethod
    def leaves(cls, alike: Sequence[Self]) -> Leaves:
        one, *more = (prototype.shapes for prototype in alike)
        return flat_leaves(concatenate([one, *more]) if more else one)

    def near_line(
        self, origin: Float64Array, direction: Float64Array
    ) -> tuple[Prototype, Int64Array]:
        across, up, padding = _seen_along(self.shapes.center, origin, direction)
        is_near = np.maximum(np.abs(across), np.abs(up)) <= self._reaches + padding
        is_near |= where_kind(self.shapes.codes, lambda kind: not kind.is_bounded)
        return ShapePrototype(self.shapes[rows := np.flatnonzero(is_near)]), rows

    @cached_property
    def _reaches(self) -> FloatArray:
        """How far from its centre each shape may reach, if it is bounded."""
        extents, axes = self.shapes.extents, self.shapes.axes
        stretch = np.sqrt(np.einsum("nij,nij->n", axes, axes))
        return np.asarray(extents @ np.ones(3, extents.dtype) * stretch)

    @cached_property
    def _loose_bounds(self) -> Float64Array:
        corners = point_bounds(self.shapes.center)
        margin = self._reaches.max(initial=0) + SEARCH_PADDING * np.abs(corners).max()
        return np.array([corners[0] - margin, corners[1] + margin])


class MeshPrototype(Prototype):
    has_triangles = True

    def __init__(self, mesh: TriangleMesh, before: Prototype | None = None) -> None:
        super().__init__(len(mesh.triangles), before)
        self.mesh = mesh
        self.is_closed: bool | None = None  # until `find_closed` is asked

    @cached_property
    def bounds(self) -> Float64Array:
        return point_bounds(self.mesh.vertices)

    @classmethod
    def leaves(cls, alike: Sequence[Self]) -> Leaves:
        corners = corners_in_chunks(prototype.mesh for prototype in alike)
        return flat_leaves(NO_SHAPES, corners, sum(prototype.size for prototype in alike))

    def near_line(
        self, origin: Float64Array, direction: Float64Array
    ) -> tuple[Prototype, Int64Array]:
        """By Cohen and Sutherland's outcodes."""
        *sides, padding = _seen_along(self.mesh.vertices, origin, direction)
        flags = [sign * side > padding for side in sides for sign in (1, -1)]
        codes = sum(flag.view(np.uint8) << np.uint8(bit) for bit, flag in enumerate(flags))
        a, b, c = np.take(codes, self.mesh.triangles).T
        return MeshPrototype(self.mesh.only(rows := np.flatnonzero(a & b & c == 0))), rows


class UnreadMesh(MeshPrototype):
    """A mesh that is read only if a ray comes near it."""

    def __init__(
        self,
        read: Callable[[], TriangleMesh],
        size: int,
        corners: Float64Array,
        before: Prototype | None,
    ) -> None:
        Prototype.__init__(self, size, before)
        self.read, self.bounds, self.is_closed = read, corners, None

    def __getstate__(self) -> dict[str, object]:
        return {"mesh": self.mesh} | super().__getstate__()

    @cached_property
    def mesh(self) -> TriangleMesh:  # type: ignore[override]
        mesh = self.read()
        del self.read  # It would keep the scene's caches alive.
        return mesh


def flat_leaves(shapes: Shapes, corners: Iterable[FloatArray] = (), count: int = 0) -> Leaves:
    """Those of some shapes, and then of `count` triangles."""
    records, is_regular = pack_records(shapes, count)
    low, high = bounds(shapes if is_regular.all() else shapes[is_regular])
    if count:
        more = pack_triangles(corners, records[len(shapes) :])
        low, high = (np.hstack([low, more[0]]), np.hstack([high, more[1]])) if len(shapes) else more
    queues = np.append(shape_queues(shapes.codes), np.full(count, TRIANGLE_QUEUE, np.uint8))
    return Leaves(records, queues, np.append(is_regular, np.ones(count, bool)), low, high)


def build_all(prototypes: Iterable[Prototype]) -> None:
    """Gives each its tree."""
    batches: dict[object, list[Prototype]] = {}
    totals: dict[object, int] = {}
    for prototype in dict.fromkeys(prototypes):
        if prototype.tree is None and prototype.leaf_count >= SMALL:
            prototype.built_tree()
        elif prototype.tree is None:
            sort = prototype.leaves.__func__  # type: ignore[attr-defined]
            totals[sort] = totals.get(sort, 0) + prototype.leaf_count
            batches.setdefault((sort, totals[sort] // BATCH), []).append(prototype)
    for batch in batches.values():
        counts = np.array([prototype.leaf_count for prototype in batch])
        for prototype, tree in zip(batch, build_trees(batch[0].leaves(batch), counts), strict=True):
            prototype.tree, prototype.tree_before = tree, None


def find_closed(prototypes: Sequence[Prototype]) -> BoolArray:
    """Which are closed meshes."""
    meshes = (item for item in dict.fromkeys(prototypes) if isinstance(item, MeshPrototype))
    if new := [item for item in meshes if item.is_closed is None]:
        parts = [np.empty((0, 3, 3)), *corners_in_chunks(item.mesh for item in new)]
        starts = np.cumsum([0, *(item.size for item in new)])
        for item, flag in zip(new, closed_meshes(np.concatenate(parts), starts), strict=True):
            item.is_closed = bool(flag)
    return np.array(
        [isinstance(item, MeshPrototype) and item.is_closed for item in prototypes], bool
    )


def point_bounds(points: FloatArray) -> Float64Array:
    columns = np.ascontiguousarray(points.T) if len(points) else np.zeros((3, 1))
    return np.array([columns.min(axis=1), columns.max(axis=1)], float)


def _seen_along(
    points: FloatArray, origin: Float64Array, direction: Float64Array
) -> tuple[FloatArray, FloatArray, float]:
    """The points' two coordinates across a line, and how far off those may be."""
    sides = np.linalg.svd(direction[np.newaxis])[2][1:]
    padding = SEARCH_PADDING * float(np.abs(points).max(initial=0) + np.abs(origin).max())
    across, up = (points @ side.astype(points.dtype) - float(origin @ side) for side in sides)
    return across, up, padding
