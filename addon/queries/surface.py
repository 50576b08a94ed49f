"""A world-space ray against one record: where it crosses, and what the surface is like there."""

from typing import NamedTuple

from ..geometry.arguments import Array
from ..geometry.records import RECORD_SIZE
from ..kernels.precision import EPSILON
from ..kernels.shape import (
    OPEN_ENDS,
    Crossing,
    direction_in_frame,
    first_crossing,
    normal_at_hit,
    shape_span,
)
from ..kernels.span import Span
from ..kernels.triangle import triangle_crossing
from ..kernels.vector import (
    Frame,
    Vec3,
    largest_part,
    normal_to_world,
    point_at,
    scaled,
    to_local,
    unit_or,
)

# Hit positions are moved outward by this many roundings, which puts them outside the surface.
# A ray that leaves one outward then cannot meet the same shape.
POSITION_ROUNDINGS = 8.0
# Keeps that move above zero when every coordinate is zero. Its square must not underflow.
LEAST_REACH = 1e-90


class Placed(NamedTuple):
    """An unpacked record. A triangle has its corners in `frame`, and its normal in `extent`."""

    frame: Frame
    center: Vec3
    extent: Vec3
    kind: int
    caps: bool


def vector_at(table: Array, start: int) -> Vec3:
    return Vec3(table[start], table[start + 1], table[start + 2])


def put_vector(table: Array, start: int, v: Vec3) -> None:
    table[start], table[start + 1], table[start + 2] = v.x, v.y, v.z


def placed_shape(records: Array, index: int) -> Placed:
    start = index * RECORD_SIZE
    code = int(records[start + 15])
    return Placed(
        Frame(
            vector_at(records, start), vector_at(records, start + 4), vector_at(records, start + 8)
        ),
        Vec3(records[start + 3], records[start + 7], records[start + 11]),
        vector_at(records, start + 12),
        code & (OPEN_ENDS - 1),
        code < OPEN_ENDS,
    )


def local_point(shape: Placed, point: Vec3) -> Vec3:
    return to_local(shape.frame, point_at(point, shape.center, -1.0))


def cross_shape(
    shape: Placed, origin: Vec3, direction: Vec3, start: float
) -> tuple[Crossing, Span]:
    heading = direction_in_frame(shape.kind, shape.frame, direction)
    span = shape_span(shape.kind, shape.extent, local_point(shape, origin), heading)
    return first_crossing(span, shape.caps, start), span


def cross_triangle(triangle: Placed, origin: Vec3, direction: Vec3, start: float) -> Crossing:
    a, b, c = triangle.frame
    return triangle_crossing(a, b, c, triangle.extent, origin, direction, start)


def surface_at(
    shape: Placed, origin: Vec3, direction: Vec3, crossing: Crossing
) -> tuple[Vec3, Vec3]:
    """The world position and unit outward normal of a crossing by a unit direction."""
    frame = shape.frame
    heading = to_local(frame, direction)
    point = point_at(local_point(shape, origin), heading, crossing.t)
    local = normal_at_hit(shape.kind, shape.extent, point, heading, crossing)
    outward = normal_to_world(frame, local)
    normal = unit_or(outward, _facing(direction, crossing))

    # Each local coordinate is off by the roundings of what was summed to make it.
    reach = largest_part(origin) + crossing.t + largest_part(shape.center) + LEAST_REACH
    size = largest_part(shape.extent)
    error = (
        abs(local.x) * (largest_part(frame.row_x) * reach + size)
        + abs(local.y) * (largest_part(frame.row_y) * reach + size)
        + abs(local.z) * (largest_part(frame.row_z) * reach + size)
    )
    steepness = largest_part(outward)
    margin = POSITION_ROUNDINGS * EPSILON * error / steepness if steepness > 0.0 else 0.0
    return point_at(point_at(origin, direction, crossing.t), normal, margin), normal


def triangle_surface_at(
    triangle: Placed, origin: Vec3, direction: Vec3, crossing: Crossing
) -> tuple[Vec3, Vec3]:
    a, b, c = triangle.frame
    has_area = largest_part(triangle.extent) > 0.0
    normal = triangle.extent if has_area else _facing(direction, crossing)
    size = max(largest_part(a), largest_part(b), largest_part(c))
    margin = POSITION_ROUNDINGS * EPSILON * (largest_part(origin) + crossing.t + size)
    return point_at(point_at(origin, direction, crossing.t), normal, margin), normal


def _facing(direction: Vec3, crossing: Crossing) -> Vec3:
    return scaled(direction, 1.0 if crossing.backface else -1.0)
