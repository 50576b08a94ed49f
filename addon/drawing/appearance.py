"""The colour, material and outline of the scene cache's rows in a viewport. No GPU calls."""

from typing import NamedTuple

import numpy as np
from bpy.types import SpaceView3D, ViewLayer

from ..blender.cache.name_color import random_colors
from ..blender.cache.rows import BOUNDS, NO_MATERIAL, WIRE, placers
from ..blender.queries.view import shows_materials, xray_alpha
from ..geometry.arrays import BoolArray, Float32Array, FloatArray, IntArray, RecordArray
from .matcaps import is_unreadable
from .settings import linear, theme

# Indices into the uniform block's `line_colors`. The first is Solid mode's dark outline.
NO_LINE, SELECTED_LINE, ACTIVE_LINE = range(3)


class ViewportStyle(NamedTuple):
    """The viewport settings that decide how rows look."""

    color_type: str = "MATERIAL"
    single_color: tuple[float, ...] = (0.8, 0.8, 0.8)
    alpha: float = 1.0
    all_wire: bool = False
    wire_color_type: str = "THEME"
    wire_color: tuple[float, ...] = (0.0, 0.0, 0.0)
    shows_wires: bool = True
    shows_outlines: bool = False
    has_exact_objects: bool = True  # Otherwise their stand-ins are left as they are.
    is_over_meshes: bool = False  # Blender draws the stand-ins.
    shows_materials: bool = False  # Then a set that Blender has faces for is left to it.

    @property
    def shows_element_colors(self) -> bool:
        return self.color_type in ("MATERIAL", "TEXTURE", "VERTEX")

    @classmethod
    def of_space(cls, space: SpaceView3D) -> "ViewportStyle":
        shading, overlay = space.shading, space.overlay
        all_wire = shading.type == "WIREFRAME"
        return cls(
            shading.color_type if shading.type == "SOLID" else "MATERIAL",
            shading.single_color[:],
            xray_alpha(shading),
            all_wire,
            shading.wireframe_color_type,
            linear(theme().wire),
            overlay.show_overlays or all_wire,
            overlay.show_overlays and overlay.show_outline_selected,
            shading.type in ("SOLID", "WIREFRAME") and not is_unreadable(shading),
            is_over_meshes=True,
            shows_materials=shows_materials(space),
        )


def wire_rows(table: RecordArray, style: ViewportStyle) -> BoolArray:
    is_wire: BoolArray = table["display"] == WIRE
    return is_wire | style.all_wire


def drawn_rows(table: RecordArray, style: ViewportStyle) -> BoolArray:
    """A mask of the rows whose Display As setting leaves something for us to draw."""
    has_surface: BoolArray = table["display"] != BOUNDS
    return has_surface & (~wire_rows(table, style) | style.shows_wires)


def selection_lines(table: RecordArray, view_layer: ViewLayer) -> IntArray:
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


def row_appearance(table: RecordArray, lines: IntArray, style: ViewportStyle) -> Float32Array:
    """(N, 2, 4): two texels for each row.

    The colour texel is linear RGB and alpha. The material texel is roughness, metallic, the line
    colour, and whether the row is a wire.
    """
    texels = np.empty((len(table), 2, 4), np.float32)
    color, material = texels[:, 0], texels[:, 1]
    is_wire = wire_rows(table, style)
    color[:] = _colors(table, style.color_type, style.single_color)
    color[:, 3] *= style.alpha
    color[is_wire] = _colors(table[is_wire], style.wire_color_type, style.wire_color) * (1, 1, 1, 0)
    uses_material = style.color_type in ("MATERIAL", "TEXTURE")
    roughness, metallic = table["material"][:, 4:].T if uses_material else NO_MATERIAL[4:]
    material[:, 0], material[:, 1] = np.sqrt(roughness), metallic
    material[:, 2], material[:, 3] = lines * (is_wire | style.shows_outlines), is_wire
    return texels


def _colors(table: RecordArray, color_type: str, fallback: tuple[float, ...]) -> FloatArray:
    match color_type:
        case "MATERIAL" | "TEXTURE":
            return table["material"][:, :4]
        case "OBJECT" | "VERTEX":
            return table["color"]
        case "RANDOM":
            return np.column_stack([random_colors(table["name_hash"]), table["color"][:, 3]])
    return np.tile((*fallback, 1.0), (len(table), 1))
