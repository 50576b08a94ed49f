"""The pick operator."""

from math import dist
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty, IntProperty

from .hit_result import publish
from .tools.common import Pixel, PointerTool, region_under, select_only

# A click within this many pixels of the last, in the same view, goes on to the next hit.
SAME_PLACE = 4

# The last click's pixel and view, what it selected, and how many hits it passed.
_last_click: tuple[Pixel, Any, set[str], int] | None = None


def last_skip(context: Any, pixel: Pixel) -> int | None:
    """How deep the last click went, if another here would repeat it."""
    if _last_click is None:
        return None
    place, view, names, skip = _last_click
    is_same = dist(place, pixel) <= SAME_PLACE and view == context.region_data.perspective_matrix
    return skip if is_same and names == _selected_names(context) else None


def _selected_names(context: Any) -> set[str]:
    return set(context.view_layer.objects.selected.keys())


class ANALYTIC_OT_pick(PointerTool, bpy.types.Operator):
    """Select by clicking the exact surface, and show the hit. Click again for what is behind"""

    bl_idname = "analytic.pick"
    bl_label = "Pick Primitive"
    bl_options = {"UNDO"}
    GIVEN = "location"

    __annotations__ = {
        "location": FloatVectorProperty(
            name="Location", description="In the viewport's pixels", size=2, options={"SKIP_SAVE"}
        ),
        "extend": BoolProperty(
            name="Extend", description="Add to the selection", options={"SKIP_SAVE"}
        ),
        "meshes": BoolProperty(
            name="Meshes",
            description="Pick ordinary meshes too, as clicks do unless this is turned off",
            options={"SKIP_SAVE"},
        ),
        "skip": IntProperty(
            name="Skip", description="Pass through this many hits", options={"SKIP_SAVE"}
        ),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Picking needs a 3D viewport in Object Mode")
        return context.mode == "OBJECT" and isinstance(context.space_data, bpy.types.SpaceView3D)

    def invoke(self, context: Any, event: Any) -> set[str]:
        is_set = self.properties.is_property_set
        if not (is_set("location") or is_set("meshes")):
            self.meshes = True
        is_button = event.type.endswith("MOUSE") and event.value != "RELEASE"
        self.wait_for_input = not (is_button and region_under(context, event))
        return super().invoke(context, event)

    def new_gesture(self, context: Any) -> Any:
        from .tools.gestures import PickGesture

        return PickGesture(context, self)

    def aim(self, context: Any, pixel: Pixel, extend: bool) -> None:
        """Sets the properties for a click. After the last hit, it comes round to the first."""
        self.location, last = pixel, last_skip(context, pixel)
        self.properties.extend |= extend
        if last is not None:
            self.skip = last + 1
            self.skip *= self._hit(context) is not None

    def run(self, context: Any) -> None:
        global _last_click
        hit = self._hit(context)
        publish(self, context, hit)
        kept = context.selected_objects if self.extend else []
        if hit or not self.extend:
            select_only(context, [*kept, hit.instancer or hit.object] if hit else [])
        view = context.region_data.perspective_matrix.copy()
        _last_click = self.location[:], view, _selected_names(context), self.skip

    def _hit(self, context: Any) -> Any:
        from ..blender.queries.picking import pick

        return pick(context, self.location, selectable=True, meshes=self.meshes, skip=self.skip)


def draw_in_select_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_pick.bl_idname)
