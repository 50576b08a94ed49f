"""Closest points on planes, segments and triangles, and ways to combine them."""

from typing import NamedTuple

from ..precision import FAR, RESOLUTION
from ..vector import (
    Basis,
    Vec3,
    cross_product,
    dot_product,
    largest_part,
    point_at,
    scaled,
    subtract,
    unit_or,
)


class ClosestPoint(NamedTuple):
    """The point of a surface that is closest to a query point."""

    offset: Vec3  # from the surface to the query point
    normal: Vec3  # outward, of any length
    is_behind: bool


def no_closest_point() -> ClosestPoint:
    return ClosestPoint(Vec3(FAR, 0.0, 0.0), Vec3(1.0, 0.0, 0.0), False)


def closer(a: ClosestPoint, b: ClosestPoint) -> ClosestPoint:
    return b if dot_product(b.offset, b.offset) < dot_product(a.offset, a.offset) else a


def on_side(closest: ClosestPoint, is_inside: bool, size: float) -> ClosestPoint:
    """For a closed shape, whose closest face may face away at an edge or where it has no depth."""
    is_turned = (closest.is_behind != is_inside) & (
        largest_part(closest.offset) > RESOLUTION * size
    )
    return ClosestPoint(
        closest.offset, scaled(closest.normal, -1.0 if is_turned else 1.0), is_inside
    )


def closest_on_segment(point: Vec3, a: Vec3, b: Vec3, outward: Vec3) -> ClosestPoint:
    """On a line from `a` to `b` on a face with this normal."""
    edge, from_a = subtract(b, a), subtract(point, a)
    square = dot_product(edge, edge)
    share = min(max(dot_product(from_a, edge) / square, 0.0), 1.0) if square > 0.0 else 0.0
    offset = point_at(from_a, edge, -share)
    is_behind = dot_product(offset, outward) < 0.0
    # So near the surface, the offset's direction is only roundings.
    is_on = largest_part(offset) <= RESOLUTION * max(largest_part(edge), largest_part(from_a))
    return ClosestPoint(
        offset, outward if is_on else scaled(offset, -1.0 if is_behind else 1.0), is_behind
    )


def closest_on_plane(point: Vec3, on_plane: Vec3, normal: Vec3) -> ClosestPoint:
    height = dot_product(subtract(point, on_plane), normal)
    return ClosestPoint(scaled(normal, height), normal, height < 0.0)


def closest_on_triangle(point: Vec3, corners: Basis, normal: Vec3) -> ClosestPoint:
    """`normal` is of unit length, or zero if the triangle has no area."""
    a, b, c = corners
    inward = min(_inward(point, a, b, normal), _inward(point, b, c, normal))
    if min(inward, _inward(point, c, a, normal)) > 0.0:
        return closest_on_plane(point, a, normal)
    closest = closer(
        closest_on_segment(point, a, b, normal), closest_on_segment(point, b, c, normal)
    )
    return closer(closest, closest_on_segment(point, c, a, normal))


def to_half_plane(point: Vec3) -> tuple[Vec3, Vec3]:
    """The point turned about Z into the half plane of +X, and the direction that it lay in."""
    sideways = unit_or(Vec3(point.x, point.y, 0.0), Vec3(1.0, 0.0, 0.0))
    return Vec3(dot_product(point, sideways), 0.0, point.z), sideways


def revolved(flat: ClosestPoint, sideways: Vec3) -> ClosestPoint:
    """Undoes `to_half_plane`, for a surface of revolution that was solved there."""
    offset, normal = _turned(flat.offset, sideways), _turned(flat.normal, sideways)
    return ClosestPoint(offset, normal, flat.is_behind)


def _inward(point: Vec3, a: Vec3, b: Vec3, normal: Vec3) -> float:
    return dot_product(cross_product(subtract(b, a), subtract(point, a)), normal)


def _turned(flat: Vec3, sideways: Vec3) -> Vec3:
    return Vec3(flat.x * sideways.x, flat.x * sideways.y, flat.z)
