"""Groups boxes into a binary tree, in whole-array steps that need no compiler.

Boxes are sorted along a Morton curve. Then, round by round, near neighbours on the curve that
are each other's cheapest partner by surface area are merged (Meister and Bittner's PLOC).
"""

from typing import NamedTuple

import numpy as np

from ..geometry.arguments import Array

MORTON_BITS = 21
# More boxes than this in one Morton cell get a finer curve of their own.
CROWDED_CELL = 64
# How many places along the curve a cluster looks for a partner.
SEARCH_RADIUS = 3
# Nested or equal boxes merge one pair a round. Below this share, neighbours are paired regardless.
LEAST_PROGRESS = 1 / 16
NO_PARTNER = np.iinfo(np.int32).max


class BinaryTree(NamedTuple):
    """Nodes 0 to N - 1 are the given boxes. Parents follow their children; the root is last."""

    boxes: Array  # (6, 2N - 1) the low corner, then the negated high corner: a union is a minimum
    children: Array  # (2, 2N - 1) unset for the given boxes
    rounds: list[int]  # where the nodes of each round of merging start, and where the last ends


def surface_area(boxes: Array) -> Array:
    sides = boxes[:3] + boxes[3:]
    x, y, z = sides[0], sides[1], sides[2]
    return np.asarray(x * (y + z) + y * z)


def cluster(boxes: Array, centers: Array) -> BinaryTree:
    """The tree over (6, N) boxes, with N at least one."""
    count = boxes.shape[1]
    tree = BinaryTree(
        np.empty((6, 2 * count - 1), np.float32), np.empty((2, 2 * count - 1), np.int32), [count]
    )
    tree.boxes[:, :count] = boxes
    nodes = morton_order(centers).astype(np.int32)
    boxes = boxes.take(nodes, axis=1)
    while len(nodes) > 1:
        left, right = _partners(boxes)
        merged = np.minimum(boxes.take(left, axis=1), boxes.take(right, axis=1))
        start, end = tree.rounds[-1], tree.rounds[-1] + len(left)
        tree.rounds.append(end)
        tree.boxes[:, start:end] = merged
        tree.children[:, start:end] = nodes[left], nodes[right]
        nodes[left], nodes[right] = np.arange(start, end), -1
        for row, merged_row in zip(boxes, merged, strict=True):
            row[left] = merged_row
        (kept,) = (nodes >= 0).nonzero()
        nodes, boxes = nodes[kept], boxes.take(kept, axis=1)
    return tree


def morton_order(points: Array) -> Array:
    """The order of (3, N) points along a curve that keeps neighbours together."""
    offsets = points - points.min(axis=1, keepdims=True)
    width = offsets.max()
    if width == 0:
        return np.arange(points.shape[1])
    x, y, z = _spread_bits((offsets / width * (2**MORTON_BITS - 1)).astype(np.int64))
    codes = x << 2 | y << 1 | z
    order = np.argsort(codes)
    ends = np.concatenate([[0], np.flatnonzero(np.diff(codes[order])) + 1, [len(order)]])
    for cell in np.flatnonzero(np.diff(ends) > CROWDED_CELL):
        crowd = order[ends[cell] : ends[cell + 1]]
        crowd[:] = crowd[morton_order(points[:, crowd])]
    return order


def _spread_bits(values: Array) -> Array:
    """Puts two zeros between the bits of each value."""
    half = 11
    numbers = np.arange(2**half)
    table = np.bitwise_or.reduce([(numbers >> bit & 1) << 3 * bit for bit in range(half)])
    return np.asarray(table[values & (2**half - 1)] | table[values >> half] << 3 * half)


def _partners(boxes: Array) -> tuple[Array, Array]:
    """The places of the pairs to merge in this round."""
    count = boxes.shape[1]
    # A key is an area's bits with the lowest replaced by the step to the partner, so that one
    # integer minimum finds both.
    keys = np.full(count, NO_PARTNER, np.int32)
    for step in range(1, min(SEARCH_RADIUS + 1, count)):
        area = surface_area(np.minimum(boxes[:, :-step], boxes[:, step:])).view(np.int32) & ~15
        earlier, later = keys[:-step], keys[step:]
        np.minimum(earlier, area | 2 * step, out=earlier)
        np.minimum(later, area | 2 * step + 1, out=later)
    (left,) = (keys & 1 == 0).nonzero()
    wanted = keys[left]
    right = left + (wanted >> 1 & 7)
    (mutual,) = (keys[right] == wanted + 1).nonzero()
    if len(mutual) < LEAST_PROGRESS * count:
        return np.arange(0, count - 1, 2), np.arange(1, count, 2)
    return left[mutual], right[mutual]
