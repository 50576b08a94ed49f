"""Tries the rays of a wave against the shapes that they have reached. Runs compiled and not.

Rays are queued by the kind of their shape, so that one kernel runs on several at once.
"""

from collections.abc import Callable

import numpy as np

from ..bvh.workspace import KIND_COUNT, ROW, Rays, Tables, Trials, Walk
from ..geometry.arguments import Array
from ..geometry.records import RECORD_SIZE
from ..jit.simd import each_in, prefetch
from ..kernels.precision import FAR
from ..kernels.shape import BOX, CAPSULE, CONE, CYLINDER, INFINITE_CYLINDER, SPHERE
from ..kernels.span import WALL
from ..kernels.triangle import TRIANGLE
from ..kernels.vector import Vec3
from .surface import Placed, cross_shape, cross_triangle, placed_shape, vector_at

# The low bits of a leaf's label hold its kind, so that queueing a ray need not wait for a record.
KIND_BITS = 3

# A side is a face, plus these, and then the shape's kind. The face has a bit to spare: if LLVM can
# list all its values, it makes a switch that it cannot vectorise.
BACKFACE = 16
WITHIN = 32  # The ray starts in the shape, and the shape is closed.
KIND_SHIFT = 6
SIDE_BITS = KIND_SHIFT + KIND_BITS

# The records, the rays, the trials, and the wave's first ray.
Shared = tuple[Array, Rays, Trials, int]
# Takes a place in a queue, what is there, the queue's kind, and the rest.
Work = Callable[[int, int, int, Shared], None]


def leaf_labels(indices: Array, kinds: Array) -> Array:
    """What the tree calls each shape: its index, then the kind whose kernel it runs."""
    return indices << KIND_BITS | np.where(kinds == CYLINDER, CONE, kinds)


def side_of(kind: int, face: int, backface: bool) -> int:
    return face + BACKFACE * backface + (kind << KIND_SHIFT)


def column_at(rows: Array, place: int) -> Vec3:
    return Vec3(rows[place], rows[ROW + place], rows[2 * ROW + place])


def put_column(rows: Array, place: int, v: Vec3) -> None:
    rows[place], rows[ROW + place], rows[2 * ROW + place] = v.x, v.y, v.z


def queue_by_kind(tables: Tables, walk: Walk, trials: Trials, count: int, has_mask: bool) -> None:
    """Takes the shape off the stack of each ray that is at one."""
    for kind in range(KIND_COUNT):
        trials.counts[kind] = 0
    for place in range(count):
        slot, top = walk.shape_slots[place], walk.shape_tops[place]
        label = ~walk.stack[top]
        index, kind = label >> KIND_BITS, label & (2**KIND_BITS - 1)
        prefetch(tables.records, RECORD_SIZE * index)
        prefetch(tables.records, RECORD_SIZE * index + RECORD_SIZE // 2)
        walk.tops[slot], trials.shapes[slot] = top - 1, index
        trials.slots[ROW * kind + trials.counts[kind]] = slot
        trials.counts[kind] += tables.enabled[index] != 0 if has_mask else True


def each_queued(shared: Shared, on_shape: Work, on_triangle: Work) -> None:
    slots, counts, endless = shared[2].slots, shared[2].counts, INFINITE_CYLINDER
    # Each kind is named so that the compiler makes a loop of that kernel alone.
    each_in(slots, ROW * CAPSULE, counts[CAPSULE], on_shape, (CAPSULE, shared))
    each_in(slots, ROW * CONE, counts[CONE], on_shape, (CONE, shared))
    each_in(slots, ROW * BOX, counts[BOX], on_shape, (BOX, shared))
    each_in(slots, ROW * SPHERE, counts[SPHERE], on_shape, (SPHERE, shared))
    each_in(slots, ROW * endless, counts[endless], on_shape, (endless, shared))
    each_in(slots, ROW * TRIANGLE, counts[TRIANGLE], on_triangle, (TRIANGLE, shared))


def try_shape(place: int, slot: int, kind: int, shared: Shared) -> None:
    records, rays, trials, first = shared
    shape, start = placed_shape(records, trials.shapes[slot]), rays.min_distance[first + slot]
    crossing, span = cross_shape(
        Placed(shape.frame, shape.center, shape.extent, kind, shape.caps),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(trials.directions, slot),
        start,
    )
    is_within = shape.caps & (span.entry <= start) & (start <= span.exit)
    trials.distances[place] = crossing.t
    trials.sides[place] = side_of(kind, crossing.face, crossing.backface) + WITHIN * is_within
    has_exit = (shape.caps | (span.exit_face == WALL)) & (not crossing.backface)
    trials.exits[place] = max(span.exit, crossing.t if has_exit else FAR)
    trials.exit_sides[place] = side_of(kind, span.exit_face, True)


def try_triangle(place: int, slot: int, kind: int, shared: Shared) -> None:
    records, rays, trials, first = shared
    crossing = cross_triangle(
        placed_shape(records, trials.shapes[slot]),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(trials.directions, slot),
        rays.min_distance[first + slot],
    )
    trials.distances[place], trials.exits[place] = crossing.t, FAR
    trials.sides[place] = side_of(kind, crossing.face, crossing.backface)
