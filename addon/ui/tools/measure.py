"""Measures: rays that the scene keeps, and the operators that add and remove them."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty

from .common import PointerTool, ToolOperator, point_property, present

# An end's empty is drawn this share of the ray's length in size.
END_SIZE = 0.04
# Marks the empties that go when their measure does.
END_PROPERTY = "analytic_measure_end"
AXIS_ITEMS = [
    (f"{sign}_{axis}", f"{mark}{axis}", "")
    for sign, mark in (("POS", ""), ("NEG", "-"))
    for axis in "XYZ"
]


def _redraw(_measure: Any, context: Any) -> None:
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def _axis_properties(**options: Any) -> dict[str, Any]:
    return {
        "axis": EnumProperty(name="Axis", items=AXIS_ITEMS, default="POS_Z", **options),
        "length": FloatProperty(name="Length", unit="LENGTH", default=10, soft_min=0, **options),
    }


class AnalyticMeasure(bpy.types.PropertyGroup):
    """A ray from one object to another, or along an object's axis."""

    __annotations__ = {
        "start": PointerProperty(name="Start", type=bpy.types.Object, update=_redraw),
        "end": PointerProperty(
            name="End",
            description="Without one, the ray goes along an axis of the start",
            type=bpy.types.Object,
            update=_redraw,
        ),
        **_axis_properties(update=_redraw),
    }

    @property
    def is_whole(self) -> bool:
        """False once an end is deleted. The pointer here keeps it in the file, but in no scene."""
        ends = filter(None, (self.start, self.end))
        return bool(self.start) and all(obj.name in self.id_data.objects for obj in ends)

    def read(self) -> Any:
        """What the ray crosses in the scene as it is now."""
        from .readings import reading_of

        if not self.is_whole:
            raise ValueError("the measure's start or end has been deleted")
        return reading_of(self, bpy.context.evaluated_depsgraph_get())


class ANALYTIC_OT_measure(PointerTool, bpy.types.Operator):
    """Show every body between two points with its thickness, or click a surface for its own"""

    bl_idname = "analytic.measure"
    bl_label = "Measure Thickness"
    GIVEN = "start"

    __annotations__ = {
        "start": point_property("Start", "Where the ray starts"),
        "end": point_property("End", "Where it ends"),
    }

    def new_gesture(self, context: Any) -> Any:
        from .gestures import MeasureGesture

        return MeasureGesture(context, self)

    def run(self, context: Any) -> None:
        from ...blender.tools import vectors

        ends = {name: vectors.point(name, getattr(self, name)) for name in ("start", "end")}
        length = (self.end - self.start).length
        if not length:
            raise ValueError("end must not be the same point as start")
        measure = context.scene.analytic_measures.add()
        collection = context.collection if context.collection.is_editable else None
        for name, position in ends.items():
            empty = bpy.data.objects.new(f"Measure {name.title()}", None)
            empty.location, empty.empty_display_size = position, END_SIZE * length
            empty.show_in_front = empty[END_PROPERTY] = True
            (collection or context.scene.collection).objects.link(empty)
            setattr(measure, name, empty)
        present(context, [measure.start, measure.end])


class ANALYTIC_OT_measure_axis(ToolOperator, bpy.types.Operator):
    """Show every body along an axis of the active object, with its thickness"""

    bl_idname = "analytic.measure_axis"
    bl_label = "Measure along Axis"

    __annotations__ = _axis_properties()

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Make an empty, or any other object, active")
        return context.object is not None

    def run(self, context: Any) -> None:
        from ...blender.tools import vectors

        length = vectors.size("length", self.length)
        measure = context.scene.analytic_measures.add()
        measure.start, measure.axis, measure.length = context.object, self.axis, length


class ANALYTIC_OT_measure_remove(ToolOperator, bpy.types.Operator):
    """Remove this measure, and the empties that were made for it"""

    bl_idname = "analytic.measure_remove"
    bl_label = "Remove Measure"
    bl_options = {"UNDO", "INTERNAL"}

    __annotations__ = {"index": IntProperty(name="Index")}

    def run(self, context: Any) -> None:
        measures = context.scene.analytic_measures
        if not 0 <= self.index < len(measures):
            raise ValueError(f"index must be that of one of {len(measures)} measures")
        ends = {measures[self.index].start, measures[self.index].end} - {None}
        measures.remove(self.index)
        ends -= {obj for measure in measures for obj in (measure.start, measure.end)}
        bpy.data.batch_remove([obj for obj in ends if END_PROPERTY in obj and not obj.children])
        _redraw(None, context)


def draw_in_viewport() -> None:
    context = bpy.context
    if context.scene.analytic_measures and context.space_data.overlay.show_overlays:
        from .readings import draw_measures

        draw_measures(context)
