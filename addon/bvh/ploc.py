"""Builds a binary BVH by PLOC, in whole-array steps that need no compiler.

AABBs are sorted along a Morton curve. Then, round by round, near neighbours on the curve that
are each other's cheapest partner by surface area are merged (Meister and Bittner).

`.nonzero()` stands for np.flatnonzero here: it costs less a call, and a small build is all calls.
"""

from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Float32Array, Float64Array, Int32Array, Int64Array

MORTON_BITS = 21
# More AABBs than this in one Morton cell get a finer curve of their own.
MOST_IN_CELL = 64
# How many places along the curve a cluster looks for a partner.
SEARCH_RADIUS = 3
# Nested or equal AABBs merge one pair a round. Below this share, neighbours are paired regardless.
LEAST_PROGRESS = 1 / 16
NO_PARTNER = np.iinfo(np.int32).max


class BinaryBvh(NamedTuple):
    """One tree or several. Nodes 0 to N - 1 are the given AABBs. Parents follow their children."""

    aabbs: Float32Array  # (6, 2N - 1) low corner, then negated high: a union is a minimum
    children: Int32Array  # (2, 2N - 1) unset for the given AABBs
    rounds: list[int]  # where the nodes of each round of merging start, and where the last ends
    roots: Int32Array


def surface_area(aabbs: Float32Array) -> Float32Array:
    sides = aabbs[:3] + aabbs[3:]
    x, y, z = sides[0], sides[1], sides[2]
    return np.asarray(x * (y + z) + y * z)


def cluster(aabbs: Float32Array, centers: Float64Array, trees: Int64Array | None) -> BinaryBvh:
    """The BVH over (6, N) AABBs, with N at least one.

    With `trees`, which counts up from 0 along the AABBs, each of those gets a BVH of its own.
    """
    count = aabbs.shape[1]
    roots = np.empty(1 if trees is None else trees[-1] + 1, np.int32)
    size = 2 * count - len(roots)
    bvh = BinaryBvh(np.empty((6, size), np.float32), np.empty((2, size), np.int32), [count], roots)
    bvh.aabbs[:, :count] = aabbs
    nodes = morton_order(centers).astype(np.int32)
    if trees is not None:
        nodes = nodes[np.argsort(trees[nodes], kind="stable")]
    aabbs = aabbs.take(nodes, axis=1)
    while True:
        if trees is not None:
            roots[trees] = nodes
            (kept,) = (np.bincount(trees)[trees] > 1).nonzero()
            nodes, aabbs, trees = nodes[kept], aabbs.take(kept, axis=1), trees[kept]
        if len(nodes) <= 1:
            break
        left, right = _partners(aabbs, trees)
        merged = np.minimum(aabbs.take(left, axis=1), aabbs.take(right, axis=1))
        start, end = bvh.rounds[-1], bvh.rounds[-1] + len(left)
        bvh.rounds.append(end)
        bvh.aabbs[:, start:end] = merged
        bvh.children[:, start:end] = nodes[left], nodes[right]
        nodes[left], nodes[right] = np.arange(start, end), -1
        for row, merged_row in zip(aabbs, merged, strict=True):
            row[left] = merged_row
        (kept,) = (nodes >= 0).nonzero()
        nodes, aabbs = nodes[kept], aabbs.take(kept, axis=1)
        trees = None if trees is None else trees[kept]
    roots[: len(nodes)] = nodes
    return bvh


def morton_order(points: Float64Array) -> Int64Array:
    """The order of (3, N) points along a curve that keeps neighbours together."""
    offsets = points - points.min(axis=1, keepdims=True)
    width = offsets.max()
    if width == 0:
        return np.arange(points.shape[1])
    x, y, z = _spread_bits((offsets / width * (2**MORTON_BITS - 1)).astype(np.int64))
    codes = x << 2 | y << 1 | z
    order = np.argsort(codes)
    ends = np.concatenate([[0], np.flatnonzero(np.diff(codes[order])) + 1, [len(order)]])
    for cell in np.flatnonzero(np.diff(ends) > MOST_IN_CELL):
        members = order[ends[cell] : ends[cell + 1]]
        members[:] = members[morton_order(points[:, members])]
    return order


def _spread_bits(values: Int64Array) -> Int64Array:
    """Puts two zeros between the bits of each value."""
    half = 11
    numbers = np.arange(2**half)
    table = np.bitwise_or.reduce([(numbers >> bit & 1) << 3 * bit for bit in range(half)])
    return np.asarray(table[values & (2**half - 1)] | table[values >> half] << 3 * half)


def _partners(aabbs: Float32Array, trees: Int64Array | None) -> tuple[Int64Array, Int64Array]:
    """The places of the pairs to merge in this round."""
    count = aabbs.shape[1]
    # A key is an area's bits with the lowest replaced by the step to the partner, so that one
    # integer minimum finds both.
    keys = np.full(count, NO_PARTNER, np.int32)
    for step in range(1, min(SEARCH_RADIUS + 1, count)):
        area = surface_area(np.minimum(aabbs[:, :-step], aabbs[:, step:])).view(np.int32) & ~15
        if trees is not None:
            area[trees[:-step] != trees[step:]] = NO_PARTNER
        earlier, later = keys[:-step], keys[step:]
        np.minimum(earlier, area | 2 * step, out=earlier)
        np.minimum(later, area | 2 * step + 1, out=later)
    (left,) = (keys & 1 == 0).nonzero()
    wanted = keys[left]
    right = left + (wanted >> 1 & 7)
    (mutual,) = (keys[right] == wanted + 1).nonzero()
    if len(mutual) < LEAST_PROGRESS * count:
        left = np.arange(0, count - 1, 2)
        left = left if trees is None else left[trees[left] == trees[left + 1]]
        return left, left + 1
    return left[mutual], right[mutual]
