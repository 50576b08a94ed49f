"""The slab test, in NumPy, for the few rays that are cast with no BVH."""

import numpy as np

from ..geometry.arrays import BoolArray, Float64Array


def aabb_entries(
    bounds: Float64Array,
    origins: Float64Array,
    directions: Float64Array,
    interval: tuple[float, float],
) -> tuple[Float64Array, BoolArray]:
    """Where rays enter (2, 3, N) AABBs, and which meet theirs. The rays are (3, N) or (3, 1)."""
    start, stop = interval
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        low, high = (bounds - origins) * (1 / directions)
    # A ray in the plane of a face gives NaN for that slab, which fmax and fmin pass over.
    entries = np.fmax(np.fmax.reduce(np.minimum(low, high)), start)
    return entries, entries <= np.fmin(np.fmin.reduce(np.maximum(low, high)), stop)
