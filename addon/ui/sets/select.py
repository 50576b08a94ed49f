"""Select > Elements: by a click, a box or a lasso, or all."""

from typing import Annotated

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty
from bpy.types import Event, Object, OperatorMousePath, Region, SpaceView3D

from ...blender.sets.layout import uses_set_group
from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Outcome
from ..events import Pixel, is_release
from ..selection import select_only
from ..wording import StatusKeys, show_keys

SELECT_MODES = {"SET": "Set", "ADD": "Extend", "SUB": "Subtract"}
KEYS: StatusKeys = {"MOUSE_LMB_DRAG": "Select", "EVENT_SHIFT": "Extend", "EVENT_CTRL": "Subtract"}


def chosen_sets(context: Context) -> list[Object]:
    """The active object and the selected ones, where they are sets."""
    objects = dict.fromkeys([context.object, *context.selected_objects])
    return [obj for obj in objects if obj and uses_set_group(obj)]


def _side(name: str) -> object:
    return IntProperty(name=name, description="In the viewport's pixels")


class OutlineSelect(BaseOperator):
    """A modal operator. A drag sets its properties, and then it runs."""

    bl_options = {"UNDO"}
    POLL_MESSAGE = "This needs a 3D viewport in Object Mode, and a selected set"

    mode: Annotated[
        str, EnumProperty(name="Mode", items=[(*item, "") for item in SELECT_MODES.items()])
    ]
    wait_for_input: Annotated[bool, BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})]

    def outline(self) -> list[Pixel]:
        raise NotImplementedError

    def take_path(self, path: list[tuple[int, int]]) -> None:
        raise NotImplementedError

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return isinstance(context.space_data, SpaceView3D) and bool(chosen_sets(context))

    def run(self, context: Context) -> None:
        import numpy as np

        from ...blender.sets.tools.selection import select_inside

        outline = np.reshape(self.outline(), (-1, 2))
        count = select_inside(context, chosen_sets(context), outline, self.mode)
        self.report({"INFO"}, f"{count:,} element(s) selected")

    def invoke(self, context: Context, event: Event) -> Outcome:
        region = context.region
        pressed = event.mouse_prev_press_x - region.x, event.mouse_prev_press_y - region.y
        self._path = [] if self.wait_for_input else [pressed]
        self._handle = SpaceView3D.draw_handler_add(self._draw, (region,), "WINDOW", "POST_PIXEL")
        context.window.cursor_modal_set("CROSSHAIR")
        show_keys(context, KEYS | {"EVENT_ESC": "Cancel"})
        context.window_manager.modal_handler_add(self.as_bpy)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if self._path or (event.type, event.value) == ("LEFTMOUSE", "PRESS"):
            self._path.append((event.mouse_region_x, event.mouse_region_y))
            self.take_path(self._path)
            context.region.tag_redraw()
        if not (self._path and is_release(event)):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        self.mode = "ADD" if event.shift else "SUB" if event.ctrl else "SET"
        return self.execute(context)

    def cancel(self, context: Context) -> None:
        SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        context.region.tag_redraw()

    def _draw(self, region: Region) -> None:
        import numpy as np

        from ..tools import painting

        if len(self._path) > 1 and bpy.context.region == region:
            corners = self.outline()
            painting.lines(
                painting.segments_of(np.array([*corners, corners[0]])), painting.WHITE, 1
            )


class ANALYTIC_OT_box_select_elements(OutlineSelect):
    """Select the elements of the selected sets whose centers are in a box"""

    bl_idname = "analytic.box_select_elements"
    bl_label = "Box Select Elements"

    xmin: Annotated[int, _side("xmin")]
    xmax: Annotated[int, _side("xmax")]
    ymin: Annotated[int, _side("ymin")]
    ymax: Annotated[int, _side("ymax")]

    def outline(self) -> list[Pixel]:
        left, right, low, high = self.xmin, self.xmax + 1, self.ymin, self.ymax + 1
        return [(left, low), (right, low), (right, high), (left, high)]

    def take_path(self, path: list[tuple[int, int]]) -> None:
        (self.xmin, self.xmax), (self.ymin, self.ymax) = map(
            sorted, zip(path[0], path[-1], strict=True)
        )


class ANALYTIC_OT_lasso_select_elements(OutlineSelect):
    """Select the elements of the selected sets whose centers are in a lasso"""

    bl_idname = "analytic.lasso_select_elements"
    bl_label = "Lasso Select Elements"

    path: Annotated[
        "bpy.types.bpy_prop_collection_idprop[OperatorMousePath]",
        CollectionProperty(type=OperatorMousePath, options={"HIDDEN", "SKIP_SAVE"}),
    ]

    def outline(self) -> list[Pixel]:
        return [(point.loc[0] + 0.5, point.loc[1] + 0.5) for point in self.path]

    def take_path(self, path: list[tuple[int, int]]) -> None:
        for pixel in path[len(self.path) :]:
            self.path.add().loc = pixel


class ANALYTIC_OT_select_element(BaseOperator):
    """Select the element under the mouse, and its set"""

    bl_idname = "analytic.select_element"
    bl_label = "Select Element"
    bl_options = {"UNDO", "INTERNAL"}

    toggle: Annotated[bool, BoolProperty(name="Toggle", options={"SKIP_SAVE"})]

    def invoke(self, context: Context, event: Event) -> Outcome:
        return self.attempt(lambda: self._select(context, event))

    def _select(self, context: Context, event: Event) -> None:
        from ...blender.queries.picking import pick
        from ...blender.sets.tools.element_edits import has_flagged
        from ...blender.sets.tools.selection import select_all, select_one

        hit = pick(
            context, (event.mouse_region_x + 0.5, event.mouse_region_y + 0.5), selectable=True
        )
        others = [] if self.toggle else list(filter(has_flagged, chosen_sets(context)))
        if hit and hit.element is not None and hit.instancer is None:
            select_one(hit.object, hit.element, "XOR" if self.toggle else "SET")
            select_only(context, [*(context.selected_objects if self.toggle else ()), hit.object])
            others = [obj for obj in others if obj.data != hit.object.data]
        select_all(others, "DESELECT")


class ANALYTIC_OT_select_all_elements(BaseOperator):
    """Select all the elements of the selected sets, none, or the others"""

    bl_idname = "analytic.select_all_elements"
    bl_label = "Select All Elements"
    POLL_MESSAGE = "Select a set of primitives in Object Mode"

    action: Annotated[
        str,
        EnumProperty(
            name="Action",
            items=[("SELECT", "All", ""), ("DESELECT", "None", ""), ("INVERT", "Invert", "")],
        ),
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return bool(chosen_sets(context))

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.selection import select_all

        select_all(chosen_sets(context), self.action)
