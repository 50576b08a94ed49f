"""A cone about Z with `radius` at -half_length and `radius_top` at +half_length."""

from math import sqrt

from ..kernels.crossing import Crossing, facing_normal
from ..kernels.distance.affine import closest_on_affine_wall, closest_on_face
from ..kernels.distance.closed_form import (
    ClosestPoint,
    closer,
    closest_on_segment,
    on_side,
    revolved,
    to_half_plane,
)
from ..kernels.precision import RESOLUTION
from ..kernels.shape import PlacedShape
from ..kernels.span import (
    HIGH_Z,
    LOW_Z,
    WALL,
    Span,
    flat_normal,
    is_empty,
    no_span,
    overlap,
    shifted,
    slab_span,
)
from ..kernels.vector import Basis, Vec3, largest_part, point_at, to_local, unit_or
from ..kernels.wall import (
    closest_approach,
    from_narrow_end,
    is_on_thin_wall,
    wall_normal,
    wall_span,
)
from .kind import DISC, Kind


def cone_span(extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    radius, radius_top, half_length = extent
    widest = max(radius, radius_top)
    from_end = from_narrow_end(origin, radius, radius_top, half_length)
    shift = closest_approach(from_end, direction, widest, half_length)
    start = point_at(origin, direction, shift)
    flare = 0.5 * (radius_top - radius)

    # A cone of no height has no slope. It is a disc, and its wall is a ring on the narrow side.
    is_disc = half_length <= RESOLUTION * abs(flare)
    wall = wall_span(
        start,
        direction,
        widest if is_disc else 0.5 * (radius + radius_top),
        0.0 if is_disc else flare / half_length,
    )
    span = overlap(slab_span(start.z, direction.z, -half_length, half_length, LOW_Z), wall)
    if is_empty(span):
        return no_span()
    # A tip is wall too, or it would be a hole in an open cone.
    narrowest = min(radius, radius_top)
    if flare != 0.0 and (is_disc or narrowest == 0.0):
        point = point_at(start, direction, span.entry)
        if point.x * point.x + point.y * point.y >= narrowest * narrowest:
            narrow_end = LOW_Z if flare > 0.0 else HIGH_Z
            span = Span(
                span.entry,
                span.exit,
                WALL if span.entry_face == narrow_end else span.entry_face,
                WALL if span.exit_face == narrow_end else span.exit_face,
            )
    return shifted(span, shift)


def cone_face_normal(extent: Vec3, point: Vec3, face: int) -> Vec3:
    if face != WALL:
        return flat_normal(face)
    if extent.x == extent.y:
        return Vec3(point.x, point.y, 0.0)
    return wall_normal(point, 2.0 * extent.z, extent.x - extent.y)


def cone_normal(extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    normal = cone_face_normal(extent, point, hit.face)
    facing = facing_normal(direction, hit)
    if is_on_thin_wall(point, facing, hit, normal):
        normal = cone_face_normal(extent, facing, WALL)
    return normal


def closest_on_cone(extent: Vec3, caps: bool, point: Vec3) -> ClosestPoint:
    radius, radius_top, half_length = extent
    flat, sideways = to_half_plane(point)
    low, high = Vec3(radius, 0.0, -half_length), Vec3(radius_top, 0.0, half_length)
    outward = unit_or(Vec3(2.0 * half_length, 0.0, radius - radius_top), Vec3(1.0, 0.0, 0.0))
    closest = closest_on_segment(flat, low, high, outward)
    if caps:
        bottom = closest_on_segment(flat, Vec3(0.0, 0.0, low.z), low, Vec3(0.0, 0.0, -1.0))
        top = closest_on_segment(flat, Vec3(0.0, 0.0, high.z), high, Vec3(0.0, 0.0, 1.0))
        closest = closer(closer(closest, bottom), top)
        closest = on_side(closest, _is_inside(flat.x, flat.z, extent), largest_part(extent))
    return revolved(closest, sideways)


def closest_on_affine_cone(shape: PlacedShape, axes: Basis, point: Vec3) -> ClosestPoint:
    closest = closest_on_affine_wall(shape.basis, axes, shape.extent, point)
    if not shape.caps:
        return closest
    for side, radius in ((-1.0, shape.extent.x), (1.0, shape.extent.y)):
        on_cap, foot = closest_on_face(shape, axes, point, 2, side)
        if foot.x * foot.x + foot.y * foot.y <= radius * radius:
            closest = closer(on_cap, closest)
    local = to_local(shape.basis, point)
    is_inside = _is_inside(sqrt(local.x * local.x + local.y * local.y), local.z, shape.extent)
    return on_side(closest, is_inside, largest_part(point))


def _is_inside(from_axis: float, height: float, extent: Vec3) -> bool:
    radius, radius_top, half_length = extent
    reach = radius * (half_length - height) + radius_top * (half_length + height)
    return (abs(height) < half_length) & (2.0 * half_length * from_axis < reach)


CONE = Kind(
    code=3,
    name="CONE",
    label="Cone",
    icon="MESH_CONE",
    section=DISC,
    parameters=("radius", "radius_top", "length", "caps"),
    span=cone_span,
    normal=cone_normal,
    closest=closest_on_cone,
    closest_affine=closest_on_affine_cone,
)
