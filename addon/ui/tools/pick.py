"""The pick operator."""

from typing import TYPE_CHECKING, Annotated

from bpy.props import BoolProperty, FloatVectorProperty, IntProperty
from bpy.types import Event, SpaceView3D

from ...blender.tools.context import Context
from ..bases import Menu, Outcome
from ..events import Pixel, region_under
from ..selection import select_only
from .hit_result import publish
from .last_click import last_skip, remember_click
from .pointer_tool import PointerTool

if TYPE_CHECKING:
    from ...queries.results import Hit
    from .gestures.gesture import Gesture


class ANALYTIC_OT_pick(PointerTool):
    """Select by clicking the exact surface, and show the hit. Click again for what is behind"""

    bl_idname = "analytic.pick"
    bl_label = "Pick Primitive"
    bl_options = {"UNDO"}
    POLL_MESSAGE = "Picking needs a 3D viewport in Object Mode"
    GIVEN = "location"

    location: Annotated[
        Pixel,
        FloatVectorProperty(
            name="Location", description="In the viewport's pixels", size=2, options={"SKIP_SAVE"}
        ),
    ]
    extend: Annotated[
        bool, BoolProperty(name="Extend", description="Add to the selection", options={"SKIP_SAVE"})
    ]
    meshes: Annotated[
        bool,
        BoolProperty(
            name="Meshes",
            description="Pick ordinary meshes too, as clicks do unless this is turned off",
            options={"SKIP_SAVE"},
        ),
    ]
    skip: Annotated[
        int,
        IntProperty(name="Skip", description="Pass through this many hits", options={"SKIP_SAVE"}),
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return isinstance(context.space_data, SpaceView3D)

    def invoke(self, context: Context, event: Event) -> Outcome:
        is_set = self.properties.is_property_set
        if not (is_set("location") or is_set("meshes")):
            self.meshes = True
        is_button = event.type.endswith("MOUSE") and event.value != "RELEASE"
        self.wait_for_input = not (is_button and region_under(context, event))
        return super().invoke(context, event)

    def new_gesture(self, context: Context) -> "Gesture":
        from .gestures.pick import PickGesture

        return PickGesture(context, self.aim)

    def aim(self, context: Context, pixel: Pixel, extend: bool) -> None:
        """Sets the properties for a click. After the last hit, it comes round to the first."""
        self.location, last = pixel, last_skip(context, pixel)
        self.extend |= extend
        if last is not None:
            self.skip = last + 1
            self.skip *= self._hit(context) is not None

    def run(self, context: Context) -> None:
        hit = self._hit(context)
        publish(self, context, hit)
        kept = context.selected_objects if self.extend else []
        if hit or not self.extend:
            select_only(context, [*kept, hit.instancer or hit.object] if hit else [])
        remember_click(context, self.location[:], self.skip)

    def _hit(self, context: Context) -> "Hit | None":
        from ...blender.queries.picking import pick

        return pick(context, self.location, selectable=True, meshes=self.meshes, skip=self.skip)


def draw_in_select_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_pick.bl_idname)
