"""Walks rays through the tree. The same source runs compiled and uncompiled.

A wave of rays advances together, one step each in turn. Steps of different rays do not depend on
each other, so the processor overlaps them, and sorting the rays into those at a node and those at
a shape leaves it almost no branch to guess. All arrays are flat.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from ..kernels.precision import FAR
from ..kernels.shape import Crossing
from ..kernels.vector import Vec3, largest_part, point_at, unit_or
from .arguments import MAX_MAGNITUDE, Array
from .bvh import NODE_SIZE, PADDING, WORLD_PADDING
from .lanes import WIDTH, greatest, least, push_descending, scaled_lanes
from .surface import cross_shape, placed_shape, put_vector, surface_at, vector_at

WAVE = 128
# Lies under each ray's stack. No node has the root as a child, so the number is free.
DONE = 0
# Smaller parts of a direction are raised to this, so that the slab test needs no infinity.
LEAST_PART = 1e-18
# The largest distance that the float32 box test is given.
BOX_REACH = 1e38

# A ray's entry in Wave.slabs: for each axis 1 / direction and the offsets to the near and far
# planes; then the range of distances still wanted.
SLAB_SIZE = 16
NEAR_OFFSET = 3
FAR_OFFSET = 6
FROM = 9
TO = 10


class Tables(NamedTuple):
    origin: Array
    boxes: Array
    children: Array
    records: Array
    enabled: Array  # a flag for each shape, or empty for all


class Rays(NamedTuple):
    origins: Array
    directions: Array
    min_distance: Array
    max_distance: Array


class Results(NamedTuple):
    hit: Array
    distance: Array
    position: Array
    normal: Array
    backface: Array
    shape: Array


class Wave(NamedTuple):
    """Working memory, with an entry or a run of entries for each ray of a wave."""

    directions: Array  # at unit length
    slabs: Array
    near_rows: Array  # for each axis, where a node keeps the planes that the ray meets first
    faces: Array
    tops: Array  # the ray's next node or shape is at stack[top]
    stack: Array
    stack_distances: Array
    at_nodes: Array
    at_shapes: Array
    following: Array  # the next node or shape of each ray of the queue in hand


def new_wave(ray_count: int, tree_depth: int) -> Wave:
    count = min(ray_count, WAVE)
    # An odd number of cache lines a stack keeps the stacks out of each other's cache sets.
    stack_size = (((WIDTH - 1) * tree_depth + WIDTH + 2) // 16 + 1 | 1) * 16
    return Wave(
        np.empty(3 * count),
        np.empty(SLAB_SIZE * count, np.float32),
        np.empty(4 * count, np.uint8),
        np.empty(count, np.uint8),
        np.empty(count, np.uint32),
        np.empty(stack_size * count, np.int32),
        np.empty(stack_size * count, np.float32),
        np.empty(count + 1, np.uint32),
        np.empty(count + 1, np.uint32),
        np.empty(count, np.int32),
    )


def cast_rays(tables: Tables, rays: Rays, results: Results, wave: Wave) -> bool:
    """Fills in the first hit of every ray. Stops and returns False at a ray that is not valid."""
    total = len(results.hit)
    for first in range(0, total, WAVE):
        count = min(WAVE, total - first)
        for slot in range(count):
            if not _start(tables, rays, results, wave, first + slot, slot):
                return False

        node_count = count
        while node_count > 0:
            for place in range(node_count):
                wave.following[place] = _visit_node(tables, wave, wave.at_nodes[place])
            node_count, shape_count = _requeue(wave, wave.at_nodes, node_count, 0)
            while shape_count > 0:
                for place in range(shape_count):
                    slot = wave.at_shapes[place]
                    _visit_shape(tables, rays, results, wave, first + slot, slot)
                    wave.following[place] = wave.stack[wave.tops[slot]]
                node_count, shape_count = _requeue(wave, wave.at_shapes, shape_count, node_count)

        for slot in range(count):
            _finish(tables, rays, results, wave, first + slot, slot)
    return True


def _stack_bottom(wave: Wave, slot: int) -> int:
    return slot * (len(wave.stack) // len(wave.tops))


def _start(tables: Tables, rays: Rays, results: Results, wave: Wave, ray: int, slot: int) -> bool:
    origin, given = vector_at(rays.origins, 3 * ray), vector_at(rays.directions, 3 * ray)
    start, stop = rays.min_distance[ray], rays.max_distance[ray]
    for axis in range(3):
        if not (abs(origin[axis]) <= MAX_MAGNITUDE and abs(given[axis]) < inf):
            return False
    if not (largest_part(given) > 0.0 and 0.0 <= start < inf and start <= stop):
        return False

    direction = unit_or(given, given)
    put_vector(wave.directions, 3 * slot, direction)
    relative = point_at(origin, vector_at(tables.origin, 0), -1.0)
    padding = PADDING * largest_part(relative) + WORLD_PADDING * largest_part(origin)
    slab = SLAB_SIZE * slot
    for axis in range(3):
        falling = direction[axis] < 0.0
        steepness = 1.0 / max(abs(direction[axis]), LEAST_PART)
        factor = -steepness if falling else steepness
        wave.slabs[slab + axis] = factor
        wave.slabs[slab + NEAR_OFFSET + axis] = -relative[axis] * factor - padding * steepness
        wave.slabs[slab + FAR_OFFSET + axis] = -relative[axis] * factor + padding * steepness
        wave.near_rows[4 * slot + axis] = WIDTH * (axis + 3 * falling)
    wave.slabs[slab + FROM] = min(start, BOX_REACH) * (1.0 - PADDING)
    _look_no_further(wave, slot, stop)

    bottom = _stack_bottom(wave, slot)
    wave.stack[bottom], wave.stack[bottom + 1] = DONE, 0
    wave.tops[slot] = bottom + 1
    wave.at_nodes[slot] = slot
    results.distance[ray], results.shape[ray] = min(stop, 0.5 * FAR), -1
    return True


def _look_no_further(wave: Wave, slot: int, distance: float) -> None:
    wave.slabs[SLAB_SIZE * slot + TO] = min(distance, BOX_REACH) * (1.0 + PADDING)


def _requeue(wave: Wave, queue: Array, length: int, node_count: int) -> tuple[int, int]:
    """Lines rays up for their next step. Returns how many wait at nodes and at shapes.

    This is a loop of its own because loads can be held up by an earlier store whose address is
    not known yet, which would chain each ray's step to the one before.
    """
    shape_count = 0
    for place in range(length):
        slot, following = queue[place], wave.following[place]
        wave.at_nodes[node_count], wave.at_shapes[shape_count] = slot, slot
        node_count += following > DONE
        shape_count += following < DONE
    return node_count, shape_count


def _visit_node(tables: Tables, wave: Wave, slot: int) -> int:
    """Replaces the node on top of the stack with the children that the ray meets, nearest last."""
    top = wave.tops[slot]
    node = wave.stack[top]
    boxes, slabs = tables.boxes, wave.slabs
    start, slab = NODE_SIZE * node, SLAB_SIZE * slot
    row_x, row_y = wave.near_rows[4 * slot], wave.near_rows[4 * slot + 1]
    row_z = wave.near_rows[4 * slot + 2]
    x, y, z = slabs[slab], slabs[slab + 1], slabs[slab + 2]
    entries = greatest(
        scaled_lanes(boxes, start + row_x, x, slabs[slab + NEAR_OFFSET]),
        scaled_lanes(boxes, start + row_y, y, slabs[slab + NEAR_OFFSET + 1]),
        scaled_lanes(boxes, start + row_z, z, slabs[slab + NEAR_OFFSET + 2]),
        slabs[slab + FROM],
    )
    exits = least(
        scaled_lanes(boxes, start + 3 * WIDTH - row_x, x, slabs[slab + FAR_OFFSET]),
        scaled_lanes(boxes, start + 5 * WIDTH - row_y, y, slabs[slab + FAR_OFFSET + 1]),
        scaled_lanes(boxes, start + 7 * WIDTH - row_z, z, slabs[slab + FAR_OFFSET + 2]),
        slabs[slab + TO],
    )
    end = push_descending(
        entries, exits, tables.children, WIDTH * node, wave.stack_distances, wave.stack, top
    )
    wave.tops[slot] = end - 1
    return int(wave.stack[np.uint32(end - 1)])


def _visit_shape(
    tables: Tables, rays: Rays, results: Results, wave: Wave, ray: int, slot: int
) -> None:
    top = wave.tops[slot]
    index = ~wave.stack[top]
    wave.tops[slot] = top - 1
    if len(tables.enabled) > 0 and not tables.enabled[index]:
        return
    crossing = cross_shape(
        placed_shape(tables.records, index),
        vector_at(rays.origins, 3 * ray),
        vector_at(wave.directions, 3 * slot),
        rays.min_distance[ray],
    )
    # The lowest index wins a tie, so that the answer does not depend on the tree.
    best = results.distance[ray]
    if crossing.t > best or (crossing.t == best and 0 <= results.shape[ray] < index):
        return
    results.distance[ray], results.shape[ray] = crossing.t, index
    results.backface[ray], wave.faces[slot] = crossing.backface, crossing.face
    _look_no_further(wave, slot, crossing.t)

    # Drop what lies beyond the hit now, so that no step has to check.
    kept = _stack_bottom(wave, slot) + 1
    for place in range(kept, top):
        distance = wave.stack_distances[place]
        wave.stack[kept], wave.stack_distances[kept] = wave.stack[place], distance
        kept += distance <= wave.slabs[SLAB_SIZE * slot + TO]
    wave.tops[slot] = kept - 1


def _finish(tables: Tables, rays: Rays, results: Results, wave: Wave, ray: int, slot: int) -> None:
    index = results.shape[ray]
    results.hit[ray] = index >= 0
    if index < 0:
        results.distance[ray], results.backface[ray] = inf, False
        position, normal = Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0)
    else:
        position, normal = surface_at(
            placed_shape(tables.records, index),
            vector_at(rays.origins, 3 * ray),
            vector_at(wave.directions, 3 * slot),
            Crossing(results.distance[ray], int(wave.faces[slot]), results.backface[ray]),
        )
    put_vector(results.position, 3 * ray, position)
    put_vector(results.normal, 3 * ray, normal)
