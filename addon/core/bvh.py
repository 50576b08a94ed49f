"""The eight-wide tree of float32 boxes that rays walk."""

from typing import NamedTuple

import numpy as np

from .arguments import Array
from .clustering import BinaryTree, cluster, surface_area
from .lanes import WIDTH
from .records import ENDLESS, aligned_copy, aligned_empty

# A node's boxes are six rows of eight (192 bytes): low x, y, z, then high x, y, z.
NODE_SIZE = 6 * WIDTH
# Boxes and ray origins are padded by this share of their distance from the tree's origin. It
# covers the roundings of a float32 slab test, so the tree never hides a hit.
PADDING = 2.0**-21
# The same for the float64 roundings of a shape's bounds, which grow with the world's origin.
WORLD_PADDING = 2.0**-48
# The most boxes that are looked at to find the middle of a scene.
MIDDLE_SAMPLE = 1024


class Bvh(NamedTuple):
    """Node 0 is the root. Unused places hold a box that no ray meets."""

    origin: Array  # (3,) boxes are measured from here, where float32 is finest
    boxes: Array  # (nodes, 6, WIDTH)
    children: Array  # (nodes, WIDTH) a node's number, or ~index for a shape
    depth: int


def build_bvh(low: Array, high: Array, indices: Array) -> Bvh:
    """The tree over boxes with (3, N) corners, whose leaves name the shapes at `indices`."""
    if not len(indices):
        boxes = np.repeat(np.float32([ENDLESS] * 3 + [-ENDLESS] * 3), WIDTH).reshape(1, 6, WIDTH)
        return Bvh(np.zeros(3), boxes, np.zeros((1, WIDTH), np.int32), 1)
    low, high = np.clip(low, -ENDLESS, ENDLESS), np.clip(high, -ENDLESS, ENDLESS)
    centers = 0.5 * (low + high)
    origin = np.median(centers[:, :: len(indices) // MIDDLE_SAMPLE + 1], axis=1)
    boxes = np.concatenate([low - origin[:, None], origin[:, None] - high]).astype(np.float32)
    boxes -= np.abs(boxes).max(axis=0) * PADDING + np.float32(np.abs(origin).max() * WORLD_PADDING)
    binary = cluster(boxes, centers)

    levels = _wide_levels(binary, len(indices))
    members = np.concatenate(levels)
    is_node = members >= len(indices)
    children = np.where(
        is_node, np.cumsum(is_node).reshape(members.shape), ~indices.take(members, mode="clip")
    )
    wide = aligned_empty((len(members), 6, WIDTH), np.float32)
    for row in range(6):
        side = np.where(members < 0, np.float32(ENDLESS), binary.boxes[row].take(members))
        wide[:, row] = side if row < 3 else -side
    return Bvh(origin, wide, aligned_copy(children.astype(np.int32)), len(levels))


def _wide_levels(binary: BinaryTree, leaf_count: int) -> list[Array]:
    """For each level, the (nodes, WIDTH) binary nodes that its wide nodes hold; -1 for none.

    The choice minimises the total area of the wide nodes, which is the expected number that a
    ray visits (Ylitie, Karras and Laine).
    """
    costs = _costs(binary)
    levels = []
    roots = np.array([binary.boxes.shape[1] - 1])
    while len(roots):
        members = np.full(len(roots) * WIDTH, -1)
        # Each pending binary node has a run of `places` in `members` to share out.
        nodes, starts = roots, np.arange(len(roots)) * WIDTH
        places = np.full(len(roots), WIDTH)
        while len(nodes):
            settled = (places == 1) | (nodes < leaf_count)
            members[starts[settled]] = nodes[settled]
            nodes, starts, places = nodes[~settled], starts[~settled], places[~settled]
            left, right = binary.children.take(nodes, axis=1)
            share = _best_share(costs, left, right, places)
            nodes = np.concatenate([left, right])
            starts = np.concatenate([starts, starts + share])
            places = np.concatenate([share, places - share])
        levels.append(members.reshape(-1, WIDTH))
        roots = members[members >= leaf_count]
    return levels


def _costs(binary: BinaryTree) -> Array:
    """costs[k, node] is the least area of wide nodes that fits a subtree into k places."""
    costs = np.zeros((WIDTH, binary.boxes.shape[1]), np.float32)
    for start, end in zip(binary.rounds, binary.rounds[1:], strict=False):
        left, right = (costs.take(side, axis=1) for side in binary.children[:, start:end])
        shared = np.full((WIDTH + 1, end - start), np.inf, np.float32)
        for share in range(1, WIDTH):
            rest = shared[share + 1 :]
            np.minimum(rest, left[share] + right[1 : WIDTH + 1 - share], out=rest)
        # Scaled so that the areas of endless boxes add up within float32.
        shared[1] = shared[WIDTH] + surface_area(binary.boxes[:, start:end]) * 2.0**-32
        costs[1:, start:end] = shared[1:WIDTH]
    return costs


def _best_share(costs: Array, left: Array, right: Array, places: Array) -> Array:
    """How many of its places each node should give its left child."""
    shares = np.arange(1, WIDTH)[:, None]
    rest = places - shares
    totals = costs[1:].take(left, axis=1) + costs[np.maximum(rest, 0), right]
    return np.asarray(np.where(rest > 0, totals, np.inf).argmin(axis=0) + 1)
