"""The hull of a ball of `radius` at z = -half_length and one of `radius_top` at +half_length.

The wall touches both balls. Its normal rises by an angle whose sine is
(radius - radius_top) / (2 half_length).
"""

from math import inf, sqrt

from ..kernels.ball import ball_span, onto_ball
from ..kernels.crossing import Crossing, facing_normal
from ..kernels.distance.affine import affine_wall_normal, stationary_on_wall
from ..kernels.distance.closed_form import ClosestPoint, closest_on_plane, revolved, to_half_plane
from ..kernels.distance.ellipsoid import ellipsoid_normal, principal_axes
from ..kernels.distance.quartic import cos_and_sin, half_turn_roots
from ..kernels.shape import PlacedShape
from ..kernels.span import (
    HIGH_Z,
    LOW_Z,
    Span,
    is_empty,
    joined,
    no_span,
    overlap,
    shifted,
    slab_span,
)
from ..kernels.vector import (
    Basis,
    Vec3,
    dot_product,
    length_of,
    lowered,
    point_at,
    scaled,
    to_local,
    unit_or,
)
from ..kernels.wall import (
    closest_approach,
    from_narrow_end,
    is_on_thin_wall,
    wall_normal,
    wall_span,
)
from .kind import BALL, Kind


def tangent_length(radius: float, radius_top: float, half_length: float) -> float:
    """The length of the wall from ball to ball. Zero if one ball swallows the other."""
    taper = abs(radius - radius_top)
    slack = 2.0 * half_length - taper
    return sqrt(max(slack, 0.0) * (2.0 * half_length + taper))


def capsule_span(extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    radius, radius_top, half_length = extent
    widest = max(radius, radius_top)
    from_end = from_narrow_end(origin, radius, radius_top, half_length)
    shift = closest_approach(from_end, direction, widest, half_length + widest)
    start = point_at(origin, direction, shift)

    span = no_span()
    tangent = tangent_length(radius, radius_top, half_length)
    if tangent > 0.0:
        taper = radius - radius_top
        waist = (radius + radius_top) * half_length / tangent
        wall = wall_span(start, direction, waist, -taper / tangent)
        if is_empty(wall):
            return no_span()  # The endless wall holds both balls.
        sine = 0.5 * taper / half_length
        low_seam = radius * sine - half_length
        high_seam = radius_top * sine + half_length
        body = overlap(wall, slab_span(start.z, direction.z, low_seam, high_seam, LOW_Z))
        if not is_empty(body):
            span = body

    # Taking the union, and not choosing a ball, leaves no crack at the seams.
    span = joined(span, ball_span(lowered(start, -half_length), direction, radius, LOW_Z))
    span = joined(span, ball_span(lowered(start, half_length), direction, radius_top, HIGH_Z))
    return shifted(span, shift)


def past_seam(from_center: Vec3, tangent: float, taper: float) -> float:
    """Positive where the direction from a ball's centre tilts up past the wall's normal."""
    from_axis = sqrt(from_center.x * from_center.x + from_center.y * from_center.y)
    return from_center.z * tangent - from_axis * taper


def capsule_normal_at_point(point: Vec3, direction: Vec3, is_exit: bool, extent: Vec3) -> Vec3:
    """Goes by the point and not by the face, which a rounding decides in a wide band at a seam."""
    taper = extent.x - extent.y
    tangent = tangent_length(extent.x, extent.y, extent.z)
    is_low = (
        taper > 0.0
        if tangent == 0.0
        else past_seam(lowered(point, -extent.z), tangent, taper) < 0.0
    )
    side = -1.0 if is_low else 1.0
    from_center = lowered(point, side * extent.z)
    if tangent > 0.0 and side * past_seam(from_center, tangent, taper) <= 0.0:
        return wall_normal(point, tangent, taper)
    # At the end of a needle, a rounding of the point's height is a good part of the radius.
    on_ball = onto_ball(from_center, direction, extent.x if is_low else extent.y, is_exit)
    return on_ball if side * past_seam(on_ball, tangent, taper) >= 0.0 else from_center


def capsule_normal(extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    normal = capsule_normal_at_point(point, direction, hit.backface, extent)
    facing = facing_normal(direction, hit)
    if is_on_thin_wall(point, facing, hit, normal):
        tangent = tangent_length(extent.x, extent.y, extent.z)
        normal = wall_normal(facing, tangent, extent.x - extent.y)
    return normal


def closest_on_capsule(extent: Vec3, _caps: bool, point: Vec3) -> ClosestPoint:
    radius, radius_top, half_length = extent
    flat, sideways = to_half_plane(point)
    tangent, taper = tangent_length(radius, radius_top, half_length), radius - radius_top
    wall = unit_or(Vec3(tangent, 0.0, taper), Vec3(1.0, 0.0, 0.0))
    along = wall.x * (flat.z + half_length) - wall.z * flat.x
    is_low = along <= 0.0 if tangent > 0.0 else taper > 0.0
    center = Vec3(0.0, 0.0, -half_length if is_low else half_length)
    is_on_wall = (along > 0.0) & (along < tangent)
    normal = wall if is_on_wall else unit_or(lowered(flat, center.z), wall)
    touching = point_at(center, normal, radius if is_low else radius_top)
    return revolved(closest_on_plane(flat, touching, normal), sideways)


def closest_on_affine_capsule(shape: PlacedShape, axes: Basis, point: Vec3) -> ClosestPoint:
    """A convex shape's signed distance is the point's greatest height over a support plane."""
    radius, radius_top, half_length = shape.extent
    best, principal = (-inf, Vec3(1.0, 0.0, 0.0)), principal_axes(axes)
    from_low = point_at(point, axes.row_z, half_length)
    from_high = point_at(point, axes.row_z, -half_length)
    # The closest point of a ball may be hidden in the capsule, and that across from it bare.
    for attempt in range(4):
        offset, ball = (from_low, radius) if attempt % 2 == 0 else (from_high, radius_top)
        normal = ellipsoid_normal(principal, ball, offset, attempt >= 2)
        best = _higher(best, shape.extent, axes, point, normal)
    tangent = tangent_length(radius, radius_top, half_length)
    if tangent > 0.0:
        slant = scaled(Vec3(tangent, 0.0, radius - radius_top), 0.5 / half_length)
        form = stationary_on_wall(shape.basis, from_low, slant, radius)
        for side in (-1.0, 1.0):
            for root in half_turn_roots(form, side):
                cos, sin = cos_and_sin(root, side)
                normal = affine_wall_normal(shape.basis, slant, cos, sin)
                best = _higher(best, shape.extent, axes, point, normal)
    height, normal = best
    return ClosestPoint(scaled(normal, height), normal, height < 0.0)


def _higher(
    best: tuple[float, Vec3], extent: Vec3, axes: Basis, point: Vec3, normal: Vec3
) -> tuple[float, Vec3]:
    """The point's height over the capsule along a normal, and that normal, if it beats `best`."""
    normal = unit_or(normal, Vec3(1.0, 0.0, 0.0))
    local = to_local(axes, normal)
    stretch, rise = length_of(local), extent.z * local.z
    height = dot_product(point, normal) - max(extent.x * stretch - rise, extent.y * stretch + rise)
    return (height, normal) if height > best[0] else best


CAPSULE = Kind(
    code=0,
    name="CAPSULE",
    label="Capsule",
    icon="MESH_CAPSULE",
    section=BALL,
    parameters=("radius", "taper", "radius_top", "length"),
    span=capsule_span,
    normal=capsule_normal,
    closest=closest_on_capsule,
    closest_affine=closest_on_affine_capsule,
)
