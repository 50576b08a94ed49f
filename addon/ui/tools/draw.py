"""The Draw operator."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...blender.objects.stored_format import label_of
from ...kinds.table import KIND_NAMES
from ..parameter_layout import ICONS
from .common import PointerTool, colliders_property, direction_property, point_property, present

DRAWN_KINDS = tuple(kind for kind in KIND_NAMES if kind != "INFINITE_CYLINDER")
JOINING_KINDS = ("CAPSULE", "CYLINDER", "CONE")


def _length(name: str, description: str, default: float, **options: Any) -> Any:
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        unit="LENGTH",
        options={"SKIP_SAVE"},
        **options,
    )


class ANALYTIC_OT_draw(PointerTool, bpy.types.Operator):
    """Drag on any surface to make a primitive there, or from one point to another"""

    bl_idname = "analytic.draw"
    bl_label = "Draw Primitive"
    GIVEN = "start"

    __annotations__ = {
        "kind": EnumProperty(
            name="Kind",
            items=[
                (kind, label_of(kind), "", ICONS[kind], n) for n, kind in enumerate(DRAWN_KINDS)
            ],
        ),
        "method": EnumProperty(
            name="Method",
            items=[
                ("SURFACE", "On Surface", "Drag the base, then set the height along the normal"),
                ("POINTS", "Point to Point", "Drag from end to end, then set the radius"),
            ],
            options={"SKIP_SAVE"},
        ),
        "start": point_property("Start", "The center of the base, a box's corner, or one end"),
        "end": point_property("End", "The other end"),
        "normal": direction_property("Normal", "Of the surface that the shape stands on", 1),
        "spin": FloatProperty(
            name="Spin", description="About the normal", subtype="ANGLE", options={"SKIP_SAVE"}
        ),
        "radius": _length("Radius", "At the base", 0.5, soft_min=0),
        "width": _length("Width", "Of a box, from its corner", 1.0),
        "depth": _length("Depth", "Of a box, from its corner", 1.0),
        "height": _length("Height", "From the surface to the top. Negative goes into it", 1.0),
        "align": BoolProperty(
            name="Align to Normal",
            description="Stand along the normal, and not upright",
            default=True,
        ),
        "colliders": colliders_property(),
    }

    @property
    def joins_points(self) -> bool:
        return self.method == "POINTS" and self.kind in JOINING_KINDS

    def new_gesture(self, context: Any) -> Any:
        from .draw_gesture import DrawGesture

        return DrawGesture(context, self)

    def shape(self) -> Any:
        from ...blender.tools import sketches, vectors

        if self.joins_points:
            return sketches.between(self.kind, self.start, self.end, self.radius)
        size = [vectors.number(name, getattr(self, name)) for name in ("width", "depth", "height")]
        return sketches.standing(self.kind, self.start, self.normal, self.spin, self.radius, size)

    def run(self, context: Any) -> None:
        from ...blender.objects.creation import add_object

        is_set = self.properties.is_property_set
        if is_set("end") and not is_set("method") and not is_set("normal"):
            self.method = "POINTS"
            if not self.joins_points:
                raise ValueError(f"kind must be one of {', '.join(JOINING_KINDS)} to have an end")
        present(context, [add_object(self.shape())])

    def draw(self, _context: Any) -> None:
        if self.joins_points:
            names = "radius start end"
        else:
            sizes = {"BOX": "width depth height", "SPHERE": "radius"}.get(
                self.kind, "radius height"
            )
            names = f"{sizes} start normal spin"
        self.layout.use_property_split = True
        for name in ("kind", *names.split()):
            self.layout.prop(self, name)
