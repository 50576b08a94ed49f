"""Many instances under one BVH, which is placed as a whole."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from ...bvh.leaves import INSTANCE
from ...bvh.trees import Leaves
from ...geometry.arrays import Float64Array, FloatArray, Int64Array, IntArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.records import ENDLESS, ROW_CHUNK, aligned_empty
from ...kernels.triangle import TRIANGLE
from .prototypes import Prototype

# An instance's AABB grows by this share of the numbers that place it, which covers their roundings.
PLACING_PADDING = 2.0**-44


class InstanceGroup(Prototype):
    """Its members are all shapes or all meshes."""

    def __init__(
        self,
        members: list[Prototype],
        references: IntArray,
        matrices: FloatArray,
        keys: Int64Array,
        before: Prototype | None = None,
    ) -> None:
        """For each instance: which member it shows, where, and a number that it keeps over time."""
        self.members, self.references = members, references
        self.matrices, self.keys = matrices, keys
        sizes = np.array([member.size for member in members], np.int64)
        self.starts = np.concatenate([[0], sizes[references].cumsum()])
        super().__init__(int(self.starts[-1]), before)
        self.leaf_count, self.has_triangles = len(references), members[0].has_triangles

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if name != "_aabbs"}

    @cached_property
    def bounds(self) -> Float64Array:
        low, high = self._aabbs
        return np.array([low.min(axis=1), high.max(axis=1)])

    @cached_property
    def radius(self) -> float:
        reach = float(np.abs(self.bounds).max())
        return reach if reach < ENDLESS else float(np.abs(self.matrices[:, :3, 3]).max())

    @classmethod
    def leaves(cls, alike: Sequence[Self]) -> Leaves:
        return joined_leaves([group._leaves() for group in alike])

    def _leaves(self) -> Leaves:
        _ = self.bounds  # This is the last use of the AABBs.
        low, high = self._aabbs
        del self._aabbs
        return instance_leaves(self.references, self.matrices, self.starts[:-1], low, high)

    @cached_property
    def _aabbs(self) -> tuple[Float64Array, Float64Array]:
        corners = np.array([member.bounds for member in self.members])
        return placed_aabbs(corners, self.references, self.matrices)


def instance_leaves(
    references: IntArray,
    matrices: FloatArray,
    first_indices: Int64Array,
    low: Float64Array,
    high: Float64Array,
) -> Leaves:
    count = len(references)
    records = aligned_empty((count, 4, 4), np.float64)
    for start in range(0, count, ROW_CHUNK):
        chunk = slice(start, start + ROW_CHUNK)
        records[chunk] = matrices[chunk]
        records[chunk, 3, 0], records[chunk, 3, 1] = references[chunk], first_indices[chunk]
        records[chunk, 3, 3] = TRIANGLE  # It is no shape to cull by.
    return Leaves(records, np.full(count, INSTANCE, np.uint8), np.ones(count, bool), low, high)


def placed_aabbs(
    corners: Float64Array, references: IntArray, matrices: FloatArray
) -> tuple[Float64Array, Float64Array]:
    """The (3, N) corners of AABBs about instances of (K, 2, 3) AABBs, by Arvo's method."""
    middles, halves = (corners[:, 1] + corners[:, 0]).T / 2, (corners[:, 1] - corners[:, 0]).T / 2
    is_endless = halves.max(axis=0, initial=0) >= ENDLESS
    halves = halves + PLACING_PADDING * np.abs(corners).max(axis=(1, 2), initial=0)
    low, high = np.empty((2, 3, len(references)))
    for start in range(0, len(references), ROW_CHUNK):
        chunk = slice(start, start + ROW_CHUNK)
        rows, shown = matrices[chunk, :3].transpose(1, 2, 0).astype(float, "C"), references[chunk]
        middle = np.einsum("ijn,jn->in", rows[:, :3], middles.take(shown, axis=1)) + rows[:, 3]
        half = np.einsum("ijn,jn->in", np.abs(rows[:, :3]), halves.take(shown, axis=1))
        half += PLACING_PADDING * np.abs(rows[:, 3])
        low[:, chunk], high[:, chunk] = middle - half, middle + half
    if is_endless.any():
        low[:, is_endless[references]], high[:, is_endless[references]] = -ENDLESS, ENDLESS
    return low, high


def joined_leaves(parts: list[Leaves]) -> Leaves:
    if len(parts) == 1:
        return parts[0]
    records, *columns = zip(*parts, strict=True)
    return Leaves(np.concatenate(records), *map(np.hstack, columns))


def valid_matrices(matrices: FloatArray) -> FloatArray:
    """What stands under a matrix with a bad value shrinks to nothing."""
    if matrices.min(initial=0) >= -MAX_MAGNITUDE and matrices.max(initial=0) <= MAX_MAGNITUDE:
        return matrices
    is_valid = (np.abs(matrices) <= MAX_MAGNITUDE).all(axis=(1, 2), keepdims=True)
    return np.where(is_valid, matrices, np.diag(np.array([0, 0, 0, 1], matrices.dtype)))
