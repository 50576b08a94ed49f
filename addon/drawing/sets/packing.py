"""Packs a set's elements and placements as `shaders/element.glsl` reads them. No GPU calls."""

import numpy as np

from ...blender.queries.view import View
from ...geometry.arguments import Array
from ...kernels.shape import OPEN_ENDS
from ..packing import blank_lines

ELEMENTS_PER_LINE = 4096
# Added to the code of an element that is selected.
SELECTED_CODE = 16
# Texels are filled for this many elements at a time, so that each is written to memory once.
STRETCH = 16_384

# A placement is three texels of its turn and rest, one of its anchor and number, and its looks.
PLACE_COLOR_TEXEL = 4
PLACE_FINISH_TEXEL = 5
PLACE_TEXELS = 6
PLACES_PER_LINE = 2048
# Object numbers repeat after this many, which at worst drops the outline between two.
NUMBERS = 2**15


def stored_codes(codes: Array, caps: Array) -> Array:
    return codes + np.uint8(OPEN_ENDS) * ~caps


def pack_centers(center: Array, codes: Array, caps: Array, selected: Array) -> Array:
    return _lines([(center, stored_codes(codes, caps) + np.uint8(SELECTED_CODE) * selected)])


def pack_forms(axes: Array, extent: Array) -> Array:
    return _lines(list(zip(axes.transpose(2, 0, 1), extent.T, strict=True)))


def pack_colors(color: Array) -> Array:
    return _lines([(color[:, :3], color[:, 3])])


def _lines(texels: list[tuple[Array, Array]]) -> Array:
    """A (height, width, 4) image in which each element has a texel for each vector and number."""
    count = len(texels[0][0])
    image, rows = blank_lines(count, len(texels), ELEMENTS_PER_LINE)
    for start in range(0, count, STRETCH):
        stretch = slice(start, start + STRETCH)
        for place, (vectors, numbers) in enumerate(texels):
            for part, values in enumerate((*vectors[stretch].T, numbers[stretch])):
                rows[stretch, place, part] = values
    return image


def eyes_in(matrices: Array, view: View) -> Array:
    """Where the eye is in each placement's own space."""
    offsets = view.to_world[:3, 3] - matrices[:, :3, 3]
    return np.linalg.solve(matrices[:, :3, :3], offsets[..., np.newaxis])[..., 0]


def pack_places(matrices: Array, looks: Array, numbers: Array, view: View) -> Array:
    """(N, PLACE_TEXELS, 4) texels. `looks` has each placement's colour and finish."""
    texels = np.empty((len(matrices), PLACE_TEXELS, 4), np.float32)
    turns, eyes = view.to_world[:3, :3].T @ matrices[:, :3, :3], eyes_in(matrices, view)
    texels[:, 3, :3], texels[:, 3, 3] = eyes, numbers % NUMBERS
    texels[:, :3, :3] = turns.swapaxes(1, 2)
    texels[:, :3, 3] = np.einsum("nij,nj->ni", turns, texels[:, 3, :3] - eyes)
    texels[:, PLACE_COLOR_TEXEL:] = looks
    return texels


def screen_rectangles(bounds: Array, matrices: Array, view: View) -> Array:
    """For each placement of a box, the (2, 2) low and high corners of the pixels that it covers."""
    corners = np.stack(np.meshgrid(*bounds.T, [1.0]), axis=-1).reshape(8, 4)
    clip = corners @ (view.projection @ np.linalg.inv(view.to_world) @ matrices).swapaxes(1, 2)
    w = clip[..., 3:]
    pixels = (clip[..., :2] / np.where(w > 0, w, 1.0) + 1.0) / 2.0 * view.size
    rectangles = np.stack([pixels.min(axis=1) - 1, pixels.max(axis=1) + 2], axis=1)
    rectangles[(w <= 0).any(axis=(1, 2))] = (0, 0), view.size
    rectangles[(w <= 0).all(axis=(1, 2))] = 0
    return np.clip(rectangles, 0, view.size).astype(int)
