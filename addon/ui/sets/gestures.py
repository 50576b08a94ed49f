"""Lets Blender's own box and lasso select a set by its elements.

Its lasso looks only at origins, and its box only at what it draws. Neither gives out its outline,
so an operator that passes every event on follows the mouse beside it. The timer of
`set_upkeep/demand.py` starts that.
"""

from functools import partial

import bpy
from bpy.types import Area, Event, Region, Window

from ...blender.tools.context import Context, current_context
from ..bases import Operator, Outcome
from ..events import Pixel, region_under

# For each of Blender's modes, whether something inside is then selected, by whether it was.
OUTCOMES = {"SET": (1, 1), "ADD": (1, 1), "SUB": (0, 0), "XOR": (1, 0), "AND": (0, 1)}


class ANALYTIC_OT_follow_selection(Operator):
    """Follow a box or a lasso, to select the sets whose elements are in it"""

    bl_idname = "analytic.follow_selection"
    bl_label = "Follow Selection"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT"

    def invoke(self, context: Context, event: Event) -> Outcome:
        gesture, place = _gesture_in(context.window), region_under(context, event)
        if not (gesture and place):
            return {"CANCELLED"}
        self._place, self._mode = place, str(gesture.properties.mode)
        self._is_box = gesture.bl_idname.endswith("box")
        self._waits = False
        pressed = event.mouse_prev_press_x, event.mouse_prev_press_y
        self._path = [pressed, (event.mouse_x, event.mouse_y)]
        self._selected = {obj.session_uid for obj in context.view_layer.objects.selected}
        context.window_manager.modal_handler_add(self.as_bpy)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        is_button = event.type in ("LEFTMOUSE", "MIDDLEMOUSE", "RIGHTMOUSE")
        if not _gesture_in(context.window):
            return {"CANCELLED", "PASS_THROUGH"}
        if is_button and event.value == "PRESS":  # A key started it, and the box begins only here.
            self._waits, self._path = True, []
        self._path.append((event.mouse_x, event.mouse_y))
        if event.type == "SPACE":  # The outline is being moved, and Blender alone knows where to.
            return {"CANCELLED", "PASS_THROUGH"}
        if not (is_button and event.value == "RELEASE"):
            return {"PASS_THROUGH"}
        takes_away = self._waits and (event.shift or event.type == "MIDDLEMOUSE")
        mode = "SUB" if takes_away else "ADD" if self._waits else self._mode
        (x0, y0), (x1, y1) = self._path[0], self._path[-1]
        path = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)] if self._is_box else self._path
        outline = [(x - self._place[1].x + 0.5, y - self._place[1].y + 0.5) for x, y in path]
        finish = partial(_finish, context.window, self._place, outline, mode, self._selected)
        bpy.app.timers.register(finish)
        return {"CANCELLED", "PASS_THROUGH"}


def _gesture_in(window: Window) -> bpy.types.Operator | None:
    from ...blender.set_upkeep.demand import SELECTING

    return next(
        (item for item in window.modal_operators if item and item.bl_idname in SELECTING), None
    )


def _finish(
    window: Window, place: tuple[Area, Region], outline: list[Pixel], mode: str, before: set[int]
) -> None:
    """Blender has made its own selection by now."""
    import numpy as np

    from ...blender.sets.tools.selection import sets_inside

    with current_context().temp_override(window=window, area=place[0], region=place[1]):
        context = current_context()
        inside = sets_inside(context, np.array(outline)).intersection(
            context.selectable_objects or ()
        )
        wrong = [o for o in inside if o.select_get() != OUTCOMES[mode][o.session_uid in before]]
        for obj in wrong:
            obj.select_set(not obj.select_get())
        if wrong:
            bpy.ops.ed.undo_push(message="Select Sets")
