"""The arrays that the traversal reads and writes. All are flat.

A wave is a run of rays that advance together. A ray's place in its wave is its slot.
"""

from typing import NamedTuple

import numpy as np

from ..geometry.arguments import Array
from ..geometry.records import HUGE_PAGE, aligned_empty
from ..jit.simd import WIDTH
from .leaves import QUEUE_COUNT

WAVE = 256
# A row has an entry for each slot, or for each place in a queue. The extra entries take what
# spills over a queue's end, and keep the rows out of each other's cache sets.
ROW = WAVE + 16
# The most shapes and branches that a packet's beam hands to its rays.
CUT_SIZE = 4 * WIDTH

# What a cast asks of each ray.
FIRST = 0  # the first crossing
ANY = 1  # whether there is one
INSIDE = 2  # whether the ray starts in a closed shape
EVERY = 3  # every crossing
THROUGH = 4  # also those past `max_distance` of the shapes that the ray gets to


class Tables(NamedTuple):
    origin: Array
    boxes: Array
    children: Array
    records: Array
    enabled: Array  # a flag for each shape, or empty for all


class Rays(NamedTuple):
    origins: Array
    directions: Array
    min_distance: Array
    max_distance: Array


class Points(NamedTuple):
    points: Array
    max_distance: Array
    # The first index that is looked at, and one past the last.
    starts: Array
    stops: Array


class Results(NamedTuple):
    """A row for each ray or point, or for each crossing. ANY and INSIDE fill in only `hit`."""

    hit: Array
    distance: Array
    position: Array
    normal: Array
    backface: Array
    shape: Array


class Job(NamedTuple):
    """The question, and what EVERY and THROUGH need. Those fill as many rows as `keys` has."""

    question: Array  # one number
    counts: Array  # of each ray's crossings
    # A wave's crossings in the order that they are found.
    distances: Array
    keys: Array


class Walk(NamedTuple):
    """Where the rays of a wave are in the tree."""

    slabs: Array  # by slot: the rows that `traversal` names
    near_rows: Array  # by slot, a row an axis: where a node keeps the planes that are met first
    stack: Array  # a run for each slot: the children still to visit, nearest last
    stack_distances: Array
    tops: Array  # by slot, for a ray that waits at a shape: its place in `stack`
    # The queue of rays at nodes.
    node_slots: Array
    node_tops: Array
    nodes: Array
    # The queue of rays at shapes.
    shape_slots: Array
    shape_tops: Array


class Trials(NamedTuple):
    """The rays of a wave against the shapes that they have reached."""

    directions: Array  # by slot, a row an axis, at unit length
    shapes: Array  # by slot: the shape to try
    # By slot, the nearest crossing yet. Later, by row, the crossings to describe.
    best_distances: Array
    best_shapes: Array
    best_sides: Array
    # A queue for each kind of shape, in a row of its own.
    counts: Array
    slots: Array
    distances: Array
    sides: Array  # as `trials.side_of` packs them
    exits: Array  # the crossing after the first
    exit_sides: Array
    winners: Array
    surfaces: Array  # for each kind's queue, three rows of positions and three of normals


class Beam(NamedTuple):
    """One packet's walk, and the cut that it leaves."""

    planes: Array
    places: Array  # in the tree's `children`: those of the node at hand
    stack: Array
    stack_distances: Array
    cut: Array
    # The cut as nodes.
    boxes: Array
    children: Array


class Wave(NamedTuple):
    """Working memory, for one thread at a time."""

    walk: Walk
    trials: Trials
    beam: Beam


_spare_waves: list[Wave] = []


def borrow_wave(tree_depth: int) -> Wave:
    # An odd number of cache lines a stack keeps the stacks out of each other's cache sets.
    stack_size = (((WIDTH - 1) * tree_depth + CUT_SIZE + 2) // 16 + 1 | 1) * 16
    try:
        wave = _spare_waves.pop()
    except IndexError:
        return _new_wave(stack_size)
    return wave if len(wave.walk.stack) >= stack_size * ROW else _new_wave(stack_size)


def return_wave(wave: Wave) -> None:
    _spare_waves.append(wave)


def _new_wave(stack_size: int) -> Wave:
    def rows(count: int, dtype: type = np.int32) -> Array:
        array = aligned_empty((count * ROW,), dtype)
        array.fill(0)
        return array

    walk = Walk(
        slabs=rows(11, np.float32),
        near_rows=rows(3, np.int8),
        stack=rows(stack_size),
        stack_distances=rows(stack_size, np.float32),
        tops=rows(1),
        node_slots=rows(1),
        node_tops=rows(1),
        nodes=rows(1),
        shape_slots=rows(1),
        shape_tops=rows(1),
    )
    trials = Trials(
        directions=rows(3, np.float64),
        shapes=rows(1),
        best_distances=rows(1, np.float64),
        best_shapes=rows(1),
        best_sides=rows(1),
        counts=np.zeros(QUEUE_COUNT, np.int64),
        slots=rows(QUEUE_COUNT),
        distances=rows(QUEUE_COUNT, np.float64),
        sides=rows(QUEUE_COUNT),
        exits=rows(QUEUE_COUNT, np.float64),
        exit_sides=rows(QUEUE_COUNT),
        winners=rows(1),
        surfaces=rows(6 * QUEUE_COUNT, np.float64),
    )
    beam = Beam(
        planes=rows(1, np.float32),
        places=rows(1),
        stack=rows(1),
        stack_distances=rows(1, np.float32),
        cut=rows(1),
        boxes=rows(6, np.float32),
        children=rows(1),
    )
    return Wave(walk, trials, beam)


def new_results(count: int) -> Results:
    """Long columns start on a huge page, or their ends would take a fault every 4 kB."""
    empty = aligned_empty if 8 * count >= HUGE_PAGE else np.empty
    return Results(
        np.empty(count, bool),
        empty((count,), np.float64),
        empty((count, 3), np.float64),
        empty((count, 3), np.float64),
        np.empty(count, bool),
        empty((count,), np.int64),
    )
