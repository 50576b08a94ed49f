"""The shapes that Draw makes."""

import numpy as np
from numpy.typing import ArrayLike

from ...geometry import constructors
from ...geometry.shapes import Shapes
from . import vectors

BETWEEN = {
    "CAPSULE": constructors.capsule,
    "CYLINDER": constructors.cylinder,
    "CONE": constructors.cone,
}


def standing(
    kind: str, start: ArrayLike, normal: ArrayLike, spin: float, radius: float, size: ArrayLike
) -> Shapes:
    """A shape that stands on a surface at `start`: a box by its corner, the others by their axis.

    `size` is a box's width and depth, and the height. Each can be negative, to go the other way.
    """
    axes = vectors.frame_about(vectors.unit("normal", normal), vectors.number("spin", spin))
    foot, extents = vectors.point("start", start), vectors.point("size", size)
    if kind == "BOX":
        return constructors.box(foot + axes @ extents / 2, np.abs(extents), axes)
    radius, height = vectors.size("radius", radius), abs(extents[2])
    up = axes[:, 2] * (-1 if extents[2] < 0 and kind != "SPHERE" else 1)
    if kind == "SPHERE":
        return constructors.sphere(foot + radius * up, radius)
    low, high = (radius, max(height - radius, radius)) if kind == "CAPSULE" else (0.0, height)
    upright = BETWEEN[kind]((0, 0, low), (0, 0, high), radius)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = vectors.frame_about(up, spin), foot
    return upright.transformed(matrix)


def between(kind: str, start: ArrayLike, end: ArrayLike, radius: float) -> Shapes:
    return BETWEEN[kind](vectors.point("start", start), vectors.point("end", end), radius)
