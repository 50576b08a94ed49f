"""The angles at which a quadratic in cosine and sine is zero. There are at most four."""

from typing import NamedTuple

from ..precision import EPSILON

# Newton's steps need about six. Halving, which they fall back on, needs this many.
MOST_STEPS = 60

Quartic = tuple[float, float, float, float, float]  # from the constant term up


class AngleQuadratic(NamedTuple):
    """The factors of cos^2, cos sin, sin^2, cos, sin and 1."""

    cos_cos: float
    cos_sin: float
    sin_sin: float
    cos: float
    sin: float
    one: float


def half_turn_roots(form: AngleQuadratic, side: float) -> tuple[float, float, float, float]:
    """Four values for `cos_and_sin`, among which are all the roots where side * cos >= 0."""
    cos, sin = side * form.cos, side * form.sin
    # In t = tan(angle / 2), from -1 to 1. Between the roots of its slope a polynomial is monotonic.
    quartic = (
        form.cos_cos + cos + form.one,
        2.0 * (sin + form.cos_sin),
        2.0 * (2.0 * form.sin_sin - form.cos_cos + form.one),
        2.0 * (sin - form.cos_sin),
        form.cos_cos - cos + form.one,
    )
    cubic = _slope(quartic)
    quadratic = _slope(cubic)
    a = _root(_slope(quadratic), -1.0, 1.0)
    a, b = _root(quadratic, -1.0, a), _root(quadratic, a, 1.0)
    a, b, c = _root(cubic, -1.0, a), _root(cubic, a, b), _root(cubic, b, 1.0)
    return (
        _root(quartic, -1.0, a),
        _root(quartic, a, b),
        _root(quartic, b, c),
        _root(quartic, c, 1.0),
    )


def cos_and_sin(t: float, side: float) -> tuple[float, float]:
    scale = side / (1.0 + t * t)
    return scale * (1.0 - t * t), scale * 2.0 * t


def _slope(p: Quartic) -> Quartic:
    return p[1], 2.0 * p[2], 3.0 * p[3], 4.0 * p[4], 0.0


def _value(p: Quartic, t: float) -> float:
    return p[0] + t * (p[1] + t * (p[2] + t * (p[3] + t * p[4])))


def _root(p: Quartic, low: float, high: float) -> float:
    """The root of a polynomial that is monotonic here, or else the end where it is nearest one."""
    at_low, at_high = _value(p, low), _value(p, high)
    if not min(at_low, at_high) < 0.0 < max(at_low, at_high):
        return low if abs(at_low) < abs(at_high) else high
    t = 0.5 * (low + high)
    for _ in range(MOST_STEPS):
        value, slope = _value(p, t), _value(_slope(p), t)
        if (value < 0.0) == (at_low < 0.0):
            low = t
        else:
            high = t
        step = value / slope if slope != 0.0 else 2.0
        if min(abs(step), high - low) <= EPSILON:
            break
        t = t - step if low < t - step < high else 0.5 * (low + high)
    return t
