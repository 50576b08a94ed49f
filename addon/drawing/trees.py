"""Packs a tree into the texture that `shaders/walk.glsl` reads. No GPU calls.

A GPU walks two-way nodes several times faster than the CPU's eight-wide ones, so the children of
each wide node are paired up again, neighbours of the least area first.
"""

from typing import NamedTuple

import numpy as np

from ..bvh.build import Bvh
from ..bvh.ploc import surface_area
from ..geometry.arguments import Array
from ..geometry.records import BLOCK, ENDLESS
from ..jit.simd import WIDTH
from ..queries.leaf_tests import KIND_BITS
from .packing import blank_lines

# For each of two children: the low corner and the child, then the high corner.
NODE_TEXELS = 4
NODES_PER_LINE = 4096
# A child is a node's number, or -1 less a shape's index. Float32 holds these exactly.
MOST_LEAVES = 2**24
# Stacks come in steps of this size, so that few versions of a shader are compiled.
STACK_STEP = 32


class PackedTree(NamedTuple):
    image: Array
    origin: Array  # what the boxes are measured from
    bounds: Array  # the low and the high corner of everything
    stack_size: int  # enough for all that a walk can leave waiting


def pack_tree(tree: Bvh) -> PackedTree | None:
    """None if the tree is empty."""
    is_used = tree.boxes[:, 0] <= tree.boxes[:, 3]
    if not is_used.any():
        return None
    counts = np.maximum(is_used.sum(axis=1) - 1, 1)
    firsts = np.cumsum(counts) - counts
    image, nodes = blank_lines(int(counts.sum()), NODE_TEXELS, NODES_PER_LINE)
    is_leaf = tree.children < 0
    children = np.where(
        is_leaf, tree.children >> KIND_BITS, firsts.take(tree.children, mode="clip")
    )
    depths = np.empty(children.shape, np.int32)
    for count in range(1, WIDTH):
        alike = np.flatnonzero(counts == count)
        for start in range(0, len(alike), BLOCK):
            rows = alike[start : start + BLOCK]
            places = np.argsort(~is_used[rows], axis=1, kind="stable")[:, : count + 1].T
            places = np.where(is_used[rows, places], places, places[0])  # A lone leaf is a pair.
            boxes = np.ascontiguousarray(tree.boxes.transpose(1, 0, 2)[:, rows, places])
            depths[rows, places] = _pair_up(boxes, children[rows, places], firsts[rows], nodes)
    root = tree.boxes[0]
    bounds = np.array([root[:3].min(axis=1), root[3:].max(axis=1)]) + tree.origin
    height = _height(tree, np.where(is_used, depths, 0))
    return PackedTree(image, tree.origin, bounds, (height // STACK_STEP + 1) * STACK_STEP)


def _pair_up(boxes: Array, children: Array, firsts: Array, nodes: Array) -> Array:
    """Writes nodes over (6, K, N) boxes, each root at its first. Returns the boxes' depths."""
    boxes[3:] *= -1  # A union is then a minimum.
    columns = np.arange(len(firsts))
    depths, group = np.zeros(children.shape, np.int32), np.indices(children.shape)[0]
    for number in reversed(range(len(children) - 1)):
        unions = np.minimum(boxes[:, :-1], boxes[:, 1:])
        left = surface_area(unions / np.float32(ENDLESS**0.5)).argmin(axis=0)
        texels = np.zeros((2, 2, 4, len(firsts)), np.float32)
        for side in range(2):
            texels[side, :, :3] = boxes[:, left + side, columns].reshape(2, 3, -1)
            texels[side, 0, 3] = children[left + side, columns]
        texels[:, 1] *= -1
        nodes[firsts + number] = texels.reshape(NODE_TEXELS, 4, -1).transpose(2, 0, 1)
        group -= group > left
        depths += group == left
        is_before = np.arange(number + 1)[:, np.newaxis] < left
        boxes = np.where(is_before, boxes[:, :-1], boxes[:, 1:])
        children = np.where(is_before, children[:-1], children[1:])
        boxes[:, left, columns], children[left, columns] = unions[:, left, columns], firsts + number
    return depths


def _height(tree: Bvh, depths: Array) -> int:
    """The most two-way nodes above any leaf, given those within each wide node."""
    rows, above, height = np.zeros(1, int), np.zeros(1, int), 0
    while len(rows):
        totals, children = above[:, np.newaxis] + depths[rows], tree.children[rows]
        height, is_node = max(height, totals.max()), children > 0
        rows, above = children[is_node], totals[is_node]
    return int(height)
