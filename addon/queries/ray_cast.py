"""Casts rays in every query mode, a wavefront at a time. Runs compiled or not.

All query modes share one traversal and differ only in which hits they keep, so it compiles once.
"""

from math import inf

from ..bvh.instances import LocalSpace, aim_ray
from ..bvh.leaves import QUEUE_COUNT
from ..bvh.packets import NO_FRUSTUM, find_entry_nodes, scene_width
from ..bvh.traversal import (
    cull_stack,
    init_ray,
    requeue,
    resume_from_leaves,
    set_max_distance,
    start_traversal,
    terminate_ray,
    traverse_to_leaves,
    visit_with_ray,
)
from ..bvh.workspace import (
    ALL_HITS,
    CLOSEST_HIT,
    ROOT,
    ROW,
    STARTS_INSIDE,
    WAVEFRONT,
    Frustum,
    LeafTests,
    RayQuery,
    Rays,
    Results,
    Tables,
    TraversalState,
)
from ..geometry.limits import MAX_MAGNITUDE
from ..geometry.records import vector_at
from ..jit.simd import PACKET, prefetch, unchecked
from ..kernels.precision import FAR
from ..kernels.vector import unit_or
from .all_hits import collect_crossings, order_crossings, take_rows
from .hit_attributes import (
    queue_hits,
    shape_attributes,
    triangle_attributes,
    write_hits,
    write_misses,
)
from .instance_leaves import place_hits, queue_in_instances
from .leaf_tests import (
    SIDE_BITS,
    WITHIN,
    Shared,
    column_at,
    for_each_queued,
    intersect_shape,
    intersect_triangle,
    put_column,
    queue_by_kind,
)

BAD_RAY = -1
# In float64 numbers.
CACHE_LINE = 8


def cast_rays(
    all_tables: Tables,
    all_rays: Rays,
    all_results: Results,
    all_query: RayQuery,
    all_state: TraversalState,
    all_tests: LeafTests,
    all_frustum: Frustum,
) -> int:
    """Returns how many rays were done before the rows for crossings ran out, or BAD_RAY."""
    total, stack_size = len(all_rays.min_distance), len(all_state.stack) // ROW
    mask_length, room = len(all_tables.enabled), len(all_query.keys) - 1
    has_instances = len(all_tables.references) > 0
    tables, rays, results = unchecked(all_tables), unchecked(all_rays), unchecked(all_results)
    query, state, tests = unchecked(all_query), unchecked(all_state), unchecked(all_tests)
    frustum, mode, row = unchecked(all_frustum), query.mode[0], 0
    from_frustum = Tables(
        tables.origin,
        tables.top,
        frustum.aabbs,
        frustum.children,
        tables.records,
        tables.references,
        tables.enabled,
        tables.allowed,
        tables.reached,
    )
    width, root = scene_width(tables), tables.top[ROOT]
    records = tests.placed if has_instances else tables.records

    for first in range(0, total, WAVEFRONT):
        count = min(WAVEFRONT, total - first)
        if not _are_valid(rays, first, count):
            return BAD_RAY
        queued, listed, shared = 0, 0, (records, rays, tests, first)
        for slot in range(count):
            tests.best_shapes[slot] = -1
        for start in range(0, count, PACKET):
            slots, nodes = (start, min(start + PACKET, count)), NO_FRUSTUM
            _fetch_ahead(rays, results, first + start, mode == CLOSEST_HIT)
            if start + PACKET <= count:
                nodes = find_entry_nodes(tables, rays, frustum, first + start, width)
            if nodes != 0:
                _start(tables, rays, state, tests, first, slots)
                roots = tables if nodes == NO_FRUSTUM else from_frustum
                entries = (root, root + 1) if nodes == NO_FRUSTUM else (0, nodes)
                queued = start_traversal(
                    roots, state, slots, queued, entries, stack_size, visit_with_ray
                )

        node_count, leaf_count = requeue(state, queued, 0)
        while node_count + leaf_count > 0:
            leaf_count = traverse_to_leaves(tables, state, node_count, leaf_count, visit_with_ray)
            if has_instances:
                queue_in_instances(tables, state, tests, (leaf_count, mask_length), _aim, shared)
            else:
                queue_by_kind(tables, state, tests, leaf_count, mask_length)
            for_each_queued(shared, intersect_shape, intersect_triangle)
            if mode == CLOSEST_HIT:
                _keep_closest_hit(state, tests)
            elif mode < ALL_HITS:
                _stop_at_any_hit(state, tests, stack_size, mode == STARTS_INSIDE)
            else:
                listed = collect_crossings(query, tests, listed, room)
                if row + listed > room:
                    return first
            node_count, leaf_count = resume_from_leaves(state, leaf_count)

        end = row + listed
        if mode >= ALL_HITS:
            order_crossings(query, results, tests, (first, count), (row, listed))
        elif mode == CLOSEST_HIT:
            row, end = first, first + count
        else:
            for slot in range(count):
                results.hit[first + slot] = tests.best_shapes[slot] >= 0
        while row < end:
            hit_count = length = min(WAVEFRONT, end - row)
            if mode == CLOSEST_HIT:
                hit_count = write_misses(results, tests, row, length)
            else:
                take_rows(results, tests, row, length)
            if has_instances:
                place_hits(tables, state, tests, hit_count)
            queue_hits(tests, hit_count, has_instances)
            for_each_queued(shared, shape_attributes, triangle_attributes)
            write_hits(results, tests, row)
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
    """Prefetches a packet's rows of results, and its place in the next wavefront."""
    for place in range(3 * first, 3 * (first + PACKET), CACHE_LINE):
        prefetch(rays.origins, place + 3 * WAVEFRONT)
        prefetch(rays.directions, place + 3 * WAVEFRONT)
        if has_rows:
            prefetch(results.position, place)
            prefetch(results.normal, place)


def _start(
    tables: Tables,
    rays: Rays,
    state: TraversalState,
    tests: LeafTests,
    first: int,
    slots: tuple[int, int],
) -> None:
    bvh_origin = vector_at(tables.origin, 0)
    # Two short loops overlap their divisions better than one long one.
    for slot in range(slots[0], slots[1]):
        given = vector_at(rays.directions, 3 * (first + slot))
        put_column(tests.directions, slot, unit_or(given, given))
    for slot in range(slots[0], slots[1]):
        ray = first + slot
        origin, direction = vector_at(rays.origins, 3 * ray), column_at(tests.directions, slot)
        init_ray(state, slot, bvh_origin, origin, direction, rays.min_distance[ray])
        set_max_distance(state, slot, rays.max_distance[ray])
        tests.best_distances[slot] = min(rays.max_distance[ray], 0.5 * FAR)


def _aim(state: TraversalState, slot: int, space: LocalSpace, shared: Shared) -> bool:
    _, rays, tests, first = shared
    origin = vector_at(rays.origins, 3 * (first + slot))
    aim_ray(state, slot, space, origin, column_at(tests.directions, slot))
    return True


def _keep_closest_hit(state: TraversalState, tests: LeafTests) -> None:
    count = 0
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + tests.counts[queue]):
            slot = tests.slots[place]
            distance, best = tests.distances[place], tests.best_distances[slot]
            # The lowest index wins a tie, so that the answer does not depend on the BVH.
            rival = tests.best_shapes[slot]
            wins_tie = (rival < 0) | (tests.shapes[slot] < rival)
            tests.winners[count] = place
            count += (distance < best) | ((distance == best) & wins_tie)
    for winner in range(count):
        place = tests.winners[winner]
        slot, distance = tests.slots[place], tests.distances[place]
        tests.best_distances[slot], tests.best_shapes[slot] = distance, tests.shapes[slot]
        tests.best_sides[slot] = slot << SIDE_BITS | tests.sides[place]
        set_max_distance(state, slot, distance)
        cull_stack(state, slot)


def _stop_at_any_hit(
    state: TraversalState, tests: LeafTests, stack_size: int, wants_inside: bool
) -> None:
    count = 0
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + tests.counts[queue]):
            slot = tests.winners[count] = tests.slots[place]
            is_met = tests.distances[place] <= tests.best_distances[slot]
            count += tests.sides[place] & WITHIN != 0 if wants_inside else is_met
    for winner in range(count):
        slot = tests.winners[winner]
        tests.best_shapes[slot] = tests.shapes[slot]
        terminate_ray(state, slot, stack_size)
