"""A BVH together with its records, and how several are built or refitted."""

from __future__ import annotations

from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import BoolArray, Float64Array, Int32Array, Int64Array, UInt8Array
from .build import Bvh, build_bvh, build_bvhs, leaf_places, looseness, refit_bvh
from .leaves import QUEUE_BITS, leaf_labels

# A refitted BVH is built anew once its nodes have grown by this factor, on average.
MOST_GROWTH = 1.3


class Leaves(NamedTuple):
    records: Float64Array  # (N, 4, 4)
    queues: UInt8Array
    is_hittable: BoolArray  # The rest keep their rows, but get no leaf.
    low: Float64Array  # (3, hittable)
    high: Float64Array


@dataclass(eq=False)
class Tree:
    """Its numbers never change, though a `Pool` moves them."""

    bvh: Bvh
    records: Float64Array
    is_empty: bool
    built_looseness: float | None = None  # if this is a refit: as it was when it was built


def build_tree(
    leaves: Leaves, before: Tree | None = None, most_growth: float = MOST_GROWTH
) -> Tree:
    """Refits the BVH of `before`, if that has the same leaves and stays tight enough."""
    records, queues, is_hittable, low, high = leaves
    rows = np.flatnonzero(is_hittable)
    labels = leaf_labels(rows, queues[rows])
    if before and (places := _places(before.bvh, labels)) is not None:
        bvh, built = refit_bvh(before.bvh, low, high, labels, places), before.built_looseness
        built = looseness(before.bvh) if built is None else built
        if looseness(bvh) <= built + log(most_growth):
            return Tree(bvh, records, False, built)
    return Tree(build_bvh(low, high, labels), records, not len(rows))


def build_trees(leaves: Leaves, counts: Int64Array) -> list[Tree]:
    """A tree for each run of `counts` leaves."""
    records, queues, is_hittable, low, high = leaves
    rows, ends = np.flatnonzero(is_hittable), counts.cumsum()
    trees = ends.searchsorted(rows, "right")
    labels = leaf_labels(rows - (ends - counts)[trees], queues[rows])
    sizes = np.bincount(trees, minlength=len(counts))
    bvhs = iter(build_bvhs(low, high, labels, sizes[sizes > 0]) if len(rows) else ())
    nothing = build_bvh(low[:, :0], high[:, :0], labels[:0])
    return [
        Tree(next(bvhs) if size else nothing, records[end - count : end], not size)
        for size, count, end in zip(sizes.tolist(), counts.tolist(), ends.tolist(), strict=True)
    ]


def _places(bvh: Bvh, labels: Int64Array) -> Int32Array | None:
    """Which of the labels each leaf of a BVH stands for. None if they name other rows."""
    held = ~bvh.children[leaf_places(bvh)] >> QUEUE_BITS
    if len(held) != len(labels) or not len(held):
        return None
    places = np.full(max(held.max(), labels[-1] >> QUEUE_BITS) + 1, -1, np.int32)
    places[labels >> QUEUE_BITS] = np.arange(len(labels))
    leaves = places[held]
    return leaves if leaves.min() >= 0 else None
