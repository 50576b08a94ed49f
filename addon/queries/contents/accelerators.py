"""Makes the traversal's tables for some bodies: one BVH over all of them, or BVHs of instances."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...bvh.build import Bvh
from ...bvh.instances import EMPTY, MEMBERS, REFERENCE_SIZE, UNBUILT
from ...bvh.pool import Pool, PoolArrays
from ...bvh.trees import MOST_GROWTH, Tree, build_tree
from ...bvh.workspace import MAX_LEVELS, ROOT, Tables
from ...geometry.arguments import require_within_limit
from ...geometry.arrays import BoolArray, FloatArray
from ...geometry.limits import MAX_SHAPES
from ...geometry.records import ROW_CHUNK, aligned_copy
from ...geometry.triangle_meshes import corners_in_chunks
from .bodies import Bodies
from .groups import InstanceGroup, instance_leaves, joined_leaves, placed_aabbs
from .prototypes import build_all, flat_leaves

NO_FLAGS = np.empty(0, bool)


class FlatAccelerator:
    """Every shape and triangle in world space. This is the quicker, and what a GPU takes."""

    is_complete = True

    def __init__(self, bodies: Bodies, tree: Tree) -> None:
        self.bodies, self.tree, self.depth = bodies, tree, tree.bvh.depth
        origin, aabbs, children, _ = tree.bvh
        top = np.array([0, 0, len(tree.records), len(tree.records)])
        arrays = aabbs.ravel(), children.ravel(), tree.records.ravel(), np.empty(0)
        self.tables = Tables(origin, top, *arrays, NO_FLAGS, NO_FLAGS, NO_FLAGS)

    def __reduce__(self) -> tuple[object, ...]:
        return _aligned, (self.bodies, self.tree)

    @classmethod
    def build(
        cls, bodies: Bodies, before: Tree | None = None, most_growth: float = MOST_GROWTH
    ) -> FlatAccelerator:
        require_within_limit(bodies.index_count, MAX_SHAPES, "shapes and triangles")
        shapes, count = bodies.own.shapes, bodies.index_count - bodies.shape_count
        if bodies.shape_count > len(shapes):
            shapes = bodies.shapes(bodies.locate(np.arange(bodies.shape_count)))
        leaves = flat_leaves(shapes, world_triangles(bodies), count)
        return cls(bodies, build_tree(leaves, before, most_growth))

    def complete(self) -> None:
        """It is complete from the start."""

    def among(self, owners: BoolArray) -> Tables:
        """The tables for only some owners."""
        bodies, own = self.bodies, self.bodies.own.size
        if bodies.catalog.is_group.any():
            enabled = owners[bodies.locate(np.arange(bodies.index_count)).owner]
        else:
            enabled = np.append(owners[:own], owners[own:].repeat(np.diff(bodies.starts)))
        return self.tables._replace(enabled=enabled)


class InstanceAccelerator:
    """A top BVH over the world's own shapes and its instances, whose BVHs are in a pool.

    Those are built as `build` is asked, so it can be shared only once it is complete.
    """

    def __init__(
        self, bodies: Bodies, tree: Tree, pool: Pool, before: InstanceAccelerator | None = None
    ) -> None:
        self.bodies, self.tree, self.pool = bodies, tree, pool
        catalog = bodies.catalog
        self._arrays: PoolArrays | None = None
        self._references = np.zeros((len(catalog.references), REFERENCE_SIZE))
        self._references[:, ROOT], self._deepest = UNBUILT, 0
        if before and before.bodies.catalog is catalog and before.pool is pool:
            self._arrays, self._references = before._arrays, before._references.copy()
            self._deepest = before._deepest
            self._link([])
        else:
            self._link([row for row, item in enumerate(catalog.references) if item.tree])

    def __reduce__(self) -> tuple[object, ...]:
        trees = [prototype.tree for prototype in self.bodies.catalog.references]
        return _pooled, (self.bodies, self.tree, trees)

    def among(self, owners: BoolArray) -> Tables:
        own = self.bodies.own.size
        allowed = owners[own:] | self.bodies.catalog.is_group
        return self.tables._replace(enabled=owners[:own], allowed=allowed)

    def build(self, references: list[int]) -> None:
        build_all(self.bodies.catalog.references[row] for row in references)
        self._link(references)

    def complete(self) -> None:
        if not self.is_complete:
            self.build(np.flatnonzero(self._references[:, ROOT] == UNBUILT).tolist())

    def _link(self, rows: list[int]) -> None:
        """Fills in some references, whose prototypes have their trees."""
        catalog, table = self.bodies.catalog, self._references
        while True:
            prototypes = [catalog.references[row] for row in rows]
            trees = [prototype.built_tree() for prototype in prototypes]
            arrays, (top, *places) = self.pool.hold([self.tree, *trees])
            if arrays is self._arrays:
                break
            # The trees have moved, and those of every reference with them.
            self._arrays = arrays
            rows = sorted({*rows, *np.flatnonzero(table[:, ROOT] != UNBUILT).tolist()})
        for row, prototype, tree, (root, first) in zip(
            rows, prototypes, trees, places, strict=True
        ):
            count, is_group = len(tree.records), isinstance(prototype, InstanceGroup)
            table[row] = (
                *(EMPTY if tree.is_empty else root, first, count, 0 if is_group else count),
                *(0, prototype.size, prototype.radius, *tree.bvh.origin.tolist()),
            )
            self._deepest = max(self._deepest, tree.bvh.depth)
        table[: len(catalog.prototypes), MEMBERS] = catalog.first_members
        self.depth = self.tree.bvh.depth + MAX_LEVELS * (self._deepest + 1)
        self.is_complete = bool(table[:, ROOT].min() > UNBUILT)
        self.tables = Tables(
            self.tree.bvh.origin,
            np.array([*top, len(self.tree.records), self.bodies.own.size]),
            arrays.aabbs.ravel(),
            arrays.children.ravel(),
            arrays.records.ravel(),
            table.ravel(),
            NO_FLAGS,
            np.ones(len(table), bool),
            np.zeros(len(table), bool),
        )


Accelerator = FlatAccelerator | InstanceAccelerator


def accelerate(
    bodies: Bodies, pool: Pool, before: Accelerator | None, most_growth: float = MOST_GROWTH
) -> Accelerator:
    """Keeps instances as instances, and builds none of their BVHs."""
    catalog, tree = bodies.catalog, before.tree if before else None
    if not catalog.prototypes:
        return FlatAccelerator.build(bodies, tree, most_growth)
    references = np.arange(len(catalog.prototypes))
    aabbs = placed_aabbs(catalog.corners, references, bodies.matrices)
    instances = instance_leaves(references, bodies.matrices, bodies.starts[:-1], *aabbs)
    leaves = joined_leaves([flat_leaves(bodies.own.shapes), instances])
    earlier = before if isinstance(before, InstanceAccelerator) else None
    return InstanceAccelerator(bodies, build_tree(leaves, tree, most_growth), pool, earlier)


def world_triangles(bodies: Bodies) -> Iterator[FloatArray]:
    """The corners of every triangle in world space, some at a time."""
    catalog = bodies.catalog
    if (bodies.matrices == np.eye(4)).all() and not catalog.is_group.any():
        meshes = catalog.prototypes[catalog.first_mesh :]
        yield from corners_in_chunks(prototype.mesh for prototype in meshes)  # type: ignore[attr-defined]
        return
    for start in range(bodies.shape_count, bodies.index_count, ROW_CHUNK):
        yield bodies.triangles(np.arange(start, min(start + ROW_CHUNK, bodies.index_count)))


def _aligned(bodies: Bodies, tree: Tree) -> FlatAccelerator:
    """Unpickled arrays start anywhere, and may be read-only, which is another type to Numba."""
    origin, aabbs, children, depth = tree.bvh
    tree.bvh = Bvh(origin.copy(), aligned_copy(aabbs), aligned_copy(children), depth)
    tree.records = aligned_copy(tree.records)
    return FlatAccelerator(bodies, tree)


def _pooled(bodies: Bodies, tree: Tree, trees: list[Tree | None]) -> InstanceAccelerator:
    for prototype, own in zip(bodies.catalog.references, trees, strict=True):
        prototype.tree = own
    tree.bvh = tree.bvh._replace(origin=tree.bvh.origin.copy())
    return InstanceAccelerator(bodies, tree, Pool())
