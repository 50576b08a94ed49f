"""Packs a BVH into the texture that `shaders/common/bvh_traversal.glsl` reads. No GPU calls.

A GPU traverses binary nodes several times faster than the CPU's eight-wide ones, so the children of
each wide node are paired up again, greedily: the neighbours with the least surface area first.
"""

from typing import NamedTuple

import numpy as np

from ...bvh.build import Bvh
from ...bvh.leaves import QUEUE_BITS
from ...bvh.ploc import surface_area
from ...geometry.arrays import Float32Array, Float64Array, IntArray
from ...geometry.records import ENDLESS, ROW_CHUNK
from ...jit.simd import WIDTH
from .texels import blank_image

# For each of two children: the low corner and the child, then the high corner.
NODE_TEXELS = 4
NODES_PER_SCANLINE = 4096
# A child is a node's number, or -1 less a shape's index. Float32 holds these exactly.
MOST_LEAVES = 2**24
# Stacks come in steps of this size, so that few versions of a shader are compiled.
STACK_STEP = 32


class PackedBvh(NamedTuple):
    image: Float32Array
    origin: Float64Array  # what the AABBs are measured from
    bounds: Float64Array  # the low and the high corner of everything
    stack_size: int  # enough for the deepest traversal


def pack_bvh(bvh: Bvh) -> PackedBvh | None:
    """None if the BVH is empty."""
    is_used = bvh.aabbs[:, 0] <= bvh.aabbs[:, 3]
    if not is_used.any():
        return None
    counts = np.maximum(is_used.sum(axis=1) - 1, 1)
    firsts = np.cumsum(counts) - counts
    image, nodes = blank_image(int(counts.sum()), NODE_TEXELS, NODES_PER_SCANLINE)
    is_leaf = bvh.children < 0
    children = np.where(is_leaf, bvh.children >> QUEUE_BITS, firsts.take(bvh.children, mode="clip"))
    depths = np.empty(children.shape, np.int32)
    for count in range(1, WIDTH):
        alike = np.flatnonzero(counts == count)
        for start in range(0, len(alike), ROW_CHUNK):
            rows = alike[start : start + ROW_CHUNK]
            slots = np.argsort(~is_used[rows], axis=1, kind="stable")[:, : count + 1].T
            slots = np.where(is_used[rows, slots], slots, slots[0])  # A lone leaf is a pair.
            aabbs = np.ascontiguousarray(bvh.aabbs.transpose(1, 0, 2)[:, rows, slots])
            depths[rows, slots] = _pair_up(aabbs, children[rows, slots], firsts[rows], nodes)
    root = bvh.aabbs[0]
    bounds = np.array([root[:3].min(axis=1), root[3:].max(axis=1)]) + bvh.origin
    height = _height(bvh, np.where(is_used, depths, 0))
    return PackedBvh(image, bvh.origin, bounds, (height // STACK_STEP + 1) * STACK_STEP)


def _pair_up(
    aabbs: Float32Array, children: IntArray, firsts: IntArray, nodes: Float32Array
) -> IntArray:
    """Writes nodes over (6, K, N) AABBs, each root at its first. Returns the AABBs' depths."""
    aabbs[3:] *= -1  # A union is then a minimum.
    columns = np.arange(len(firsts))
    depths, group = np.zeros(children.shape, np.int32), np.indices(children.shape)[0]
    for number in reversed(range(len(children) - 1)):
        unions = np.minimum(aabbs[:, :-1], aabbs[:, 1:])
        scaled = np.divide(unions, ENDLESS**0.5, dtype=np.float32)  # so that no area overflows
        left = surface_area(scaled).argmin(axis=0)
        texels = np.zeros((2, 2, 4, len(firsts)), np.float32)
        for side in range(2):
            texels[side, :, :3] = aabbs[:, left + side, columns].reshape(2, 3, -1)
            texels[side, 0, 3] = children[left + side, columns]
        texels[:, 1] *= -1
        nodes[firsts + number] = texels.reshape(NODE_TEXELS, 4, -1).transpose(2, 0, 1)
        group -= group > left
        depths += group == left
        is_before = np.arange(number + 1)[:, np.newaxis] < left
        aabbs = np.where(is_before, aabbs[:, :-1], aabbs[:, 1:])
        children = np.where(is_before, children[:-1], children[1:])
        aabbs[:, left, columns], children[left, columns] = unions[:, left, columns], firsts + number
    return depths


def _height(bvh: Bvh, depths: IntArray) -> int:
    """The most binary nodes above any leaf, given those within each wide node."""
    rows, above, height = np.zeros(1, int), np.zeros(1, int), 0
    while len(rows):
        totals, children = above[:, np.newaxis] + depths[rows], bvh.children[rows]
        height, is_node = max(height, totals.max()), children > 0
        rows, above = children[is_node], totals[is_node]
    return int(height)
