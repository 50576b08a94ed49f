"""Selects a set by an ordinary click. Blender knows only its stand-in, or its outline."""

from collections.abc import Sequence

import bpy
from bpy.types import Event

from ...blender.objects.stored_format import file_has_sets
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Operator, Outcome
from ..interface import Shortcut

SHORTCUTS = [
    Shortcut("Object Mode", "analytic.click_set", {"type": button, "value": value, "shift": shift})
    for button, value in (("LEFTMOUSE", "CLICK"), ("RIGHTMOUSE", "PRESS"))
    for shift in (False, True)
]


class ANALYTIC_OT_click_set(Operator):
    """Select the set of primitives under the mouse"""

    bl_idname = "analytic.click_set"
    bl_label = "Select Set"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        in_viewport = isinstance(context.space_data, bpy.types.SpaceView3D)
        return in_viewport and context.mode == "OBJECT" and file_has_sets()

    def invoke(self, context: Context, event: Event) -> Outcome:
        from ...blender.queries.picking import pick

        preferences = present(context.window_manager.keyconfigs.active).preferences
        if not event.type.startswith(getattr(preferences, "select_mouse", "LEFT")):
            return {"PASS_THROUGH"}
        mouse = event.mouse_region_x, event.mouse_region_y
        hit = pick(context, (mouse[0] + 0.5, mouse[1] + 0.5), selectable=True)
        if not hit or hit.element is None or _has_rival(context, mouse, hit.position.tolist()):
            return {"PASS_THROUGH"}
        chosen, objects = hit.instancer or hit.object, context.view_layer.objects
        is_dropped = event.shift and chosen.select_get() and chosen == objects.active
        for obj in () if event.shift else context.selected_objects:
            obj.select_set(False)
        chosen.select_set(not is_dropped)
        objects.active = chosen
        return {"FINISHED"}


def _has_rival(context: Context, mouse: tuple[int, int], position: Sequence[float]) -> bool:
    """Whether Blender would select something nearer that rays miss, such as a light or a bone."""
    objects, selected = context.view_layer.objects, context.selected_objects
    active = objects.active
    bpy.ops.view3d.select(location=mouse, deselect_all=True)
    found = context.selected_objects
    for obj in (*found, *selected):
        obj.select_set(obj in selected)
    objects.active = active
    toward_eye = context.region_data.view_matrix[2].xyz
    return any(
        (obj.type != "MESH" or obj.display_type in ("WIRE", "BOUNDS"))
        and (
            obj.show_in_front
            or toward_eye.dot(obj.matrix_world.translation) > toward_eye.dot(position)
        )
        for obj in found
    )
