"""The Draw operator."""

from math import inf
from typing import TYPE_CHECKING, Annotated

from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...blender.tools.context import Context
from ...kinds.table import kind_named
from ..properties import (
    BOUNDED_KINDS,
    KINDS_WITH_ENDS,
    colliders_property,
    direction_property,
    kind_items,
    point_property,
)
from ..selection import show_added
from .pointer_tool import PointerTool

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ...geometry.shapes import Shapes
    from .gestures.gesture import Gesture


def _length(name: str, description: str, default: float, soft_min: float = -inf) -> object:
    return FloatProperty(
        name=name,
        description=description,
        default=default,
        unit="LENGTH",
        options={"SKIP_SAVE"},
        soft_min=soft_min,
    )


class ANALYTIC_OT_draw(PointerTool):
    """Drag on any surface to make a primitive there, or from one point to another"""

    bl_idname = "analytic.draw"
    bl_label = "Draw Primitive"
    GIVEN = "start"

    kind: Annotated[str, EnumProperty(name="Kind", items=kind_items(BOUNDED_KINDS, 0))]
    method: Annotated[
        str,
        EnumProperty(
            name="Method",
            items=[
                ("SURFACE", "On Surface", "Drag the base, then set the height along the normal"),
                ("POINTS", "Point to Point", "Drag from end to end, then set the radius"),
            ],
            options={"SKIP_SAVE"},
        ),
    ]
    start: Annotated[
        "ArrayLike", point_property("Start", "The center of the base, a box's corner, or one end")
    ]
    end: Annotated["ArrayLike", point_property("End", "The other end")]
    normal: Annotated[
        "ArrayLike", direction_property("Normal", "Of the surface that the shape stands on", 1)
    ]
    spin: Annotated[
        float,
        FloatProperty(
            name="Spin", description="About the normal", subtype="ANGLE", options={"SKIP_SAVE"}
        ),
    ]
    radius: Annotated[float, _length("Radius", "At the base", 0.5, soft_min=0)]
    width: Annotated[float, _length("Width", "Of a box, from its corner", 1.0)]
    depth: Annotated[float, _length("Depth", "Of a box, from its corner", 1.0)]
    height: Annotated[
        float, _length("Height", "From the surface to the top. Negative goes into it", 1.0)
    ]
    align: Annotated[
        bool,
        BoolProperty(
            name="Align to Normal",
            description="Stand along the normal, and not upright",
            default=True,
        ),
    ]
    colliders: Annotated[bool, colliders_property()]

    @property
    def joins_points(self) -> bool:
        return self.method == "POINTS" and kind_named(self.kind).has_ends

    def new_gesture(self, context: Context) -> "Gesture":
        from .gestures.draw import DrawGesture

        return DrawGesture(context, self)

    def shape(self) -> "Shapes":
        from ...blender.tools import sketches, vectors

        kind = kind_named(self.kind)
        if self.joins_points:
            return sketches.between(kind, self.start, self.end, self.radius)
        size = [vectors.number(name, getattr(self, name)) for name in ("width", "depth", "height")]
        return sketches.standing(kind, self.start, self.normal, self.spin, self.radius, size)

    def run(self, context: Context) -> None:
        from ...blender.objects.creation import add_object

        is_set = self.properties.is_property_set
        if is_set("end") and not is_set("method") and not is_set("normal"):
            self.method = "POINTS"
            if not self.joins_points:
                names = ", ".join(kind.name for kind in KINDS_WITH_ENDS)
                raise ValueError(f"kind must be one of {names} to have an end")
        show_added(context, [add_object(self.shape())])

    def draw(self, _context: Context) -> None:
        kind = kind_named(self.kind)
        if self.joins_points:
            names = "radius start end"
        elif kind.is_round:
            names = f"radius {'height' * kind.has_ends} start normal spin"
        else:
            names = "width depth height start normal spin"
        self.layout.use_property_split = True
        for name in ("kind", *names.split()):
            self.layout.prop(self, name)
