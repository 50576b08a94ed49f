"""Hit attributes: the positions and normals of a wavefront's hits. Runs compiled or not."""

from math import inf

from ..bvh.leaves import QUEUE_BITS, QUEUE_COUNT
from ..bvh.workspace import ROW, LeafTests, Results
from ..geometry.records import put_vector, read_record, vector_at
from ..kernels.crossing import Crossing
from ..kernels.shape import PlacedShape
from ..kernels.vector import Vec3
from .leaf_tests import BACKFACE, QUEUE_SHIFT, SIDE_BITS, Shared, as_queued, column_at, put_column
from .surface import surface_at, triangle_surface_at


def write_misses(results: Results, tests: LeafTests, first: int, count: int) -> int:
    """Also lists the hits in `winners`, and returns how many there are."""
    for slot in range(count):
        ray, is_hit = first + slot, tests.best_shapes[slot] >= 0
        results.hit[ray], results.backface[ray] = is_hit, False
        results.shape[ray] = tests.best_shapes[slot]
        # A plain choice would become a masked store, which is slow on some processors.
        results.distance[ray] = max(tests.best_distances[slot], -inf if is_hit else inf)
    for place in range(3 * first, 3 * (first + count)):
        results.position[place], results.normal[place] = 0.0, 0.0
    hit_count = 0
    for slot in range(count):
        tests.winners[hit_count] = slot
        hit_count += tests.best_shapes[slot] >= 0
    return hit_count


def queue_hits(tests: LeafTests, count: int, are_placed: bool) -> None:
    for queue in range(QUEUE_COUNT):
        tests.counts[queue] = 0
    for winner in range(count):
        item = tests.winners[winner]
        queue = tests.best_sides[item] >> QUEUE_SHIFT & 2**QUEUE_BITS - 1
        tests.slots[ROW * queue + tests.counts[queue]] = item
        tests.rows[item] = item if are_placed else tests.best_shapes[item]
        tests.counts[queue] += 1


def write_hits(results: Results, tests: LeafTests, first_row: int) -> None:
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + tests.counts[queue]):
            item, column = tests.slots[place], place + 5 * ROW * queue
            row = first_row + item
            put_vector(results.position, 3 * row, column_at(tests.surfaces, column))
            put_vector(results.normal, 3 * row, column_at(tests.surfaces, column + 3 * ROW))
            results.backface[row] = tests.best_sides[item] & BACKFACE != 0


def shape_attributes(place: int, item: int, queue: int, shared: Shared) -> None:
    shape, origin, direction, crossing = _hit_of(item, shared)
    _stage(
        shared[2], place, queue, surface_at(as_queued(shape, queue), origin, direction, crossing)
    )


def triangle_attributes(place: int, item: int, queue: int, shared: Shared) -> None:
    triangle, origin, direction, crossing = _hit_of(item, shared)
    _stage(shared[2], place, queue, triangle_surface_at(triangle, origin, direction, crossing))


def _hit_of(item: int, shared: Shared) -> tuple[PlacedShape, Vec3, Vec3, Crossing]:
    records, rays, tests, first = shared
    side, shape = tests.best_sides[item], read_record(records, tests.rows[item])
    slot = side >> SIDE_BITS
    return (
        shape,
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(tests.directions, slot),
        Crossing(tests.best_distances[item], side & BACKFACE - 1, side & BACKFACE != 0),
    )


def _stage(tests: LeafTests, place: int, queue: int, surface: tuple[Vec3, Vec3]) -> None:
    """Stores that are scattered over the results would keep the loop from being vectorised."""
    put_column(tests.surfaces, place + 5 * ROW * queue, surface[0])
    put_column(tests.surfaces, place + 5 * ROW * queue + 3 * ROW, surface[1])
