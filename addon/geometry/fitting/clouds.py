"""Points made ready for fitting."""

from typing import NamedTuple

import numpy as np

from ..arrays import Float64Array, Int64Array

OUTLINE_DIRECTIONS = 48
# Projections are taken this many points at a time, which keeps them in the cache.
CHUNK = 4096
# A spread under this share of the largest is noise, and is not stretched further.
LEAST_SPREAD = 1e-6


def hemisphere(count: int) -> Float64Array:
    """(count, 3) unit vectors, spread evenly over positive Z along a golden spiral."""
    z = (np.arange(count) + 0.5) / count
    turn, radius = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - z * z)
    return np.stack([radius * np.cos(turn), radius * np.sin(turn), z], axis=1)


DIRECTIONS = np.concatenate([np.eye(3), hemisphere(OUTLINE_DIRECTIONS)])


class Cloud(NamedTuple):
    """Points moved and scaled to lie within 1 of zero."""

    origin: Float64Array
    scale: float
    points: Float64Array  # (3, N)
    outline: Int64Array  # the numbers of a few outermost points, which mostly settle a fit
    principal: Float64Array  # 3x3, whose columns are the principal axes

    @classmethod
    def of(cls, given: Float64Array) -> "Cloud":
        points = np.array(given.T, order="C")
        low, high = points.min(axis=1), points.max(axis=1)
        origin, scale = 0.5 * (low + high), 0.5 * float((high - low).max())
        points -= origin[:, None]
        points /= scale or 1.0
        centered = points - points.mean(axis=1, keepdims=True)
        variances, principal = np.linalg.eigh(centered @ centered.T)
        if len(given) <= OUTLINE_DIRECTIONS:
            return cls(origin, scale, points, np.arange(len(given)), principal)
        # Directions are even in the space where the cloud is round, or a rod would give only ends.
        spread = np.sqrt(np.maximum(variances / (variances[-1] or 1.0), LEAST_SPREAD**2))
        outline = _outermost(points, (DIRECTIONS / spread) @ principal.T)
        return cls(origin, scale, points, outline, principal)


def _outermost(points: Float64Array, directions: Float64Array) -> Int64Array:
    """The numbers of the points that lie furthest along and against each direction."""
    found = []
    for start in range(0, points.shape[1], CHUNK):
        reach = directions @ points[:, start : start + CHUNK]
        found += [start + reach.argmin(axis=1), start + reach.argmax(axis=1)]
    finalists = np.unique(found)
    reach = directions @ points[:, finalists]
    return np.asarray(finalists[np.unique([reach.argmin(axis=1), reach.argmax(axis=1)])])
