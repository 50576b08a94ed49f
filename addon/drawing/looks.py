"""Sorts the mirror's rows into layers and gives them their colours. No GPU calls."""

from typing import Any, NamedTuple

import numpy as np

from ..blender.cache.name_color import random_colors
from ..blender.cache.rows import BOUNDS, NO_MATERIAL, TEXTURED, WIRE, placers
from ..blender.queries.view import xray_alpha
from ..geometry.arguments import Array
from .lighting import linear
from .matcaps import is_unreadable
from .packing import ACTIVE_LINE, COLOR_TEXEL, NO_LINE, SELECTED_LINE, PackedRows


class Style(NamedTuple):
    """The viewport settings that decide how rows look."""

    color_type: str = "MATERIAL"
    single_color: tuple[float, ...] = (0.8, 0.8, 0.8)
    alpha: float = 1.0
    all_wire: bool = False
    wire_color_type: str = "THEME"
    wire_color: tuple[float, ...] = (0.0, 0.0, 0.0)
    shows_wires: bool = True
    shows_outlines: bool = False
    has_exact_singles: bool = True  # Otherwise their stand-ins are left as they are.
    leaves_instances: bool = False  # Blender is drawing the sets whose display is Instances.

    @property
    def shows_element_colors(self) -> bool:
        return self.color_type in ("MATERIAL", "TEXTURE", "VERTEX")

    @classmethod
    def of_viewport(cls, context: Any) -> "Style":
        shading, overlay = context.space_data.shading, context.space_data.overlay
        all_wire = shading.type == "WIREFRAME"
        return cls(
            shading.color_type if shading.type == "SOLID" else "MATERIAL",
            shading.single_color[:],
            xray_alpha(shading),
            all_wire,
            shading.wireframe_color_type,
            linear(context.preferences.themes[0].view_3d.wire),
            overlay.show_overlays or all_wire,
            overlay.show_overlays and overlay.show_outline_selected,
            shading.type in ("SOLID", "WIREFRAME") and not is_unreadable(shading),
            leaves_instances=True,
        )


class LayerKind(NamedTuple):
    """Layers are drawn in the order in which these sort."""

    in_front: bool
    translucent: bool


def selection_lines(table: Array, view_layer: Any) -> Array:
    """The line colour that each row's selection asks for."""
    selected = view_layer.objects.selected
    uids = np.empty(len(selected), np.int32)
    selected.foreach_get("session_uid", uids)
    owners, active = placers(table), view_layer.objects.active
    lines = np.where(np.isin(owners, uids), SELECTED_LINE, NO_LINE)
    if active:
        lines[(owners == active.session_uid) & (lines != NO_LINE)] = (
            ACTIVE_LINE if active.mode == "OBJECT" else NO_LINE
        )
    return lines


def layered_texels(
    packed: PackedRows, shown: Array, lines: Array, style: Style
) -> dict[LayerKind, Array]:
    """The texels of each layer that has any."""
    table, texels, is_regular = packed.table, packed.texels, packed.is_regular
    is_wire = (table["display"] == WIRE) | style.all_wire
    shown = shown & is_regular & (table["display"] != BOUNDS) & (~is_wire | style.shows_wires)
    if style.color_type == "TEXTURE":  # Only the stand-in has UVs.
        shown &= is_wire | ~(table["has_image"] & (table["display"] == TEXTURED))

    texels[:, COLOR_TEXEL:] = row_looks(table, lines, style)
    is_translucent = texels[:, COLOR_TEXEL, 3] < 1
    layers = {}
    for in_front in (False, True):
        for translucent in (False, True):
            members = shown & (table["in_front"] == in_front) & (is_translucent == translucent)
            if members.any():
                layers[LayerKind(in_front, translucent)] = texels[members]
    return layers


def row_looks(table: Array, lines: Array, style: Style) -> Array:
    """(N, 2, 4): the colour texel and the finish texel of each row."""
    looks = np.empty((len(table), 2, 4), np.float32)
    color, finish = looks[:, 0], looks[:, 1]
    is_wire = (table["display"] == WIRE) | style.all_wire
    color[:] = _colors(table, style.color_type, style.single_color)
    color[:, 3] *= style.alpha
    color[is_wire] = _colors(table[is_wire], style.wire_color_type, style.wire_color) * (1, 1, 1, 0)
    uses_material = style.color_type in ("MATERIAL", "TEXTURE")
    roughness, metallic = table["material"][:, 4:].T if uses_material else NO_MATERIAL[4:]
    finish[:, 0], finish[:, 1] = np.sqrt(roughness), metallic
    finish[:, 2], finish[:, 3] = lines * (is_wire | style.shows_outlines), is_wire

    return looks


def _colors(table: Array, color_type: str, fallback: tuple[float, ...]) -> Array:
    match color_type:
        case "MATERIAL" | "TEXTURE":
            return table["material"][:, :4]
        case "OBJECT" | "VERTEX":
            return table["color"]
        case "RANDOM":
            return np.column_stack([random_colors(table["name_hash"]), table["color"][:, 3]])
    return np.tile((*fallback, 1.0), (len(table), 1))
