"""The operator behind the handles."""

from math import ceil, log10
from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty

from ..core.arguments import MAX_MAGNITUDE
from ..scene.parameters import PARAMETERS
from ..scene.primitive import Primitive
from ..scene.viewport import View
from .handles import HANDLE_NAMES, handles_of
from .wording import format_length, show_keys

# What Shift does to the speed and to the snapping step, as in Blender's transforms.
PRECISION = 0.1
# Snapping takes the smallest power of ten that is at least this many pixels long.
SNAP_PIXELS = 8
# A handle that points at the eye more closely than this sine cannot be dragged.
LEAST_SINE = 0.02


class ANALYTIC_OT_drag(bpy.types.Operator):
    """Drag to change this dimension. Ctrl snaps, and Shift is precise"""

    bl_idname = "analytic.drag"
    bl_label = "Resize Primitive"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    __annotations__ = {"handle": EnumProperty(items=[(name, name, "") for name in HANDLE_NAMES])}

    def invoke(self, context: Any, event: Any) -> set[str]:
        evaluated = context.object.evaluated_get(context.evaluated_depsgraph_get())
        self._handle = handle = handles_of(evaluated)[self.handle]
        self._view = View.of_region(context.region, context.region_data)
        self._before = getattr(Primitive(context.object), handle.parameter)
        self._value = self._before if handle.part is None else self._before[handle.part]
        self._reached = self._along(event.mouse_x, event.mouse_y, context)
        show_keys(
            context, {"EVENT_CTRL": "Snap", "EVENT_SHIFT": "Precision", "EVENT_ESC": "Cancel"}
        )
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        primitive, name = Primitive(context.object), self._handle.parameter
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            if context.tool_settings.use_keyframe_insert_auto:
                primitive.keyframe_insert(name)
            _clear_texts(context)
            return {"FINISHED"}

        speed = PRECISION if event.shift else 1.0
        reached = self._along(event.mouse_x, event.mouse_y, context)
        self._value += (reached - self._reached) * speed
        self._reached, value = reached, self._value
        if event.ctrl != context.tool_settings.use_snap:
            step = self._snap_step(context) * speed
            value = round(value / step) * step
        value = min(max(value, 0.0), MAX_MAGNITUDE)
        part = self._handle.part
        whole = value if part is None else (*self._before[:part], value, *self._before[part + 1 :])
        setattr(primitive, name, whole)
        context.area.header_text_set(f"{PARAMETERS[name].label}: {format_length(context, value)}")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        setattr(Primitive(context.object), self._handle.parameter, self._before)
        _clear_texts(context)

    def _along(self, x: int, y: int, context: Any) -> float:
        """The point of the handle's line nearest the mouse's ray, in steps from the handle."""
        origin, direction, _ = self._view.ray(
            np.array([x - context.region.x, y - context.region.y])
        )
        step = self._handle.step
        across = step - direction * (step @ direction)
        return float(
            (origin - self._handle.position)
            @ across
            / max(across @ across, LEAST_SINE**2 * step @ step)
        )

    def _snap_step(self, context: Any) -> float:
        width = self._view.pixel_width(self._handle.position) / np.linalg.norm(self._handle.step)
        unit = context.scene.unit_settings.scale_length
        return 10.0 ** ceil(log10(SNAP_PIXELS * width * unit)) / unit


def _clear_texts(context: Any) -> None:
    context.area.header_text_set(None)
    context.workspace.status_text_set(None)
