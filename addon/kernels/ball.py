"""A ball about the origin. Its normal at a point is the point."""

from math import sqrt

from .span import WALL, Span, is_empty, no_span
from .vector import Vec3, dot_product, point_at


def ball_span(origin: Vec3, direction: Vec3, radius: float, face: int) -> Span:
    # Measuring from the closest approach keeps the digits that |origin|^2 - radius^2 would lose.
    per_square = 1.0 / dot_product(direction, direction)
    middle = -dot_product(origin, direction) * per_square
    closest = point_at(origin, direction, middle)
    room = radius * radius - dot_product(closest, closest)
    if room < 0.0:
        return no_span()
    half_chord = sqrt(room * per_square)
    return Span(middle - half_chord, middle + half_chord, face, face)


def onto_ball(point: Vec3, direction: Vec3, radius: float, is_exit: bool) -> Vec3:
    """Slides a point that is nearly on the ball along its ray, to where that enters or leaves."""
    span = ball_span(point, direction, radius, WALL)
    return (
        point
        if is_empty(span)
        else point_at(point, direction, span.exit if is_exit else span.entry)
    )
