"""Select > Box Select Elements."""

from typing import Any

import bpy
import gpu
from bpy.props import EnumProperty, IntProperty
from gpu_extras.batch import batch_for_shader

from ...blender.sets.layout import uses_set_group
from ..wording import show_keys

SIDES = ("xmin", "xmax", "ymin", "ymax")
MODES = {"SET": "Set", "ADD": "Extend", "SUB": "Subtract"}
KEYS = {"MOUSE_LMB_DRAG": "Box", "EVENT_SHIFT": "Extend", "EVENT_CTRL": "Subtract"}


class ANALYTIC_OT_box_select_elements(bpy.types.Operator):
    """Mark the active set's elements whose centers are in a box, in a boolean attribute"""

    bl_idname = "analytic.box_select_elements"
    bl_label = "Box Select Elements"
    bl_options = {"UNDO"}

    __annotations__ = {
        **{side: IntProperty(name=side, description="In the viewport's pixels") for side in SIDES},
        "mode": EnumProperty(name="Mode", items=[(*item, "") for item in MODES.items()]),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("This needs a 3D viewport in Object Mode, and an active set")
        in_viewport = isinstance(context.space_data, bpy.types.SpaceView3D)
        return in_viewport and context.mode == "OBJECT" and uses_set_group(context.object)

    def execute(self, context: Any) -> set[str]:
        from ...blender.sets.selection import select_in_box

        box = (self.xmin, self.ymin), (self.xmax, self.ymax)
        try:
            count = select_in_box(context, context.object, box, self.mode)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f"{count:,} elements selected")
        return {"FINISHED"}

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self.corners: list[tuple[int, int]] = []
        self.handle = bpy.types.SpaceView3D.draw_handler_add(
            self._draw_box, (context.region,), "WINDOW", "POST_PIXEL"
        )
        context.window.cursor_modal_set("CROSSHAIR")
        show_keys(context, KEYS | {"EVENT_ESC": "Cancel"})
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        mouse = event.mouse_region_x, event.mouse_region_y
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if self.corners or (event.type, event.value) == ("LEFTMOUSE", "PRESS"):
            self.corners = [(self.corners or [mouse])[0], mouse]
            context.region.tag_redraw()
        if not (self.corners and (event.type, event.value) == ("LEFTMOUSE", "RELEASE")):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        (self.xmin, self.xmax), (self.ymin, self.ymax) = map(
            sorted, zip(*self.corners, strict=True)
        )
        self.mode = "ADD" if event.shift else "SUB" if event.ctrl else "SET"
        return self.execute(context)

    def cancel(self, context: Any) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self.handle, "WINDOW")
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        context.region.tag_redraw()

    def _draw_box(self, region: Any) -> None:
        if not self.corners or bpy.context.region != region:
            return
        (left, low), (right, high) = self.corners
        points = [(left, low), (right, low), (right, high), (left, high), (left, low)]
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", (region.width, region.height))
        shader.uniform_float("lineWidth", bpy.context.preferences.system.pixel_size)
        shader.uniform_float("color", (1, 1, 1, 1))
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, "LINE_STRIP", {"pos": [(*p, 0) for p in points]}).draw(shader)
        gpu.state.blend_set("NONE")


def draw_in_select_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_box_select_elements.bl_idname)
