"""Splits a mesh into its loose parts: connected components, by union-find on whole arrays."""

import numpy as np

from ..arrays import IntArray


def loose_parts(vertex_count: int, edges: IntArray) -> tuple[IntArray, int]:
    """Each vertex's part, and the number of parts. `edges` is (E, 2)."""
    root, ends = np.arange(vertex_count), edges.T
    while ends.size:
        np.minimum.at(root, ends.max(axis=0), ends.min(axis=0))
        while not np.array_equal(root, higher := root[root]):
            root = higher
        ends = root[ends]
        ends = ends[:, ends[0] != ends[1]]
    roots, labels = np.unique(root, return_inverse=True)
    return labels, len(roots)
