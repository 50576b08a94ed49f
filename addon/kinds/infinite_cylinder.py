"""A cylinder with no ends. Its length is that of its stand-in."""

from math import sqrt

from ..kernels.crossing import Crossing, facing_normal
from ..kernels.distance.affine import closest_on_affine_wall
from ..kernels.distance.closed_form import (
    ClosestPoint,
    closest_on_plane,
    on_side,
    revolved,
    to_half_plane,
)
from ..kernels.precision import EPSILON
from ..kernels.shape import PlacedShape
from ..kernels.span import WALL, Span, is_empty, no_span, quotient
from ..kernels.vector import (
    Basis,
    Vec3,
    dot_of_sizes,
    dot_product,
    largest_part,
    point_at,
    to_local,
    unit_or,
)
from ..kernels.wall import wall_span
from .kind import DISC, Kind

# Turning a ray that is parallel to the axis into local space tilts it by up to this much.
PARALLEL_ROUNDINGS = 4.0


def infinite_cylinder_direction(basis: Basis, direction: Vec3) -> Vec3:
    """`to_local`, but a ray along the axis stays along it and so never meets the wall."""
    local = to_local(basis, direction)
    noise_x = PARALLEL_ROUNDINGS * EPSILON * dot_of_sizes(basis.row_x, direction)
    noise_y = PARALLEL_ROUNDINGS * EPSILON * dot_of_sizes(basis.row_y, direction)
    if abs(local.x) <= noise_x and abs(local.y) <= noise_y:
        return Vec3(0.0, 0.0, local.z)
    return local


def infinite_cylinder_span(extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    sideways = max(abs(direction.x), abs(direction.y))
    # Solving for the sideways travel keeps the squares of a slight tilt from underflowing.
    speed = sideways if sideways > 0.0 else 1.0
    span = wall_span(origin, Vec3(direction.x / speed, direction.y / speed, 0.0), extent.x, 0.0)
    if is_empty(span):
        return no_span()
    return Span(quotient(span.entry, speed), quotient(span.exit, speed), WALL, WALL)


def infinite_cylinder_normal(extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    # A wall that is thinner than a rounding has its points on the axis. The ray tells the side.
    outward = facing_normal(direction, hit) if point.x == 0.0 and point.y == 0.0 else point
    return Vec3(outward.x, outward.y, 0.0)


def closest_on_infinite_cylinder(extent: Vec3, _caps: bool, point: Vec3) -> ClosestPoint:
    flat, sideways = to_half_plane(point)
    return revolved(closest_on_plane(flat, Vec3(extent.x, 0.0, 0.0), Vec3(1.0, 0.0, 0.0)), sideways)


def closest_on_affine_infinite_cylinder(
    shape: PlacedShape, axes: Basis, point: Vec3
) -> ClosestPoint:
    """Seen along its axis it is an ellipse: a wall of no length, with the point beside it."""
    local, radius = to_local(shape.basis, point), shape.extent.x
    along = unit_or(axes.row_z, axes.row_z)
    beside = _across(point, along)
    ellipse = Basis(_across(axes.row_x, along), _across(axes.row_y, along), axes.row_z)
    closest = closest_on_affine_wall(shape.basis, ellipse, Vec3(radius, radius, 0.0), beside)
    if not shape.caps:
        return closest
    is_inside = sqrt(local.x * local.x + local.y * local.y) < radius
    return on_side(closest, is_inside, largest_part(beside))


def _across(v: Vec3, along: Vec3) -> Vec3:
    return point_at(v, along, -dot_product(v, along))


INFINITE_CYLINDER = Kind(
    code=2,
    name="INFINITE_CYLINDER",
    label="Infinite Cylinder",
    icon="MESH_CYLINDER",
    section=DISC,
    parameters=("radius", "length"),
    is_bounded=False,
    span=infinite_cylinder_span,
    normal=infinite_cylinder_normal,
    closest=closest_on_infinite_cylinder,
    closest_affine=closest_on_affine_infinite_cylinder,
    local_direction=infinite_cylinder_direction,
)
