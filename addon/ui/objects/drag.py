"""The operator behind the handles."""

from typing import Annotated

from bpy.props import EnumProperty
from bpy.types import Event

from ...blender.objects.parameters import PARAMETERS
from ...blender.tools.context import Context
from ...blender.typed import present
from ...geometry.limits import MAX_MAGNITUDE
from ..bases import Operator, Outcome
from ..events import is_release, is_snapping
from ..wording import format_length, show_keys

HANDLE_NAMES = ("RADIUS", "RADIUS_TOP", "LENGTH", "SIZE_X", "SIZE_Y", "SIZE_Z")
# What Shift does to the speed and to the snapping step, as in Blender's transforms.
PRECISION = 0.1


class ANALYTIC_OT_drag(Operator):
    """Drag to change this dimension. Ctrl snaps, and Shift is precise"""

    bl_idname = "analytic.drag"
    bl_label = "Resize Primitive"
    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    handle: Annotated[str, EnumProperty(items=[(name, name, "") for name in HANDLE_NAMES])]

    def invoke(self, context: Context, event: Event) -> Outcome:
        from ...blender.objects.primitive import Primitive
        from ...blender.queries.view import View
        from .handles import handles_of

        obj = present(context.object)
        evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
        self._handle = handle = handles_of(evaluated)[self.handle]
        self._view = View.of_region(context.region, context.region_data)
        self._primitive = Primitive(obj)
        self._before = getattr(self._primitive, handle.parameter)
        component = handle.component
        self._value: float = self._before if component is None else self._before[component]
        self._reached = self._along(context, event)
        show_keys(
            context, {"EVENT_CTRL": "Snap", "EVENT_SHIFT": "Precision", "EVENT_ESC": "Cancel"}
        )
        context.window_manager.modal_handler_add(self.as_bpy)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        primitive, name = self._primitive, self._handle.parameter
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if is_release(event):
            if context.tool_settings.use_keyframe_insert_auto:
                primitive.keyframe_insert(name)
            _clear_texts(context)
            return {"FINISHED"}

        speed = PRECISION if event.shift else 1.0
        reached = self._along(context, event)
        self._value += (reached - self._reached) * speed
        self._reached, value = reached, self._value
        if is_snapping(context, event):
            unit_scale = context.scene.unit_settings.scale_length
            step = self._handle.axis.snap_step(self._view, unit_scale) * speed
            value = round(value / step) * step
        value = min(max(value, 0.0), MAX_MAGNITUDE)
        part = self._handle.component
        whole = value if part is None else (*self._before[:part], value, *self._before[part + 1 :])
        setattr(primitive, name, whole)
        context.area.header_text_set(f"{PARAMETERS[name].label}: {format_length(context, value)}")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        setattr(self._primitive, self._handle.parameter, self._before)
        _clear_texts(context)

    def _along(self, context: Context, event: Event) -> float:
        pixel = event.mouse_x - context.region.x, event.mouse_y - context.region.y
        return self._handle.axis.steps_to(self._view, pixel)


def _clear_texts(context: Context) -> None:
    context.area.header_text_set(None)
    context.workspace.status_text_set(None)
