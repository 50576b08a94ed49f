"""A world-space ray against one record: where it crosses, and what the surface is like there."""

from ..kernels.crossing import Crossing, facing_normal, first_crossing
from ..kernels.precision import EPSILON
from ..kernels.shape import PlacedShape, local_point
from ..kernels.span import Span
from ..kernels.triangle import triangle_crossing
from ..kernels.vector import Vec3, largest_part, normal_to_world, point_at, to_local, unit_or
from ..kinds.rays import normal_at_hit, shape_span, to_local_direction

# Hit positions are moved outward by this many roundings, which puts them outside the surface.
# A ray that leaves one outward then cannot meet the same shape.
POSITION_ROUNDINGS = 8.0
# Keeps that move above zero when every coordinate is zero. Its square must not underflow.
LEAST_REACH = 1e-90


def cross_shape(
    shape: PlacedShape, origin: Vec3, direction: Vec3, start: float
) -> tuple[Crossing, Span]:
    heading = to_local_direction(shape.kind, shape.basis, direction)
    span = shape_span(shape.kind, shape.extent, local_point(shape, origin), heading)
    return first_crossing(span, shape.caps, start), span


def cross_triangle(triangle: PlacedShape, origin: Vec3, direction: Vec3, start: float) -> Crossing:
    a, b, c = triangle.basis
    return triangle_crossing(a, b, c, triangle.extent, origin, direction, start)


def surface_at(
    shape: PlacedShape, origin: Vec3, direction: Vec3, crossing: Crossing
) -> tuple[Vec3, Vec3]:
    """The world position and unit outward normal of a crossing by a unit direction."""
    basis = shape.basis
    heading = to_local(basis, direction)
    point = point_at(local_point(shape, origin), heading, crossing.t)
    local = normal_at_hit(shape.kind, shape.extent, point, heading, crossing)
    outward = normal_to_world(basis, local)
    normal = unit_or(outward, facing_normal(direction, crossing))

    # Each local coordinate is off by the roundings of what was summed to make it.
    reach = largest_part(origin) + crossing.t + largest_part(shape.center) + LEAST_REACH
    size = largest_part(shape.extent)
    error = (
        abs(local.x) * (largest_part(basis.row_x) * reach + size)
        + abs(local.y) * (largest_part(basis.row_y) * reach + size)
        + abs(local.z) * (largest_part(basis.row_z) * reach + size)
    )
    steepness = largest_part(outward)
    margin = POSITION_ROUNDINGS * EPSILON * error / steepness if steepness > 0.0 else 0.0
    return point_at(point_at(origin, direction, crossing.t), normal, margin), normal


def triangle_surface_at(
    triangle: PlacedShape, origin: Vec3, direction: Vec3, crossing: Crossing
) -> tuple[Vec3, Vec3]:
    a, b, c = triangle.basis
    has_area = largest_part(triangle.extent) > 0.0
    normal = triangle.extent if has_area else facing_normal(direction, crossing)
    size = max(largest_part(a), largest_part(b), largest_part(c))
    margin = POSITION_ROUNDINGS * EPSILON * (largest_part(origin) + crossing.t + size)
    return point_at(point_at(origin, direction, crossing.t), normal, margin), normal
