"""The settings that drawing reads, with the types that they have inside a 3D viewport."""

from collections.abc import Iterator

import bpy
from bpy.types import Area, Context, Preferences, SpaceView3D, ThemeView3D
from mathutils import Color

from ..blender.typed import present


def space_of(context: Context) -> SpaceView3D:
    space = context.space_data
    assert isinstance(space, SpaceView3D)
    return space


def preferences() -> Preferences:
    return present(bpy.context.preferences)


def theme() -> ThemeView3D:
    return preferences().themes[0].view_3d


def linear(theme_color: Color) -> tuple[float, ...]:
    return Color(theme_color[:3]).from_srgb_to_scene_linear()[:]


def viewport_areas() -> Iterator[Area]:
    for window in present(bpy.context.window_manager).windows:
        yield from (area for area in window.screen.areas if area.type == "VIEW_3D")
