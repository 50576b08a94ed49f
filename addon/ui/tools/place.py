"""The operators that put the selection, or the 3D cursor, on surfaces."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from .common import (
    PointerTool,
    ToolOperator,
    colliders_property,
    direction_property,
    key_transforms,
    point_property,
)


def _can_move(cls: Any, context: Any) -> bool:
    cls.poll_message_set("Select the objects to place, in Object Mode")
    return context.mode == "OBJECT" and bool(context.selected_editable_objects)


def _align_property(default: bool, what: str) -> Any:
    description = f"Turn {what} Z axis onto the surface's normal"
    return BoolProperty(name="Align to Normal", description=description, default=default)


class ANALYTIC_OT_slide(PointerTool, bpy.types.Operator):
    """Slide the selection over the surfaces under the mouse"""

    bl_idname = "analytic.slide"
    bl_label = "Slide on Surfaces"
    GIVEN = "location"
    poll = classmethod(_can_move)

    __annotations__ = {
        "location": point_property("Location", "The point of the surface to stand on"),
        "normal": direction_property("Normal", "Of the surface there", 1),
        "align": _align_property(True, "the active object's"),
        "spin": FloatProperty(
            name="Spin", description="About its Z axis", subtype="ANGLE", options={"SKIP_SAVE"}
        ),
        "offset": FloatProperty(
            name="Offset", description="Above the surface. Negative sinks in", unit="LENGTH"
        ),
        "colliders": colliders_property(),
    }

    def new_gesture(self, context: Any) -> Any:
        from .gestures import SlideGesture

        return SlideGesture(context, self)

    def run(self, context: Any) -> None:
        from ...blender.tools.sliding import Slide

        slide = Slide(context, self.colliders)
        slide.stand(self.location, self.normal, self.align, self.spin, self.offset)
        key_transforms(context, slide.families)


class ANALYTIC_OT_drop(ToolOperator, bpy.types.Operator):
    """Move each selected object along a direction until it rests on something"""

    bl_idname = "analytic.drop"
    bl_label = "Drop onto Surfaces"
    poll = classmethod(_can_move)

    __annotations__ = {
        "direction": direction_property("Direction", "Of any length but zero", -1, saved=True),
        "align": _align_property(False, "each object's"),
        "colliders": colliders_property(),
    }

    def run(self, context: Any) -> None:
        from ...blender.tools.dropping import drop

        landed, stayed = drop(context, self.direction, self.align, self.colliders)
        key_transforms(context, landed)
        if stayed:
            self.report({"WARNING"}, f"Nothing is below {stayed} of {stayed + len(landed)} objects")


class ANALYTIC_OT_cursor(PointerTool, bpy.types.Operator):
    """Put the 3D cursor on an exact surface, or on a primitive's axis, end or tip"""

    bl_idname = "analytic.cursor"
    bl_label = "Cursor to Surface"
    bl_options = {"UNDO"}
    MODES = ("OBJECT", "EDIT_MESH", "POSE")
    GIVEN = "origin"

    __annotations__ = {
        "origin": point_property("Origin", "Where the ray to the surface starts"),
        "direction": direction_property("Direction", "Of any length but zero", -1),
        "snap": EnumProperty(
            name="Snap To",
            items=[
                ("SURFACE", "Surface", "The exact surface"),
                ("AXIS", "Axis", "The nearest point of the axis"),
                ("END", "End Center", "The center of the nearest cap, ball or face of a box"),
                ("TIP", "Tip", "A cone's tip, a capsule's pole or a box's corner"),
                ("AUTO", "Automatic", "An end center or tip if one is near, or else the axis"),
            ],
        ),
        "align": _align_property(True, "the cursor's"),
        "colliders": colliders_property(),
    }

    spot: Any = None  # from the gesture, which sees only what its viewport shows

    def new_gesture(self, context: Any) -> Any:
        from .gestures import CursorGesture

        return CursorGesture(context, self)

    def run(self, context: Any) -> None:
        from mathutils import Matrix

        from ...blender.tools import snapping, vectors

        ray = self.origin, self.direction
        position, normal, *_ = self.spot or snapping.along_ray(*ray, self.snap, self.colliders)
        cursor = context.scene.cursor
        if self.align:
            cursor.matrix = Matrix(vectors.frame_about(normal).tolist()).to_4x4()
        cursor.location = position
