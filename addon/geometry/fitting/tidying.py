"""Of all the ways to describe a fitted shape, chooses the one that a person would."""

from itertools import permutations

import numpy as np

from ..arrays import Float64Array
from ..constructors import axes_about
from .families import Family

ORDERS = np.array(list(permutations(range(3))))


def tidy_axes(
    family: Family, axes: Float64Array, extents: Float64Array
) -> tuple[Float64Array, Float64Array]:
    """The same solid, turned as little as may be, with its narrow end on top."""
    if not family.can_turn:
        return np.eye(3), extents
    if not family.kind.is_round:
        order = ORDERS[np.abs(axes[range(3), ORDERS]).sum(axis=1).argmax()]
        axes = axes[:, order] * np.where(axes[range(3), order] < 0, -1.0, 1.0)
        axes[:, np.argmin(axes.diagonal())] *= np.sign(np.linalg.det(axes))
        return axes, extents[order]
    axis, (radius, radius_top, half_length) = axes[:, 2], extents
    if radius < radius_top or (radius == radius_top and axis[np.abs(axis).argmax()] < 0):
        axis, extents = -axis, np.array([radius_top, radius, half_length])
    return axes_about(axis[None])[0], extents
