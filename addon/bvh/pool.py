"""Holds many trees in the same three arrays, which is how the traversal must be given them.

Trees are only ever appended, so the worlds of many frames share what did not change. When the
arrays are full, the trees that are still in use move to new ones. Older worlds keep the old.
"""

from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple
from weakref import WeakKeyDictionary, finalize

import numpy as np

from ..geometry.arrays import Float32Array, Float64Array, Int32Array
from ..geometry.records import aligned_empty
from ..jit.simd import WIDTH
from .trees import Tree

# New arrays have this much more room than is needed, which spreads the cost of moving.
ROOM = 1.5
LEAST_ROOM = 4096
# The trees also move once the arrays hold this many times what is still in use.
MOST_WASTE = 4


class PoolArrays(NamedTuple):
    aabbs: Float32Array
    children: Int32Array
    records: Float64Array


class Pool:
    def __init__(self) -> None:
        self._lock = Lock()
        # The root and the first record of each tree.
        self._places: WeakKeyDictionary[Tree, tuple[int, int]] = WeakKeyDictionary()
        self._in_use = 0  # records
        self._freed: list[int] = []  # those of the trees that have gone since
        self._renew(0, 0)

    def hold(self, trees: Sequence[Tree]) -> tuple[PoolArrays, list[tuple[int, int]]]:
        """Arrays that have the trees, and the root and the first record of each in them."""
        with self._lock:
            new = [tree for tree in dict.fromkeys(trees) if tree not in self._places]
            nodes, records = _sizes(new)
            for tree in new:
                finalize(tree, self._freed.append, len(tree.records)).atexit = False
            self._in_use += records
            while self._freed:
                self._in_use -= self._freed.pop()
            has_nodes = self._node_count + nodes <= len(self._arrays.children)
            has_records = self._record_count + records <= len(self._arrays.records)
            is_wasteful = self._record_count > MOST_WASTE * self._in_use + LEAST_ROOM
            if is_wasteful or not (has_nodes and has_records):
                new += self._places
                self._renew(*_sizes(new))
            for tree in new:
                self._append(tree)
            return self._arrays, [self._places[tree] for tree in trees]

    def _renew(self, nodes: int, records: int) -> None:
        nodes, records = (int(ROOM * count) + LEAST_ROOM for count in (nodes, records))
        self._arrays = PoolArrays(
            aligned_empty((nodes, 6, WIDTH), np.float32),
            aligned_empty((nodes, WIDTH), np.int32),
            aligned_empty((records, 4, 4), np.float64),
        )
        self._node_count, self._record_count = 1, 0  # Node 0 would read as the end of a stack.

    def _append(self, tree: Tree) -> None:
        root, first, bvh = self._node_count, self._record_count, tree.bvh
        self._node_count, self._record_count = root + len(bvh.children), first + len(tree.records)
        nodes = slice(root, self._node_count)
        aabbs, children = self._arrays.aabbs[nodes], self._arrays.children[nodes]
        records = self._arrays.records[first : self._record_count]
        aabbs[...], records[...] = bvh.aabbs, tree.records
        children[...] = np.where(bvh.children > 0, bvh.children + root, bvh.children)
        tree.bvh, tree.records = bvh._replace(aabbs=aabbs), records  # This frees its own.
        self._places[tree] = root, first


def _sizes(trees: list[Tree]) -> tuple[int, int]:
    return sum(len(tree.bvh.children) for tree in trees), sum(len(tree.records) for tree in trees)
