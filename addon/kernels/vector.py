"""Vectors, and the change between world space and a shape's local space."""

from math import sqrt
from typing import NamedTuple


class Vec3(NamedTuple):
    x: float
    y: float
    z: float


class Basis(NamedTuple):
    """The rows of a 3x3 matrix. A shape's takes world vectors into its local space."""

    row_x: Vec3
    row_y: Vec3
    row_z: Vec3


def dot_product(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


def cross_product(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def dot_of_sizes(a: Vec3, b: Vec3) -> float:
    """The size of the terms of a dot product, which its rounding error is a share of."""
    return abs(a.x * b.x) + abs(a.y * b.y) + abs(a.z * b.z)


def scaled(v: Vec3, factor: float) -> Vec3:
    return Vec3(v.x * factor, v.y * factor, v.z * factor)


def subtract(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x - b.x, a.y - b.y, a.z - b.z)


def multiply(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


def length_of(v: Vec3) -> float:
    return sqrt(dot_product(v, v))


def point_at(origin: Vec3, direction: Vec3, t: float) -> Vec3:
    return Vec3(origin.x + t * direction.x, origin.y + t * direction.y, origin.z + t * direction.z)


def lowered(point: Vec3, height: float) -> Vec3:
    """The point as seen from (0, 0, height)."""
    return Vec3(point.x, point.y, point.z - height)


def largest_part(v: Vec3) -> float:
    return max(abs(v.x), max(abs(v.y), abs(v.z)))


def unit_or(v: Vec3, fallback: Vec3) -> Vec3:
    """`v` at unit length, however long or short it is. `fallback` if it is zero."""
    largest = largest_part(v)
    if largest == 0.0:
        return fallback
    # A GPU divides by way of the reciprocal, which is zero for the very largest floats.
    shrink = 0.125 if largest > 1.0 else 1.0
    small = scaled(v, shrink)
    divisor = largest * shrink
    tame = Vec3(small.x / divisor, small.y / divisor, small.z / divisor)
    return scaled(tame, 1.0 / sqrt(dot_product(tame, tame)))


def to_local(basis: Basis, v: Vec3) -> Vec3:
    return Vec3(
        dot_product(basis.row_x, v), dot_product(basis.row_y, v), dot_product(basis.row_z, v)
    )


def normal_to_world(basis: Basis, normal: Vec3) -> Vec3:
    """The inverse transpose keeps a normal outward under scale, shear and mirroring."""
    partial = point_at(scaled(basis.row_x, normal.x), basis.row_y, normal.y)
    return point_at(partial, basis.row_z, normal.z)
