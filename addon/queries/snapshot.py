"""What a `World` holds: records, a BVH over them, and what they stand for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..bvh.build import Bvh, build_bvh, leaf_places, refit_bvh
from ..bvh.leaves import QUEUE_BITS, shape_labels, triangle_labels
from ..bvh.workspace import Tables
from ..geometry import arguments
from ..geometry.arrays import BoolArray, Float64Array, Int32Array, Int64Array
from ..geometry.limits import MAX_SHAPES
from ..geometry.records import aligned_copy, bounds, pack_records
from ..geometry.shapes import Shapes, concatenate
from ..geometry.traits import require_known
from ..geometry.triangle_meshes import (
    Bodies,
    TriangleMesh,
    checked_meshes,
    closed_meshes,
    pack_triangles,
    triangle_count,
)
from ..jit.simd import WIDTH
from .batches import as_compiled
from .containment import Solids
from .results import Owners, Rows
from .search import Search

EVERY_SHAPE = np.empty(0, bool)
# Each is (vertices, triangles).
Meshes = Iterable[TriangleMesh | Sequence[ArrayLike]]


class Snapshot:
    """Indices count the shapes, and then the triangles of each mesh in turn."""

    def __init__(self, shapes: Shapes | Iterable[Shapes], meshes: Meshes = ()) -> None:
        self.owners: Owners | None = None
        self._build(concatenate(shapes), meshes, None)

    def __len__(self) -> int:
        return len(self.shapes) + len(self.bodies.faces)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays start anywhere, and may be read-only, which is another type to Numba.
        self.__dict__.update(state, _tables=Tables(*map(aligned_copy, state["_tables"])))
        self.__dict__.pop("_solids", None)

    @property
    def triangles(self) -> Float64Array:
        """The (N, 3, 3) corners of the meshes' triangles, in world space."""
        corners = self._tables.records.reshape(-1, 4, 4)[len(self.shapes) :, :3, :3]
        corners.flags.writeable = False
        return corners

    @property
    def contents(self) -> Rows:
        """What every index is, to make masks from."""
        return Rows(index=np.arange(len(self)), bodies=self.bodies, owners=self.owners)

    @property
    def object_names(self) -> tuple[str, ...]:
        """The sorted names of the objects and instancers, which `object_id` counts in."""
        return self.owners.names if self.owners else ()

    def bvh(self) -> Bvh:
        origin, aabbs, children = self._tables[:3]
        return Bvh(origin, aabbs.reshape(-1, 6, WIDTH), children.reshape(-1, WIDTH), self._depth)

    def refit(self, shapes: Shapes | Iterable[Shapes], meshes: Meshes | None = None) -> Self:
        """A new snapshot of the same shapes, moved or resized, that keeps this BVH's structure.

        The meshes stay as they are unless they are given. Owners carry over.
        """
        shapes = concatenate(shapes)
        if len(shapes) != len(self.shapes):
            raise ValueError(f"shapes must be {len(self.shapes)} as before, not {len(shapes)}")
        given = None if meshes is None else checked_meshes(meshes)
        if given is not None and not np.array_equal(
            Bodies.of(len(shapes), given).starts, self.bodies.starts
        ):
            raise ValueError("meshes must each have as many triangles as before")
        return self.with_owners(shapes, given, self.owners, self)

    @classmethod
    def with_owners(
        cls, shapes: Shapes, meshes: Meshes | None, owners: Owners | None, before: Snapshot | None
    ) -> Self:
        """A snapshot whose hits name what they are in a scene.

        The BVH of `before` is refitted if it has the same leaves. With None, its meshes stay.
        """
        made = object.__new__(cls)
        made.owners = owners
        made._build(shapes, meshes, before)
        return made

    def _build(self, shapes: Shapes, meshes: Meshes | None, before: Snapshot | None) -> None:
        given, kept = ([], before) if meshes is None else (checked_meshes(meshes), None)
        count = triangle_count(given) if kept is None else len(kept.triangles)
        arguments.require_within_limit(len(shapes) + count, MAX_SHAPES, "shapes and triangles")
        require_known(shapes.codes)
        self.shapes = shapes
        self.bodies: Bodies = Bodies.of(len(shapes), given) if kept is None else kept.bodies
        records, is_regular = pack_records(shapes, count)
        regular = shapes if is_regular.all() else shapes[is_regular]
        low, high = bounds(regular)
        labels = shape_labels(np.flatnonzero(is_regular), regular.codes)
        if count:
            if kept is not None:
                records[len(shapes) :, :3, :3] = kept.triangles
            more = pack_triangles(given, records[len(shapes) :])
            low, high = np.hstack([low, more[0]]), np.hstack([high, more[1]])
            indices = np.arange(len(shapes), len(records))
            labels = np.append(labels, triangle_labels(indices))
        leaves = None if before is None else _leaves(before.bvh(), labels)
        if before is None or leaves is None:
            bvh = build_bvh(low, high, labels)
        else:
            bvh = refit_bvh(before.bvh(), low, high, labels, leaves)
        self._depth = bvh.depth
        self._tables = Tables(
            bvh.origin, bvh.aabbs.ravel(), bvh.children.ravel(), records.ravel(), EVERY_SHAPE
        )

    @cached_property
    def _solids(self) -> Solids:
        count, is_closed = len(self.shapes), closed_meshes(self.triangles, self.bodies.starts)
        return Solids(
            self.bodies.spread(np.append(self.shapes.caps, np.zeros_like(is_closed))),
            self.bodies.spread(np.append(np.zeros(count, bool), is_closed)),
        )

    def _search(
        self, job_size: int, include: object, exclude: object, mask: ArrayLike | None
    ) -> Search:
        search = Search(self._tables, self._depth, job_size)
        if mask is not None:
            search = search.only(self._flags("mask", mask))
        if include is not None or exclude is not None:
            if self.owners is None:
                raise ValueError("include and exclude need a World from a scene; use mask")
            search = search.only(self.bodies.spread(self.owners.passed(include, exclude)))
        return search

    def _flags(self, name: str, given: ArrayLike) -> BoolArray:
        """A flag for each index. Flags for the shapes alone leave the meshes on."""
        flags = arguments.rows(name, given)
        if flags.dtype != bool:
            flags = arguments.flags(name, flags)
        if len(flags) == len(self):
            return as_compiled(flags, np.bool_)
        if len(flags) != len(self.shapes):
            raise ValueError(f"{name} must have shape ({len(self)},), not {np.shape(given)}")
        return np.append(flags, np.ones(len(self) - len(flags), bool))


def _leaves(bvh: Bvh, labels: Int64Array) -> Int32Array | None:
    """Which of the labels each leaf of a BVH stands for. None if they name other indices."""
    held = ~bvh.children[leaf_places(bvh)] >> QUEUE_BITS
    if len(held) != len(labels) or not len(held):
        return None
    places = np.full(max(held.max(), labels[-1] >> QUEUE_BITS) + 1, -1, np.int32)
    places[labels >> QUEUE_BITS] = np.arange(len(labels))
    leaves = places[held]
    return leaves if leaves.min() >= 0 else None
