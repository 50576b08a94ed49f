"""A cone about Z with `radius` at -half_length and `radius_top` at +half_length.

Equal radii make it a cylinder.
"""

from .box import flat_normal
from .precision import RESOLUTION
from .span import HIGH_Z, LOW_Z, WALL, Span, is_empty, no_span, overlap, shifted, slab_span
from .vector import Vec3, point_at
from .wall import closest_approach, from_narrow_end, wall_normal, wall_span


def cone_span(
    origin: Vec3, direction: Vec3, radius: float, radius_top: float, half_length: float
) -> Span:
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


def cone_normal(
    point: Vec3, face: int, radius: float, radius_top: float, half_length: float
) -> Vec3:
    if face != WALL:
        return flat_normal(face)
    if radius == radius_top:
        return Vec3(point.x, point.y, 0.0)
    return wall_normal(point, 2.0 * half_length, radius - radius_top)
