"""Any kind of shape, in its own frame: centred on the origin, with its axis along Z.

`extent` is (radius, radius_top, half_length), or a box's half size. Directions need not have
unit length, so a ray keeps its world parameter in every frame.
"""

from typing import NamedTuple

from .box import box_span, flat_normal
from .capsule import capsule_normal, capsule_span
from .cone import cone_normal, cone_span
from .precision import FAR
from .span import WALL, Span, is_empty
from .sphere import ball_span
from .vector import Vec3
from .wall import infinite_cylinder_span

CAPSULE = 0
CYLINDER = 1
INFINITE_CYLINDER = 2
CONE = 3
BOX = 4
SPHERE = 5

# Tables hold a shape's kind in one number, with OPEN_ENDS added if it has no caps.
OPEN_ENDS = 8


class Crossing(NamedTuple):
    """Where a ray passes through a surface. A miss has t = FAR."""

    t: float
    face: int
    backface: bool


def shape_span(kind: int, extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    if kind == CAPSULE:
        return capsule_span(origin, direction, extent.x, extent.y, extent.z)
    if kind == CYLINDER or kind == CONE:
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


def shape_normal(kind: int, extent: Vec3, point: Vec3, face: int) -> Vec3:
    """The outward normal at a point of a face, of any length. Zero on a shape of no width."""
    if kind == CAPSULE:
        return capsule_normal(point, face, extent.x, extent.y, extent.z)
    if kind == CYLINDER or kind == CONE:
        return cone_normal(point, face, extent.x, extent.y, extent.z)
    if kind == BOX:
        return flat_normal(face)
    if kind == SPHERE:
        return point
    return Vec3(point.x, point.y, 0.0)
