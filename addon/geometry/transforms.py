"""Takes stacks of matrices apart into the rotations and scales that formats and objects hold."""

from typing import NamedTuple

import numpy as np

from ..kinds.scaling import SCALE_TOLERANCE, absorbs_scale
from .arrays import BoolArray, Float64Array, FloatArray
from .shapes import Shapes
from .traits import sections_of, where_kind


class Parts(NamedTuple):
    rotation: FloatArray  # (N, 3, 3)
    scale: FloatArray  # (N, 3), with X negative for a mirror
    is_exact: BoolArray  # False where there is shear, which the two cannot hold


def decomposed(axes: FloatArray) -> Parts:
    axes = np.asarray(axes, float)
    scale = np.linalg.norm(axes, axis=1)
    scale[np.linalg.det(axes) < 0, 0] *= -1
    unit = axes / np.where(scale == 0, 1.0, scale)[:, None]
    rotation = unit.copy()
    # The nearest rotation stands in where an axis has no length, or is askew.
    odd = np.abs(unit.swapaxes(1, 2) @ unit - np.eye(3)).max(axis=(1, 2)) > SCALE_TOLERANCE
    left, _, right = np.linalg.svd(unit[odd] + 1e-12 * np.eye(3))
    left[np.linalg.det(left @ right) < 0, :, 2] *= -1
    rotation[odd] = left @ right
    error = np.abs(rotation - unit) * (scale != 0)[:, None]
    return Parts(rotation, scale, error.max(axis=(1, 2)) <= SCALE_TOLERANCE)


def quaternions(rotation: FloatArray) -> Float64Array:
    """(N, 4) as W, X, Y, Z. Each is the largest row of its own outer product."""
    trace = np.trace(rotation, axis1=1, axis2=2)
    outer = np.empty((len(rotation), 4, 4))
    outer[:, 1:, 1:] = rotation + rotation.swapaxes(1, 2) + (1 - trace)[:, None, None] * np.eye(3)
    turn = (rotation - rotation.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)]
    outer[:, 0, 0], outer[:, 0, 1:], outer[:, 1:, 0] = 1 + trace, turn, turn
    rows = outer[np.arange(len(outer)), np.diagonal(outer, axis1=1, axis2=2).argmax(axis=1)]
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def euler_angles(rotation: FloatArray) -> FloatArray:
    """(N, 3) in the order XYZ. X takes up what Z leaves, so nothing is lost near gimbal lock."""
    z = np.arctan2(rotation[:, 1, 0], rotation[:, 0, 0])
    y = np.arctan2(-rotation[:, 2, 0], np.hypot(rotation[:, 0, 0], rotation[:, 1, 0]))
    _, cosine, sine = (np.cos(z)[:, None] * rotation[:, 1] - np.sin(z)[:, None] * rotation[:, 0]).T
    return np.asarray(np.stack([np.arctan2(-sine, cosine), y, z], axis=1) + 0.0)


def can_absorb_scale(shapes: Shapes) -> BoolArray:
    """For each shape, whether its sizes can hold all that its axes do but turn and mirror."""
    axes = np.asarray(shapes.axes, float)
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = np.einsum("nij,nik->jkn", axes, axes)
    return np.asarray(absorbs_scale(sections_of(shapes.codes), xx, yy, zz, xy, xz, yz))


def with_scale_as_size(shapes: Shapes) -> tuple[Shapes, BoolArray]:
    """The same shapes, with axes that only turn wherever the sizes can hold the scale.

    Also a mask of where they can. Every kind is its own mirror image in X.
    """
    rotation, scale, _ = decomposed(shapes.axes)
    x, y, z = np.abs(scale).T
    fits = can_absorb_scale(shapes)
    factors = np.stack([x, np.where(where_kind(shapes.codes, lambda k: k.is_round), x, y), z], 1)
    extents = shapes.extents * np.where(fits[:, None], factors, 1.0)
    axes = np.where(fits[:, None, None], rotation, shapes.axes)
    return Shapes(shapes.codes, extents, shapes.caps, shapes.center, axes), fits


def relative(parents: FloatArray, worlds: FloatArray, expected: FloatArray) -> FloatArray:
    """Each world matrix in its parent's space: the `expected` one, unless that is not it.

    Dividing would turn the roundings of float32 into shear and into animation.
    """
    error = np.abs(parents @ expected - worlds)
    size = (np.abs(parents) @ np.abs(expected))[:, :3].max(axis=1, keepdims=True)
    differs = (error > SCALE_TOLERANCE * size).any(axis=(1, 2))
    result = np.array(expected)
    inverse = np.linalg.pinv(parents[differs, :3, :3])
    moved = worlds[differs, :3]
    moved[:, :, 3] -= parents[differs, :3, 3]
    result[differs, :3] = inverse @ moved
    return result
