"""Select > Box Select Elements."""

from typing import Annotated

import bpy
import gpu
from bpy.props import EnumProperty, IntProperty
from bpy.types import Event, Region, SpaceView3D
from gpu_extras.batch import batch_for_shader

from ...blender.sets.layout import uses_set_group
from ...blender.tools.context import Context, current_context
from ...blender.typed import present
from ..base_operator import BaseOperator
from ..bases import Menu, Outcome
from ..events import is_release
from ..wording import StatusKeys, show_keys

SELECT_MODES = {"SET": "Set", "ADD": "Extend", "SUB": "Subtract"}
KEYS: StatusKeys = {"MOUSE_LMB_DRAG": "Box", "EVENT_SHIFT": "Extend", "EVENT_CTRL": "Subtract"}


def _side(name: str) -> object:
    return IntProperty(name=name, description="In the viewport's pixels")


class ANALYTIC_OT_box_select_elements(BaseOperator):
    """Mark the active set's elements whose centers are in a box, in a boolean attribute"""

    bl_idname = "analytic.box_select_elements"
    bl_label = "Box Select Elements"
    bl_options = {"UNDO"}
    POLL_MESSAGE = "This needs a 3D viewport in Object Mode, and an active set"

    xmin: Annotated[int, _side("xmin")]
    xmax: Annotated[int, _side("xmax")]
    ymin: Annotated[int, _side("ymin")]
    ymax: Annotated[int, _side("ymax")]
    mode: Annotated[
        str, EnumProperty(name="Mode", items=[(*item, "") for item in SELECT_MODES.items()])
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return isinstance(context.space_data, SpaceView3D) and uses_set_group(context.object)

    def run(self, context: Context) -> None:
        from ...blender.sets.selection import select_in_box

        box = (self.xmin, self.ymin), (self.xmax, self.ymax)
        count = select_in_box(context, present(context.object), box, self.mode)
        self.report({"INFO"}, f"{count:,} elements selected")

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self.corners: list[tuple[int, int]] = []
        self.handle = SpaceView3D.draw_handler_add(
            self._draw_box, (context.region,), "WINDOW", "POST_PIXEL"
        )
        context.window.cursor_modal_set("CROSSHAIR")
        show_keys(context, KEYS | {"EVENT_ESC": "Cancel"})
        context.window_manager.modal_handler_add(self.as_bpy)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        mouse = event.mouse_region_x, event.mouse_region_y
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if self.corners or (event.type, event.value) == ("LEFTMOUSE", "PRESS"):
            self.corners = [(self.corners or [mouse])[0], mouse]
            context.region.tag_redraw()
        if not (self.corners and is_release(event)):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        (self.xmin, self.xmax), (self.ymin, self.ymax) = map(
            sorted, zip(*self.corners, strict=True)
        )
        self.mode = "ADD" if event.shift else "SUB" if event.ctrl else "SET"
        return self.execute(context)

    def cancel(self, context: Context) -> None:
        SpaceView3D.draw_handler_remove(self.handle, "WINDOW")
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        context.region.tag_redraw()

    def _draw_box(self, region: Region) -> None:
        if not self.corners or bpy.context.region != region:
            return
        (left, low), (right, high) = self.corners
        points = [(left, low), (right, low), (right, high), (left, high), (left, low)]
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", (region.width, region.height))
        shader.uniform_float("lineWidth", current_context().preferences.system.pixel_size)
        shader.uniform_float("color", (1, 1, 1, 1))
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, "LINE_STRIP", {"pos": [(*p, 0) for p in points]}).draw(shader)
        gpu.state.blend_set("NONE")


def draw_in_select_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_box_select_elements.bl_idname)
