"""The pick operator."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty

from .hit_result import publish
from .wording import show_keys

NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")


class ANALYTIC_OT_pick(bpy.types.Operator):
    """Select a primitive by clicking its exact surface, and show where it was hit"""

    bl_idname = "analytic.pick"
    bl_label = "Pick Primitive"
    bl_options = {"UNDO"}

    __annotations__ = {
        "location": FloatVectorProperty(
            name="Location", description="In the viewport's pixels", size=2, options={"SKIP_SAVE"}
        ),
        "extend": BoolProperty(
            name="Extend", description="Add to the selection", options={"SKIP_SAVE"}
        ),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Picking needs a 3D viewport in Object Mode")
        return context.mode == "OBJECT" and isinstance(context.space_data, bpy.types.SpaceView3D)

    def execute(self, context: Any) -> set[str]:
        from ..scene.picking import pick

        try:
            hit = pick(context, self.location, selectable=True)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        publish(self, context, hit)
        if not self.extend:
            for obj in context.selected_objects:
                obj.select_set(False)
        if hit:
            chosen = hit.instancer or hit.object
            chosen.select_set(True)
            context.view_layer.objects.active = chosen
        return {"FINISHED"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        if self.properties.is_property_set("location"):
            return self.execute(context)
        if (
            event.type.endswith("MOUSE")
            and event.value != "RELEASE"
            and _region_under(context, event)
        ):
            return self._pick_under_mouse(context, event)  # A mouse button is bound to it.
        context.window.cursor_modal_set("EYEDROPPER")
        show_keys(context, {"MOUSE_LMB": "Pick", "EVENT_SHIFT": "Extend", "EVENT_ESC": "Cancel"})
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type.startswith(NAVIGATION):
            return {"PASS_THROUGH"}
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if event.type != "LEFTMOUSE":
            return {"CANCELLED"}
        self.properties.extend |= event.shift
        return self._pick_under_mouse(context, event)

    def cancel(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)

    def _pick_under_mouse(self, context: Any, event: Any) -> set[str]:
        place = _region_under(context, event)
        if place is None:
            return {"CANCELLED"}
        area, region = place
        self.location = event.mouse_x - region.x + 0.5, event.mouse_y - region.y + 0.5
        area.tag_redraw()
        with context.temp_override(area=area, region=region):
            return self.execute(context)


def _region_under(context: Any, event: Any) -> tuple[Any, Any] | None:
    """The 3D viewport and its region under the mouse. Quad view has four."""
    for area in context.screen.areas:
        for region in area.regions if area.type == "VIEW_3D" else ():
            x, y = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= x < region.width and 0 <= y < region.height:
                return area, region
    return None


def draw_in_select_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_pick.bl_idname)
