"""The ways to describe shapes. Every argument is one value or one value a shape."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kinds.box import BOX
from ..kinds.capsule import CAPSULE
from ..kinds.cone import CONE
from ..kinds.cylinder import CYLINDER
from ..kinds.infinite_cylinder import INFINITE_CYLINDER
from ..kinds.kind import Kind
from ..kinds.sphere import SPHERE
from . import arguments
from .arguments import coordinates, flags, rows, sizes
from .arrays import Float64Array, FloatArray, NumberArray
from .limits import MAX_SHAPES
from .shapes import Shapes, broadcast_shapes

# A shorter vector loses digits when its parts are squared.
SQUARES_UNDERFLOW = 1e-150


def capsule(
    a: ArrayLike, b: ArrayLike, radius: ArrayLike, radius_b: ArrayLike | None = None
) -> Shapes:
    """The hull of a ball of `radius` at `a` and one of `radius_b` (default `radius`) at `b`."""
    return _between(CAPSULE, a, b, radius, radius if radius_b is None else radius_b, True)


def cylinder(a: ArrayLike, b: ArrayLike, radius: ArrayLike, caps: ArrayLike = True) -> Shapes:
    """A cylinder whose ends are centred on `a` and `b`."""
    return _between(CYLINDER, a, b, radius, radius, caps)


def cone(
    a: ArrayLike, b: ArrayLike, radius: ArrayLike, radius_b: ArrayLike = 0.0, caps: ArrayLike = True
) -> Shapes:
    """A cone with `radius` at `a` and `radius_b` at `b`. A radius of zero is a tip."""
    return _between(CONE, a, b, radius, radius_b, caps)


def cone_from_apex(
    apex: ArrayLike,
    axis: ArrayLike,
    half_angle: ArrayLike,
    height: ArrayLike,
    caps: ArrayLike = True,
) -> Shapes:
    """A cone that opens from `apex` along `axis`. `half_angle` is in radians."""
    apex, axis = rows("apex", apex, (3,)), rows("axis", axis, (3,))
    half_angle, height = rows("half_angle", half_angle), rows("height", height)
    caps = rows("caps", caps)
    count = _count(apex=apex, axis=axis, half_angle=half_angle, height=height, caps=caps)
    half_angle = half_angle.astype(np.float64)
    is_acute = (half_angle > 0) & (half_angle < np.pi / 2)
    arguments.require("half_angle", half_angle, is_acute, "be in radians, between 0 and pi/2")
    height, to_base = sizes("height", height), _unit_axis(axis)
    radius = sizes("the radius from half_angle and height", height * np.tan(half_angle))
    center = coordinates("apex", apex) + to_base * (0.5 * height[:, None])
    extents = _extents(radius, 0.0, 0.5 * height)
    return broadcast_shapes(
        count, CONE.code, extents, flags("caps", caps), center, axes_about(-to_base)
    )


def infinite_cylinder(point: ArrayLike, axis: ArrayLike, radius: ArrayLike) -> Shapes:
    """A cylinder with no ends, about the line through `point` along `axis`."""
    point, axis, radius = (
        rows("point", point, (3,)),
        rows("axis", axis, (3,)),
        rows("radius", radius),
    )
    count = _count(point=point, axis=axis, radius=radius)
    center, axes = coordinates("point", point), axes_about(_unit_axis(axis))
    radius = sizes("radius", radius)
    return broadcast_shapes(
        count, INFINITE_CYLINDER.code, _extents(radius, radius, 0.0), True, center, axes
    )


def box(center: ArrayLike, size: ArrayLike, rotation: Any = None) -> Shapes:
    """A box of full extents `size`, or a cube if that is one number.

    `rotation` is a 3x3 matrix whose columns are the box's axes, or a `mathutils` rotation.
    """
    center = rows("center", center, (3,))
    is_cube = np.isscalar(size) or getattr(size, "shape", None) == ()
    size = rows("size", np.repeat(size, 3) if is_cube else size, (3,))
    axes = rows("rotation", np.eye(3) if rotation is None else _as_matrices(rotation), (3, 3))
    count = _count(center=center, size=size, rotation=axes)
    center, extents = coordinates("center", center), 0.5 * sizes("size", size)
    return broadcast_shapes(count, BOX.code, extents, True, center, coordinates("rotation", axes))


def sphere(center: ArrayLike, radius: ArrayLike) -> Shapes:
    center, radius = rows("center", center, (3,)), rows("radius", radius)
    count = _count(center=center, radius=radius)
    center, radius = coordinates("center", center), sizes("radius", radius)
    return broadcast_shapes(
        count, SPHERE.code, _extents(radius, radius, 0.0), True, center, np.eye(3)
    )


def axes_about(axis: FloatArray) -> Float64Array:
    """Rotations that turn Z onto each unit axis, by the shortest way from the nearer pole."""
    x, y, z = axis.T
    pole = np.where(z < 0, -1.0, 1.0)
    bend = 1.0 / (1.0 + np.abs(z))
    axes = np.empty((len(axis), 3, 3))
    axes[:, 0, 0], axes[:, 1, 0], axes[:, 2, 0] = 1.0 - x * x * bend, -x * y * bend, -pole * x
    axes[:, 0, 1], axes[:, 1, 1] = -pole * x * y * bend, pole * (1.0 - y * y * bend)
    axes[:, 2, 1], axes[:, :, 2] = -y, axis
    return axes


def _between(
    kind: Kind, a: ArrayLike, b: ArrayLike, radius: ArrayLike, radius_b: ArrayLike, caps: ArrayLike
) -> Shapes:
    a, b, caps = rows("a", a, (3,)), rows("b", b, (3,)), rows("caps", caps)
    radius, radius_b = rows("radius", radius), rows("radius_b", radius_b)
    count = _count(a=a, b=b, radius=radius, radius_b=radius_b, caps=caps)
    a, b = coordinates("a", a), coordinates("b", b)
    axis, length = _unit_and_length(b - a)
    extents = _extents(sizes("radius", radius), sizes("radius_b", radius_b), 0.5 * length)
    return broadcast_shapes(
        count, kind.code, extents, flags("caps", caps), 0.5 * (a + b), axes_about(axis)
    )


def _count(**given: NumberArray) -> int:
    return arguments.common_count(MAX_SHAPES, "shapes", **given)


def _extents(radius: Float64Array, radius_top: ArrayLike, half_length: ArrayLike) -> Float64Array:
    return np.stack(np.broadcast_arrays(radius, radius_top, half_length), axis=1)


def _unit_axis(axis: NumberArray) -> Float64Array:
    arguments.require_directions("axis", axis)
    axis = axis.astype(np.float64)
    return _unit_and_length(axis / np.abs(axis).max(axis=1, keepdims=True))[0]


def _unit_and_length(vectors: Float64Array) -> tuple[Float64Array, Float64Array]:
    """A zero vector gives Z."""
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    is_tiny = length < SQUARES_UNDERFLOW
    unit = vectors / np.where(is_tiny, 1.0, length)[:, None]
    unit[is_tiny] = (0.0, 0.0, 1.0)
    is_tiny[is_tiny] = vectors[is_tiny].any(axis=1)
    if is_tiny.any():
        unit[is_tiny] = _unit_axis(vectors[is_tiny])
    return unit, length


def _as_matrices(rotation: Any) -> Any:
    """Turns `mathutils` rotations, alone or in a list, into 3x3 matrices."""
    if isinstance(rotation, list | tuple):
        return [_as_matrices(item) for item in rotation]
    if hasattr(rotation, "to_3x3") and np.shape(rotation) == (4, 4):
        return rotation if any(rotation.translation) else rotation.to_3x3()
    if hasattr(rotation, "to_axis_angle") and any(rotation):
        rotation = rotation.normalized()  # Any other length of quaternion would skew the box.
    return rotation.to_matrix() if hasattr(rotation, "to_matrix") else rotation
