"""Lays records out in RGBA32F images, since Blender has no storage buffers before 5.3."""

import numpy as np

from ...geometry.arrays import Float32Array

# Every supported GPU takes textures with sides of this many texels.
LONGEST_SIDE = 16_384


def blank_image(
    count: int, texels_each: int, most_per_scanline: int
) -> tuple[Float32Array, Float32Array]:
    """A (height, width, 4) image for `count` records, and a (count, texels_each, 4) view of it."""
    per_scanline = min(count, most_per_scanline)
    image = np.zeros((-(-count // per_scanline), per_scanline * texels_each, 4), np.float32)
    return image, image.reshape(-1, texels_each, 4)[:count]


def as_image(texels: Float32Array, most_per_scanline: int) -> Float32Array:
    """(N, texels each, 4) texels as a (height, width, 4) image."""
    count, texels_each, _ = texels.shape
    image, records = blank_image(count, texels_each, most_per_scanline)
    records[:] = texels
    return image
