"""Closest points on walls and faces that are stretched or sheared.

No search here can stop at a false minimum: every stationary point of the distance is found as the
root of a polynomial, and the best is taken. Points are measured from the shape's centre.
"""

from ..precision import EPSILON
from ..shape import PlacedShape
from ..vector import (
    Basis,
    Vec3,
    cross_product,
    dot_product,
    normal_to_world,
    point_at,
    scaled,
    subtract,
    to_local,
    unit_or,
)
from .closed_form import (
    ClosestPoint,
    closer,
    closest_on_plane,
    closest_on_segment,
    no_closest_point,
)
from .quartic import AngleQuadratic, cos_and_sin, half_turn_roots


def closest_on_face(
    shape: PlacedShape, axes: Basis, point: Vec3, axis: int, side: float
) -> tuple[ClosestPoint, Vec3]:
    """On the plane of a cap or a box's face. Also that point in local space, to test it by."""
    outward, center = scaled(shape.basis[axis], side), scaled(axes[axis], side * shape.extent[axis])
    closest = closest_on_plane(point, center, unit_or(outward, outward))
    return closest, to_local(shape.basis, subtract(point, closest.offset))


def closest_on_affine_wall(basis: Basis, axes: Basis, extent: Vec3, point: Vec3) -> ClosestPoint:
    """A wall is ruled. On its closest line, the distance to the wall or to a rim is stationary."""
    radius, radius_top, half_length = extent
    taper, closest = radius - radius_top, no_closest_point()
    # A ring is tilted by a rounding, which tells which of its lines is under the point.
    height = max(2.0 * half_length, EPSILON * abs(taper))
    slant = unit_or(Vec3(height, 0.0, taper), Vec3(1.0, 0.0, 0.0))
    low, high = scaled(axes.row_z, -half_length), scaled(axes.row_z, half_length)
    for form in (
        stationary_on_wall(basis, subtract(point, low), slant, slant.x * radius),
        _stationary_on_rim(axes, subtract(point, low), radius),
        _stationary_on_rim(axes, subtract(point, high), radius_top),
    ):
        for side in (-1.0, 1.0):
            for root in half_turn_roots(form, side):
                cos, sin = cos_and_sin(root, side)
                spoke = normal_to_world(axes, Vec3(cos, sin, 0.0))
                a, b = point_at(low, spoke, radius), point_at(high, spoke, radius_top)
                outward = affine_wall_normal(basis, slant, cos, sin)
                closest = closer(closest, closest_on_segment(point, a, b, outward))
    return closest


def affine_wall_normal(basis: Basis, slant: Vec3, cos: float, sin: float) -> Vec3:
    return normal_to_world(basis, Vec3(slant.x * cos, slant.x * sin, slant.z))


def stationary_on_wall(basis: Basis, point: Vec3, slant: Vec3, reach: float) -> AngleQuadratic:
    """Zero where the point's height over a wall's tangent planes is stationary.

    With w = (cos, sin, 1) the height is l . w / sqrt(w G w), and that is where
    (cos, sin, -1) . (l x G w) = 0. In local space, the planes are `reach` from the origin.
    """
    normals = Basis(
        scaled(basis.row_x, slant.x), scaled(basis.row_y, slant.x), scaled(basis.row_z, slant.z)
    )
    x, y, z = to_local(normals, point)
    heights = Vec3(x, y, z - reach)
    cos = cross_product(heights, to_local(normals, normals.row_x))
    sin = cross_product(heights, to_local(normals, normals.row_y))
    one = cross_product(heights, to_local(normals, normals.row_z))
    return AngleQuadratic(cos.x, cos.y + sin.x, sin.y, one.x - cos.z, one.y - sin.z, -one.z)


def _stationary_on_rim(axes: Basis, point: Vec3, radius: float) -> AngleQuadratic:
    """Zero where the rim is square to the line from the point: (point - rim) . rim' = 0."""
    x, y = axes.row_x, axes.row_y
    shear, stretch = radius * dot_product(x, y), radius * (dot_product(x, x) - dot_product(y, y))
    return AngleQuadratic(
        -shear, stretch, shear, dot_product(point, y), -dot_product(point, x), 0.0
    )
