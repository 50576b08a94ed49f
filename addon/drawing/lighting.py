"""Reads a viewport's lights and the theme's lines into the uniform block."""

from math import ceil

import numpy as np
from bpy.types import Context, PreferencesSystem, StudioLight, View3DShading
from gpu.types import GPUTexture
from mathutils import Matrix

from ..blender.typed import present
from ..geometry.arrays import FloatArray, RecordArray
from .gpu.uniforms import FLAT, MATCAP, STUDIO
from .matcaps import is_unreadable, matcap_texture
from .settings import linear, preferences, space_of, theme

# Half widths in pixels and the strength of Blender's own lines, fitted to screenshots of meshes.
DARK_OUTLINE = 1.0
DARK_OUTLINE_ALPHA = 0.33
THIN_SELECTION = 0.9
THICK_SELECTION = 1.9
WIRE = 0.5
SELECTED_ELEMENT_TINT = 0.8


def set_lights(
    block: RecordArray,
    light: StudioLight | PreferencesSystem,
    *,
    specular: bool,
    to_view: FloatArray | None = None,
) -> None:
    """`light` is a studio light, or the preferences while one is being edited."""
    block["settings"][2:] = STUDIO, specular
    block["ambient"][:3] = light.light_ambient
    for number, lamp in enumerate(light.solid_lights):
        direction = np.array(lamp.direction)
        block["light_directions"][number] = (
            *(direction if to_view is None else to_view @ direction),
            lamp.smooth,
        )
        if lamp.use:
            block["light_diffuse"][number, :3] = lamp.diffuse_color
            block["light_specular"][number, :3] = lamp.specular_color


def set_default_lights(block: RecordArray) -> None:
    set_lights(block, preferences().studio_lights["Default"], specular=True)


def set_viewport_lighting(block: RecordArray, shading: View3DShading) -> GPUTexture | None:
    """Returns the MatCap's texture, if one is in use."""
    system, light = preferences().system, shading.selected_studio_light
    block["settings"][1] = shading.type == "SOLID" and shading.show_backface_culling
    if shading.type != "SOLID" or is_unreadable(shading):
        set_default_lights(block)
        return None
    if shading.light == "STUDIO":
        to_view = None
        if shading.use_world_space_lighting:
            rotation = np.array(Matrix.Rotation(-shading.studiolight_rotate_z, 3, "Z"))
            to_view = block["axes"][:, :3] @ rotation @ np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
        source = system if system.use_studio_light_edit else present(light)
        set_lights(block, source, specular=shading.show_specular_highlight, to_view=to_view)
    elif shading.light == "MATCAP":
        block["settings"][2:] = MATCAP, shading.show_specular_highlight
        return matcap_texture(present(light).path)
    else:
        block["settings"][2] = FLAT
    return None


def set_lines(block: RecordArray, context: Context) -> None:
    space, colors, scale = space_of(context), theme(), preferences().system.pixel_size
    shading, operators = space.shading, present(context.window).modal_operators
    if shading.type == "SOLID" and shading.show_object_outline:
        block["line_colors"][0] = (
            np.array([*shading.object_outline_color[:], 1]) * DARK_OUTLINE_ALPHA
        )
    selection = colors.object_selected, colors.object_active
    if any(item.bl_idname.startswith("TRANSFORM_OT") for item in operators):
        selection = colors.transform, colors.transform
    block["line_colors"][1:, :3] = [linear(color) for color in selection]
    is_thick = scale > 1 or colors.outline_width > 2
    widths = DARK_OUTLINE * scale, THICK_SELECTION if is_thick else THIN_SELECTION, WIRE * scale
    block["line_widths"] = *widths, ceil(max(widths) + 0.7)
    block["element_tint"][0] = SELECTED_ELEMENT_TINT * space.overlay.show_overlays


def outline_width(block: RecordArray, *, has_selection: bool) -> int:
    """In whole pixels, for sets. Zero if there is no outline to draw."""
    dark, selection = map(float, block["line_widths"][:2])
    return round(selection if has_selection else dark * bool(block["line_colors"][0, 3]))
