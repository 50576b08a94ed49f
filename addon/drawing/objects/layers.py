"""Sorts the scene cache's objects into layers, each of which is one draw call. No GPU calls."""

from itertools import product, starmap
from typing import NamedTuple

from ...blender.cache.rows import TEXTURED
from ...blender.objects.stored_format import SHOWN, STATE_ROW
from ...geometry.arrays import BoolArray, Float32Array, IntArray
from ..appearance import ViewportStyle, drawn_rows, row_appearance, wire_rows
from .packing import COLOR_TEXEL, PackedRows


class LayerKey(NamedTuple):
    in_front: bool
    is_transparent: bool


DRAW_ORDER = tuple(starmap(LayerKey, product((False, True), repeat=2)))


def layered_texels(
    packed: PackedRows, shown: BoolArray, lines: IntArray, style: ViewportStyle
) -> dict[LayerKey, Float32Array]:
    """The texels of each layer that has any."""
    table, texels = packed.table, packed.texels
    shown = shown & packed.is_regular & drawn_rows(table, style)
    if style.is_over_meshes:  # Only the mesh has the look that its user gave it.
        shown &= table["description"][:, STATE_ROW, 1] != SHOWN
    if style.color_type == "TEXTURE":  # Only the stand-in has UVs.
        shown &= wire_rows(table, style) | ~(table["has_image"] & (table["display"] == TEXTURED))

    texels[:, COLOR_TEXEL:] = row_appearance(table, lines, style)
    is_transparent = texels[:, COLOR_TEXEL, 3] < 1
    layers = {}
    for key in DRAW_ORDER:
        is_alike = (table["in_front"] == key.in_front) & (is_transparent == key.is_transparent)
        if (members := shown & is_alike).any():
            layers[key] = texels[members]
    return layers
