"""Shows what the active tool would act on, while the mouse moves with no button down."""

from bpy.types import Event

from ...blender.tools.context import Context
from ..bases import Operator, Outcome
from ..events import pixel_in, region_under
from ..wording import show_keys

MOVES = ("MOUSEMOVE", "LEFT_CTRL", "RIGHT_CTRL", "LEFT_SHIFT", "RIGHT_SHIFT")
HARMLESS = ("INBETWEEN", "TIMER")


class ANALYTIC_OT_hover(Operator):
    """It takes no event away. Any but a move ends it, and the next move starts it again."""

    bl_idname = "analytic.hover"
    bl_label = "Hover"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.window) and cls.__name__ not in context.window.modal_operators

    def invoke(self, context: Context, event: Event) -> Outcome:
        from .gestures.hovers import HOVERS
        from .toolbar import OPERATORS

        tool = context.workspace.tools.from_space_view3d_mode(context.mode)
        operator = OPERATORS[tool.idname]
        settings = tool.operator_properties(operator)
        self._gesture = HOVERS[operator](context, settings)
        self._region = context.region
        self._gesture.hover(context, event, pixel_in(self._region, event))
        show_keys(context, self._gesture.keys())
        context.window_manager.modal_handler_add(self.as_bpy)
        return {"RUNNING_MODAL", "PASS_THROUGH"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type.startswith(HARMLESS):
            return {"PASS_THROUGH"}
        place = region_under(context, event)
        is_here = event.type in MOVES and place and place[1] == self._region
        if is_here:
            self._gesture.hover(context, event, pixel_in(self._region, event))
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        from .gestures import marker

        marker.hide()
        context.workspace.status_text_set(None)
