"""Answers every question about rays, a wave at a time. Runs compiled and uncompiled.

The questions differ only in what they keep of a trial, so one compilation serves them all.
"""

from math import inf

from ..bvh.leaves import QUEUE_COUNT
from ..bvh.packets import NO_CUT, cut_for_packet, scene_width
from ..bvh.traversal import (
    aim,
    drop_beyond,
    enter,
    give_up,
    leave_shapes,
    look_no_further,
    requeue,
    visit_with_ray,
    walk_to_shapes,
)
from ..bvh.workspace import (
    EVERY,
    FIRST,
    INSIDE,
    ROW,
    WAVE,
    Beam,
    Job,
    Rays,
    Results,
    Tables,
    Trials,
    Walk,
)
from ..geometry.limits import MAX_MAGNITUDE
from ..geometry.records import vector_at
from ..jit.simd import PACKET, prefetch, unchecked
from ..kernels.precision import FAR
from ..kernels.vector import unit_or
from .all_hits import list_crossings, order_crossings, take_rows
from .hit_attributes import (
    describe_shape,
    describe_triangle,
    queue_winners,
    write_hits,
    write_misses,
)
from .leaf_tests import (
    SIDE_BITS,
    WITHIN,
    column_at,
    each_queued,
    put_column,
    queue_by_kind,
    try_shape,
    try_triangle,
)

BAD_RAY = -1
# In float64 numbers.
CACHE_LINE = 8


def cast_rays(
    all_tables: Tables,
    all_rays: Rays,
    all_results: Results,
    all_job: Job,
    all_walk: Walk,
    all_trials: Trials,
    all_beam: Beam,
) -> int:
    """Returns how many rays were done before the rows for crossings ran out, or BAD_RAY."""
    total, stack_size = len(all_rays.min_distance), len(all_walk.stack) // ROW
    has_mask, room = len(all_tables.enabled) > 0, len(all_job.keys) - 1
    tables, rays, results = unchecked(all_tables), unchecked(all_rays), unchecked(all_results)
    job, walk, trials = unchecked(all_job), unchecked(all_walk), unchecked(all_trials)
    beam, question, row = unchecked(all_beam), job.question[0], 0
    cut = Tables(tables.origin, beam.boxes, beam.children, tables.records, tables.enabled)
    width = scene_width(tables)

    for first in range(0, total, WAVE):
        count = min(WAVE, total - first)
        if not _are_valid(rays, first, count):
            return BAD_RAY
        queued, listed, shared = 0, 0, (tables.records, rays, trials, first)
        for slot in range(count):
            trials.best_shapes[slot] = -1
        for start in range(0, count, PACKET):
            slots, nodes = (start, min(start + PACKET, count)), NO_CUT
            _fetch_ahead(rays, results, first + start, question == FIRST)
            if start + PACKET <= count:
                nodes = cut_for_packet(tables, rays, beam, first + start, width)
            if nodes != 0:
                _start(tables, rays, walk, trials, first, slots)
                tops = tables if nodes == NO_CUT else cut
                queued = enter(tops, walk, slots, queued, abs(nodes), stack_size, visit_with_ray)

        node_count, shape_count = requeue(walk, queued, 0)
        while node_count + shape_count > 0:
            shape_count = walk_to_shapes(tables, walk, node_count, shape_count, visit_with_ray)
            queue_by_kind(tables, walk, trials, shape_count, has_mask)
            each_queued(shared, try_shape, try_triangle)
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
                hit_count = write_misses(results, trials, row, length)
            else:
                take_rows(results, trials, row, length)
            queue_winners(trials, hit_count)
            each_queued(shared, describe_shape, describe_triangle)
            write_hits(results, trials, row)
            row += length
    return total


def _are_valid(rays: Rays, first: int, count: int) -> bool:
    faults = 0
    for place in range(3 * first, 3 * (first + count)):
        is_sound = (abs(rays.origins[place]) <= MAX_MAGNITUDE) & (abs(rays.directions[place]) < inf)
        faults += not is_sound
    for ray in range(first, first + count):
        x, y, z = vector_at(rays.directions, 3 * ray)
        faults += abs(x) + abs(y) + abs(z) == 0.0
    for ray in range(first, first + count):
        start, stop = rays.min_distance[ray], rays.max_distance[ray]
        faults += not ((start >= 0.0) & (start < inf) & (start <= stop))
    return faults == 0


def _fetch_ahead(rays: Rays, results: Results, first: int, has_rows: bool) -> None:
    """Asks for a packet's rows of results, and for its place in the next wave."""
    for place in range(3 * first, 3 * (first + PACKET), CACHE_LINE):
        prefetch(rays.origins, place + 3 * WAVE)
        prefetch(rays.directions, place + 3 * WAVE)
        if has_rows:
            prefetch(results.position, place)
            prefetch(results.normal, place)


def _start(
    tables: Tables, rays: Rays, walk: Walk, trials: Trials, first: int, slots: tuple[int, int]
) -> None:
    middle = vector_at(tables.origin, 0)
    # Two short loops overlap their divisions better than one long one.
    for slot in range(slots[0], slots[1]):
        given = vector_at(rays.directions, 3 * (first + slot))
        put_column(trials.directions, slot, unit_or(given, given))
    for slot in range(slots[0], slots[1]):
        ray = first + slot
        origin, direction = vector_at(rays.origins, 3 * ray), column_at(trials.directions, slot)
        aim(walk, slot, middle, origin, direction, rays.min_distance[ray])
        look_no_further(walk, slot, rays.max_distance[ray])
        trials.best_distances[slot] = min(rays.max_distance[ray], 0.5 * FAR)


def _keep_nearer(walk: Walk, trials: Trials, stack_size: int) -> None:
    count = 0
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + trials.counts[queue]):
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
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + trials.counts[queue]):
            slot = trials.winners[count] = trials.slots[place]
            is_met = trials.distances[place] <= trials.best_distances[slot]
            count += trials.sides[place] & WITHIN != 0 if wants_inside else is_met
    for winner in range(count):
        slot = trials.winners[winner]
        trials.best_shapes[slot] = trials.shapes[slot]
        give_up(walk, slot, stack_size)
