"""The shapes that Draw makes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ...geometry import constructors
from ...geometry.shapes import Shapes
from ...kinds.box import BOX
from ...kinds.capsule import CAPSULE
from ...kinds.cone import CONE
from ...kinds.cylinder import CYLINDER
from ...kinds.kind import Kind
from ...kinds.sphere import SPHERE
from . import vectors

# The constructor of each kind that has ends.
BETWEEN: dict[Kind, Callable[[ArrayLike, ArrayLike, float], Shapes]] = {
    CAPSULE: constructors.capsule,
    CYLINDER: constructors.cylinder,
    CONE: constructors.cone,
}


def standing(
    kind: Kind, start: ArrayLike, normal: ArrayLike, spin: float, radius: float, size: ArrayLike
) -> Shapes:
    """A shape that stands on a surface at `start`: a box by its corner, the others by their axis.

    `size` is a box's width and depth, and the height. Each can be negative, to go the other way.
    """
    axes = vectors.basis_about(vectors.unit("normal", normal), vectors.number("spin", spin))
    foot, extents = vectors.point("start", start), vectors.point("size", size)
    if kind == BOX:
        return constructors.box(foot + axes @ extents / 2, np.abs(extents), axes)
    radius, height = vectors.size("radius", radius), abs(extents[2])
    if kind == SPHERE:
        return constructors.sphere(foot + radius * axes[:, 2], radius)
    low, high = (radius, max(height - radius, radius)) if kind.has_balls else (0.0, height)
    up = axes[:, 2] * (-1 if extents[2] < 0 else 1)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = vectors.basis_about(up, spin), foot
    return BETWEEN[kind]((0, 0, low), (0, 0, high), radius).transformed(matrix)


def between(kind: Kind, start: ArrayLike, end: ArrayLike, radius: float) -> Shapes:
    return BETWEEN[kind](vectors.point("start", start), vectors.point("end", end), radius)
