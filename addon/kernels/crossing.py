"""The point of a span at which a ray hits the surface."""

from typing import NamedTuple

from .precision import FAR
from .span import WALL, Span, is_empty
from .vector import Vec3, scaled


class Crossing(NamedTuple):
    """Where a ray passes through a surface. A miss has t = FAR."""

    t: float
    face: int
    backface: bool


def first_crossing(span: Span, caps: bool, start: float) -> Crossing:
    """The first surface at or after `start`. Without caps, only the wall is a surface."""
    if is_empty(span):
        return Crossing(FAR, WALL, False)
    if span.entry >= start and (caps or span.entry_face == WALL):
        return Crossing(span.entry, span.entry_face, False)
    if span.exit >= start and (caps or span.exit_face == WALL):
        return Crossing(span.exit, span.exit_face, True)
    return Crossing(FAR, WALL, False)


def facing_normal(direction: Vec3, hit: Crossing) -> Vec3:
    """The outward normal of a surface that is met head on."""
    return scaled(direction, 1.0 if hit.backface else -1.0)
