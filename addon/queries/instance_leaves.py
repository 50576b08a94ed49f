"""The leaves of a world that has instances: entering, leaving and placing. Runs compiled or not."""

from collections.abc import Callable
from typing import TypeVar

from ..bvh.instances import (
    EMPTY,
    FIRST_INDEX,
    IS_REGULAR,
    OUTER_FLOOR,
    REFERENCE_SIZE,
    UNBUILT,
    LocalSpace,
    first_index,
    first_record,
    local_space,
    open_space,
    place_shape,
    place_triangle,
    reference_of,
    reference_start,
    space_start,
)
from ..bvh.leaves import INSTANCE, QUEUE_BITS, QUEUE_COUNT, TRIANGLE_QUEUE
from ..bvh.traversal import cull_stack
from ..bvh.workspace import (
    FIRST_INSTANCE,
    RECORD_COUNT,
    ROOT,
    ROW,
    LeafTests,
    Tables,
    TraversalState,
)
from ..geometry.records import RECORD_SIZE
from ..jit.simd import prefetch
from .leaf_tests import QUEUE_SHIFT

# The label that lies on a ray's stack under all that belongs to an instance.
WAY_OUT = 2**31 - 1

Probes = TypeVar("Probes")
# Readies a slot's ray or point for a space, or returns False to pass the instance by.
Aim = Callable[[TraversalState, int, LocalSpace, Probes], bool]


def queue_in_instances(
    tables: Tables,
    state: TraversalState,
    tests: LeafTests,
    counts: tuple[int, int],
    aim: Aim[Probes],
    probes: Probes,
) -> None:
    """As `leaf_tests.queue_by_kind`. `counts` are those of the rays and of the mask's flags."""
    count, mask_length = counts
    for queue in range(QUEUE_COUNT):
        tests.counts[queue] = 0
    for place in range(count):
        slot, label = state.leaf_slots[place], ~state.stack[state.leaf_tops[place]]
        row = first_record(tables, state.spaces, slot, state.levels[slot]) + (label >> QUEUE_BITS)
        prefetch(tables.records, RECORD_SIZE * row)
        prefetch(tables.records, RECORD_SIZE * row + RECORD_SIZE // 2)
    for place in range(count):
        slot, top = state.leaf_slots[place], state.leaf_tops[place]
        label, level = ~state.stack[top], state.levels[slot]
        row = first_record(tables, state.spaces, slot, level) + (label >> QUEUE_BITS)
        queue, state.tops[slot] = label & INSTANCE, top - 1
        if queue == INSTANCE:
            is_back = label == WAY_OUT and _leave(state, slot)
            root = EMPTY if label == WAY_OUT else _open(tables, state, slot, row)
            if is_back or root != EMPTY:
                space = local_space(tables, state.spaces, slot, state.levels[slot] + (root > 0))
                if aim(state, slot, space, probes) and root != EMPTY:
                    _enter(state, slot, top, root)
            continue
        index = first_index(state.spaces, slot, level) + (label >> QUEUE_BITS)
        is_enabled = index >= mask_length or tables.enabled[index] != 0
        if is_enabled and _place(tables, state, tests, (slot, level), row, queue):
            tests.shapes[slot], tests.rows[slot] = index, slot
            tests.slots[ROW * queue + tests.counts[queue]] = slot
            tests.counts[queue] += 1


def place_hits(tables: Tables, state: TraversalState, tests: LeafTests, count: int) -> None:
    """Places the records of the hits in `winners`, which are known only by their indices."""
    for winner in range(count):
        item, level = tests.winners[winner], 0
        index = tests.best_shapes[item]
        low, high = tables.top[FIRST_INSTANCE], tables.top[RECORD_COUNT]
        while low < high and index >= low:
            first = first_record(tables, state.spaces, item, level)
            row = _instance_with(tables, index, first + low, first + high)
            open_space(tables, state.spaces, item, level, row)
            index -= int(tables.records[RECORD_SIZE * row + FIRST_INDEX])
            level += 1
            reference = reference_start(state.spaces, item, level)
            low = int(tables.references[reference + FIRST_INSTANCE])
            high = int(tables.references[reference + RECORD_COUNT])
        row = first_record(tables, state.spaces, item, level) + index
        queue = tests.best_sides[item] >> QUEUE_SHIFT & INSTANCE
        _place(tables, state, tests, (item, level), row, queue)


def _instance_with(tables: Tables, index: int, low: int, high: int) -> int:
    """The last of a range of instances' records that starts at or before an index."""
    length = high - low
    while length > 1:
        half = length >> 1
        low += half * (tables.records[RECORD_SIZE * (low + half) + FIRST_INDEX] <= index)
        length -= half
    return low


def _open(tables: Tables, state: TraversalState, slot: int, row: int) -> int:
    """The root of an instance's BVH, or EMPTY if the ray is to pass it by."""
    reference = reference_of(tables, state.spaces, slot, state.levels[slot], row)
    if tables.allowed[reference] == 0:
        return EMPTY
    root = int(tables.references[REFERENCE_SIZE * reference + ROOT])
    if root == UNBUILT:
        tables.reached[reference] = True
        return EMPTY
    open_space(tables, state.spaces, slot, state.levels[slot], row)
    return root


def _enter(state: TraversalState, slot: int, top: int, root: int) -> None:
    state.levels[slot] += 1
    state.spaces[space_start(slot, state.levels[slot]) + OUTER_FLOOR] = state.floors[slot]
    state.stack[top], state.stack[top + 1] = ~WAY_OUT, root
    state.floors[slot], state.tops[slot] = top, top + 1


def _leave(state: TraversalState, slot: int) -> bool:
    """Whether anything is left to visit in the outer BVH."""
    state.floors[slot] = int(state.spaces[space_start(slot, state.levels[slot]) + OUTER_FLOOR])
    state.levels[slot] -= 1
    cull_stack(state, slot)
    return bool(state.tops[slot] > state.floors[slot])


def _place(
    tables: Tables,
    state: TraversalState,
    tests: LeafTests,
    where: tuple[int, int],
    row: int,
    queue: int,
) -> bool:
    """For a slot and a level. False for a shape that its instance flattens, which is never hit."""
    slot, level = where
    start, at = space_start(slot, level), RECORD_SIZE * slot
    if level == 0:
        for number in range(RECORD_SIZE):
            tests.placed[at + number] = tables.records[RECORD_SIZE * row + number]
        return True
    if queue == TRIANGLE_QUEUE:
        place_triangle(tables.records, row, state.spaces, start, tests.placed, at)
        return True
    place_shape(tables.records, row, state.spaces, start, tests.placed, at)
    return bool(state.spaces[start + IS_REGULAR] != 0.0)
