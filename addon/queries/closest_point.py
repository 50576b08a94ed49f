"""Finds closest points and signed distances, a wavefront at a time. Runs compiled or not."""

from collections.abc import Callable
from math import inf

from ..bvh.instances import LocalSpace, aim_point
from ..bvh.leaves import QUEUE_COUNT
from ..bvh.traversal import (
    cull_stack,
    init_point,
    requeue,
    resume_from_leaves,
    set_max_distance,
    start_traversal,
    traverse_to_leaves,
    visit_with_point,
)
from ..bvh.workspace import ROOT, ROW, WAVEFRONT, LeafTests, Points, Results, Tables, TraversalState
from ..geometry.records import ENDLESS, put_vector, read_record, vector_at
from ..jit.simd import unchecked
from ..kernels.distance.closed_form import ClosestPoint, closest_on_triangle
from ..kernels.shape import PlacedShape
from ..kernels.triangle import TRIANGLE
from ..kernels.vector import Vec3, length_of, subtract, unit_or
from ..kinds.distance import closest_on_affine_shape, closest_on_shape, has_formula
from .instance_leaves import queue_in_instances
from .leaf_tests import queue_by_kind

# Squared distances to AABBs stay between where float32 loses digits and the BVH's unused places.
LEAST_SQUARE = 1e-36
MOST_SQUARE = (0.5 * ENDLESS) ** 2


def closest_in_closed_form(
    tables: Tables, points: Points, results: Results, state: TraversalState, tests: LeafTests
) -> bool:
    """Stops and returns False at a shape with no formula, which most worlds never compile for."""
    return _find_closest(tables, points, results, state, tests, _in_closed_form)


def closest_by_any_method(
    tables: Tables, points: Points, results: Results, state: TraversalState, tests: LeafTests
) -> bool:
    return _find_closest(tables, points, results, state, tests, _by_any_method)


def _in_closed_form(shape: PlacedShape, point: Vec3) -> tuple[ClosestPoint, bool]:
    if shape.kind == TRIANGLE:
        return closest_on_triangle(point, shape.basis, shape.extent), True
    return closest_on_shape(shape, point), has_formula(shape)


def _by_any_method(shape: PlacedShape, point: Vec3) -> tuple[ClosestPoint, bool]:
    closest, is_solved = _in_closed_form(shape, point)
    return closest if is_solved else closest_on_affine_shape(shape, point), True


def _find_closest(
    all_tables: Tables,
    all_points: Points,
    all_results: Results,
    all_state: TraversalState,
    all_tests: LeafTests,
    closest_on: Callable[[PlacedShape, Vec3], tuple[ClosestPoint, bool]],
) -> bool:
    total, stack_size = len(all_results.hit), len(all_state.stack) // ROW
    mask_length, has_instances = len(all_tables.enabled), len(all_tables.references) > 0
    tables, points, results = unchecked(all_tables), unchecked(all_points), unchecked(all_results)
    state, tests = unchecked(all_state), unchecked(all_tests)
    records, root = tests.placed if has_instances else tables.records, tables.top[ROOT]

    for first in range(0, total, WAVEFRONT):
        count = min(WAVEFRONT, total - first)
        _start(tables, points, results, state, tests, first, count)
        start_traversal(
            tables, state, (0, count), 0, (root, root + 1), stack_size, visit_with_point
        )
        node_count, leaf_count = requeue(state, count, 0)
        while node_count + leaf_count > 0:
            leaf_count = traverse_to_leaves(tables, state, node_count, leaf_count, visit_with_point)
            if has_instances:
                counts = leaf_count, mask_length
                queue_in_instances(tables, state, tests, counts, _aim, (points, first))
            else:
                queue_by_kind(tables, state, tests, leaf_count, mask_length)
            for queue in range(QUEUE_COUNT):
                for place in range(ROW * queue, ROW * queue + tests.counts[queue]):
                    slot = tests.slots[place]
                    row, index = first + slot, tests.shapes[slot]
                    if not points.starts[row] <= index < points.stops[row]:
                        continue
                    shape = read_record(records, tests.rows[slot])
                    point = vector_at(points.points, 3 * row)
                    closest, is_solved = closest_on(shape, point)
                    if not is_solved:
                        return False
                    is_inside = closest.is_behind & shape.caps & (shape.kind != TRIANGLE)
                    distance = length_of(closest.offset) * (-1.0 if is_inside else 1.0)
                    best, rival = tests.best_distances[slot], results.shape[row]
                    if distance < best or (distance == best and not 0 <= rival < index):
                        tests.best_distances[slot] = distance
                        _write(results, row, index, distance, point, closest)
                        set_max_distance(state, slot, _squared(distance))
                        cull_stack(state, slot)
            node_count, leaf_count = resume_from_leaves(state, leaf_count)
    return True


def _aim(state: TraversalState, slot: int, space: LocalSpace, shared: tuple[Points, int]) -> bool:
    points, row = shared[0], shared[1] + slot
    is_wanted = space.first_index < points.stops[row] and points.starts[row] < space.stop_index
    if is_wanted:
        aim_point(state, slot, space, vector_at(points.points, 3 * row))
    return bool(is_wanted)


def _squared(distance: float) -> float:
    """From inside a shape, the point can be deeper only in one whose AABB holds it."""
    reach = max(distance, 0.0)
    return min(reach * reach + LEAST_SQUARE, MOST_SQUARE)


def _start(
    tables: Tables,
    points: Points,
    results: Results,
    state: TraversalState,
    tests: LeafTests,
    first: int,
    count: int,
) -> None:
    bvh_origin, zero = vector_at(tables.origin, 0), Vec3(0.0, 0.0, 0.0)
    for slot in range(count):
        row = first + slot
        init_point(state, slot, bvh_origin, vector_at(points.points, 3 * row))
        set_max_distance(state, slot, _squared(points.max_distance[row]))
        tests.best_distances[slot] = points.max_distance[row]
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
