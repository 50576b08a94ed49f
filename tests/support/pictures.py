"""Compares pictures with CPU rays through the same pixels."""

import numpy as np


def trace_view(world, view):
    """Index, outward normal, depth and backface for each pixel, as (height, width, ...) arrays."""
    width, height = view.size
    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1) + 0.5
    origins, steps = (array.reshape(-1, 3) for array in view.lines(pixels))
    near, far = view.depth_range()
    stride = np.linalg.norm(steps, axis=1)
    hits = world.cast(origins + near * steps, steps, max_distance=(far - near) * stride)
    columns = hits.index, hits.normal, near + hits.distance / stride, hits.backface
    return [column.reshape(height, width, *column.shape[1:]) for column in columns]


def grown(mask, pixels):
    for _ in range(pixels):
        padded = np.pad(mask, 1)
        mask = np.any(
            [padded[y : y + len(mask), x : x + mask.shape[1]] for y, x in np.ndindex(3, 3)], axis=0
        )
    return mask


def edges(index, normal, backface, crease=0.2):
    """Pixels beside a silhouette, a cut or a crease."""
    features = np.dstack([index, backface, normal / crease])
    found = np.zeros(index.shape, bool)
    across = (np.abs(np.diff(features, axis=1)) >= 1).any(axis=-1)
    down = (np.abs(np.diff(features, axis=0)) >= 1).any(axis=-1)
    for side in (slice(1, None), slice(-1)):
        found[:, side] |= across
        found[side] |= down
    return found


def to_srgb(linear):
    linear = np.maximum(linear, 0)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
