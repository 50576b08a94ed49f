"""Finds the surface nearest each point, a wave at a time. Runs compiled and uncompiled."""

from collections.abc import Callable
from math import inf

from ..bvh.leaves import QUEUE_COUNT
from ..bvh.traversal import (
    drop_beyond,
    enter,
    leave_shapes,
    look_no_further,
    requeue,
    stand,
    visit_with_point,
    walk_to_shapes,
)
from ..bvh.workspace import ROW, WAVE, Points, Results, Tables, Trials, Walk
from ..geometry.records import ENDLESS, put_vector, read_record, vector_at
from ..jit.simd import unchecked
from ..kernels.distance.closed_form import ClosestPoint, closest_on_triangle
from ..kernels.shape import PlacedShape
from ..kernels.triangle import TRIANGLE
from ..kernels.vector import Vec3, length_of, subtract, unit_or
from ..kinds.distance import closest_on_affine_shape, closest_on_shape, has_formula
from .leaf_tests import queue_by_kind

# Squared distances to boxes stay between where float32 loses digits and the tree's unused places.
LEAST_SQUARE = 1e-36
MOST_SQUARE = (0.5 * ENDLESS) ** 2


def near_plain_shapes(
    tables: Tables, points: Points, results: Results, walk: Walk, trials: Trials
) -> bool:
    """Stops and returns False at a shape with no formula, which most worlds never compile for."""
    return _near(tables, points, results, walk, trials, _in_closed_form)


def near_any_shapes(
    tables: Tables, points: Points, results: Results, walk: Walk, trials: Trials
) -> bool:
    return _near(tables, points, results, walk, trials, _by_any_method)


def _in_closed_form(shape: PlacedShape, point: Vec3) -> tuple[ClosestPoint, bool]:
    if shape.kind == TRIANGLE:
        return closest_on_triangle(point, shape.basis, shape.extent), True
    return closest_on_shape(shape, point), has_formula(shape)


def _by_any_method(shape: PlacedShape, point: Vec3) -> tuple[ClosestPoint, bool]:
    closest, is_solved = _in_closed_form(shape, point)
    return closest if is_solved else closest_on_affine_shape(shape, point), True


def _near(
    all_tables: Tables,
    all_points: Points,
    all_results: Results,
    all_walk: Walk,
    all_trials: Trials,
    closest_on: Callable[[PlacedShape, Vec3], tuple[ClosestPoint, bool]],
) -> bool:
    total, stack_size = len(all_results.hit), len(all_walk.stack) // ROW
    has_mask = len(all_tables.enabled) > 0
    tables, points, results = unchecked(all_tables), unchecked(all_points), unchecked(all_results)
    walk, trials = unchecked(all_walk), unchecked(all_trials)

    for first in range(0, total, WAVE):
        count = min(WAVE, total - first)
        _start(tables, points, results, walk, trials, first, count)
        enter(tables, walk, (0, count), 0, 1, stack_size, visit_with_point)
        node_count, shape_count = requeue(walk, count, 0)
        while node_count + shape_count > 0:
            shape_count = walk_to_shapes(tables, walk, node_count, shape_count, visit_with_point)
            queue_by_kind(tables, walk, trials, shape_count, has_mask)
            for queue in range(QUEUE_COUNT):
                for place in range(ROW * queue, ROW * queue + trials.counts[queue]):
                    slot = trials.slots[place]
                    row, index = first + slot, trials.shapes[slot]
                    if not points.starts[row] <= index < points.stops[row]:
                        continue
                    shape = read_record(tables.records, index)
                    point = vector_at(points.points, 3 * row)
                    closest, is_solved = closest_on(shape, point)
                    if not is_solved:
                        return False
                    is_inside = closest.is_behind & shape.caps & (shape.kind != TRIANGLE)
                    distance = length_of(closest.offset) * (-1.0 if is_inside else 1.0)
                    best, rival = trials.best_distances[slot], results.shape[row]
                    if distance < best or (distance == best and not 0 <= rival < index):
                        trials.best_distances[slot] = distance
                        _write(results, row, index, distance, point, closest)
                        drop_beyond(walk, slot, _squared(distance), stack_size)
            node_count, shape_count = leave_shapes(walk, shape_count)
    return True


def _squared(distance: float) -> float:
    """From inside a shape, the point can be deeper only in one whose box holds it."""
    reach = max(distance, 0.0)
    return min(reach * reach + LEAST_SQUARE, MOST_SQUARE)


def _start(
    tables: Tables,
    points: Points,
    results: Results,
    walk: Walk,
    trials: Trials,
    first: int,
    count: int,
) -> None:
    middle, zero = vector_at(tables.origin, 0), Vec3(0.0, 0.0, 0.0)
    for slot in range(count):
        row = first + slot
        stand(walk, slot, middle, vector_at(points.points, 3 * row))
        look_no_further(walk, slot, _squared(points.max_distance[row]))
        trials.best_distances[slot] = points.max_distance[row]
        results.hit[row], results.backface[row] = False, False
        results.distance[row], results.shape[row] = inf, -1
        put_vector(results.position, 3 * row, zero)
        put_vector(results.normal, 3 * row, zero)


def _write(
    results: Results, row: int, index: int, distance: float, point: Vec3, closest: ClosestPoint
) -> None:
    results.hit[row], results.backface[row] = True, closest.is_behind
    results.distance[row], results.shape[row] = distance, index
    put_vector(results.position, 3 * row, subtract(point, closest.offset))
    put_vector(results.normal, 3 * row, unit_or(closest.normal, Vec3(0.0, 0.0, 1.0)))
