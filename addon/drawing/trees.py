"""Packs a tree into the texture that `shaders/walk.glsl` reads."""

import numpy as np

from ..core.arguments import Array
from ..core.bvh import Bvh
from ..core.lanes import WIDTH
from ..core.trials import KIND_BITS
from .packing import blank_lines

# Each half of a node is a texel for each of the six sides of four boxes, and one for the children.
NODE_ROWS = 7
NODES_PER_LINE = 1024
# Stacks come in steps of this size, so that few versions of a shader are compiled.
STACK_STEP = 64


def pack_tree(tree: Bvh) -> Array:
    """A (height, width, 4) image. A child is a node's number, or -1 less a shape's index."""
    count = len(tree.children)
    image, rows = blank_lines(count, 2 * NODE_ROWS, NODES_PER_LINE)
    nodes = rows.reshape(count, 2, NODE_ROWS, 4)
    nodes[:, :, :-1] = tree.boxes.reshape(count, 6, 2, 4).swapaxes(1, 2)
    children = np.where(tree.children < 0, tree.children >> KIND_BITS, tree.children)
    nodes[:, :, -1] = children.reshape(count, 2, 4)
    return image


def stack_size(tree: Bvh) -> int:
    """Enough for all that a walk can leave waiting."""
    return (((WIDTH - 1) * tree.depth) // STACK_STEP + 1) * STACK_STEP


def tree_bounds(tree: Bvh) -> Array:
    """The low and the high corner of everything in the tree."""
    return np.array([tree.boxes[0, :3].min(axis=1), tree.boxes[0, 3:].max(axis=1)]) + tree.origin
