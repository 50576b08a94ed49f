"""Shows what the active tool would act on, while the mouse moves with no button down."""

from typing import Any

import bpy

from .common import pixel_in, region_under

MOVES = ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL")
HARMLESS = ("INBETWEEN", "TIMER")


class ANALYTIC_OT_hover(bpy.types.Operator):
    """It takes no event away. Any but a move ends it, and the next move starts it again."""

    bl_idname = "analytic.hover"
    bl_label = "Hover"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.window) and not context.window.modal_operators

    def invoke(self, context: Any, event: Any) -> set[str]:
        from . import gestures
        from .toolbar import TOOLS

        tool = context.workspace.tools.from_space_view3d_mode(context.mode)
        operator = next(item.OPERATOR for item in TOOLS if item.bl_idname == tool.idname)
        settings = tool.operator_properties(operator)
        self._gesture = gestures.HOVERS.get(operator, gestures.Gesture)(context, settings)
        self._region = context.region
        if not self._gesture.hover(context, event, pixel_in(context.region, event)):
            return {"PASS_THROUGH"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL", "PASS_THROUGH"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type.startswith(HARMLESS):
            return {"PASS_THROUGH"}
        place = region_under(context, event)
        is_here = event.type in MOVES and place and place[1] == self._region
        if is_here:
            self._gesture.hover(context, event, pixel_in(self._region, event))
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, _context: Any) -> None:
        from . import marker

        marker.hide()
