"""Reads a viewport's lights and the theme's lines into the uniform block."""

from math import ceil
from typing import Any

import bpy
import numpy as np
from mathutils import Color, Matrix

from ..geometry.arguments import Array
from .matcaps import is_unreadable, matcap_texture
from .uniforms import FLAT, MATCAP, STUDIO

# Half widths in pixels and the strength of Blender's own lines, fitted to screenshots of meshes.
DARK_OUTLINE = 1.0
DARK_OUTLINE_ALPHA = 0.33
THIN_SELECTION = 0.9
THICK_SELECTION = 1.9
WIRE = 0.5
SELECTED_ELEMENT_TINT = 0.8


def set_lights(block: Array, light: Any, *, highlights: bool, to_view: Array | None = None) -> None:
    """`light` is a studio light, or the preferences while one is being edited."""
    block["counts"][2:] = STUDIO, highlights
    block["ambient"][:3] = light.light_ambient
    for place, lamp in enumerate(light.solid_lights):
        direction = np.array(lamp.direction)
        block["light_directions"][place] = (
            *(direction if to_view is None else to_view @ direction),
            lamp.smooth,
        )
        if lamp.use:
            block["light_diffuse"][place, :3] = lamp.diffuse_color
            block["light_specular"][place, :3] = lamp.specular_color


def set_default_lights(block: Array) -> None:
    set_lights(block, bpy.context.preferences.studio_lights["Default"], highlights=True)


def set_viewport_lighting(block: Array, shading: Any) -> Any:
    """Returns the MatCap's texture, if one is in use."""
    system, light = bpy.context.preferences.system, shading.selected_studio_light
    block["counts"][1] = shading.type == "SOLID" and shading.show_backface_culling
    if shading.type != "SOLID" or is_unreadable(shading):
        set_default_lights(block)
        return None
    if shading.light == "STUDIO":
        to_view = None
        if shading.use_world_space_lighting:
            turn = np.array(Matrix.Rotation(-shading.studiolight_rotate_z, 3, "Z"))
            to_view = block["axes"][:, :3] @ turn @ np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
        source = system if system.use_studio_light_edit else light
        set_lights(block, source, highlights=shading.show_specular_highlight, to_view=to_view)
    elif shading.light == "MATCAP":
        block["counts"][2:] = MATCAP, shading.show_specular_highlight
        return matcap_texture(light.path)
    else:
        block["counts"][2] = FLAT
    return None


def set_lines(block: Array, context: Any) -> None:
    shading, preferences = context.space_data.shading, context.preferences
    theme, scale = preferences.themes[0].view_3d, preferences.system.pixel_size
    if shading.type == "SOLID" and shading.show_object_outline:
        block["line_colors"][0] = np.array([*shading.object_outline_color, 1]) * DARK_OUTLINE_ALPHA
    colors = theme.object_selected, theme.object_active
    if any(item.bl_idname.startswith("TRANSFORM_OT") for item in context.window.modal_operators):
        colors = theme.transform, theme.transform
    block["line_colors"][1:, :3] = [linear(color) for color in colors]
    is_thick = scale > 1 or theme.outline_width > 2
    widths = DARK_OUTLINE * scale, THICK_SELECTION if is_thick else THIN_SELECTION, WIRE * scale
    block["line_widths"] = *widths, ceil(max(widths) + 0.7)
    block["element_tint"][0] = SELECTED_ELEMENT_TINT * context.space_data.overlay.show_overlays


def outline_width(block: Array, *, has_selection: bool) -> int:
    """In whole pixels, for sets. Zero if there is no outline to draw."""
    dark, selection = block["line_widths"][:2].tolist()
    return round(selection if has_selection else dark * bool(block["line_colors"][0, 3]))


def linear(theme_color: Any) -> tuple[float, ...]:
    return tuple(Color(theme_color[:3]).from_srgb_to_scene_linear())
