"""Checks the points and directions that operators are given."""

import numpy as np
from numpy.typing import ArrayLike

from ...geometry import arguments
from ...geometry.arrays import Float64Array
from ...geometry.constructors import axes_about


def point(name: str, value: ArrayLike) -> Float64Array:
    checked: Float64Array = arguments.coordinates(name, arguments.rows(name, value, (3,)))[0]
    return checked


def number(name: str, value: float) -> float:
    return float(arguments.coordinates(name, arguments.rows(name, value))[0])


def size(name: str, value: float) -> float:
    return float(arguments.sizes(name, arguments.rows(name, value))[0])


def unit(name: str, value: ArrayLike) -> Float64Array:
    vector = point(name, value)
    arguments.require_directions(name, vector[None])
    return vector / np.linalg.norm(vector)


def basis_about(axis: Float64Array, spin: float = 0.0) -> Float64Array:
    """A rotation whose Z is a unit axis, turned about it by `spin` radians."""
    cos, sin = np.cos(spin), np.sin(spin)
    basis: Float64Array = axes_about(axis[None])[0] @ np.array(
        [(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)]
    )
    return basis
