"""Any kind of shape, in its own frame: centred on the origin, with its axis along Z.

`extent` is (radius, radius_top, half_length), or a box's half size. Directions need not have
unit length, so a ray keeps its world parameter in every frame.
"""

from typing import NamedTuple

from .box import box_span, flat_normal
from .capsule import capsule_normal, capsule_span, tangent_length
from .cone import cone_normal, cone_span
from .precision import EPSILON, FAR
from .span import WALL, Span, is_empty
from .sphere import ball_span
from .vector import Frame, Vec3, dot_of_sizes, largest_part, scaled, to_local
from .wall import infinite_cylinder_span, wall_normal

CAPSULE = 0
CYLINDER = 1
INFINITE_CYLINDER = 2
CONE = 3
BOX = 4
SPHERE = 5

# Tables hold a shape's kind in one number, with OPEN_ENDS added if it has no caps.
OPEN_ENDS = 8

# Turning a ray that is parallel to the axis into the shape's frame tilts it by up to this much.
PARALLEL_ROUNDINGS = 4.0


class Crossing(NamedTuple):
    """Where a ray passes through a surface. A miss has t = FAR."""

    t: float
    face: int
    backface: bool


def direction_in_frame(kind: int, frame: Frame, direction: Vec3) -> Vec3:
    """`to_local`, but a ray along an infinite cylinder stays along it and so never meets it."""
    local = to_local(frame, direction)
    if kind == INFINITE_CYLINDER:
        noise_x = PARALLEL_ROUNDINGS * EPSILON * dot_of_sizes(frame.row_x, direction)
        noise_y = PARALLEL_ROUNDINGS * EPSILON * dot_of_sizes(frame.row_y, direction)
        if abs(local.x) <= noise_x and abs(local.y) <= noise_y:
            return Vec3(0.0, 0.0, local.z)
    return local


def shape_span(kind: int, extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    if kind == CAPSULE:
        return capsule_span(origin, direction, extent.x, extent.y, extent.z)
    if kind in (CYLINDER, CONE):
        return cone_span(origin, direction, extent.x, extent.y, extent.z)
    if kind == BOX:
        return box_span(origin, direction, extent)
    if kind == SPHERE:
        return ball_span(origin, direction, extent.x, WALL)
    return infinite_cylinder_span(origin, direction, extent.x)


def first_crossing(span: Span, caps: bool, start: float) -> Crossing:
    """The first surface at or after `start`. Without caps, only the wall is a surface."""
    if is_empty(span):
        return Crossing(FAR, WALL, False)
    if span.entry >= start and (caps or span.entry_face == WALL):
        return Crossing(span.entry, span.entry_face, False)
    if span.exit >= start and (caps or span.exit_face == WALL):
        return Crossing(span.exit, span.exit_face, True)
    return Crossing(FAR, WALL, False)


def shape_normal(kind: int, extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    """The outward normal at a crossing's point, of any length. Zero on a shape of no width."""
    if kind == CAPSULE:
        return capsule_normal(point, direction, hit.backface, extent)
    if kind in (CYLINDER, CONE):
        return cone_normal(point, hit.face, extent.x, extent.y, extent.z)
    if kind == BOX:
        return flat_normal(hit.face)
    if kind == SPHERE:
        return point
    return Vec3(point.x, point.y, 0.0)


def normal_at_hit(kind: int, extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    """`shape_normal`, but never zero. Where the point cannot tell the side, the ray does."""
    normal = shape_normal(kind, extent, point, direction, hit)
    facing = scaled(direction, 1.0 if hit.backface else -1.0)
    # A wall that is thinner than a rounding, at a tip or all along, has its points on the axis.
    is_on_axis = point.x == 0.0 and point.y == 0.0 and (facing.x != 0.0 or facing.y != 0.0)
    if is_on_axis and kind != SPHERE and (hit.face == WALL or largest_part(normal) == 0.0):
        if kind == CAPSULE:
            tangent = tangent_length(extent.x, extent.y, extent.z)
            normal = wall_normal(facing, tangent, extent.x - extent.y)
        else:
            normal = cone_normal(facing, WALL, extent.x, extent.y, extent.z)
    return normal if largest_part(normal) > 0.0 else facing
