"""Entry point search (Reshetov, Soupikov and Hurley) for coherent rays, such as a camera's.

The frustum that bounds a packet of rays traverses the BVH once, to find its entry nodes: the leaves
that it meets, nearest first, and then the inner nodes that it had no room to open. Those are packed
into wide nodes, and each ray starts from them and not from the root. Runs compiled or not.
"""

from ..geometry.arrays import Float64Array
from ..geometry.records import ENDLESS, read_record, vector_at
from ..jit.simd import (
    PACKET,
    WIDTH,
    push_descending,
    simd_fill,
    simd_max,
    simd_min,
    simd_multiply_add,
    vector_bounds,
)
from ..kernels.vector import Vec3, largest_part, length_of, point_at, scaled, subtract
from .build import NODE_SIZE, PADDING, WORLD_PADDING
from .frustum_culling import SLACK, BoundingCone, misses_shape
from .leaves import QUEUE_BITS
from .traversal import AABB_REACH, LEAST_PART, to_bvh_space
from .workspace import FIRST_RECORD, MAX_ENTRY_NODES, ROOT, Frustum, Rays, Tables

# Rays are coherent if their directions differ by this share, and their origins by this share of
# the scene. A wider frustum would cost more than it saves.
WIDEST_ANGLE = 0.25
WIDEST_SHARE = 0.125
NO_FRUSTUM = -1
# Directions that are shorter, or longer than its inverse, lose digits when scaled.
LEAST_LENGTH = 1e-300

# `Frustum.planes` has a factor and an offset for the near limit and for the far one that each of an
# AABB's six planes puts on the distance.
PLANE_SIZE = 4


def scene_width(tables: Tables) -> float:
    width, root = 0.0, NODE_SIZE * tables.top[ROOT]
    for axis in range(3):
        low, high = ENDLESS, -ENDLESS
        for place in range(root + WIDTH * axis, root + WIDTH * axis + WIDTH):
            low, high = min(low, tables.aabbs[place]), max(high, tables.aabbs[place + 3 * WIDTH])
        width = max(width, high - low)
    return width


def find_entry_nodes(tables: Tables, rays: Rays, frustum: Frustum, first: int, width: float) -> int:
    """How many wide nodes of `frustum` the PACKET rays from `first` start at, or NO_FRUSTUM."""
    origins, directions = _bounds(rays.origins, first), _bounds(rays.directions, first)
    if not _is_narrow(origins, directions, width):
        return NO_FRUSTUM

    # The frustum's unit of length is the directions' longest part, and no ray is slower than this.
    per_length, reach = 1.0 / _longest(directions), rays.max_distance[first]
    directions = scaled(directions[0], per_length), scaled(directions[1], per_length)
    for ray in range(first + 1, first + (PACKET if reach < AABB_REACH else 0)):
        reach = max(reach, rays.max_distance[ray])
    reach = min(reach / (1.0 - WIDEST_ANGLE), AABB_REACH) * (1.0 + PADDING)
    low, low_padding = to_bvh_space(origins[0], vector_at(tables.origin, 0))
    high, high_padding = to_bvh_space(origins[1], vector_at(tables.origin, 0))
    padding = max(low_padding, high_padding)
    for axis in range(3):
        _set_plane(frustum, axis, 1.0, high[axis] + padding, directions[1][axis])
        _set_plane(frustum, axis + 3, -1.0, padding - low[axis], -directions[0][axis])
    count = _traverse_frustum(tables, frustum, reach)
    if 0 < count <= WIDTH:
        count = _cull_leaves(tables, frustum, count, _bounding_cone(origins, directions))
    return _lay_out(tables, frustum, count)


def _bounds(vectors: Float64Array, first: int) -> tuple[Vec3, Vec3]:
    extremes = vector_bounds(vectors, 3 * first)
    return Vec3(extremes[0], extremes[1], extremes[2]), Vec3(extremes[3], extremes[4], extremes[5])


def _longest(bounds: tuple[Vec3, Vec3]) -> float:
    return max(largest_part(bounds[0]), largest_part(bounds[1]))


def _is_narrow(origins: tuple[Vec3, Vec3], directions: tuple[Vec3, Vec3], width: float) -> bool:
    spread = largest_part(subtract(directions[1], directions[0]))
    apart = largest_part(subtract(origins[1], origins[0]))
    is_aligned = spread + LEAST_LENGTH < WIDEST_ANGLE * _longest(directions) < 1.0 / LEAST_LENGTH
    return is_aligned and apart <= WIDEST_SHARE * width


def _set_plane(frustum: Frustum, row: int, sign: float, lead: float, speed: float) -> None:
    """The frustum's side is past a plane where lead + speed * t >= sign * plane."""
    is_near, start = speed >= 0.0, PLANE_SIZE * row
    per_speed = 1.0 / max(speed, LEAST_PART) if is_near else 1.0 / min(speed, -LEAST_PART)
    factor, offset = sign * per_speed, -lead * per_speed
    frustum.planes[start], frustum.planes[start + 1] = (factor, offset) if is_near else (0.0, 0.0)
    frustum.planes[start + 2], frustum.planes[start + 3] = (
        (0.0, AABB_REACH) if is_near else (factor, offset)
    )


def _traverse_frustum(tables: Tables, frustum: Frustum, reach: float) -> int:
    """Fills `frustum.entry_nodes` with places in the BVH's `children`, and returns how many."""
    count, top, node, planes = 0, 0, tables.top[ROOT], frustum.planes
    while node >= 0:
        entries, exits = simd_fill(WIDTH, 0.0), simd_fill(WIDTH, reach)
        for row in range(6):
            start, at = NODE_SIZE * node + WIDTH * row, PLANE_SIZE * row
            near = simd_multiply_add(tables.aabbs, start, planes[at], planes[at + 1])
            far = simd_multiply_add(tables.aabbs, start, planes[at + 2], planes[at + 3])
            entries, exits = simd_max(near, near, entries, 0.0), simd_min(far, far, exits, reach)
        for lane in range(WIDTH):
            frustum.places[lane] = WIDTH * node + lane
        top = push_descending(
            entries, exits, frustum.places, 0, frustum.stack_distances, frustum.stack, top
        )
        node = -1
        while top > 0 and node < 0:
            top -= 1
            has_room = count + top + WIDTH <= MAX_ENTRY_NODES
            node = tables.children[frustum.stack[top]] if has_room else -1
            frustum.entry_nodes[count] = frustum.stack[top]
            count += node < 0
    return count


def _bounding_cone(origins: tuple[Vec3, Vec3], directions: tuple[Vec3, Vec3]) -> BoundingCone:
    low, high = directions
    apart, spread = subtract(origins[1], origins[0]), subtract(high, low)
    return BoundingCone(
        point_at(origins[0], apart, 0.5),
        point_at(low, spread, 0.5),
        0.5 * length_of(apart) + WORLD_PADDING * largest_part(origins[0]),
        0.5 * length_of(spread) + SLACK,
    )


def _cull_leaves(tables: Tables, frustum: Frustum, count: int, cone: BoundingCone) -> int:
    """Few entry nodes mean shapes that are large in the picture, and so AABBs with much room."""
    origin, kept = subtract(cone.origin, vector_at(tables.origin, 0)), 0
    for place in range(count):
        entry = frustum.entry_nodes[place]
        child, side = tables.children[entry], _first_side(entry)
        frustum.entry_nodes[kept] = entry
        kept += 1
        if child < 0:
            farthest = 0.0
            for row in range(6):
                farthest = max(farthest, abs(tables.aabbs[side + WIDTH * row] - origin[row % 3]))
            latest = (farthest + cone.radius) / (1.0 - WIDEST_ANGLE)
            shape = read_record(tables.records, tables.top[FIRST_RECORD] + (~child >> QUEUE_BITS))
            kept -= misses_shape(shape, cone, cone.radius + latest * cone.spread)
    return kept


def _lay_out(tables: Tables, frustum: Frustum, count: int) -> int:
    node_count = (count + WIDTH - 1) // WIDTH
    for node in range(node_count):
        for place in range(3 * WIDTH):
            frustum.aabbs[NODE_SIZE * node + place] = ENDLESS
            frustum.aabbs[NODE_SIZE * node + 3 * WIDTH + place] = -ENDLESS
    for place in range(count):
        source, target = _first_side(frustum.entry_nodes[place]), _first_side(place)
        frustum.children[place] = tables.children[frustum.entry_nodes[place]]
        for row in range(6):
            frustum.aabbs[target + WIDTH * row] = tables.aabbs[source + WIDTH * row]
    return node_count


def _first_side(place: int) -> int:
    lane = place & WIDTH - 1
    return 6 * (place - lane) + lane
