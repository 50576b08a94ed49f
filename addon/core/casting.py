"""Answers every question about rays, a wave at a time. Runs compiled and uncompiled.

The questions differ only in what they keep of a trial, so one compilation serves them all.
"""

from math import inf

from ..kernels.precision import FAR
from ..kernels.vector import unit_or
from .constants import MAX_MAGNITUDE
from .lanes import each_in, unchecked
from .listing import list_crossings, order_crossings, take_rows
from .surface import placed_shape, put_vector, surface_at, vector_at
from .traversal import (
    aim,
    drop_beyond,
    give_up,
    leave_shapes,
    look_no_further,
    start_at_root,
    visit_with_ray,
    walk_to_shapes,
)
from .trials import (
    BACKFACE,
    SIDE_BITS,
    WITHIN,
    Shared,
    column_at,
    crossing_of,
    put_column,
    queue_by_kind,
    try_queued,
)
from .wave import (
    EVERY,
    FIRST,
    INSIDE,
    KIND_COUNT,
    ROW,
    WAVE,
    Job,
    Rays,
    Results,
    Tables,
    Trials,
    Walk,
)

BAD_RAY = -1


def cast_rays(
    all_tables: Tables,
    all_rays: Rays,
    all_results: Results,
    all_job: Job,
    all_walk: Walk,
    all_trials: Trials,
) -> int:
    """Returns how many rays were done before the rows for crossings ran out, or BAD_RAY."""
    total, stack_size = len(all_rays.min_distance), len(all_walk.stack) // ROW
    has_mask, room = len(all_tables.enabled) > 0, len(all_job.keys) - 1
    tables, rays, results = unchecked(all_tables), unchecked(all_rays), unchecked(all_results)
    job, walk, trials = unchecked(all_job), unchecked(all_walk), unchecked(all_trials)
    question, row = job.question[0], 0

    for first in range(0, total, WAVE):
        count = min(WAVE, total - first)
        if not _are_valid(rays, first, count):
            return BAD_RAY
        _start(tables, rays, walk, trials, first, count)
        start_at_root(walk, count, stack_size)
        shared = (tables.records, rays, trials, first)

        node_count, shape_count, listed = count, 0, 0
        while node_count + shape_count > 0:
            shape_count = walk_to_shapes(tables, walk, node_count, shape_count, visit_with_ray)
            queue_by_kind(tables, walk, trials, shape_count, has_mask)
            try_queued(shared)
            if question == FIRST:
                _keep_nearer(walk, trials, stack_size)
            elif question < EVERY:
                _stop_at_any(walk, trials, stack_size, question == INSIDE)
            else:
                listed = list_crossings(job, trials, listed, room)
                if row + listed > room:
                    return first
            node_count, shape_count = leave_shapes(walk, shape_count)

        end = row + listed
        if question >= EVERY:
            order_crossings(job, results, trials, (first, count), (row, listed))
        elif question == FIRST:
            row, end = first, first + count
        else:
            for slot in range(count):
                results.hit[first + slot] = trials.best_shapes[slot] >= 0
        while row < end:
            hit_count = length = min(WAVE, end - row)
            if question == FIRST:
                hit_count = _write_misses(results, trials, row, length)
            else:
                take_rows(results, trials, row, length)
            each_in(trials.winners, 0, hit_count, _find_surface, (shared,))
            _write_hits(results, trials, row, hit_count)
            row += length
    return total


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


def _start(tables: Tables, rays: Rays, walk: Walk, trials: Trials, first: int, count: int) -> None:
    middle = vector_at(tables.origin, 0)
    for slot in range(count):
        ray = first + slot
        origin, given = vector_at(rays.origins, 3 * ray), vector_at(rays.directions, 3 * ray)
        direction = unit_or(given, given)
        put_column(trials.directions, slot, direction)
        aim(walk, slot, middle, origin, direction, rays.min_distance[ray])
        look_no_further(walk, slot, rays.max_distance[ray])
        trials.best_distances[slot] = min(rays.max_distance[ray], 0.5 * FAR)
        trials.best_shapes[slot] = -1


def _keep_nearer(walk: Walk, trials: Trials, stack_size: int) -> None:
    count = 0
    for kind in range(KIND_COUNT):
        for place in range(ROW * kind, ROW * kind + trials.counts[kind]):
            slot = trials.slots[place]
            distance, best = trials.distances[place], trials.best_distances[slot]
            # The lowest index wins a tie, so that the answer does not depend on the tree.
            rival = trials.best_shapes[slot]
            wins_tie = (rival < 0) | (trials.shapes[slot] < rival)
            trials.winners[count] = place
            count += (distance < best) | ((distance == best) & wins_tie)
    for winner in range(count):
        place = trials.winners[winner]
        slot, distance = trials.slots[place], trials.distances[place]
        trials.best_distances[slot], trials.best_shapes[slot] = distance, trials.shapes[slot]
        trials.best_sides[slot] = slot << SIDE_BITS | trials.sides[place]
        drop_beyond(walk, slot, distance, stack_size)


def _stop_at_any(walk: Walk, trials: Trials, stack_size: int, wants_inside: bool) -> None:
    count = 0
    for kind in range(KIND_COUNT):
        for place in range(ROW * kind, ROW * kind + trials.counts[kind]):
            slot = trials.winners[count] = trials.slots[place]
            is_met = trials.distances[place] <= trials.best_distances[slot]
            count += trials.sides[place] & WITHIN != 0 if wants_inside else is_met
    for winner in range(count):
        slot = trials.winners[winner]
        trials.best_shapes[slot] = trials.shapes[slot]
        give_up(walk, slot, stack_size)


def _write_misses(results: Results, trials: Trials, first: int, count: int) -> int:
    """Also queues the hits, and returns how many there are."""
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


def _find_surface(place: int, item: int, shared: Shared) -> None:
    records, rays, trials, first = shared
    side = trials.best_sides[item]
    slot = side >> SIDE_BITS
    position, normal = surface_at(
        placed_shape(records, trials.best_shapes[item]),
        vector_at(rays.origins, 3 * (first + slot)),
        column_at(trials.directions, slot),
        crossing_of(trials.best_distances[item], side),
    )
    put_column(trials.surfaces, place, position)
    put_column(trials.surfaces, 3 * ROW + place, normal)


def _write_hits(results: Results, trials: Trials, first_row: int, count: int) -> None:
    for place in range(count):
        item = trials.winners[place]
        row = first_row + item
        put_vector(results.position, 3 * row, column_at(trials.surfaces, place))
        put_vector(results.normal, 3 * row, column_at(trials.surfaces, 3 * ROW + place))
        results.backface[row] = trials.best_sides[item] & BACKFACE != 0
