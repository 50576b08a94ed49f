"""The closest point on a shape of any kind, in world space."""

from ..kernels.distance.closed_form import ClosestPoint
from ..kernels.shape import PlacedShape, axes_of, local_point
from ..kernels.vector import Vec3, dot_product, length_of, multiply, normal_to_world, subtract
from .kind import BALL, RECTANGLE
from .scaling import absorbs_scale
from .switch import switch_on_kind
from .table import SECTIONS

_closest = switch_on_kind(lambda kind: kind.closest)
_closest_affine = switch_on_kind(lambda kind: kind.closest_affine)


def has_formula(shape: PlacedShape) -> bool:
    """Whether the transform leaves a shape of the same kind.

    Within the tolerance the point found is still on the true surface, so the distance is off by
    only the tolerance's square.
    """
    x, y, z = shape.basis
    xx, yy, zz = dot_product(x, x), dot_product(y, y), dot_product(z, z)
    xy, xz, yz = dot_product(x, y), dot_product(x, z), dot_product(y, z)
    return absorbs_scale(SECTIONS[shape.kind], xx, yy, zz, xy, xz, yz)


def closest_on_shape(shape: PlacedShape, point: Vec3) -> ClosestPoint:
    """For a shape that `has_formula`. It is solved in local space, scaled to world units."""
    basis, section = shape.basis, SECTIONS[shape.kind]
    x = 1.0 / length_of(basis.row_x)
    y = 1.0 / length_of(basis.row_y) if section == RECTANGLE else x
    scale = Vec3(x, y, x if section == BALL else 1.0 / length_of(basis.row_z))
    local, extent = multiply(local_point(shape, point), scale), multiply(shape.extent, scale)
    offset, normal, is_behind = _closest(shape.kind, extent, shape.caps, local)
    offset = Vec3(offset.x / scale.x, offset.y / scale.y, offset.z / scale.z)
    normal = normal_to_world(basis, multiply(normal, scale))
    return ClosestPoint(normal_to_world(axes_of(basis), offset), normal, is_behind)


def closest_on_affine_shape(shape: PlacedShape, point: Vec3) -> ClosestPoint:
    """Under any transform. Slower, and slower to compile."""
    return _closest_affine(shape.kind, shape, axes_of(shape.basis), subtract(point, shape.center))
