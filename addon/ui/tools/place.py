"""The operators that put the selection, or the 3D cursor, on surfaces."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Object
from mathutils import Matrix

from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..properties import colliders_property, direction_property, point_property
from .pointer_tool import PointerTool

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .gestures.gesture import Gesture
    from .gestures.pointing import Spot

SELECT_SOME = "Select the objects to place, in Object Mode"


def _key_transforms(context: Context, objects: Iterable[Object]) -> None:
    """What Auto Keying does after a move."""
    for obj in objects if context.tool_settings.use_keyframe_insert_auto else ():
        rotation = obj.rotation_mode.lower() if len(obj.rotation_mode) > 3 else "euler"
        for path in ("location", f"rotation_{rotation}"):
            obj.keyframe_insert(path, group="Object Transforms")


def _align_property(default: bool, what: str) -> object:
    description = f"Turn {what} Z axis onto the surface's normal"
    return BoolProperty(name="Align to Normal", description=description, default=default)


class ANALYTIC_OT_slide(PointerTool):
    """Slide the selection over the surfaces under the mouse"""

    bl_idname = "analytic.slide"
    bl_label = "Slide on Surfaces"
    GIVEN = "location"
    POLL_MESSAGE = SELECT_SOME

    location: Annotated[
        "ArrayLike", point_property("Location", "The point of the surface to stand on")
    ]
    normal: Annotated["ArrayLike", direction_property("Normal", "Of the surface there", 1)]
    align: Annotated[bool, _align_property(True, "the active object's")]
    spin: Annotated[
        float,
        FloatProperty(
            name="Spin", description="About its Z axis", subtype="ANGLE", options={"SKIP_SAVE"}
        ),
    ]
    offset: Annotated[
        float,
        FloatProperty(
            name="Offset", description="Above the surface. Negative sinks in", unit="LENGTH"
        ),
    ]
    colliders: Annotated[bool, colliders_property()]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return bool(context.selected_editable_objects)

    def new_gesture(self, context: Context) -> "Gesture":
        from .gestures.place import SlideGesture

        return SlideGesture(context, self)

    def run(self, context: Context) -> None:
        from ...blender.tools.sliding import Slide

        slide = Slide(context, self.colliders)
        slide.stand(self.location, self.normal, self.align, self.spin, self.offset)
        _key_transforms(context, slide.families)


class ANALYTIC_OT_drop(BaseOperator):
    """Move each selected object along a direction until it rests on something"""

    bl_idname = "analytic.drop"
    bl_label = "Drop onto Surfaces"
    POLL_MESSAGE = SELECT_SOME

    direction: Annotated[
        "ArrayLike", direction_property("Direction", "Of any length but zero", -1, saved=True)
    ]
    align: Annotated[bool, _align_property(False, "each object's")]
    colliders: Annotated[bool, colliders_property()]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return bool(context.selected_editable_objects)

    def run(self, context: Context) -> None:
        from ...blender.tools.dropping import drop

        landed, stayed = drop(context, self.direction, self.align, self.colliders)
        _key_transforms(context, landed)
        if stayed:
            self.report({"WARNING"}, f"Nothing is below {stayed} of {stayed + len(landed)} objects")


class ANALYTIC_OT_cursor(PointerTool):
    """Put the 3D cursor on an exact surface, or on a primitive's axis, end or tip"""

    bl_idname = "analytic.cursor"
    bl_label = "Cursor to Surface"
    bl_options = {"UNDO"}
    MODES = ("OBJECT", "EDIT_MESH", "POSE")
    GIVEN = "origin"

    origin: Annotated["ArrayLike", point_property("Origin", "Where the ray to the surface starts")]
    direction: Annotated["ArrayLike", direction_property("Direction", "Of any length but zero", -1)]
    snap: Annotated[
        str,
        EnumProperty(
            name="Snap To",
            items=[
                ("SURFACE", "Surface", "The exact surface"),
                ("AXIS", "Axis", "The nearest point of the axis"),
                ("END", "End Center", "The center of the nearest cap, ball or face of a box"),
                ("TIP", "Tip", "A cone's tip, a capsule's pole or a box's corner"),
                ("AUTO", "Automatic", "An end center or tip if one is near, or else the axis"),
            ],
        ),
    ]
    align: Annotated[bool, _align_property(True, "the cursor's")]
    colliders: Annotated[bool, colliders_property()]

    spot: "Spot | None" = None  # from the gesture, which sees only what its viewport shows

    def new_gesture(self, context: Context) -> "Gesture":
        from .gestures.place import CursorGesture

        return CursorGesture(context, self)

    def run(self, context: Context) -> None:
        from ...blender.tools import snapping, vectors

        ray = self.origin, self.direction
        position, normal = (self.spot or snapping.along_ray(*ray, self.snap, self.colliders))[:2]
        cursor = context.scene.cursor
        if self.align:
            cursor.matrix = Matrix(vectors.basis_about(normal).tolist()).to_4x4()
        cursor.location = position.tolist()
