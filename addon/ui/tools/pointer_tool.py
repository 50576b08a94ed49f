"""The base of the operators that the mouse fills in."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, cast

from bpy.props import BoolProperty
from bpy.types import Area, Event, Region

from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Outcome
from ..events import NAVIGATION, pixel_in, region_under
from ..wording import StatusKeys, show_keys

if TYPE_CHECKING:
    from .gestures.gesture import Gesture


class PointerTool(BaseOperator):
    """A modal operator. A gesture sets its properties, and then it runs.

    The gesture follows the mouse between viewports until a button goes down in one.
    """

    GIVEN: str  # With this property set, there is nothing to point at.
    wait_for_input: Annotated[bool, BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})]

    def new_gesture(self, context: Context) -> "Gesture":
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Outcome:
        if self.properties.is_property_set(self.GIVEN):
            return self.execute(context)
        return self.attempt(lambda: self._begin(context, event))

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"}
        is_view_key = event.type.startswith("NUMPAD") and not self._held
        if (event.type.startswith(NAVIGATION) or is_view_key) and not self._gesture.wants(event):
            return {"PASS_THROUGH"}
        is_press = event.type == "LEFTMOUSE" and event.value == "PRESS"
        return self.attempt(lambda: self._step(context, event, is_press))

    def cancel(self, context: Context) -> None:
        from .gestures import marker

        self._gesture.clear()
        marker.hide()
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        if self._area:
            self._area.header_text_set(None)
            self._area.tag_redraw()

    def _begin(self, context: Context, event: Event) -> Outcome:
        from .gestures import marker

        self._gesture: Gesture = self.new_gesture(context)
        self._area: Area | None = None
        self._held: tuple[Area, Region] | None = None
        self._keys: StatusKeys = {}
        marker.hide()
        context.window.cursor_modal_set(self._gesture.CURSOR)
        if self.wait_for_input:  # The key or click that chose the menu item is not for the tool.
            kept = {name: getattr(event, name) for name in ("mouse_x", "mouse_y", "ctrl", "shift")}
            event = cast(Event, SimpleNamespace(type="MOUSEMOVE", value="NOTHING", **kept))
        outcome = self._step(context, event, is_press=not self.wait_for_input)
        if outcome == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self.as_bpy)
        return outcome

    def _step(self, context: Context, event: Event, is_press: bool) -> Outcome:
        if place := self._held or region_under(context, event):
            area, region = place
            if self._area and self._area != area:
                self._area.header_text_set(None)
            self._area, self._held = area, place if is_press else self._held
            with context.temp_override(area=area, region=region):
                try:
                    is_done = self._gesture.step(context, event, pixel_in(region, event), is_press)
                except Exception:
                    self.cancel(context)
                    raise
                if is_done:
                    self.cancel(context)
                    return self.execute(context)
            area.header_text_set(self._gesture.header)
        keys: StatusKeys = {**self._gesture.keys(), "EVENT_ESC": "Cancel"}
        if keys != self._keys:
            self._keys = keys
            show_keys(context, keys)
        return {"RUNNING_MODAL"}
