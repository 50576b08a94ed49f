"""The stretch of a line that lies inside a convex body, and ways to combine such stretches."""

from typing import NamedTuple

from .precision import FAR
from .vector import Vec3

# Faces. A shape with an axis has a WALL and two ends. Each HIGH face is its LOW face plus one.
WALL = 0
LOW_Z = 1
HIGH_Z = 2
LOW_X = 3
HIGH_X = 4
LOW_Y = 5
HIGH_Y = 6


class Span(NamedTuple):
    """Parameters along origin + t * direction. A miss has entry > exit; -FAR and FAR are no end."""

    entry: float
    exit: float
    entry_face: int
    exit_face: int


def no_span() -> Span:
    return Span(FAR, -FAR, WALL, WALL)


def endless_span() -> Span:
    return Span(-FAR, FAR, WALL, WALL)


def is_empty(span: Span) -> bool:
    return span.entry > span.exit


def quotient(numerator: float, denominator: float) -> float:
    """Division that stops at -FAR and FAR. A zero denominator counts as positive."""
    if abs(denominator) > abs(numerator) * (1.0 / FAR):
        return numerator / denominator
    return FAR if (numerator < 0.0) == (denominator < 0.0) else -FAR


def slab_span(origin: float, direction: float, low: float, high: float, low_face: int) -> Span:
    """Where one coordinate lies from `low` to `high`."""
    if direction == 0.0:
        return endless_span() if low <= origin and origin <= high else no_span()
    to_low = quotient(low - origin, direction)
    to_high = quotient(high - origin, direction)
    falling = 1 if direction < 0.0 else 0
    return Span(
        min(to_low, to_high), max(to_low, to_high), low_face + falling, low_face + 1 - falling
    )


def overlap(a: Span, b: Span) -> Span:
    """The span of the intersection of two bodies. Ties go to the faces of `a`."""
    return Span(
        max(a.entry, b.entry),
        min(a.exit, b.exit),
        a.entry_face if a.entry >= b.entry else b.entry_face,
        a.exit_face if a.exit <= b.exit else b.exit_face,
    )


def joined(a: Span, b: Span) -> Span:
    """The span of two parts of one convex body. A miss must be given as `no_span()`."""
    return Span(
        min(a.entry, b.entry),
        max(a.exit, b.exit),
        a.entry_face if a.entry <= b.entry else b.entry_face,
        a.exit_face if a.exit >= b.exit else b.exit_face,
    )


def shifted(span: Span, shift: float) -> Span:
    return Span(span.entry + shift, span.exit + shift, span.entry_face, span.exit_face)


def flat_normal(face: int) -> Vec3:
    """The normal of a box's face, or of a cap."""
    return Vec3(
        (1.0 if face == HIGH_X else 0.0) - (1.0 if face == LOW_X else 0.0),
        (1.0 if face == HIGH_Y else 0.0) - (1.0 if face == LOW_Y else 0.0),
        (1.0 if face == HIGH_Z else 0.0) - (1.0 if face == LOW_Z else 0.0),
    )
