"""The operator behind the handles."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ..blender.objects.parameters import PARAMETERS
from ..geometry.limits import MAX_MAGNITUDE
from .wording import format_length, show_keys

HANDLE_NAMES = ("RADIUS", "RADIUS_TOP", "LENGTH", "SIZE_X", "SIZE_Y", "SIZE_Z")
# What Shift does to the speed and to the snapping step, as in Blender's transforms.
PRECISION = 0.1


class ANALYTIC_OT_drag(bpy.types.Operator):
    """Drag to change this dimension. Ctrl snaps, and Shift is precise"""

    bl_idname = "analytic.drag"
    bl_label = "Resize Primitive"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    __annotations__ = {"handle": EnumProperty(items=[(name, name, "") for name in HANDLE_NAMES])}

    def invoke(self, context: Any, event: Any) -> set[str]:
        from ..blender.objects.primitive import Primitive
        from ..blender.queries.view import View
        from .handles import handles_of

        evaluated = context.object.evaluated_get(context.evaluated_depsgraph_get())
        self._handle = handle = handles_of(evaluated)[self.handle]
        self._view = View.of_region(context.region, context.region_data)
        self._primitive = Primitive(context.object)
        self._before = getattr(self._primitive, handle.parameter)
        self._value = self._before if handle.part is None else self._before[handle.part]
        self._reached = self._along(context, event)
        show_keys(
            context, {"EVENT_CTRL": "Snap", "EVENT_SHIFT": "Precision", "EVENT_ESC": "Cancel"}
        )
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        primitive, name = self._primitive, self._handle.parameter
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            if context.tool_settings.use_keyframe_insert_auto:
                primitive.keyframe_insert(name)
            _clear_texts(context)
            return {"FINISHED"}

        speed = PRECISION if event.shift else 1.0
        reached = self._along(context, event)
        self._value += (reached - self._reached) * speed
        self._reached, value = reached, self._value
        if event.ctrl != context.tool_settings.use_snap:
            step = (
                self._handle.snap_step(self._view, context.scene.unit_settings.scale_length) * speed
            )
            value = round(value / step) * step
        value = min(max(value, 0.0), MAX_MAGNITUDE)
        part = self._handle.part
        whole = value if part is None else (*self._before[:part], value, *self._before[part + 1 :])
        setattr(primitive, name, whole)
        context.area.header_text_set(f"{PARAMETERS[name].label}: {format_length(context, value)}")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        setattr(self._primitive, self._handle.parameter, self._before)
        _clear_texts(context)

    def _along(self, context: Any, event: Any) -> float:
        pixel = event.mouse_x - context.region.x, event.mouse_y - context.region.y
        return self._handle.steps_to(self._view, pixel)


def _clear_texts(context: Any) -> None:
    context.area.header_text_set(None)
    context.workspace.status_text_set(None)
