"""The endless wall about Z that cylinders, cones and capsules share: radius + slope * z wide."""

from math import sqrt

from .crossing import Crossing
from .precision import FAR, RESOLUTION
from .span import WALL, Span, endless_span, no_span, quotient
from .vector import Vec3, dot_product, largest_part, lowered


def from_narrow_end(point: Vec3, radius: float, radius_top: float, half_length: float) -> Vec3:
    """The point as seen from where a wall is best solved. From elsewhere, roundings blunt a tip."""
    return lowered(point, half_length if radius_top < radius else -half_length)


def closest_approach(origin: Vec3, direction: Vec3, radius: float, half_length: float) -> float:
    """The ray parameter nearest (0, 0, 0), with distance measured in the shape's proportions.

    That is near the axis of a needle and near the plane of a wafer, so a solve from there
    resolves the thin dimension.
    """
    size = max(radius, half_length)
    across = max(half_length / size, RESOLUTION) if size > 0.0 else 1.0
    along = max(radius / size, RESOLUTION) if size > 0.0 else 1.0
    weighted = Vec3(
        direction.x * across * across, direction.y * across * across, direction.z * along * along
    )
    return -dot_product(origin, weighted) / dot_product(direction, weighted)


def wall_span(origin: Vec3, direction: Vec3, radius: float, slope: float) -> Span:
    """Solves x^2 + y^2 = (radius + slope * z)^2 as a t^2 + 2 b t + c = 0.

    The span may lie on the other nappe, beyond the apex: callers clip it to their own length.
    """
    reach = radius + slope * origin.z
    growth = slope * direction.z
    a = direction.x * direction.x + direction.y * direction.y - growth * growth
    b = origin.x * direction.x + origin.y * direction.y - reach * growth
    c = origin.x * origin.x + origin.y * origin.y - reach * reach

    # By Lagrange's identity b^2 - a c = |spread|^2 - moment^2. The second form holds its digits
    # far away and at the apex, the first along the slant. Take the one with the smaller terms.
    moment = origin.x * direction.y - origin.y * direction.x
    spread_x = reach * direction.x - growth * origin.x
    spread_y = reach * direction.y - growth * origin.y
    discriminant = (
        b * b - a * c
        if b * b + abs(a * c) < moment * moment
        else spread_x * spread_x + spread_y * spread_y - moment * moment
    )
    if discriminant < 0.0 and a > 0.0:
        return no_span()

    root = sqrt(max(discriminant, 0.0))
    signed_root = root if b >= 0.0 else -root
    large = -b - signed_root
    if large == 0.0 and a == 0.0:
        return endless_span() if c <= 0.0 else no_span()
    # c / large is the root that would cancel. Near a double root it is noise over noise instead.
    apart = abs(a * c) < 0.25 * large * large
    distant = quotient(large, a)
    nearby = quotient(c if apart else signed_root - b, large if apart else a)
    entry = distant if b >= 0.0 else nearby
    exit = nearby if b >= 0.0 else distant

    # A ray steeper than the slant stays inside at the wide end.
    steep = a < 0.0
    return Span(
        -FAR if steep and growth < 0.0 else entry,
        FAR if steep and growth > 0.0 else exit,
        WALL,
        WALL,
    )


def wall_normal(point: Vec3, outward: float, upward: float) -> Vec3:
    """The normal with these parts away from the axis and along it. Along the axis at a tip."""
    from_axis = sqrt(point.x * point.x + point.y * point.y)
    per_radius = outward / from_axis if from_axis > 0.0 else 0.0
    return Vec3(point.x * per_radius, point.y * per_radius, upward)


def is_on_thin_wall(point: Vec3, facing: Vec3, hit: Crossing, normal: Vec3) -> bool:
    """Whether the normal must come from the ray, because the point cannot tell the side.

    A wall that is thinner than a rounding, at a tip or all along, has its points on the axis.
    """
    is_on_axis = point.x == 0.0 and point.y == 0.0 and (facing.x != 0.0 or facing.y != 0.0)
    return is_on_axis and (hit.face == WALL or largest_part(normal) == 0.0)
