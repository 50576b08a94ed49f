"""The points of an ellipsoid that are closest to a given one."""

from math import sqrt

from ..precision import EPSILON
from ..vector import (
    Basis,
    Vec3,
    dot_product,
    largest_part,
    length_of,
    normal_to_world,
    point_at,
    scaled,
    to_local,
)

# One-sided Jacobi rotations square three axes to the last digit in at most five rounds.
MOST_TURNS = 24
# Newton's steps need about five, but creep near the centres of curvature.
MOST_STEPS = 100


def principal_axes(axes: Basis) -> tuple[Basis, Vec3]:
    """The unit axes and the radii of the ellipsoid that `axes` make of a unit ball."""
    a, b, c = axes
    settled = 0
    for _ in range(MOST_TURNS):
        overlap, a_square, b_square = dot_product(a, b), dot_product(a, a), dot_product(b, b)
        settled += 1
        if abs(overlap) > EPSILON * sqrt(a_square * b_square):
            settled, ratio = 0, 0.5 * (b_square - a_square) / overlap
            tan = (-1.0 if ratio < 0.0 else 1.0) / (abs(ratio) + sqrt(1.0 + ratio * ratio))
            cos = 1.0 / sqrt(1.0 + tan * tan)
            a, b = scaled(point_at(a, b, -tan), cos), scaled(point_at(b, a, tan), cos)
        if settled == 3:
            break
        a, b, c = b, c, a
    radii = Vec3(length_of(a), length_of(b), length_of(c))
    units = Basis(scaled(a, 1.0 / radii.x), scaled(b, 1.0 / radii.y), scaled(c, 1.0 / radii.z))
    return units, radii


def ellipsoid_normal(
    principal: tuple[Basis, Vec3], radius: float, point: Vec3, is_across: bool
) -> Vec3:
    """The normal at the closest point, or at the one other local minimum, across the thin way.

    If there is no such minimum, it is any direction. With radii e and d = e^2 - min(e)^2, the
    normal is p / (u + d) where |e p / (u + d)| = 1. The closest has u > 0, and the other u < 0.
    """
    units, radii = principal
    size = radius * largest_part(radii)
    if size <= EPSILON * largest_part(point):
        return point
    e, p = scaled(radii, radius / size), scaled(to_local(units, point), 1.0 / size)
    least = min(e.x, e.y, e.z)
    d = Vec3(
        (e.x - least) * (e.x + least), (e.y - least) * (e.y + least), (e.z - least) * (e.z + least)
    )
    p = Vec3(_off_plane(p.x, least), _off_plane(p.y, least), _off_plane(p.z, least))
    reach = Vec3(e.x * abs(p.x), e.y * abs(p.y), e.z * abs(p.z))
    # From a place where one term alone is 1, Newton's steps on 1 / |...| never overshoot.
    u = max(reach.x - d.x, reach.y - d.y, reach.z - d.z)
    if is_across:
        u = -(reach.x if d.x == 0.0 else reach.y if d.y == 0.0 else reach.z)
    normal = p
    for _ in range(MOST_STEPS):
        x, y, z = u + d.x, u + d.y, u + d.z
        if x == 0.0 or y == 0.0 or z == 0.0:
            break
        normal, terms = Vec3(p.x / x, p.y / y, p.z / z), Vec3(reach.x / x, reach.y / y, reach.z / z)
        square = dot_product(terms, terms)
        slope = dot_product(terms, Vec3(terms.x / x, terms.y / y, terms.z / z))
        if square <= 1.0 + 4.0 * EPSILON or slope * u <= 0.0:
            break
        u += (sqrt(square) - 1.0) * square / slope
    return normal_to_world(units, normal)


def _off_plane(coordinate: float, radius: float) -> float:
    """A point on a plane of symmetry has two closest points. A rounding chooses between them."""
    return coordinate if abs(coordinate) > EPSILON * radius else EPSILON * radius
