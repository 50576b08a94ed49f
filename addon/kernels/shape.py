"""One shape as the kernels see it, and the change between its local space and the world."""

from typing import NamedTuple

from .vector import Basis, Vec3, cross_product, dot_product, scaled, subtract, to_local

# Tables hold a shape's kind in one number, with OPEN_ENDS added if it has no caps.
OPEN_ENDS = 8


class PlacedShape(NamedTuple):
    """An unpacked record. A triangle has its corners in `basis`, and its normal in `extent`."""

    basis: Basis
    center: Vec3
    extent: Vec3
    kind: int
    caps: bool


def local_point(shape: PlacedShape, point: Vec3) -> Vec3:
    return to_local(shape.basis, subtract(point, shape.center))


def axes_of(basis: Basis) -> Basis:
    """The shape's X, Y and Z in world space."""
    x, y, z = basis
    per_volume = 1.0 / dot_product(x, cross_product(y, z))
    return Basis(
        scaled(cross_product(y, z), per_volume),
        scaled(cross_product(z, x), per_volume),
        scaled(cross_product(x, y), per_volume),
    )
