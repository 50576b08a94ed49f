"""Selects a set by an ordinary click. Blender cannot, since it draws nothing of a set itself."""

from typing import Any

import bpy

from ...blender.objects.stored_format import file_has_sets

CLICKS = {"LEFTMOUSE": "CLICK", "RIGHTMOUSE": "PRESS"}

_keys: list[tuple[Any, Any]] = []


class ANALYTIC_OT_click_set(bpy.types.Operator):
    """Select the set of primitives under the mouse"""

    bl_idname = "analytic.click_set"
    bl_label = "Select Set"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        in_viewport = isinstance(context.space_data, bpy.types.SpaceView3D)
        return in_viewport and context.mode == "OBJECT" and file_has_sets()

    def invoke(self, context: Any, event: Any) -> set[str]:
        from ...blender.queries.picking import pick

        preferences = context.window_manager.keyconfigs.active.preferences
        if not event.type.startswith(getattr(preferences, "select_mouse", "LEFT")):
            return {"PASS_THROUGH"}
        mouse = event.mouse_region_x, event.mouse_region_y
        hit = pick(context, (mouse[0] + 0.5, mouse[1] + 0.5), selectable=True)
        if not hit or hit.element is None or _has_rival(context, mouse, hit.position):
            return {"PASS_THROUGH"}
        chosen, objects = hit.instancer or hit.object, context.view_layer.objects
        is_dropped = event.shift and chosen.select_get() and chosen == objects.active
        for obj in () if event.shift else context.selected_objects:
            obj.select_set(False)
        chosen.select_set(not is_dropped)
        objects.active = chosen
        return {"FINISHED"}


def _has_rival(context: Any, mouse: tuple[int, int], position: Any) -> bool:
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


def add_keys() -> None:
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    keymap = keymaps.new(name="Object Mode")
    for button, value in CLICKS.items():
        for shift in (False, True):
            item = keymap.keymap_items.new(
                ANALYTIC_OT_click_set.bl_idname, button, value, shift=shift
            )
            _keys.append((keymap, item))


def remove_keys() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
