"""Packs a set's elements and placements as `shaders/sets/element.glsl` reads them. No GPU calls."""

import numpy as np

from ...blender.queries.view import View
from ...geometry.arrays import (
    BoolArray,
    Float32Array,
    Float64Array,
    FloatArray,
    IntArray,
    UInt8Array,
)
from ...geometry.records import stored_codes
from ...kernels.shape import OPEN_ENDS
from ..gpu.texels import blank_image

ELEMENTS_PER_SCANLINE = 4096
# Added to the code of an element that is selected.
SELECTED_CODE = 2 * OPEN_ENDS
# Texels are filled for this many elements at a time, so that each is written to memory once.
CHUNK = 16_384

# A placement is three texels of its linear map and residual, one of its anchor and number, and
# two of its appearance.
PLACEMENT_COLOR_TEXEL = 4
PLACEMENT_MATERIAL_TEXEL = 5
PLACEMENT_TEXELS = 6
PLACEMENTS_PER_SCANLINE = 2048
# Object numbers repeat after this many, which at worst drops the outline between two.
NUMBERS = 2**15


def pack_centers(
    center: FloatArray, codes: UInt8Array, caps: BoolArray, selected: BoolArray
) -> Float32Array:
    return _image([(center, stored_codes(codes, caps) + np.uint8(SELECTED_CODE) * selected)])


def pack_axes_extents(axes: FloatArray, extents: FloatArray) -> Float32Array:
    return _image(list(zip(axes.transpose(2, 0, 1), extents.T, strict=True)))


def pack_colors(color: FloatArray) -> Float32Array:
    return _image([(color[:, :3], color[:, 3])])


def _image(columns: list[tuple[FloatArray, FloatArray | UInt8Array]]) -> Float32Array:
    """A (height, width, 4) image in which each element has a texel for each vector and number."""
    count = len(columns[0][0])
    image, texels = blank_image(count, len(columns), ELEMENTS_PER_SCANLINE)
    for start in range(0, count, CHUNK):
        chunk = slice(start, start + CHUNK)
        for texel, (vectors, numbers) in enumerate(columns):
            for channel, values in enumerate((*vectors[chunk].T, numbers[chunk])):
                texels[chunk, texel, channel] = values
    return image


def local_eyes(matrices: Float64Array, view: View) -> FloatArray:
    """Where the eye is in each placement's local space."""
    offsets = view.to_world[:3, 3] - matrices[:, :3, 3]
    return np.linalg.solve(matrices[:, :3, :3], offsets[..., np.newaxis])[..., 0]


def pack_placements(
    matrices: Float64Array, appearance: Float32Array, numbers: IntArray, view: View
) -> Float32Array:
    """(N, PLACEMENT_TEXELS, 4) texels."""
    texels = np.empty((len(matrices), PLACEMENT_TEXELS, 4), np.float32)
    to_view, eyes = view.to_world[:3, :3].T @ matrices[:, :3, :3], local_eyes(matrices, view)
    texels[:, 3, :3], texels[:, 3, 3] = eyes, numbers % NUMBERS
    texels[:, :3, :3] = to_view.swapaxes(1, 2)
    texels[:, :3, 3] = np.einsum("nij,nj->ni", to_view, texels[:, 3, :3] - eyes)
    texels[:, PLACEMENT_COLOR_TEXEL:] = appearance
    return texels


def screen_rectangles(bounds: Float64Array, matrices: Float64Array, view: View) -> IntArray:
    """For each placement of an AABB, the (2, 2) low and high corners of the pixels it covers."""
    corners = np.stack(np.meshgrid(*bounds.T, [1.0]), axis=-1).reshape(8, 4)
    clip = corners @ (view.projection @ np.linalg.inv(view.to_world) @ matrices).swapaxes(1, 2)
    w = clip[..., 3:]
    pixels = (clip[..., :2] / np.where(w > 0, w, 1.0) + 1.0) / 2.0 * view.size
    rectangles = np.stack([pixels.min(axis=1) - 1, pixels.max(axis=1) + 2], axis=1)
    rectangles[(w <= 0).any(axis=(1, 2))] = (0, 0), view.size
    rectangles[(w <= 0).all(axis=(1, 2))] = 0
    return np.asarray(np.clip(rectangles, 0, view.size), np.int64)
