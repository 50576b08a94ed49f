"""Walks a wave of rays or points through the tree. The same source runs compiled and uncompiled.

Each ray takes one step in turn. Steps of different rays do not depend on each other, so the
processor overlaps them, fetches their nodes ahead of time, and has almost no branch to guess.
"""

from collections.abc import Callable

from ..geometry.records import ENDLESS
from ..jit.simd import (
    WIDTH,
    add_squared_gaps,
    greatest,
    lanes_at,
    leading_lanes,
    least,
    prefetch,
    push_descending,
    scaled_lanes,
)
from ..kernels.vector import Vec3, largest_part, subtract
from .build import NODE_SIZE, PADDING, WORLD_PADDING
from .workspace import ROW, Tables, Walk

# Lies under each ray's stack. No node has the root as a child, so the number is free.
DONE = 0
ROOT = 0
# Smaller parts of a direction are raised to this, so that the slab test needs no infinity.
LEAST_PART = 1e-18
# The largest distance that the float32 box test is given.
BOX_REACH = 1e38
# No ray has left an endless box by this distance.
LATEST_START = 0.5 * ENDLESS
# How many places down the queue nodes are fetched.
LOOK_AHEAD = 8

# The rows of Walk.slabs: for each axis 1 / direction, and the offsets to the near and the far
# planes; then the range of distances still wanted.
NEAR_OFFSET = 3 * ROW
FAR_OFFSET = 6 * ROW
FROM = 9 * ROW
TO = 10 * ROW


def aim(walk: Walk, slot: int, middle: Vec3, origin: Vec3, direction: Vec3, start: float) -> None:
    """Readies a ray with a unit direction for the boxes, which are measured from `middle`."""
    relative, padding = from_middle(origin, middle)
    _aim_axis(walk, slot, 0, relative.x, direction.x, padding)
    _aim_axis(walk, slot, 1, relative.y, direction.y, padding)
    _aim_axis(walk, slot, 2, relative.z, direction.z, padding)
    walk.slabs[FROM + slot] = min(start, LATEST_START) * (1.0 - PADDING)


def stand(walk: Walk, slot: int, middle: Vec3, point: Vec3) -> None:
    """Readies a point for the boxes. Its distances in `walk` are squared."""
    relative, padding = from_middle(point, middle)
    for axis in range(3):
        walk.slabs[NEAR_OFFSET + axis * ROW + slot] = -relative[axis] - padding
        walk.slabs[FAR_OFFSET + axis * ROW + slot] = relative[axis] - padding


def from_middle(point: Vec3, middle: Vec3) -> tuple[Vec3, float]:
    """The point as the boxes see it, and how far float32 may move it."""
    relative = subtract(point, middle)
    return relative, PADDING * largest_part(relative) + WORLD_PADDING * largest_part(point)


def _aim_axis(
    walk: Walk, slot: int, axis: int, origin: float, direction: float, padding: float
) -> None:
    falling = direction < 0.0
    steepness = 1.0 / max(abs(direction), LEAST_PART)
    factor = -steepness if falling else steepness
    place = axis * ROW + slot
    walk.slabs[place] = factor
    walk.slabs[NEAR_OFFSET + place] = -origin * factor - padding * steepness
    walk.slabs[FAR_OFFSET + place] = -origin * factor + padding * steepness
    walk.near_rows[place] = WIDTH * (axis + 3 * falling)


def look_no_further(walk: Walk, slot: int, distance: float) -> None:
    walk.slabs[TO + slot] = min(distance, BOX_REACH) * (1.0 + PADDING)


def enter(
    tables: Tables,
    walk: Walk,
    slots: tuple[int, int],
    queued: int,
    node_count: int,
    stack_size: int,
    visit: Callable[..., int],
) -> int:
    """Queues a range of slots, which visit the first `node_count` nodes. Returns the new length."""
    shift = queued - slots[0]
    for slot in range(slots[0], slots[1]):
        walk.node_slots[slot + shift], walk.node_tops[slot + shift] = slot, slot * stack_size
    for node in range(node_count - 1, -1, -1):
        for slot in range(slots[0], slots[1]):
            top = walk.node_tops[slot + shift]
            walk.node_tops[slot + shift] = visit(tables, walk, slot, node, top + 1)
    return slots[1] + shift


def walk_to_shapes(
    tables: Tables, walk: Walk, node_count: int, shape_count: int, visit: Callable[..., int]
) -> int:
    """Steps the rays at nodes until each is done or at a shape. Returns how many are at shapes.

    `visit` replaces the node at stack[top] with the children worth a look, and returns the top.
    """
    while node_count > 0:
        for place in range(node_count):
            coming = walk.nodes[place + LOOK_AHEAD]
            prefetch(tables.boxes, NODE_SIZE * coming)
            prefetch(tables.boxes, NODE_SIZE * coming + 2 * WIDTH)
            prefetch(tables.boxes, NODE_SIZE * coming + 4 * WIDTH)
            prefetch(tables.children, WIDTH * coming)
            walk.node_tops[place] = visit(
                tables, walk, walk.node_slots[place], walk.nodes[place], walk.node_tops[place]
            )
        node_count, shape_count = requeue(walk, node_count, shape_count)
    return shape_count


def leave_shapes(walk: Walk, count: int) -> tuple[int, int]:
    """Moves the rays at shapes on. Returns how many then wait at nodes and at shapes."""
    for place in range(count):
        slot = walk.shape_slots[place]
        walk.node_slots[place], walk.node_tops[place] = slot, walk.tops[slot]
    return requeue(walk, count, 0)


def drop_beyond(walk: Walk, slot: int, distance: float, stack_size: int) -> None:
    """Clears what lies beyond a hit from the ray's stack, so that no step has to check."""
    look_no_further(walk, slot, distance)
    start = kept = slot * stack_size + 1
    end = walk.tops[slot] + 1
    while start < end:
        keys = lanes_at(walk.stack_distances, start)
        limits = leading_lanes(end - start, walk.slabs[TO + slot])
        kept = push_descending(
            keys, limits, walk.stack, start, walk.stack_distances, walk.stack, kept
        )
        start += WIDTH
    walk.tops[slot] = kept - 1


def give_up(walk: Walk, slot: int, stack_size: int) -> None:
    walk.tops[slot] = slot * stack_size


def requeue(walk: Walk, length: int, shape_count: int) -> tuple[int, int]:
    """Sorts the node queue by what each ray meets next. Returns the two queues' lengths.

    This is a loop of its own because loads can be held up by an earlier store whose address is
    not known yet, which would chain each ray's step to the one before.
    """
    node_count = 0
    for place in range(length):
        slot, top = walk.node_slots[place], walk.node_tops[place]
        child = walk.stack[top]
        walk.node_slots[node_count], walk.node_tops[node_count] = slot, top
        walk.nodes[node_count] = child
        walk.shape_slots[shape_count], walk.shape_tops[shape_count] = slot, top
        node_count += child > DONE
        shape_count += child < DONE
    return node_count, shape_count


def visit_with_ray(tables: Tables, walk: Walk, slot: int, node: int, top: int) -> int:
    boxes, slabs, start = tables.boxes, walk.slabs, NODE_SIZE * node
    x, y, z = slot, ROW + slot, 2 * ROW + slot
    row_x, row_y, row_z = walk.near_rows[x], walk.near_rows[y], walk.near_rows[z]
    entries = greatest(
        scaled_lanes(boxes, start + row_x, slabs[x], slabs[NEAR_OFFSET + x]),
        scaled_lanes(boxes, start + row_y, slabs[y], slabs[NEAR_OFFSET + y]),
        scaled_lanes(boxes, start + row_z, slabs[z], slabs[NEAR_OFFSET + z]),
        slabs[FROM + slot],
    )
    exits = least(
        scaled_lanes(boxes, start + 3 * WIDTH - row_x, slabs[x], slabs[FAR_OFFSET + x]),
        scaled_lanes(boxes, start + 5 * WIDTH - row_y, slabs[y], slabs[FAR_OFFSET + y]),
        scaled_lanes(boxes, start + 7 * WIDTH - row_z, slabs[z], slabs[FAR_OFFSET + z]),
        slabs[TO + slot],
    )
    end = push_descending(
        entries, exits, tables.children, WIDTH * node, walk.stack_distances, walk.stack, top
    )
    return end - 1


def visit_with_point(tables: Tables, walk: Walk, slot: int, node: int, top: int) -> int:
    boxes, slabs = tables.boxes, walk.slabs
    squares = leading_lanes(WIDTH, 0.0)
    for axis in range(3):
        row, place = NODE_SIZE * node + WIDTH * axis, ROW * axis + slot
        below = scaled_lanes(boxes, row, 1.0, slabs[NEAR_OFFSET + place])
        above = scaled_lanes(boxes, row + 3 * WIDTH, -1.0, slabs[FAR_OFFSET + place])
        squares = add_squared_gaps(squares, below, above)
    limits = leading_lanes(WIDTH, slabs[TO + slot])
    end = push_descending(
        squares, limits, tables.children, WIDTH * node, walk.stack_distances, walk.stack, top
    )
    return end - 1
