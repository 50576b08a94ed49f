"""Puts the 3D cursor on an element's exact surface, after Blender has put it on what it knows."""

from functools import partial

import bpy
from bpy.types import Event
from mathutils import Vector

from ...blender.objects.stored_format import file_has_sets
from ...blender.tools.context import Context, current_context
from ..bases import Operator, Outcome
from ..interface import Shortcut

# The events with which Blender's keymaps and its Cursor tool place the cursor.
EVENTS: list[tuple[str, dict[str, str | bool]]] = [
    ("3D View", {"type": "RIGHTMOUSE", "value": "PRESS", "shift": True}),
    ("3D View", {"type": "LEFTMOUSE", "value": "CLICK"}),
    ("3D View Tool: Cursor", {"type": "LEFTMOUSE", "value": "PRESS"}),
]
SHORTCUTS = [Shortcut(name, "analytic.cursor_on_set", event, "VIEW_3D") for name, event in EVENTS]


class ANALYTIC_OT_cursor_on_set(Operator):
    """Let the 3D cursor land on the element under the mouse"""

    bl_idname = "analytic.cursor_on_set"
    bl_label = "Cursor on Set"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return isinstance(context.region_data, bpy.types.RegionView3D) and file_has_sets()

    def invoke(self, context: Context, event: Event) -> Outcome:
        from ...blender.queries.picking import pick

        tool = context.workspace.tools.from_space_view3d_mode(context.mode)
        uses_depth = context.preferences.edit.use_mouse_depth_cursor
        if tool and tool.idname == "builtin.cursor" and event.type == "LEFTMOUSE":
            uses_depth = tool.operator_properties("view3d.cursor3d").use_depth
        hit = uses_depth and pick(context, (event.mouse_region_x + 0.5, event.mouse_region_y + 0.5))
        if hit and hit.element is not None:
            before = context.scene.cursor.location.copy()
            bpy.app.timers.register(partial(_land, before, Vector(hit.position.tolist())))
        return {"PASS_THROUGH"}


def _land(before: Vector, position: Vector) -> None:
    """If the cursor has not moved, the event meant something else in this keymap."""
    cursor = current_context().scene.cursor
    if cursor.location != before:
        cursor.location = position
