"""Recovers the affine map between two sets of float32 points, by least squares."""

from typing import NamedTuple

import numpy as np

from .arrays import BoolArray, Float64Array, FloatArray

# Points are an image of others if none strays further than these shares of the size of the set and
# of its distance from the origin. That is a few operators' worth of float32 roundings.
SIZE_TOLERANCE = 2e-5
DISTANCE_TOLERANCE = 1e-6
# What one or two of them add, as a share of the largest coordinate.
ROUNDING = 3e-7
TYPED_DIGITS = 3


class AffineFit(NamedTuple):
    matrices: Float64Array  # (K, 4, 4)
    is_close: BoolArray  # (K,)


def moved(matrix: FloatArray, points: FloatArray) -> Float64Array:
    """(..., N, 3) points under (..., 4, 4) matrices."""
    return np.asarray(points @ matrix[..., :3, :3].swapaxes(-1, -2) + matrix[..., None, :3, 3])


def fit_affine(before: FloatArray, after: FloatArray) -> AffineFit:
    """The maps from (K, N, 3) finite points to others.

    Along a direction in which the points have no size, the map is as like a similarity as may be.
    """
    before, after = before.astype(float), after.astype(float)
    start, end = before.mean(axis=1, keepdims=True), after.mean(axis=1, keepdims=True)
    left, spread, right = np.linalg.svd(before - start, full_matrices=False)
    reach = np.abs(before).max(axis=(1, 2))
    is_spread = spread > (ROUNDING * np.sqrt(before.shape[1]) * reach)[:, None]
    per_spread = is_spread / np.where(is_spread, spread, 1.0)
    linear = ((after - end).swapaxes(1, 2) @ left * per_spread[:, None]) @ right
    for row in np.flatnonzero(~is_spread.all(axis=1)):
        linear[row] = _completed(linear[row], int(is_spread[row].sum()))

    matrices = np.tile(np.eye(4), (len(before), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, (end - start @ linear.swapaxes(1, 2))[:, 0]
    error = np.abs(moved(matrices, before) - after).max(axis=(1, 2))
    size = np.linalg.norm(np.ptp(after, axis=1), axis=1)
    distance = np.maximum(np.abs(after).max(axis=(1, 2)), reach * np.abs(linear).max(axis=(1, 2)))
    return AffineFit(matrices, error <= SIZE_TOLERANCE * size + DISTANCE_TOLERANCE * distance)


def simplest_placement(
    fitted: Float64Array, previous: Float64Array, points: FloatArray, placed: FloatArray
) -> Float64Array:
    """The 4x4 matrix with the least change of shape that places `points` as well as `fitted` does.

    A fit turns the roundings of float32 into slight stretch and shear, which would add up.
    """
    reach = max(np.abs(placed).max(), np.abs(moved(previous, points)).max())
    limit = max(ROUNDING * reach, 2 * np.abs(moved(fitted, points) - placed).max())
    scale = np.linalg.norm(fitted[:3, :3], axis=0)
    sizes = np.ptp(points, axis=0)
    weights = sizes + 1e-6 * (sizes.max() or 1.0)  # Long axes are the better known.
    # A flattened axis points wherever its roundings do.
    directions = fitted[:3, :3] / np.where(scale > SIZE_TOLERANCE * scale.max(), scale, np.inf)
    left, _, right = np.linalg.svd(directions * weights**2)
    turn, across = left @ right, np.average(scale[:2], weights=weights[:2])
    scales = [np.linalg.norm(previous[:3, :3], axis=0)]
    for found in (
        np.full(3, np.average(scale, weights=weights)),
        (across, across, scale[2]),
        scale,
    ):
        # A factor that someone typed has few digits.
        decimals = TYPED_DIGITS - 1 - int(np.floor(np.log10(max(found) or 1.0)))
        scales += np.round(found, decimals), np.array(found)
    for axes in (previous[:3, :3], *(turn * each for each in scales)):
        matrix = np.eye(4)
        matrix[:3, :3] = np.where(np.abs(axes) > 1e-8 * np.abs(axes).max(axis=0), axes, 0.0)
        center = (placed - moved(matrix, points)).mean(axis=0)
        matrix[:3, 3] = np.where(np.abs(center) > 0.25 * ROUNDING * reach, center, 0.0)
        if np.abs(moved(matrix, points) - placed).max() <= limit:
            return matrix
    return fitted


def _completed(linear: Float64Array, rank: int) -> Float64Array:
    """Gives a map that is known along `rank` directions its mean scale along the others."""
    # The small identity makes the unknown directions turn as little as they can.
    left, scale, right = np.linalg.svd(linear + 1e-9 * (np.abs(linear).max() or 1.0) * np.eye(3))
    scale[rank:] = scale[:rank].mean() if rank else 1.0
    scale[2] *= np.sign(np.linalg.det(left @ right))
    return np.asarray(left * scale @ right)
