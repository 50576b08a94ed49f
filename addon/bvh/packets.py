"""Lets neighbouring rays, such as a camera's, share their way down the tree.

The beam that holds a packet of rays walks the tree once. It leaves a *cut*: the shapes that it
meets, nearest first, and then the branches that it had no room to open. The cut is laid out as
nodes, and each ray starts from those and not from the root. Runs compiled and uncompiled.
"""

from ..geometry.arguments import Array
from ..geometry.records import ENDLESS, read_record, vector_at
from ..jit.simd import (
    PACKET,
    WIDTH,
    greatest,
    leading_lanes,
    least,
    push_descending,
    scaled_lanes,
    vector_bounds,
)
from ..kernels.vector import Vec3, largest_part, length_of, point_at, scaled, subtract
from .build import NODE_SIZE, PADDING, WORLD_PADDING
from .frustum_culling import SLACK, Axis, passes_by
from .leaves import QUEUE_BITS
from .traversal import BOX_REACH, LEAST_PART, ROOT, from_middle
from .workspace import CUT_SIZE, Beam, Rays, Tables

# Rays are neighbours if their directions differ by this share, and their origins by this share of
# the scene. The cut of a wider beam would cost more than it saves.
WIDEST_ANGLE = 0.25
WIDEST_SHARE = 0.125
NO_CUT = -1
# Directions that are shorter, or longer than its inverse, lose digits when scaled.
LEAST_LENGTH = 1e-300

# `Beam.planes` has a factor and an offset for the near limit and for the far one that each of a
# box's six planes puts on the distance.
PLANE_SIZE = 4


def scene_width(tables: Tables) -> float:
    width = 0.0
    for axis in range(3):
        low, high = ENDLESS, -ENDLESS
        for place in range(WIDTH * axis, WIDTH * axis + WIDTH):
            low, high = min(low, tables.boxes[place]), max(high, tables.boxes[place + 3 * WIDTH])
        width = max(width, high - low)
    return width


def cut_for_packet(tables: Tables, rays: Rays, beam: Beam, first: int, width: float) -> int:
    """How many nodes of `beam` the PACKET rays from `first` start at, or NO_CUT."""
    origins, directions = _bounds(rays.origins, first), _bounds(rays.directions, first)
    if not _is_narrow(origins, directions, width):
        return NO_CUT

    # The beam's unit of length is the directions' longest part, and no ray is slower than this.
    per_length, reach = 1.0 / _longest(directions), rays.max_distance[first]
    directions = scaled(directions[0], per_length), scaled(directions[1], per_length)
    for ray in range(first + 1, first + (PACKET if reach < BOX_REACH else 0)):
        reach = max(reach, rays.max_distance[ray])
    reach = min(reach / (1.0 - WIDEST_ANGLE), BOX_REACH) * (1.0 + PADDING)
    low, low_padding = from_middle(origins[0], vector_at(tables.origin, 0))
    high, high_padding = from_middle(origins[1], vector_at(tables.origin, 0))
    padding = max(low_padding, high_padding)
    for axis in range(3):
        _set_plane(beam, axis, 1.0, high[axis] + padding, directions[1][axis])
        _set_plane(beam, axis + 3, -1.0, padding - low[axis], -directions[0][axis])
    count = _walk(tables, beam, reach)
    if 0 < count <= WIDTH:
        count = _drop_passed(tables, beam, count, _axis(origins, directions))
    return _lay_out(tables, beam, count)


def _bounds(vectors: Array, first: int) -> tuple[Vec3, Vec3]:
    extremes = vector_bounds(vectors, 3 * first)
    return Vec3(extremes[0], extremes[1], extremes[2]), Vec3(extremes[3], extremes[4], extremes[5])


def _longest(bounds: tuple[Vec3, Vec3]) -> float:
    return max(largest_part(bounds[0]), largest_part(bounds[1]))


def _is_narrow(origins: tuple[Vec3, Vec3], directions: tuple[Vec3, Vec3], width: float) -> bool:
    spread = largest_part(subtract(directions[1], directions[0]))
    apart = largest_part(subtract(origins[1], origins[0]))
    is_aligned = spread + LEAST_LENGTH < WIDEST_ANGLE * _longest(directions) < 1.0 / LEAST_LENGTH
    return is_aligned and apart <= WIDEST_SHARE * width


def _set_plane(beam: Beam, row: int, sign: float, lead: float, speed: float) -> None:
    """The beam's side is past a plane where lead + speed * t >= sign * plane."""
    is_near, start = speed >= 0.0, PLANE_SIZE * row
    per_speed = 1.0 / max(speed, LEAST_PART) if is_near else 1.0 / min(speed, -LEAST_PART)
    factor, offset = sign * per_speed, -lead * per_speed
    beam.planes[start], beam.planes[start + 1] = (factor, offset) if is_near else (0.0, 0.0)
    beam.planes[start + 2], beam.planes[start + 3] = (
        (0.0, BOX_REACH) if is_near else (factor, offset)
    )


def _walk(tables: Tables, beam: Beam, reach: float) -> int:
    """Fills `beam.cut` with places in the tree's `children`, and returns how many."""
    count, top, node = 0, 0, ROOT
    while node >= 0:
        entries, exits = leading_lanes(WIDTH, 0.0), leading_lanes(WIDTH, reach)
        for row in range(6):
            start, at = NODE_SIZE * node + WIDTH * row, PLANE_SIZE * row
            near = scaled_lanes(tables.boxes, start, beam.planes[at], beam.planes[at + 1])
            far = scaled_lanes(tables.boxes, start, beam.planes[at + 2], beam.planes[at + 3])
            entries, exits = greatest(near, near, entries, 0.0), least(far, far, exits, reach)
        for lane in range(WIDTH):
            beam.places[lane] = WIDTH * node + lane
        top = push_descending(entries, exits, beam.places, 0, beam.stack_distances, beam.stack, top)
        node = -1
        while top > 0 and node < 0:
            top -= 1
            node = tables.children[beam.stack[top]] if count + top + WIDTH <= CUT_SIZE else -1
            beam.cut[count] = beam.stack[top]
            count += node < 0
    return count


def _axis(origins: tuple[Vec3, Vec3], directions: tuple[Vec3, Vec3]) -> Axis:
    low, high = directions
    apart, spread = subtract(origins[1], origins[0]), subtract(high, low)
    return Axis(
        point_at(origins[0], apart, 0.5),
        point_at(low, spread, 0.5),
        0.5 * length_of(apart) + WORLD_PADDING * largest_part(origins[0]),
        0.5 * length_of(spread) + SLACK,
    )


def _drop_passed(tables: Tables, beam: Beam, count: int, axis: Axis) -> int:
    """A short cut means shapes that are large in the picture, and so boxes with much room."""
    origin, kept = subtract(axis.origin, vector_at(tables.origin, 0)), 0
    for place in range(count):
        child, side = tables.children[beam.cut[place]], _first_side(beam.cut[place])
        beam.cut[kept] = beam.cut[place]
        kept += 1
        if child < 0:
            farthest = 0.0
            for row in range(6):
                farthest = max(farthest, abs(tables.boxes[side + WIDTH * row] - origin[row % 3]))
            latest = (farthest + axis.radius) / (1.0 - WIDEST_ANGLE)
            shape = read_record(tables.records, ~child >> QUEUE_BITS)
            kept -= passes_by(shape, axis, axis.radius + latest * axis.spread)
    return kept


def _lay_out(tables: Tables, beam: Beam, count: int) -> int:
    node_count = (count + WIDTH - 1) // WIDTH
    for node in range(node_count):
        for place in range(3 * WIDTH):
            beam.boxes[NODE_SIZE * node + place] = ENDLESS
            beam.boxes[NODE_SIZE * node + 3 * WIDTH + place] = -ENDLESS
    for place in range(count):
        source, target = _first_side(beam.cut[place]), _first_side(place)
        beam.children[place] = tables.children[beam.cut[place]]
        for row in range(6):
            beam.boxes[target + WIDTH * row] = tables.boxes[source + WIDTH * row]
    return node_count


def _first_side(place: int) -> int:
    lane = place & WIDTH - 1
    return 6 * (place - lane) + lane
