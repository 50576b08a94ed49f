"""Writes out the positions and the normals of a wave's hits. Runs compiled and uncompiled."""

from math import inf

from ..bvh.workspace import KIND_COUNT, ROW, Results, Trials
from ..kernels.shape import Crossing
from ..kernels.vector import Vec3
from .leaf_tests import BACKFACE, KIND_BITS, KIND_SHIFT, SIDE_BITS, Shared, column_at, put_column
from .surface import Placed, placed_shape, put_vector, surface_at, triangle_surface_at, vector_at


def write_misses(results: Results, trials: Trials, first: int, count: int) -> int:
    """Also lists the hits in `winners`, and returns how many there are."""
    for slot in range(count):
        ray, is_hit = first + slot, trials.best_shapes[slot] >= 0
        results.hit[ray], results.backface[ray] = is_hit, False
        results.shape[ray] = trials.best_shapes[slot]
        # A plain choice would become a masked store, which is slow on some processors.
        results.distance[ray] = max(trials.best_distances[slot], -inf if is_hit else inf)
    for place in range(3 * first, 3 * (first + count)):
        results.position[place], results.normal[place] = 0.0, 0.0
    hit_count = 0
    for slot in range(count):
        trials.winners[hit_count] = slot
        hit_count += trials.best_shapes[slot] >= 0
    return hit_count


def queue_winners(trials: Trials, count: int) -> None:
    for kind in range(KIND_COUNT):
        trials.counts[kind] = 0
    for winner in range(count):
        item = trials.winners[winner]
        kind = trials.best_sides[item] >> KIND_SHIFT & 2**KIND_BITS - 1
        trials.slots[ROW * kind + trials.counts[kind]] = item
        trials.counts[kind] += 1


def write_hits(results: Results, trials: Trials, first_row: int) -> None:
    for kind in range(KIND_COUNT):
        for place in range(ROW * kind, ROW * kind + trials.counts[kind]):
            item, column = trials.slots[place], place + 5 * ROW * kind
            row = first_row + item
            put_vector(results.position, 3 * row, column_at(trials.surfaces, column))
            put_vector(results.normal, 3 * row, column_at(trials.surfaces, column + 3 * ROW))
            results.backface[row] = trials.best_sides[item] & BACKFACE != 0


def describe_shape(place: int, item: int, kind: int, shared: Shared) -> None:
    shape, origin, direction, crossing = _hit_of(item, kind, shared)
    _stage(shared[2], place, kind, surface_at(shape, origin, direction, crossing))


def describe_triangle(place: int, item: int, kind: int, shared: Shared) -> None:
    triangle, origin, direction, crossing = _hit_of(item, kind, shared)
    _stage(shared[2], place, kind, triangle_surface_at(triangle, origin, direction, crossing))


def _hit_of(item: int, kind: int, shared: Shared) -> tuple[Placed, Vec3, Vec3, Crossing]:
    records, rays, trials, first = shared
    side, shape = trials.best_sides[item], placed_shape(records, trials.best_shapes[item])
    slot = side >> SIDE_BITS
    return (
        Placed(shape.frame, shape.center, shape.extent, kind, shape.caps),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(trials.directions, slot),
        Crossing(trials.best_distances[item], side & BACKFACE - 1, side & BACKFACE != 0),
    )


def _stage(trials: Trials, place: int, kind: int, surface: tuple[Vec3, Vec3]) -> None:
    """Stores that are scattered over the results would keep the loop from being vectorised."""
    put_column(trials.surfaces, place + 5 * ROW * kind, surface[0])
    put_column(trials.surfaces, place + 5 * ROW * kind + 3 * ROW, surface[1])
