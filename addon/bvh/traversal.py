"""Wavefront traversal of the BVH, for rays or points. Runs compiled or not.

Each ray takes one step in turn. Steps of different rays do not depend on each other, so the
processor overlaps them, prefetches their nodes, and has almost no branch to predict.
"""

from collections.abc import Callable

from ..geometry.records import ENDLESS
from ..jit.simd import (
    WIDTH,
    prefetch,
    push_descending,
    simd_add_squared_excess,
    simd_fill,
    simd_load,
    simd_max,
    simd_min,
    simd_multiply_add,
)
from ..kernels.vector import Vec3, largest_part, subtract
from .build import NODE_SIZE, PADDING, WORLD_PADDING
from .workspace import ROW, Tables, TraversalState

# Lies under each ray's stack. No node has the root as a child, so the number is free.
DONE = 0
# Smaller parts of a direction are raised to this, so that the slab test needs no infinity.
LEAST_PART = 1e-18
# The largest distance that the float32 AABB test is given.
AABB_REACH = 1e38
# No ray has left an endless AABB by this distance.
LATEST_START = 0.5 * ENDLESS
# How many places down the queue nodes are prefetched.
LOOK_AHEAD = 8

# The rows of `slabs`: for each axis 1 / direction, and the offsets to the near and the far
# planes; then the range of distances still wanted.
NEAR_OFFSET = 3 * ROW
FAR_OFFSET = 6 * ROW
FROM = 9 * ROW
TO = 10 * ROW


def init_ray(
    state: TraversalState, slot: int, bvh_origin: Vec3, origin: Vec3, direction: Vec3, start: float
) -> None:
    """Readies a ray with a unit direction for slab tests against the AABBs."""
    relative, padding = to_bvh_space(origin, bvh_origin)
    init_slab(state, slot, 0, relative.x, direction.x, padding)
    init_slab(state, slot, 1, relative.y, direction.y, padding)
    init_slab(state, slot, 2, relative.z, direction.z, padding)
    state.slabs[FROM + slot] = min(start, LATEST_START) * (1.0 - PADDING)


def init_point(state: TraversalState, slot: int, bvh_origin: Vec3, point: Vec3) -> None:
    """Readies a point for the AABBs. Its distances in `state` are squared."""
    relative, padding = to_bvh_space(point, bvh_origin)
    for axis in range(3):
        init_coordinate(state, slot, axis, relative[axis], 1.0, padding)


def init_coordinate(
    state: TraversalState, slot: int, axis: int, value: float, weight: float, padding: float
) -> None:
    """A unit along the axis is at least `weight` in world space."""
    place = axis * ROW + slot
    state.slabs[place] = weight
    state.slabs[NEAR_OFFSET + place] = (-value - padding) * weight
    state.slabs[FAR_OFFSET + place] = (value - padding) * weight


def to_bvh_space(point: Vec3, bvh_origin: Vec3) -> tuple[Vec3, float]:
    """The point as the AABBs see it, and how far float32 may move it."""
    relative = subtract(point, bvh_origin)
    return relative, PADDING * largest_part(relative) + WORLD_PADDING * largest_part(point)


def init_slab(
    state: TraversalState, slot: int, axis: int, origin: float, direction: float, padding: float
) -> None:
    falling = direction < 0.0
    steepness = 1.0 / max(abs(direction), LEAST_PART)
    factor = -steepness if falling else steepness
    place = axis * ROW + slot
    state.slabs[place] = factor
    state.slabs[NEAR_OFFSET + place] = -origin * factor - padding * steepness
    state.slabs[FAR_OFFSET + place] = -origin * factor + padding * steepness
    state.near_rows[place] = WIDTH * (axis + 3 * falling)


def set_max_distance(state: TraversalState, slot: int, distance: float) -> None:
    state.slabs[TO + slot] = min(distance, AABB_REACH) * (1.0 + PADDING)


def start_traversal(
    tables: Tables,
    state: TraversalState,
    slots: tuple[int, int],
    queued: int,
    nodes: tuple[int, int],
    stack_size: int,
    visit: Callable[..., int],
) -> int:
    """Queues a range of slots, which visit a range of nodes. Returns the new length."""
    shift = queued - slots[0]
    for slot in range(slots[0], slots[1]):
        state.node_slots[slot + shift], state.node_tops[slot + shift] = slot, slot * stack_size
        state.floors[slot], state.levels[slot] = slot * stack_size, 0
    for node in range(nodes[1] - 1, nodes[0] - 1, -1):
        for slot in range(slots[0], slots[1]):
            top = state.node_tops[slot + shift]
            state.node_tops[slot + shift] = visit(tables, state, slot, node, top + 1)
    return slots[1] + shift


def traverse_to_leaves(
    tables: Tables,
    state: TraversalState,
    node_count: int,
    leaf_count: int,
    visit: Callable[..., int],
) -> int:
    """Steps the rays at nodes until each is done or at a leaf. Returns how many are at leaves.

    `visit` replaces the node at stack[top] with the children worth a look, and returns the top.
    """
    while node_count > 0:
        for place in range(node_count):
            coming = state.nodes[place + LOOK_AHEAD]
            prefetch(tables.aabbs, NODE_SIZE * coming)
            prefetch(tables.aabbs, NODE_SIZE * coming + 2 * WIDTH)
            prefetch(tables.aabbs, NODE_SIZE * coming + 4 * WIDTH)
            prefetch(tables.children, WIDTH * coming)
            state.node_tops[place] = visit(
                tables, state, state.node_slots[place], state.nodes[place], state.node_tops[place]
            )
        node_count, leaf_count = requeue(state, node_count, leaf_count)
    return leaf_count


def resume_from_leaves(state: TraversalState, count: int) -> tuple[int, int]:
    """Moves the rays at leaves on. Returns how many then wait at nodes and at leaves."""
    for place in range(count):
        slot = state.leaf_slots[place]
        state.node_slots[place], state.node_tops[place] = slot, state.tops[slot]
    return requeue(state, count, 0)


def cull_stack(state: TraversalState, slot: int) -> None:
    """Clears what lies beyond a hit from the ray's stack, so that no step has to check."""
    start = kept = state.floors[slot] + 1
    end = state.tops[slot] + 1
    while start < end:
        keys = simd_load(state.stack_distances, start)
        limits = simd_fill(end - start, state.slabs[TO + slot])
        kept = push_descending(
            keys, limits, state.stack, start, state.stack_distances, state.stack, kept
        )
        start += WIDTH
    state.tops[slot] = kept - 1


def terminate_ray(state: TraversalState, slot: int, stack_size: int) -> None:
    state.tops[slot] = slot * stack_size


def requeue(state: TraversalState, length: int, leaf_count: int) -> tuple[int, int]:
    """Sorts the node queue by what each ray meets next. Returns the two queues' lengths.

    This is a loop of its own because loads can be held up by an earlier store whose address is
    not known yet, which would chain each ray's step to the one before.
    """
    node_count = 0
    for place in range(length):
        slot, top = state.node_slots[place], state.node_tops[place]
        child = state.stack[top]
        state.node_slots[node_count], state.node_tops[node_count] = slot, top
        state.nodes[node_count] = child
        state.leaf_slots[leaf_count], state.leaf_tops[leaf_count] = slot, top
        node_count += child > DONE
        leaf_count += child < DONE
    return node_count, leaf_count


def visit_with_ray(tables: Tables, state: TraversalState, slot: int, node: int, top: int) -> int:
    """The slab test, on a node's eight AABBs at once."""
    aabbs, slabs, start = tables.aabbs, state.slabs, NODE_SIZE * node
    x, y, z = slot, ROW + slot, 2 * ROW + slot
    row_x, row_y, row_z = state.near_rows[x], state.near_rows[y], state.near_rows[z]
    entries = simd_max(
        simd_multiply_add(aabbs, start + row_x, slabs[x], slabs[NEAR_OFFSET + x]),
        simd_multiply_add(aabbs, start + row_y, slabs[y], slabs[NEAR_OFFSET + y]),
        simd_multiply_add(aabbs, start + row_z, slabs[z], slabs[NEAR_OFFSET + z]),
        slabs[FROM + slot],
    )
    exits = simd_min(
        simd_multiply_add(aabbs, start + 3 * WIDTH - row_x, slabs[x], slabs[FAR_OFFSET + x]),
        simd_multiply_add(aabbs, start + 5 * WIDTH - row_y, slabs[y], slabs[FAR_OFFSET + y]),
        simd_multiply_add(aabbs, start + 7 * WIDTH - row_z, slabs[z], slabs[FAR_OFFSET + z]),
        slabs[TO + slot],
    )
    end = push_descending(
        entries, exits, tables.children, WIDTH * node, state.stack_distances, state.stack, top
    )
    return end - 1


def visit_with_point(tables: Tables, state: TraversalState, slot: int, node: int, top: int) -> int:
    aabbs, slabs = tables.aabbs, state.slabs
    squares = simd_fill(WIDTH, 0.0)
    for axis in range(3):
        row, place = NODE_SIZE * node + WIDTH * axis, ROW * axis + slot
        below = simd_multiply_add(aabbs, row, slabs[place], slabs[NEAR_OFFSET + place])
        above = simd_multiply_add(aabbs, row + 3 * WIDTH, -slabs[place], slabs[FAR_OFFSET + place])
        squares = simd_add_squared_excess(squares, below, above)
    limits = simd_fill(WIDTH, slabs[TO + slot])
    end = push_descending(
        squares, limits, tables.children, WIDTH * node, state.stack_distances, state.stack, top
    )
    return end - 1
