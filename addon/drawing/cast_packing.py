"""Packs a World's leaves and rays as `shaders/ray_leaf.glsl` reads them. No GPU calls."""

import numpy as np

from ..bvh.workspace import Rays, Results
from ..geometry.arguments import Array
from ..kernels.precision import FLOAT32
from ..kernels.triangle import TRIANGLE
from .packing import blank_lines

# A leaf is its record, and then what float32 drops of its centre.
LEAF_TEXELS = 5
LEAVES_PER_LINE = 2048
RAY_TEXELS = 3
# Rays that are no picture are laid out in rows of this length.
PLAIN_ROW = 512
LONGEST_ROW = 16_384 // RAY_TEXELS
SHORTEST_ROW = 32
# A step from one ray to the next that is this many times the first ends a row.
ROW_JUMP = 16


def pack_leaves(records: Array, middle: Array) -> Array:
    """(N, 4, 4) records as an image, measured from the tree's own origin."""
    image, texels = blank_lines(len(records), LEAF_TEXELS, LEAVES_PER_LINE)
    texels[:, :4] = records
    centers = records[:, :3, 3] - middle
    texels[:, :3, 3] = centers
    texels[:, 4, :3] = centers - texels[:, :3, 3]
    triangles = np.flatnonzero(records[:, 3, 3] == TRIANGLE)
    texels[triangles, :3, :3] = records[triangles, :3, :3] - middle
    return image


def pack_mask(enabled: Array) -> Array:
    image, _ = blank_lines(-(-len(enabled) // 4), 1, LEAVES_PER_LINE)
    image.ravel()[: len(enabled)] = enabled
    return image


def row_length(rays: Rays) -> int:
    """The width of the picture that the first rays seem to be of. It affects only the speed.

    A square of a picture's rays takes much the same way through the tree, and a row does not.
    """
    lines = np.column_stack([rays.origins.reshape(-1, 3), rays.directions.reshape(-1, 3)])
    steps = np.abs(np.diff(lines[: LONGEST_ROW + 1], axis=0)).max(axis=1)
    ends = np.flatnonzero(steps > ROW_JUMP * steps[:1]) + 1
    return int(ends[0]) if len(ends) and ends[0] >= SHORTEST_ROW else PLAIN_ROW


def pack_rays(rays: Rays, middle: Array, texels: Array) -> Array:
    """Fills in (N, RAY_TEXELS, 4) texels. Returns the (3, N) unit directions."""
    origins, directions = _by_axis(rays.origins), _by_axis(rays.directions)
    origins -= middle[:, np.newaxis]
    directions /= np.abs(directions).max(axis=0)
    directions /= np.sqrt(np.einsum("in,in->n", directions, directions))
    rows, farthest = np.empty((RAY_TEXELS, 4, len(texels)), np.float32), 0.5 * FLOAT32["FAR"]
    rows[0, :3], rows[1, :3] = origins, directions
    origins -= rows[0, :3]
    rows[2, :3], rows[2, 3] = origins, 0.0
    rows[0, 3] = np.minimum(rays.min_distance, farthest)
    # The walk wants a hit to be nearer than its stop, and a hit at `max_distance` counts.
    rows[1, 3] = np.minimum(rays.max_distance, farthest) * (1 + 2 * FLOAT32["EPSILON"]) + 1e-30
    texels.reshape(len(texels), -1)[:] = rows.reshape(-1, len(texels)).T
    return directions


def unpack_answers(texels: Array, rays: Rays, directions: Array, found: Results) -> None:
    """From (N, 2, 4) texels into rows of the results."""
    found.shape[:], found.backface[:] = texels[:, 1, 0], texels[:, 1, 1]
    found.hit[:] = found.shape >= 0
    distance = np.clip(texels[:, 0, 3], rays.min_distance, rays.max_distance)
    found.distance[:] = np.where(found.hit, distance, np.inf)
    for axis, direction in enumerate(directions):
        found.normal[:, axis] = texels[:, 0, axis]
        position = rays.origins[axis::3] + direction * distance
        found.position[:, axis] = np.where(found.hit, position, 0.0)


def _by_axis(flat: Array) -> Array:
    """A (3, N) copy. NumPy is several times slower along rows of three."""
    return np.array(flat.reshape(-1, 3).T, order="C")
