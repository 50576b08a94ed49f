"""The hull of a ball of `radius` at z = -half_length and one of `radius_top` at +half_length.

The wall touches both balls. Its normal rises by an angle whose sine is
(radius - radius_top) / (2 half_length).
"""

from math import sqrt

from .span import HIGH_Z, LOW_Z, Span, is_empty, joined, no_span, overlap, shifted, slab_span
from .sphere import ball_span, onto_ball
from .vector import Vec3, lowered, point_at
from .wall import closest_approach, from_narrow_end, wall_normal, wall_span


def tangent_length(radius: float, radius_top: float, half_length: float) -> float:
    """The length of the wall from ball to ball. Zero if one ball swallows the other."""
    taper = abs(radius - radius_top)
    slack = 2.0 * half_length - taper
    return sqrt(max(slack, 0.0) * (2.0 * half_length + taper))


def capsule_span(
    origin: Vec3, direction: Vec3, radius: float, radius_top: float, half_length: float
) -> Span:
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


def capsule_normal(point: Vec3, direction: Vec3, is_exit: bool, extent: Vec3) -> Vec3:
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
