"""What each index of a world is.

Indices count the world's own shapes, and then those of each instance in turn. An *owner* is one of
the own shapes, or else a *reference*: an instance at the top, or a member of a group there.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...geometry.arguments import require_within_limit
from ...geometry.arrays import BoolArray, Float64Array, FloatArray, Int64Array, IntArray
from ...geometry.limits import MAX_INDICES
from ...geometry.shapes import NO_SHAPES, Shapes, concatenate
from ...geometry.triangle_meshes import TriangleMesh
from .groups import InstanceGroup
from .prototypes import MeshPrototype, Prototype, ShapePrototype

NO_MATRICES = np.empty((0, 4, 4))


class Catalog:
    """The prototypes of the instances at the top, shapes first. It lasts while they only move."""

    def __init__(self, prototypes: list[Prototype]) -> None:
        self.prototypes, self.references = prototypes, list(prototypes)
        count = len(prototypes)
        self.first_members = np.full(count, -1)  # a group's, among the references
        sizes = np.array([prototype.size for prototype in prototypes], np.int64)
        require_within_limit(int(sizes.sum()), MAX_INDICES, "instanced shapes and triangles")
        has_triangles = np.array([prototype.has_triangles for prototype in prototypes], bool)
        bodies = np.where(has_triangles, 1, sizes)
        for row, prototype in enumerate(prototypes):
            if isinstance(prototype, InstanceGroup):
                self.first_members[row] = len(self.references)
                self.references += prototype.members
                bodies[row] = prototype.leaf_count if prototype.has_triangles else prototype.size
        self.starts, self.body_starts = (np.append(0, n.cumsum()) for n in (sizes, bodies))
        self.first_mesh = count - int(has_triangles.sum())

    @cached_property
    def corners(self) -> Float64Array:
        return np.reshape([prototype.bounds for prototype in self.prototypes], (-1, 2, 3))

    @cached_property
    def is_group(self) -> BoolArray:
        """By reference."""
        members = np.zeros(len(self.references) - len(self.prototypes), bool)
        return np.append(self.first_members >= 0, members)

    @cached_property
    def has_triangles(self) -> BoolArray:
        """By reference."""
        return np.array([prototype.has_triangles for prototype in self.references], bool)

    @cached_property
    def first_alike(self) -> Int64Array:
        """For each reference, the first with the same prototype."""
        firsts: dict[Prototype, int] = {}
        return np.array([firsts.setdefault(p, n) for n, p in enumerate(self.references)], np.int64)


class Located(NamedTuple):
    """Where some indices are. Each is -1 where it does not apply."""

    owner: Int64Array
    top: Int64Array  # the instance at the top
    member: Int64Array  # the instance in that one's group
    row: Int64Array  # in the prototype
    body: Int64Array

    def only(self, rows: Int64Array | BoolArray) -> Located:
        return Located(*(column[rows] for column in self))


class Bodies:
    """A body is one shape, or all the triangles of one placed mesh."""

    def __init__(
        self,
        own: ShapePrototype,
        prototypes: list[Prototype],
        matrices: FloatArray = NO_MATRICES,
        keys: Int64Array | None = None,
        before: Bodies | None = None,
    ) -> None:
        """The world's own shapes, and then the instances at the top, as an `InstanceGroup`'s."""
        is_alike = before is not None and before.catalog.prototypes == prototypes
        self.catalog: Catalog = before.catalog if before and is_alike else Catalog(prototypes)
        self.own, self.matrices = own, matrices
        self.keys = np.zeros(len(prototypes), np.int64) if keys is None else keys
        self.starts = own.size + self.catalog.starts
        self.shape_count = int(self.starts[self.catalog.first_mesh])
        self.index_count = int(self.starts[-1])
        self.owner_count = own.size + len(self.catalog.references)
        self.body_count = own.size + int(self.catalog.body_starts[-1])

    def locate(self, index: Int64Array) -> Located:
        if not self.catalog.prototypes:
            nothing = np.full(len(index), -1)
            return Located(index, nothing, nothing, index, index)
        catalog, own = self.catalog, self.own.size
        top = self.starts.searchsorted(index, "right") - 1
        is_own, member = top < 0, np.full(len(index), -1)
        owner, row = np.where(is_own, index, own + top), index - self.starts[top] * ~is_own
        for number, group, rows in self._groups(top):
            member[rows] = members = group.starts.searchsorted(row[rows], "right") - 1
            owner[rows] = own + catalog.first_members[number] + group.references[members]
            row[rows] -= group.starts[members]
        mesh = own + catalog.body_starts[top] + np.maximum(member, 0)
        return Located(owner, top, member, row, np.where(index < self.shape_count, index, mesh))

    def name_one(self, index: int) -> tuple[int, int | None, int | None]:
        """An index's owner, element and face. For one hit, `locate` costs more than the ray."""
        prototype: Prototype = self.own
        owner = row = index
        if index >= self.own.size:
            top = int(self.starts.searchsorted(index, "right")) - 1
            prototype, row = self.catalog.prototypes[top], index - self.starts.item(top)
            owner = self.own.size + top
            if isinstance(prototype, InstanceGroup):
                located = self.locate(np.array([index]))
                owner, row = located.owner.item(), located.row.item()
                prototype = self.catalog.references[owner - self.own.size]
        if isinstance(prototype, MeshPrototype):
            return owner, None, int(prototype.mesh.faces[row])
        assert isinstance(prototype, ShapePrototype)
        element = int(prototype.elements(row))
        return owner, element if element >= 0 else None, None

    def body_of(self, index: Int64Array) -> Int64Array:
        return index if self.index_count == self.shape_count else self.locate(index).body

    def mesh_ranges(self, index: Int64Array) -> tuple[Int64Array, Int64Array]:
        """The first index of each triangle's body, and one past its last."""
        located, sizes = self.locate(index), np.zeros(len(index), np.int64)
        for prototype, rows in self.meshes_at(located):
            sizes[rows] = prototype.size
        return index - located.row, index - located.row + sizes

    def meshes_at(self, located: Located) -> Iterator[tuple[MeshPrototype, Int64Array]]:
        """Each mesh that is among some indices, and which of them it has."""
        yield from self._prototypes(located, located.body >= self.shape_count)  # type: ignore[misc]

    def placed_meshes(self) -> Iterator[tuple[int, TriangleMesh, Float64Array]]:
        """The owner, the mesh and the matrix of each body that is a mesh."""
        first, prototypes = self.catalog.first_mesh, self.catalog.prototypes
        offsets = (
            p.starts[:-1] if isinstance(p, InstanceGroup) else [0] for p in prototypes[first:]
        )
        starts = [
            start + np.array(own) for start, own in zip(self.starts[first:], offsets, strict=False)
        ]
        located = self.locate(np.concatenate([self.starts[:0], *starts]))
        matrices = self.placements(located)
        for prototype, rows in self.meshes_at(located):
            yield from ((int(located.owner[row]), prototype.mesh, matrices[row]) for row in rows)

    def shapes_at(self, located: Located) -> Iterator[tuple[ShapePrototype, Int64Array]]:
        if len(rows := np.flatnonzero((located.top < 0) & (located.owner >= 0))):
            yield self.own, rows
        is_placed = (located.top >= 0) & (located.body < self.shape_count)
        yield from self._prototypes(located, is_placed)  # type: ignore[misc]

    def placements(self, located: Located) -> Float64Array:
        """(N, 4, 4), from each index's prototype to world space."""
        matrices = np.concatenate([self.matrices, np.eye(4)[None]], dtype=np.float64)[located.top]
        for number, group, rows in self._groups(located.top):
            outer, inner = self.matrices[number], group.matrices[located.member[rows]]
            # Summed in the traversal's order, to get its roundings.
            matrices[rows] = sum(outer[:, k, None] * inner[:, None, k] for k in range(4))
        return matrices

    def instance_keys(self, located: Located) -> Int64Array:
        keys = np.append(self.keys, 0)[located.top]
        for _, group, rows in self._groups(located.top):
            keys[rows] = group.keys[located.member[rows]]
        for prototype, rows in self.shapes_at(located):
            if prototype.labels.instances is not None:
                keys[rows] = prototype.labels.instances[located.row[rows]]
        return keys

    def elements(self, located: Located) -> Int64Array:
        found = np.full(len(located.row), -1)
        for prototype, rows in self.shapes_at(located):
            found[rows] = prototype.elements(located.row[rows])
        return found

    def faces(self, located: Located) -> Int64Array:
        found = np.full(len(located.row), -1)
        for prototype, rows in self.meshes_at(located):
            found[rows] = prototype.mesh.faces[located.row[rows]]
        return found

    def shapes(self, located: Located) -> Shapes:
        """In world space, for indices that are all shapes."""
        parts = list(self.shapes_at(located))
        if not parts:
            return NO_SHAPES
        shapes = concatenate(prototype.shapes[located.row[rows]] for prototype, rows in parts)
        if len(parts) > 1:
            shapes = shapes[np.argsort(np.concatenate([rows for _, rows in parts]))]
        return shapes.transformed(self.placements(located))

    def corners(self, located: Located) -> Float64Array:
        """(N, 3, 3) in world space, for indices that are all triangles. Mirrors keep the order."""
        local = np.empty((len(located.row), 3, 3))
        for prototype, rows in self.meshes_at(located):
            local[rows] = prototype.mesh.corners(located.row[rows])
        matrices = self.placements(located)[:, None, :3]
        # A matrix product could round one vertex in two ways, and open the mesh.
        x, y, z = (matrices[..., axis] * local[:, :, None, axis] for axis in range(3))
        return np.asarray(x + y + z + matrices[..., 3])

    def triangles(self, index: Int64Array) -> Float64Array:
        """As `corners`, but anticlockwise from outside."""
        located = self.locate(index)
        corners = self.corners(located)
        x, y, z = self.placements(located)[:, :3, :3].swapaxes(0, 1)
        is_mirrored = np.einsum("ni,ni->n", x, np.cross(y, z)) < 0
        corners[is_mirrored] = corners[is_mirrored, ::-1]
        return corners

    def _groups(self, top: Int64Array) -> Iterator[tuple[int, InstanceGroup, Int64Array]]:
        if len(self.catalog.references) > len(self.catalog.prototypes):
            for number, rows in runs(top, (top >= 0) & self.catalog.is_group[top]):
                yield number, self.catalog.prototypes[number], rows  # type: ignore[misc]

    def _prototypes(
        self, located: Located, is_wanted: BoolArray
    ) -> Iterator[tuple[Prototype, Int64Array]]:
        if is_wanted.any():
            alike = self.catalog.first_alike.take(located.owner - self.own.size, mode="clip")
            for number, rows in runs(alike, is_wanted):
                yield self.catalog.references[number], rows


def runs(numbers: IntArray, is_wanted: BoolArray) -> Iterator[tuple[int, Int64Array]]:
    """Each number among the wanted rows, and the rows that have it."""
    (rows,) = is_wanted.nonzero()
    if not len(rows):
        return
    wanted = numbers[rows]
    if len(rows) == 1 or wanted.min() == wanted.max():
        yield int(wanted[0]), rows
        return
    order = np.argsort(wanted.astype(np.min_scalar_type(wanted.max())), kind="stable")
    rows, wanted = rows[order], wanted[order]
    ends = [*(np.flatnonzero(np.diff(wanted)) + 1).tolist(), len(rows)]
    for start, end in zip([0, *ends], ends, strict=False):
        yield int(wanted[start]), rows[start:end]


NO_BODIES = Bodies(ShapePrototype(NO_SHAPES), [])
