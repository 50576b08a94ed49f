"""Tries the rays of a wave against the shapes that they have reached. Runs compiled and not.

Rays are queued by the kind of their shape, so that one kernel runs on several at once.
"""

import numpy as np

from ..kernels.precision import FAR
from ..kernels.shape import (
    BOX,
    CAPSULE,
    CONE,
    CYLINDER,
    INFINITE_CYLINDER,
    SPHERE,
    Crossing,
)
from ..kernels.span import WALL
from ..kernels.triangle import TRIANGLE
from ..kernels.vector import Vec3
from .arguments import Array
from .lanes import each_in, prefetch
from .records import RECORD_SIZE
from .surface import Placed, cross_shape, cross_triangle, placed_shape, vector_at
from .wave import KIND_COUNT, ROW, Rays, Tables, Trials, Walk

# The low bits of a leaf's label hold its kind, so that queueing a ray need not wait for a record.
KIND_BITS = 3

# A side is a face, plus these.
BACKFACE = 8
WITHIN = 16  # The ray starts in the shape, and the shape is closed.
SIDE_BITS = 5

# The records, the rays, the trials, and the wave's first ray.
Shared = tuple[Array, Rays, Trials, int]


def leaf_labels(indices: Array, kinds: Array) -> Array:
    """What the tree calls each shape: its index, then the kind whose kernel it runs."""
    return indices << KIND_BITS | np.where(kinds == CYLINDER, CONE, kinds)


def side_of(crossing: Crossing) -> int:
    return crossing.face + BACKFACE * crossing.backface


def crossing_of(distance: float, side: int) -> Crossing:
    return Crossing(distance, side & BACKFACE - 1, side & BACKFACE != 0)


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


def try_queued(shared: Shared) -> None:
    slots, counts, endless = shared[2].slots, shared[2].counts, INFINITE_CYLINDER
    # Each kind is named so that the compiler makes a loop of that kernel alone.
    each_in(slots, ROW * CAPSULE, counts[CAPSULE], _try_shape, (CAPSULE, shared))
    each_in(slots, ROW * CONE, counts[CONE], _try_shape, (CONE, shared))
    each_in(slots, ROW * BOX, counts[BOX], _try_shape, (BOX, shared))
    each_in(slots, ROW * SPHERE, counts[SPHERE], _try_shape, (SPHERE, shared))
    each_in(slots, ROW * endless, counts[endless], _try_shape, (endless, shared))
    each_in(slots, ROW * TRIANGLE, counts[TRIANGLE], _try_triangle, (shared,))


def _try_shape(place: int, slot: int, kind: int, shared: Shared) -> None:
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
    trials.sides[place] = side_of(crossing) + WITHIN * is_within
    has_exit = (shape.caps | (span.exit_face == WALL)) & (not crossing.backface)
    trials.exits[place] = max(span.exit, crossing.t if has_exit else FAR)
    trials.exit_sides[place] = span.exit_face + BACKFACE


def _try_triangle(place: int, slot: int, shared: Shared) -> None:
    records, rays, trials, first = shared
    crossing = cross_triangle(
        placed_shape(records, trials.shapes[slot]),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(trials.directions, slot),
        rays.min_distance[first + slot],
    )
    trials.distances[place], trials.sides[place] = crossing.t, side_of(crossing)
    trials.exits[place] = FAR
