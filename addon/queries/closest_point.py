"""Finds the surface nearest each point, a wave at a time. Runs compiled and uncompiled."""

from collections.abc import Callable
from math import inf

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
from ..bvh.workspace import KIND_COUNT, ROW, WAVE, Points, Results, Tables, Trials, Walk
from ..geometry.records import ENDLESS
from ..jit.simd import unchecked
from ..kernels.distance.affine import skewed_gap
from ..kernels.distance.closed_form import Gap, has_formula, length_of, shape_gap, triangle_gap
from ..kernels.triangle import TRIANGLE
from ..kernels.vector import Vec3, point_at, unit_or
from .leaf_tests import queue_by_kind
from .surface import Placed, placed_shape, put_vector, vector_at

# Squared distances to boxes stay between where float32 loses digits and the tree's unused places.
LEAST_SQUARE = 1e-36
MOST_SQUARE = (0.5 * ENDLESS) ** 2


def near_plain_shapes(
    tables: Tables, points: Points, results: Results, walk: Walk, trials: Trials
) -> bool:
    """Stops and returns False at a shape with no formula, which most worlds never compile for."""
    return _near(tables, points, results, walk, trials, _plain_gap)


def near_any_shapes(
    tables: Tables, points: Points, results: Results, walk: Walk, trials: Trials
) -> bool:
    return _near(tables, points, results, walk, trials, _any_gap)


def _plain_gap(shape: Placed, point: Vec3) -> tuple[Gap, bool]:
    if shape.kind == TRIANGLE:
        return triangle_gap(point, shape.frame, shape.extent), True
    return shape_gap(shape, point), has_formula(shape)


def _any_gap(shape: Placed, point: Vec3) -> tuple[Gap, bool]:
    gap, is_right = _plain_gap(shape, point)
    return gap if is_right else skewed_gap(shape, point), True


def _near(
    all_tables: Tables,
    all_points: Points,
    all_results: Results,
    all_walk: Walk,
    all_trials: Trials,
    gap_to: Callable[[Placed, Vec3], tuple[Gap, bool]],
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
            for kind in range(KIND_COUNT):
                for place in range(ROW * kind, ROW * kind + trials.counts[kind]):
                    slot = trials.slots[place]
                    row, index = first + slot, trials.shapes[slot]
                    if not points.starts[row] <= index < points.stops[row]:
                        continue
                    shape = placed_shape(tables.records, index)
                    point = vector_at(points.points, 3 * row)
                    gap, is_right = gap_to(shape, point)
                    if not is_right:
                        return False
                    is_inside = gap.is_behind & shape.caps & (kind != TRIANGLE)
                    distance = length_of(gap.offset) * (-1.0 if is_inside else 1.0)
                    best, rival = trials.best_distances[slot], results.shape[row]
                    if distance < best or (distance == best and not 0 <= rival < index):
                        trials.best_distances[slot] = distance
                        _write(results, row, index, distance, point, gap)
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


def _write(results: Results, row: int, index: int, distance: float, point: Vec3, gap: Gap) -> None:
    results.hit[row], results.backface[row] = True, gap.is_behind
    results.distance[row], results.shape[row] = distance, index
    put_vector(results.position, 3 * row, point_at(point, gap.offset, -1.0))
    put_vector(results.normal, 3 * row, unit_or(gap.normal, Vec3(0.0, 0.0, 1.0)))
