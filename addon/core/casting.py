"""Finds the first hit of each ray, a wave at a time. Runs compiled and uncompiled.

Rays that have reached a shape are queued by its kind, so that one kernel runs on several at once.
"""

from math import inf

import numpy as np

from ..kernels.precision import FAR
from ..kernels.shape import BOX, CAPSULE, CONE, CYLINDER, INFINITE_CYLINDER, SPHERE, Crossing
from ..kernels.vector import Vec3, unit_or
from .arguments import Array
from .constants import MAX_MAGNITUDE
from .lanes import each_in, prefetch, unchecked
from .records import RECORD_SIZE
from .surface import Placed, cross_shape, placed_shape, put_vector, surface_at, vector_at
from .traversal import (
    aim,
    drop_beyond,
    leave_shapes,
    look_no_further,
    start_at_root,
    walk_to_shapes,
)
from .wave import KIND_COUNT, ROW, WAVE, Rays, Results, Tables, Trials, Walk

# The low bits of a leaf's label hold its kind, so that queueing a ray need not wait for a record.
KIND_BITS = 3


def leaf_labels(indices: Array, kinds: Array) -> Array:
    """What the tree calls each shape: its index, then the kind whose kernel it runs."""
    return indices << KIND_BITS | np.where(kinds == CYLINDER, CONE, kinds)


def cast_rays(
    all_tables: Tables, all_rays: Rays, all_results: Results, all_walk: Walk, all_trials: Trials
) -> bool:
    """Fills in the first hit of every ray. Stops and returns False at a ray that is not valid."""
    total, stack_size = len(all_results.hit), len(all_walk.stack) // ROW
    has_mask = len(all_tables.enabled) > 0
    tables, rays, results = unchecked(all_tables), unchecked(all_rays), unchecked(all_results)
    walk, trials = unchecked(all_walk), unchecked(all_trials)
    slots, counts = trials.slots, trials.counts

    for first in range(0, total, WAVE):
        count = min(WAVE, total - first)
        if not _are_valid(rays, first, count):
            return False
        _start(tables, rays, results, walk, trials.directions, first, count)
        start_at_root(walk, count, stack_size)
        shared = (tables.records, rays, trials, first)

        node_count, shape_count = count, 0
        while node_count + shape_count > 0:
            shape_count = walk_to_shapes(tables, walk, node_count, shape_count)
            _queue_by_kind(tables, walk, trials, shape_count, has_mask)
            # Each kind is named so that the compiler makes a loop of that kernel alone.
            each_in(slots, ROW * CAPSULE, counts[CAPSULE], _try_shape, (CAPSULE, shared))
            each_in(slots, ROW * CONE, counts[CONE], _try_shape, (CONE, shared))
            each_in(slots, ROW * BOX, counts[BOX], _try_shape, (BOX, shared))
            each_in(slots, ROW * SPHERE, counts[SPHERE], _try_shape, (SPHERE, shared))
            endless = INFINITE_CYLINDER
            each_in(slots, ROW * endless, counts[endless], _try_shape, (endless, shared))
            _keep_nearer(results, walk, trials, first, stack_size)
            node_count, shape_count = leave_shapes(walk, shape_count)

        hit_count = _write_misses(results, trials.winners, first, count)
        each_in(trials.winners, 0, hit_count, _find_surface, (results, shared))
        _write_hits(results, trials, first, hit_count)
    return True


def _column_at(rows: Array, place: int) -> Vec3:
    return Vec3(rows[place], rows[ROW + place], rows[2 * ROW + place])


def _put_column(rows: Array, place: int, v: Vec3) -> None:
    rows[place], rows[ROW + place], rows[2 * ROW + place] = v.x, v.y, v.z


def _are_valid(rays: Rays, first: int, count: int) -> bool:
    faults = 0
    for place in range(3 * first, 3 * (first + count)):
        is_sound = (abs(rays.origins[place]) <= MAX_MAGNITUDE) & (abs(rays.directions[place]) < inf)
        faults += not is_sound
    for ray in range(first, first + count):
        x, y, z = vector_at(rays.directions, 3 * ray)
        start, stop = rays.min_distance[ray], rays.max_distance[ray]
        has_length = abs(x) + abs(y) + abs(z) > 0.0
        faults += not (has_length & (start >= 0.0) & (start < inf) & (start <= stop))
    return faults == 0


def _start(
    tables: Tables,
    rays: Rays,
    results: Results,
    walk: Walk,
    directions: Array,
    first: int,
    count: int,
) -> None:
    middle = vector_at(tables.origin, 0)
    for slot in range(count):
        ray = first + slot
        origin, given = vector_at(rays.origins, 3 * ray), vector_at(rays.directions, 3 * ray)
        direction = unit_or(given, given)
        _put_column(directions, slot, direction)
        aim(walk, slot, middle, origin, direction, rays.min_distance[ray])
        look_no_further(walk, slot, rays.max_distance[ray])
        results.distance[ray], results.shape[ray] = min(rays.max_distance[ray], 0.5 * FAR), -1


def _queue_by_kind(tables: Tables, walk: Walk, trials: Trials, count: int, has_mask: bool) -> None:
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


def _try_shape(place: int, slot: int, kind: int, shared: tuple[Array, Rays, Trials, int]) -> None:
    records, rays, trials, first = shared
    shape = placed_shape(records, trials.shapes[slot])
    crossing = cross_shape(
        Placed(shape.frame, shape.center, shape.extent, kind, shape.caps),
        vector_at(rays.origins, 3 * (first + slot)),
        _column_at(trials.directions, slot),
        rays.min_distance[first + slot],
    )
    trials.distances[place] = crossing.t
    trials.sides[place] = 2 * crossing.face + crossing.backface


def _keep_nearer(results: Results, walk: Walk, trials: Trials, first: int, stack_size: int) -> None:
    count = 0
    for kind in range(KIND_COUNT):
        for place in range(ROW * kind, ROW * kind + trials.counts[kind]):
            slot = trials.slots[place]
            distance, best = trials.distances[place], results.distance[first + slot]
            # The lowest index wins a tie, so that the answer does not depend on the tree.
            rival = results.shape[first + slot]
            wins_tie = (rival < 0) | (trials.shapes[slot] < rival)
            trials.winners[count] = place
            count += (distance < best) | ((distance == best) & wins_tie)
    for winner in range(count):
        place = trials.winners[winner]
        slot, distance = trials.slots[place], trials.distances[place]
        results.distance[first + slot], results.shape[first + slot] = distance, trials.shapes[slot]
        trials.best_sides[slot] = trials.sides[place]
        drop_beyond(walk, slot, distance, stack_size)


def _write_misses(results: Results, hit_slots: Array, first: int, count: int) -> int:
    """Also lists the slots of the hits, and returns how many there are."""
    for ray in range(first, first + count):
        is_hit, distance = results.shape[ray] >= 0, results.distance[ray]
        results.hit[ray], results.backface[ray] = is_hit, False
        # A plain choice would become a masked store, which is slow on some processors.
        results.distance[ray] = max(distance, -inf if is_hit else inf)
    for place in range(3 * first, 3 * (first + count)):
        results.position[place], results.normal[place] = 0.0, 0.0
    hit_count = 0
    for slot in range(count):
        hit_slots[hit_count] = slot
        hit_count += results.hit[first + slot]
    return hit_count


def _find_surface(
    place: int, slot: int, results: Results, shared: tuple[Array, Rays, Trials, int]
) -> None:
    records, rays, trials, first = shared
    ray, side = first + slot, trials.best_sides[slot]
    position, normal = surface_at(
        placed_shape(records, results.shape[ray]),
        vector_at(rays.origins, 3 * ray),
        _column_at(trials.directions, slot),
        Crossing(results.distance[ray], side >> 1, side & 1 == 1),
    )
    _put_column(trials.surfaces, place, position)
    _put_column(trials.surfaces, 3 * ROW + place, normal)


def _write_hits(results: Results, trials: Trials, first: int, count: int) -> None:
    for place in range(count):
        slot = trials.winners[place]
        ray = first + slot
        put_vector(results.position, 3 * ray, _column_at(trials.surfaces, place))
        put_vector(results.normal, 3 * ray, _column_at(trials.surfaces, 3 * ROW + place))
        results.backface[ray] = trials.best_sides[slot] & 1 == 1
