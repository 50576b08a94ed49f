"""The arrays that the traversal reads and writes. All are flat.

A wavefront is a run of rays that advance together. A ray's place in its wavefront is its slot.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import BoolArray, Float32Array, Float64Array, Int32Array, Int64Array, Scalar
from ..geometry.records import HUGE_PAGE, RECORD_SIZE, aligned_empty
from ..jit.simd import WIDTH
from .leaves import QUEUE_COUNT

WAVEFRONT = 256
# A row has an entry for each slot, or for each place in a queue. The extra entries take what
# spills over a queue's end, and keep the rows out of each other's cache sets.
ROW = WAVEFRONT + 16
# The most leaves and inner nodes that a packet's frustum hands to its rays.
MAX_ENTRY_NODES = 4 * WIDTH
# How deep instances nest: an instance of a group of instances.
MAX_LEVELS = 2
# The numbers that a ray keeps about each instance that it is in. `instances` names them.
SPACE_SIZE = 32

# Query modes.
CLOSEST_HIT = 0  # the first crossing of a surface
ANY_HIT = 1  # whether there is one
STARTS_INSIDE = 2  # whether the ray starts in a closed shape
ALL_HITS = 3  # every crossing
ALL_HITS_THROUGH = 4  # of closed shapes, also past `max_distance` once the ray has got to them

# The numbers in `Tables.top`, and the first in a row of `Tables.references`.
ROOT, FIRST_RECORD, RECORD_COUNT, FIRST_INSTANCE = range(4)


class Tables(NamedTuple):
    """The BVHs, and the records that their leaves index. Rays start at the top one."""

    origin: Float64Array  # of the top BVH
    top: Int64Array
    aabbs: Float32Array
    children: Int32Array
    records: Float64Array
    references: Float64Array  # what instances show. With none, a record's row is its index
    enabled: BoolArray  # a flag for each of the first indices. The rest are enabled
    allowed: BoolArray  # a flag for each reference
    reached: BoolArray  # set for each reference that a ray came to before its BVH was built


class Rays(NamedTuple):
    origins: Float64Array
    directions: Float64Array
    min_distance: Float64Array
    max_distance: Float64Array


class Points(NamedTuple):
    points: Float64Array
    max_distance: Float64Array
    # The first index that is looked at, and one past the last.
    starts: Int64Array
    stops: Int64Array


class Results(NamedTuple):
    """A row for each ray or point, or for each crossing. Some modes fill in only `hit`."""

    hit: BoolArray
    distance: Float64Array
    position: Float64Array
    normal: Float64Array
    backface: BoolArray
    shape: Int64Array

    def rows(self, part: slice) -> "Results":
        hit, distance, position, normal, backface, shape = self
        vectors = position[part], normal[part]
        return Results(hit[part], distance[part], *vectors, backface[part], shape[part])


class RayQuery(NamedTuple):
    """The query mode, and what the two all-hits modes need. They fill as many rows as `keys`."""

    mode: Int64Array  # one number
    counts: Int64Array  # of each ray's crossings
    # A wavefront's crossings in the order that they are found.
    distances: Float64Array
    keys: Int64Array


class TraversalState(NamedTuple):
    """Where the rays of a wavefront are in the BVH."""

    slabs: Float32Array  # by slot: the rows that `traversal` names
    # By slot, a row an axis: where a node keeps the planes that are met first.
    near_rows: NDArray[np.int8]
    stack: Int32Array  # a run for each slot: the children still to visit, nearest last
    stack_distances: Float32Array
    tops: Int32Array  # by slot, for a ray that waits at a leaf: its place in `stack`
    floors: Int32Array  # by slot: the place in `stack` below those of the BVH that the ray is in
    levels: Int32Array  # by slot: how many instances the ray is in
    spaces: Float64Array  # by slot and level
    # The queue of rays at nodes.
    node_slots: Int32Array
    node_tops: Int32Array
    nodes: Int32Array
    # The queue of rays at leaves.
    leaf_slots: Int32Array
    leaf_tops: Int32Array


class LeafTests(NamedTuple):
    """The rays of a wavefront against the shapes that they have reached."""

    directions: Float64Array  # by slot, a row an axis, at unit length
    shapes: Int64Array  # by slot: the index of the shape to test
    rows: Int32Array  # by slot: its record
    placed: Float64Array  # by slot, where there are instances: that record, in world space
    # By slot, the closest hit yet. Later, by row, the hits whose attributes are wanted.
    best_distances: Float64Array
    best_shapes: Int64Array
    best_sides: Int32Array
    # The queues that `leaves` numbers, each in a row of its own.
    counts: Int64Array
    slots: Int32Array
    distances: Float64Array
    sides: Int32Array  # as `leaf_tests.side_of` packs them
    exits: Float64Array  # the crossing after the first
    exit_sides: Int32Array
    winners: Int32Array
    surfaces: Float64Array  # for each queue, three rows of positions and three of normals


class Frustum(NamedTuple):
    """One packet frustum's traversal, and the entry nodes that it finds."""

    planes: Float32Array
    places: Int32Array  # in the BVH's `children`: those of the node at hand
    stack: Int32Array
    stack_distances: Float32Array
    entry_nodes: Int32Array
    # The entry nodes, packed into wide nodes.
    aabbs: Float32Array
    children: Int32Array


class Workspace(NamedTuple):
    """Working memory, for one thread at a time."""

    traversal: TraversalState
    tests: LeafTests
    frustum: Frustum


_spare_workspaces: list[Workspace] = []


def borrow_workspace(bvh_depth: int) -> Workspace:
    # An odd number of cache lines a stack keeps the stacks out of each other's cache sets.
    stack_size = (((WIDTH - 1) * bvh_depth + MAX_ENTRY_NODES + 2) // 16 + 1 | 1) * 16
    try:
        workspace = _spare_workspaces.pop()
    except IndexError:
        return _new_workspace(stack_size)
    is_deep_enough = len(workspace.traversal.stack) >= stack_size * ROW
    return workspace if is_deep_enough else _new_workspace(stack_size)


def return_workspace(workspace: Workspace) -> None:
    _spare_workspaces.append(workspace)


def _new_workspace(stack_size: int) -> Workspace:
    def rows(count: int, dtype: type[Scalar]) -> NDArray[Scalar]:
        array = aligned_empty((count * ROW,), dtype)
        array.fill(0)
        return array

    traversal = TraversalState(
        slabs=rows(11, np.float32),
        near_rows=rows(3, np.int8),
        stack=rows(stack_size, np.int32),
        stack_distances=rows(stack_size, np.float32),
        tops=rows(1, np.int32),
        floors=rows(1, np.int32),
        levels=rows(1, np.int32),
        spaces=rows(MAX_LEVELS * SPACE_SIZE, np.float64),
        node_slots=rows(1, np.int32),
        node_tops=rows(1, np.int32),
        nodes=rows(1, np.int32),
        leaf_slots=rows(1, np.int32),
        leaf_tops=rows(1, np.int32),
    )
    tests = LeafTests(
        directions=rows(3, np.float64),
        shapes=rows(1, np.int64),
        rows=rows(1, np.int32),
        placed=rows(RECORD_SIZE, np.float64),
        best_distances=rows(1, np.float64),
        best_shapes=rows(1, np.int64),
        best_sides=rows(1, np.int32),
        counts=np.zeros(QUEUE_COUNT, np.int64),
        slots=rows(QUEUE_COUNT, np.int32),
        distances=rows(QUEUE_COUNT, np.float64),
        sides=rows(QUEUE_COUNT, np.int32),
        exits=rows(QUEUE_COUNT, np.float64),
        exit_sides=rows(QUEUE_COUNT, np.int32),
        winners=rows(1, np.int32),
        surfaces=rows(6 * QUEUE_COUNT, np.float64),
    )
    frustum = Frustum(
        planes=rows(1, np.float32),
        places=rows(1, np.int32),
        stack=rows(1, np.int32),
        stack_distances=rows(1, np.float32),
        entry_nodes=rows(1, np.int32),
        aabbs=rows(6, np.float32),
        children=rows(1, np.int32),
    )
    return Workspace(traversal, tests, frustum)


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
