"""`bpy.types.Context`, typed as an operator or a panel finds it.

The stubs allow None for every member. Here only `object` may be missing: code that reads a window's
members, such as `region`, runs only once a poll has found a 3D viewport.
"""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:

    class Context(bpy.types.Context):
        area: bpy.types.Area
        collection: bpy.types.Collection
        objects_in_mode: list[bpy.types.Object]
        preferences: bpy.types.Preferences
        region: bpy.types.Region
        region_data: bpy.types.RegionView3D
        scene: bpy.types.Scene
        screen: bpy.types.Screen
        selected_editable_objects: list[bpy.types.Object]
        selected_objects: list[bpy.types.Object]
        tool_settings: bpy.types.ToolSettings
        view_layer: bpy.types.ViewLayer
        window: bpy.types.Window
        window_manager: bpy.types.WindowManager
        workspace: bpy.types.WorkSpace

        # The stubs' result lacks the methods of a context manager.
        def temp_override(self, **members: object) -> AbstractContextManager[None]: ...  # type: ignore[override]

else:
    Context = bpy.types.Context


def current_context() -> Context:
    return bpy.context  # type: ignore[return-value]
