"""Builds and refits the BVH8: PLOC's binary BVH, collapsed to eight float32 AABBs a node."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import BoolArray, Float32Array, Float64Array, Int32Array, Int64Array
from ..geometry.records import ENDLESS, ROW_CHUNK, aligned_copy, aligned_empty
from ..jit.simd import WIDTH
from .ploc import BinaryBvh, cluster, surface_area

# A node's AABBs are six rows of eight (192 bytes): low x, y, z, then high x, y, z.
NODE_SIZE = 6 * WIDTH
# AABBs and ray origins are padded by this share of their distance from the BVH's origin. It
# covers the roundings of a float32 slab test, so the BVH never hides a hit.
PADDING = 2.0**-21
# The same for the float64 roundings of a shape's bounds, which grow with the world's origin.
WORLD_PADDING = 2.0**-48
# Float32 numbers much smaller than this lose digits.
LEAST_PADDING = 1e-30
# The most AABBs that are looked at to find the middle of a scene.
MIDDLE_SAMPLE = 1024
# The ways to share 2 to WIDTH places between two children.
LEFT_SHARES = np.arange(1, WIDTH, dtype=np.int32)[:, None]
RIGHT_SHARES = np.maximum(np.arange(2, WIDTH + 1)[:, None] - LEFT_SHARES.T, 0)


class Bvh(NamedTuple):
    """Node 0 is the root. Unused places hold an AABB that no ray meets."""

    origin: Float64Array  # (3,) AABBs are measured from here, where float32 is finest
    aabbs: Float32Array  # (nodes, 6, WIDTH)
    children: Int32Array  # (nodes, WIDTH) a node's number, or ~label for a leaf
    depth: int


def build_bvh(low: Float64Array, high: Float64Array, labels: Int64Array) -> Bvh:
    """The BVH over AABBs with (3, N) corners, and a label below 2**31 for each."""
    if not len(labels):
        aabbs = np.array([ENDLESS, -ENDLESS], np.float32).repeat(3 * WIDTH).reshape(1, 6, WIDTH)
        return Bvh(np.zeros(3), aabbs, np.zeros((1, WIDTH), np.int32), 1)
    origin, aabbs, centers = _leaf_aabbs(low, high)
    return _collapsed(cluster(aabbs, centers, None), labels, origin)


def build_bvhs(
    low: Float64Array, high: Float64Array, labels: Int64Array, counts: Int64Array
) -> list[Bvh]:
    """A BVH for each run of `counts` AABBs, none of them empty. Small builds cost less together."""
    trees, firsts = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
    low, high = _widened(low, high)
    centers = 0.5 * (low + high)
    origins = np.add.reduceat(centers, firsts, axis=1) / counts
    centers -= origins[:, trees]
    widths = np.maximum.reduceat(np.abs(centers).max(axis=0), firsts) + LEAST_PADDING
    binary = cluster(_padded(low, high, origins[:, trees]), centers / widths[trees], trees)
    forest = _collapsed(binary, labels, origins)

    # Each tree's nodes are put together, and numbered from its own root.
    parents, _ = np.nonzero(forest.children > 0)
    tree_of = np.arange(len(forest.children))
    for _ in range(forest.depth):
        tree_of[len(counts) :] = tree_of[parents]
    order, sizes = np.argsort(tree_of, kind="stable"), np.bincount(tree_of)
    ends = sizes.cumsum()
    numbers = np.argsort(order) - (ends - sizes)[tree_of]
    children = forest.children
    children[children > 0] = numbers[len(counts) :]
    is_unused = forest.aabbs[:, 0] > forest.aabbs[:, 3]
    np.copyto(children, ~labels[firsts][tree_of, None], where=is_unused, casting="unsafe")
    aabbs, children = forest.aabbs[order], children[order]
    return [
        Bvh(origin, aabbs[start:end], children[start:end], forest.depth)
        for origin, (start, end) in zip(origins.T.copy(), pairwise([0, *ends]), strict=True)
    ]


def _collapsed(binary: BinaryBvh, labels: Int64Array, origin: Float64Array) -> Bvh:
    levels = _wide_levels(binary, len(labels))
    members = np.concatenate(levels)
    children = aligned_empty(members.shape, np.int32)
    children[...] = ~labels.take(members, mode="clip")
    inner = np.flatnonzero(members >= len(labels))
    children.put(inner, np.arange(len(binary.roots), len(members)))
    wide = aligned_empty((len(members), 6, WIDTH), np.float32)
    for row, sides in enumerate(binary.aabbs):
        side = np.append(sides, np.float32(ENDLESS)).take(members)
        wide[:, row] = side if row < 3 else -side
    return Bvh(origin, wide, children, len(levels))


def refit_bvh(
    bvh: Bvh, low: Float64Array, high: Float64Array, labels: Int64Array, leaves: Int32Array
) -> Bvh:
    """The same BVH about new AABBs. `leaves` is which AABB each place with a leaf holds."""
    origin, aabbs, _ = _leaf_aabbs(low, high)
    node_count, is_leaf = len(bvh.children), leaf_places(bvh)
    children = aligned_copy(bvh.children)
    children[children < 0] = ~labels[0]
    children[is_leaf] = ~labels[leaves]
    # Places are filled from a row of the nodes' own sides, then the leaves', then that of no AABB.
    members = np.where(children > 0, children, -1)
    members[is_leaf] = node_count + leaves
    members = np.ascontiguousarray(members.T)
    # Nodes are numbered level by level, so each level's children end where the next level does.
    ends, last_child = [0, 1], np.maximum.accumulate(children.max(axis=1))
    while ends[-1] < node_count:
        ends.append(int(last_child[ends[-1] - 1]) + 1)
    wide = aligned_empty(bvh.aabbs.shape, np.float32)
    sides = np.full(node_count + len(labels) + 1, ENDLESS, np.float32)
    for row in range(6):
        sides[node_count:-1] = aabbs[row]
        for start, end in reversed(list(pairwise(ends))):
            level = sides.take(members[:, start:end])
            sides[start:end] = level.min(axis=0)
            wide[start:end, row] = level.T if row < 3 else -level.T
    return Bvh(origin, wide, children, bvh.depth)


def leaf_places(bvh: Bvh) -> BoolArray:
    return np.asarray((bvh.children < 0) & (bvh.aabbs[:, 0] <= bvh.aabbs[:, 3]))


def looseness(bvh: Bvh) -> float:
    """The mean logarithm of the inner nodes' widths. It grows as leaves stray from their own."""
    aabbs = bvh.aabbs[:: len(bvh.aabbs) // MIDDLE_SAMPLE + 1]
    widths = (aabbs[:, 3:].max(axis=2) - aabbs[:, :3].min(axis=2)).max(axis=1)
    return float(np.log(np.maximum(widths, LEAST_PADDING)).mean())


def _leaf_aabbs(
    low: Float64Array, high: Float64Array
) -> tuple[Float64Array, Float32Array, Float64Array]:
    """The BVH's origin, the padded AABBs as `ploc` takes them, and their centres."""
    low, high = _widened(low, high)
    centers = 0.5 * (low + high)
    origin = np.median(centers[:, :: low.shape[1] // MIDDLE_SAMPLE + 1], axis=1)
    return origin, _padded(low, high, origin[:, None]), centers


def _widened(low: Float64Array, high: Float64Array) -> tuple[Float64Array, Float64Array]:
    """An AABB cut short could hide a hit. One that holds every ray's origin cannot."""
    is_endless = (low.min(axis=0) <= -ENDLESS) | (high.max(axis=0) >= ENDLESS)
    if is_endless.any():
        return np.where(is_endless, -ENDLESS, low), np.where(is_endless, ENDLESS, high)
    return low, high


def _padded(low: Float64Array, high: Float64Array, origins: Float64Array) -> Float32Array:
    aabbs = np.empty((6, low.shape[1]), np.float32)
    np.subtract(low, origins, out=aabbs[:3])
    np.subtract(origins, high, out=aabbs[3:])
    least = (np.abs(origins).max(axis=0) * WORLD_PADDING + LEAST_PADDING).astype(np.float32)
    aabbs -= np.abs(aabbs).max(axis=0) * PADDING + least
    return aabbs


def _wide_levels(binary: BinaryBvh, leaf_count: int) -> list[Int32Array]:
    """For each level, the (nodes, WIDTH) binary nodes that its wide nodes hold; -1 for none.

    The choice minimises the surface area heuristic (SAH), the expected number of wide nodes that
    a ray visits, by dynamic programming (Ylitie, Karras and Laine).
    """
    shares = _best_shares(binary)
    levels = []
    roots = binary.roots
    while len(roots):
        members = np.full(len(roots) * WIDTH, -1, np.int32)
        # Each pending binary node has a run of `places` in `members` to share out.
        nodes, starts = roots, np.arange(len(roots)) * WIDTH
        places = np.full(len(roots), WIDTH)
        while len(nodes):
            members[starts] = nodes  # A node that is opened gives way to its left child.
            # `.nonzero()` stands for np.flatnonzero, at less cost a call.
            (pending,) = ((places > 1) & (nodes >= leaf_count)).nonzero()
            nodes, starts, places = nodes[pending], starts[pending], places[pending]
            share = shares[places, nodes]
            nodes = binary.children.take(nodes, axis=1).ravel()
            starts = np.concatenate([starts, starts + share])
            places = np.concatenate([share, places - share])
        levels.append(members.reshape(-1, WIDTH))
        roots = members[members >= leaf_count]
    return levels


def _best_shares(binary: BinaryBvh) -> NDArray[np.int8]:
    """shares[k, node] is how many of its k places a node should give its left child."""
    # costs[k, node] is the least area of wide nodes that fits a subtree into k places.
    costs = np.zeros((WIDTH, binary.aabbs.shape[1]), np.float32)
    costs[0] = np.inf  # Rules out a share of none.
    shares = np.empty((WIDTH + 1, binary.aabbs.shape[1]), np.int8)
    leaf_count = binary.rounds[0]
    # Scaled so that the areas of endless AABBs add up within float32.
    costs[1, leaf_count:] = surface_area(binary.aabbs[:, leaf_count:]) * 2.0**-32
    for start, end in _chunks(binary.rounds):
        sides = costs.take(binary.children[:, start:end], axis=1)
        totals = sides[RIGHT_SHARES, 1]
        totals += sides[1:, 0]
        # A key is a cost's bits with the lowest replaced by the share: one minimum finds both.
        keys = totals.view(np.int32)
        keys &= -WIDTH
        keys |= LEFT_SHARES
        keys = keys.min(axis=1)
        shares[2:, start:end] = keys & WIDTH - 1
        split = (keys & -WIDTH).view(np.float32)
        costs[1, start:end] += split[-1]
        costs[2:, start:end] = split[:-1]
    return shares


def _chunks(rounds: list[int]) -> Iterator[tuple[int, int]]:
    for start, end in pairwise(rounds):
        yield from pairwise([*range(start, end, ROW_CHUNK), end])
