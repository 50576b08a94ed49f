"""What the tools' operators share."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from bpy.props import BoolProperty, FloatVectorProperty

from ..wording import show_keys

Pixel = tuple[float, float]
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "INBETWEEN")
CONFIRM_KEYS = ("RET", "NUMPAD_ENTER")


def colliders_property() -> Any:
    return BoolProperty(
        name="Hit Colliders",
        description="Stop at objects that show as wire and do not render, such as those from Fit",
    )


def point_property(name: str, description: str) -> Any:
    return FloatVectorProperty(
        name=name, description=description, subtype="TRANSLATION", options={"SKIP_SAVE"}
    )


def direction_property(name: str, description: str, z: int, saved: bool = False) -> Any:
    options = set() if saved else {"SKIP_SAVE"}
    return FloatVectorProperty(
        name=name, description=description, subtype="XYZ", default=(0, 0, z), options=options
    )


def select_only(context: Any, objects: list[Any]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    if objects:
        context.view_layer.objects.active = objects[-1]


def present(context: Any, added: list[Any]) -> None:
    """Shows new objects in a local view, and in Object Mode makes them the selection."""
    for obj in added if getattr(context.space_data, "local_view", None) else ():
        obj.local_view_set(context.space_data, True)
    if context.mode == "OBJECT":
        select_only(context, added)


def key_transforms(context: Any, objects: Iterable[Any]) -> None:
    """What Auto Keying does after a move."""
    for obj in objects if context.tool_settings.use_keyframe_insert_auto else ():
        rotation = obj.rotation_mode.lower() if len(obj.rotation_mode) > 3 else "euler"
        for path in ("location", f"rotation_{rotation}"):
            obj.keyframe_insert(path, group="Object Transforms")


def region_under(context: Any, event: Any) -> tuple[Any, Any] | None:
    """The 3D viewport and its main region under the mouse. Quad view has four."""
    for area in context.screen.areas:
        for region in area.regions if area.type == "VIEW_3D" else ():
            x, y = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= x < region.width and 0 <= y < region.height:
                return area, region
    return None


def pixel_in(region: Any, event: Any) -> Pixel:
    """The centre of the pixel under the mouse."""
    return event.mouse_x - region.x + 0.5, event.mouse_y - region.y + 0.5


class ToolOperator:
    """An operator whose `run` raises ValueError for bad input, before it changes anything."""

    MODES: tuple[str, ...] = ("OBJECT",)
    bl_options = {"REGISTER", "UNDO"}
    report: Any
    properties: Any
    poll_message_set: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("This tool works in Object Mode")
        return context.mode in cls.MODES

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.run(context)
        except ValueError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def refuse(self, error: ValueError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class PointerTool(ToolOperator):
    """An operator that the mouse fills in. A gesture sets its properties, and then it runs.

    The gesture follows the mouse between viewports until a button goes down in one.
    """

    GIVEN: str  # With this property set, there is nothing to point at.
    wait_for_input: bool
    _held: tuple[Any, Any] | None
    _area: Any
    __annotations__ = {
        "wait_for_input": BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})
    }

    def new_gesture(self, context: Any) -> Any:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> set[str]:
        from . import marker

        if self.properties.is_property_set(self.GIVEN):
            return self.execute(context)
        try:
            self._gesture = self.new_gesture(context)
        except ValueError as error:
            return self.refuse(error)
        self._area, self._held, self._keys = None, None, None
        marker.hide()
        context.window.cursor_modal_set(self._gesture.CURSOR)
        if self.wait_for_input:  # The key or click that chose the menu item is not for the tool.
            kept = {name: getattr(event, name) for name in ("mouse_x", "mouse_y", "ctrl", "shift")}
            event = SimpleNamespace(type="MOUSEMOVE", value="NOTHING", **kept)
        outcome = self._step(context, event, is_press=not self.wait_for_input)
        if outcome == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"}
        is_view_key = event.type.startswith("NUMPAD") and not self._held
        if (event.type.startswith(NAVIGATION) or is_view_key) and not self._gesture.wants(event):
            return {"PASS_THROUGH"}
        return self._step(context, event, event.type == "LEFTMOUSE" and event.value == "PRESS")

    def cancel(self, context: Any) -> None:
        from . import marker

        self._gesture.clear()
        marker.hide()
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        if self._area:
            self._area.header_text_set(None)
            self._area.tag_redraw()

    def _step(self, context: Any, event: Any, is_press: bool) -> set[str]:
        if place := self._held or region_under(context, event):
            area, region = place
            if self._area and self._area != area:
                self._area.header_text_set(None)
            self._area, self._held = area, place if is_press else self._held
            with context.temp_override(area=area, region=region):
                try:
                    is_done = self._gesture.step(context, event, pixel_in(region, event), is_press)
                except ValueError as error:
                    self.cancel(context)
                    return self.refuse(error)
                except Exception:
                    self.cancel(context)
                    raise
                if is_done:
                    self.cancel(context)
                    return self.execute(context)
            area.header_text_set(self._gesture.header)
        if (keys := self._gesture.keys() | {"EVENT_ESC": "Cancel"}) != self._keys:
            self._keys = keys
            show_keys(context, keys)
        return {"RUNNING_MODAL"}
