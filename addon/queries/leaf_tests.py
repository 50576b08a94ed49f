"""Leaf tests: a wavefront's rays against the shapes that they have reached. Runs compiled or not.

Rays are queued by the kind of their shape, so that one kernel runs on several in SIMD lanes.
"""

from collections.abc import Callable

from ..bvh.leaves import QUEUE_BITS, QUEUE_COUNT, QUEUE_KINDS, SHAPE_QUEUES, TRIANGLE_QUEUE
from ..bvh.workspace import ROW, LeafTests, Rays, Tables, TraversalState
from ..geometry.arrays import Float64Array
from ..geometry.records import RECORD_SIZE, read_record, vector_at
from ..jit.simd import prefetch, simd_for_each
from ..kernels.precision import FAR
from ..kernels.shape import PlacedShape
from ..kernels.span import WALL
from ..kernels.vector import Vec3
from .surface import cross_shape, cross_triangle

# A side is a face, plus these, and then the shape's queue. The face has a bit to spare: if LLVM can
# list all its values, it makes a switch that it cannot vectorise.
BACKFACE = 16
WITHIN = 32  # The ray starts in the shape, and the shape is closed.
OPEN = 64  # The shape has no caps.
QUEUE_SHIFT = 7
SIDE_BITS = QUEUE_SHIFT + QUEUE_BITS

# The records, the rays, the leaf tests, and the wavefront's first ray.
Shared = tuple[Float64Array, Rays, LeafTests, int]
# Takes a place in a queue, what is there, the queue's number, and the rest.
Work = Callable[[int, int, int, Shared], None]


def side_of(queue: int, face: int, backface: bool) -> int:
    return face + BACKFACE * backface + (queue << QUEUE_SHIFT)


def column_at(rows: Float64Array, place: int) -> Vec3:
    return Vec3(rows[place], rows[ROW + place], rows[2 * ROW + place])


def put_column(rows: Float64Array, place: int, v: Vec3) -> None:
    rows[place], rows[ROW + place], rows[2 * ROW + place] = v.x, v.y, v.z


def queue_by_kind(
    tables: Tables, state: TraversalState, tests: LeafTests, count: int, mask_length: int
) -> None:
    """Takes the leaf off the stack of each ray that is at one, where there are no instances."""
    for queue in range(QUEUE_COUNT):
        tests.counts[queue] = 0
    for place in range(count):
        slot, top = state.leaf_slots[place], state.leaf_tops[place]
        label = ~state.stack[top]
        index, queue = label >> QUEUE_BITS, label & (2**QUEUE_BITS - 1)
        prefetch(tables.records, RECORD_SIZE * index)
        prefetch(tables.records, RECORD_SIZE * index + RECORD_SIZE // 2)
        state.tops[slot], tests.shapes[slot], tests.rows[slot] = top - 1, index, index
        tests.slots[ROW * queue + tests.counts[queue]] = slot
        tests.counts[queue] += tables.enabled[index] != 0 if index < mask_length else True


def for_each_queued(shared: Shared, on_shape: Work, on_triangle: Work) -> None:
    """Compiled, each queue gets a SIMD loop of its own, in which its kind is a constant."""
    slots, counts = shared[2].slots, shared[2].counts
    simd_for_each(slots, ROW, counts, SHAPE_QUEUES, on_shape, shared)
    simd_for_each(slots, ROW, counts, (TRIANGLE_QUEUE,), on_triangle, shared)


def as_queued(shape: PlacedShape, queue: int) -> PlacedShape:
    """With the queue's kind, which the compiler knows, in place of the record's."""
    return PlacedShape(shape.basis, shape.center, shape.extent, QUEUE_KINDS[queue], shape.caps)


def intersect_shape(place: int, slot: int, queue: int, shared: Shared) -> None:
    records, rays, tests, first = shared
    shape, start = read_record(records, tests.rows[slot]), rays.min_distance[first + slot]
    crossing, span = cross_shape(
        as_queued(shape, queue),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(tests.directions, slot),
        start,
    )
    is_within = shape.caps & (span.entry <= start) & (start <= span.exit)
    tests.distances[place] = crossing.t
    flags = WITHIN * is_within + OPEN * (not shape.caps)
    tests.sides[place] = side_of(queue, crossing.face, crossing.backface) + flags
    has_exit = (shape.caps | (span.exit_face == WALL)) & (not crossing.backface)
    tests.exits[place] = max(span.exit, crossing.t if has_exit else FAR)
    tests.exit_sides[place] = side_of(queue, span.exit_face, True)


def intersect_triangle(place: int, slot: int, queue: int, shared: Shared) -> None:
    records, rays, tests, first = shared
    crossing = cross_triangle(
        read_record(records, tests.rows[slot]),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(tests.directions, slot),
        rays.min_distance[first + slot],
    )
    tests.distances[place], tests.exits[place] = crossing.t, FAR
    tests.sides[place] = side_of(queue, crossing.face, crossing.backface)
