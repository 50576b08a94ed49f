"""Measures: rays that the scene keeps, and the operators that add and remove them."""

from collections.abc import Callable
from math import dist
from typing import TYPE_CHECKING, Annotated, cast

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Object, Scene, SpaceView3D

from ...blender.tools.context import Context, current_context
from ...blender.typed import present
from ..base_operator import BaseOperator
from ..bases import PropertyGroup
from ..properties import point_property
from ..selection import show_added
from .pointer_tool import PointerTool

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ...blender.tools.measuring import Reading
    from .gestures.gesture import Gesture

# An end's empty is drawn this share of the ray's length in size.
END_SIZE = 0.04
# Marks the empties that go when their measure does.
END_PROPERTY = "analytic_measure_end"
AXIS_ITEMS = [
    (f"{sign}_{axis}", f"{mark}{axis}", "")
    for sign, mark in (("POS", ""), ("NEG", "-"))
    for axis in "XYZ"
]

Update = Callable[[bpy.types.PropertyGroup, bpy.types.Context], None] | None


def _redraw(_measure: object, context: bpy.types.Context) -> None:
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def _axis_property(update: Update = None) -> object:
    return EnumProperty(name="Axis", items=AXIS_ITEMS, default="POS_Z", update=update)


def _length_property(update: Update = None) -> object:
    return FloatProperty(name="Length", unit="LENGTH", default=10, soft_min=0, update=update)


class AnalyticMeasure(PropertyGroup):
    """A ray from one object to another, or along an object's axis."""

    start: Annotated[
        Object | None, PointerProperty(name="Start", type=bpy.types.Object, update=_redraw)
    ]
    end: Annotated[
        Object | None,
        PointerProperty(
            name="End",
            description="Without one, the ray goes along an axis of the start",
            type=bpy.types.Object,
            update=_redraw,
        ),
    ]
    axis: Annotated[str, _axis_property(_redraw)]
    length: Annotated[float, _length_property(_redraw)]

    @property
    def is_whole(self) -> bool:
        """False once an end is deleted. The pointer here keeps it in the file, but in no scene."""
        objects = cast(Scene, self.id_data).objects
        ends = filter(None, (self.start, self.end))
        return bool(self.start) and all(obj.name in objects for obj in ends)

    def read(self) -> "Reading":
        """What the ray crosses in the scene as it is now."""
        from .readings import reading_of

        if not self.is_whole:
            raise ValueError("the measure's start or end has been deleted")
        return reading_of(self, bpy.context.evaluated_depsgraph_get())


def measures_of(scene: Scene) -> "bpy.types.bpy_prop_collection_idprop[AnalyticMeasure]":
    return scene.analytic_measures  # type: ignore[attr-defined, no-any-return]


class ANALYTIC_OT_measure(PointerTool):
    """Show every body between two points with its thickness, or click a surface for its own"""

    bl_idname = "analytic.measure"
    bl_label = "Measure Thickness"
    GIVEN = "start"

    start: Annotated["ArrayLike", point_property("Start", "Where the ray starts")]
    end: Annotated["ArrayLike", point_property("End", "Where it ends")]

    def new_gesture(self, context: Context) -> "Gesture":
        from .gestures.measure import MeasureGesture

        return MeasureGesture(context, self)

    def run(self, context: Context) -> None:
        from ...blender.tools import vectors

        ends = {name: vectors.point(name, getattr(self, name)) for name in ("start", "end")}
        length = dist(ends["start"], ends["end"])
        if not length:
            raise ValueError("end must not be the same point as start")
        measure = measures_of(context.scene).add()
        collection = context.collection if context.collection.is_editable else None
        for name, position in ends.items():
            empty = bpy.data.objects.new(f"Measure {name.title()}", None)
            empty.location, empty.empty_display_size = position.tolist(), END_SIZE * length
            empty.show_in_front = empty[END_PROPERTY] = True
            (collection or context.scene.collection).objects.link(empty)
            setattr(measure, name, empty)
        show_added(context, [present(measure.start), present(measure.end)])


class ANALYTIC_OT_measure_axis(BaseOperator):
    """Show every body along an axis of the active object, with its thickness"""

    bl_idname = "analytic.measure_axis"
    bl_label = "Measure along Axis"
    MODES = ()
    POLL_MESSAGE = "Make an empty, or any other object, active"

    axis: Annotated[str, _axis_property()]
    length: Annotated[float, _length_property()]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return context.object is not None

    def run(self, context: Context) -> None:
        from ...blender.tools import vectors

        length = vectors.size("length", self.length)
        measure = measures_of(context.scene).add()
        measure.start, measure.axis, measure.length = context.object, self.axis, length


class ANALYTIC_OT_measure_remove(BaseOperator):
    """Remove this measure, and the empties that were made for it"""

    bl_idname = "analytic.measure_remove"
    bl_label = "Remove Measure"
    bl_options = {"UNDO", "INTERNAL"}

    index: Annotated[int, IntProperty(name="Index")]

    def run(self, context: Context) -> None:
        measures = measures_of(context.scene)
        if not 0 <= self.index < len(measures):
            raise ValueError(f"index must be that of one of {len(measures)} measures")
        ends = {measures[self.index].start, measures[self.index].end}
        measures.remove(self.index)
        ends -= {obj for measure in measures for obj in (measure.start, measure.end)}
        unused = filter(None, ends)
        bpy.data.batch_remove([obj for obj in unused if obj.get(END_PROPERTY) and not obj.children])
        _redraw(None, context)


def draw_in_viewport() -> None:
    context = current_context()
    measures, space = measures_of(context.scene), cast(SpaceView3D, context.space_data)
    if measures and space.overlay.show_overlays:
        from .readings import draw_reading, reading_of

        for measure in measures:
            if measure.is_whole and present(measure.start).visible_get(viewport=space):
                draw_reading(context, reading_of(measure, present(context.view_layer.depsgraph)))
