"""Packs leaves and rays as `shaders/ray_cast` reads them, and unpacks its hits. No GPU calls."""

import numpy as np

from ...bvh.workspace import Rays, Results
from ...geometry.arrays import BoolArray, Float32Array, Float64Array
from ...kernels.precision import FLOAT32
from ...kernels.triangle import TRIANGLE
from ..gpu.texels import LONGEST_SIDE, blank_image

# A leaf is its record, and then what float32 drops of its centre.
LEAF_TEXELS = 5
LEAVES_PER_SCANLINE = 2048
RAY_TEXELS = 3
# A hit is the normal and the distance, then the leaf and whether it is a back face.
HIT_TEXELS = 2
MISS = np.array([(0, 0, 0, 0), (-1, 0, 0, 0)], np.float32)
# Rays that are not a camera's are laid out in scanlines of this length.
PLAIN_SCANLINE = 512
LONGEST_SCANLINE = LONGEST_SIDE // RAY_TEXELS
SHORTEST_SCANLINE = 32
# A step from one ray to the next that is this many times the first ends a scanline.
SCANLINE_JUMP = 16


def pack_leaves(records: Float64Array, bvh_origin: Float64Array) -> Float32Array:
    """(N, 4, 4) records as an image, measured from the BVH's own origin."""
    image, texels = blank_image(len(records), LEAF_TEXELS, LEAVES_PER_SCANLINE)
    texels[:, :4] = records
    centers = records[:, :3, 3] - bvh_origin
    texels[:, :3, 3] = centers
    texels[:, 4, :3] = centers - texels[:, :3, 3]
    triangles = np.flatnonzero(records[:, 3, 3] == TRIANGLE)
    texels[triangles, :3, :3] = records[triangles, :3, :3] - bvh_origin
    return image


def pack_mask(enabled: BoolArray, count: int) -> Float32Array:
    """For `count` leaves, from the flags of the first."""
    image, _ = blank_image(-(-count // 4), 1, LEAVES_PER_SCANLINE)
    image.fill(1.0)
    image.ravel()[: len(enabled)] = enabled
    return image


def scanline_length(rays: Rays) -> int:
    """The width of the image that the first rays seem to be of. It affects only the speed.

    A work group then gets a square tile of the image, whose rays are coherent.
    """
    columns = np.column_stack([rays.origins.reshape(-1, 3), rays.directions.reshape(-1, 3)])
    steps = np.abs(np.diff(columns[: LONGEST_SCANLINE + 1], axis=0)).max(axis=1)
    ends = np.flatnonzero(steps > SCANLINE_JUMP * steps[:1]) + 1
    return int(ends[0]) if len(ends) and ends[0] >= SHORTEST_SCANLINE else PLAIN_SCANLINE


def pack_rays(rays: Rays, bvh_origin: Float64Array, texels: Float32Array) -> Float64Array:
    """Fills in (N, RAY_TEXELS, 4) texels. Returns the (3, N) unit directions."""
    origins, directions = _by_axis(rays.origins), _by_axis(rays.directions)
    origins -= bvh_origin[:, np.newaxis]
    directions /= np.abs(directions).max(axis=0)
    directions /= np.sqrt(np.einsum("in,in->n", directions, directions))
    rows, farthest = np.empty((RAY_TEXELS, 4, len(texels)), np.float32), 0.5 * FLOAT32["FAR"]
    rows[0, :3], rows[1, :3] = origins, directions
    origins -= rows[0, :3]
    rows[2, :3], rows[2, 3] = origins, 0.0
    rows[0, 3] = np.minimum(rays.min_distance, farthest)
    # The traversal wants a hit to be nearer than its stop, and a hit at `max_distance` counts.
    rows[1, 3] = np.minimum(rays.max_distance, farthest) * (1 + 2 * FLOAT32["EPSILON"]) + 1e-30
    texels.reshape(len(texels), -1)[:] = rows.reshape(-1, len(texels)).T
    return directions


def unpack_hits(
    texels: Float32Array, rays: Rays, directions: Float64Array, results: Results
) -> None:
    """From (N, HIT_TEXELS, 4) texels into rows of the results."""
    results.shape[:], results.backface[:] = texels[:, 1, 0], texels[:, 1, 1]
    results.hit[:] = results.shape >= 0
    distance = np.clip(texels[:, 0, 3], rays.min_distance, rays.max_distance)
    results.distance[:] = np.where(results.hit, distance, np.inf)
    for axis, direction in enumerate(directions):
        results.normal[:, axis] = texels[:, 0, axis]
        position = rays.origins[axis::3] + direction * distance
        results.position[:, axis] = np.where(results.hit, position, 0.0)


def _by_axis(flat: Float64Array) -> Float64Array:
    """A (3, N) copy. NumPy is several times slower along rows of three."""
    return np.array(flat.reshape(-1, 3).T, order="C")
