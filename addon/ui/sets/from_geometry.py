"""Object > Convert > Primitives on Edges, and on Points."""

from typing import Annotated

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Event, Object

from ...blender.objects.stored_format import our_modifier
from ...blender.sets import layout
from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Menu, Outcome
from ..properties import BOUNDED_KINDS, KINDS_WITH_ENDS, kind_items

# Those that need no second point. A round one comes first, as the default.
POINT_KINDS = sorted(
    (kind for kind in BOUNDED_KINDS if not kind.has_ends), key=lambda kind: not kind.is_round
)


def _attribute_property(name: str, description: str, data_types: tuple[str, ...]) -> object:
    def suggest(_operator: bpy.types.Operator, context: bpy.types.Context, _text: str) -> list[str]:
        found = getattr(getattr(context.object, "data", None), "attributes", ())
        return [
            item.name for item in found if item.data_type in data_types and not item.is_internal
        ]

    return StringProperty(name=name, description=description, search=suggest, options={"SKIP_SAVE"})


class FromGeometry(BaseOperator):
    ROLE: str  # of the node group that it adds
    SOURCE_TYPES: tuple[str, ...]

    kind: str  # Each subclass defines it, with its own items.
    radius: Annotated[
        float,
        FloatProperty(
            name="Radius",
            description="The radius, or half the size of a box",
            unit="LENGTH",
            default=0.05,
            soft_min=0,
        ),
    ]
    radius_attribute: Annotated[
        str,
        _attribute_property(
            "Radius Attribute", "An attribute that gives the radius instead", ("FLOAT", "INT")
        ),
    ]
    color_attribute: Annotated[
        str,
        _attribute_property(
            "Color Attribute", "An attribute that gives the color", ("FLOAT_COLOR", "BYTE_COLOR")
        ),
    ]

    @classmethod
    def sources(cls, context: Context) -> list[Object]:
        return [
            obj
            for obj in context.selected_editable_objects
            if obj.type in cls.SOURCE_TYPES
            and not (our_modifier(obj) or layout.modifier_of(obj, layout.SET_GROUP))
        ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return bool(cls.sources(context))

    def invoke(self, context: Context, _event: Event) -> Outcome:
        from ...blender.sets.tools.live import likely_attributes

        for name, attribute in likely_attributes(self.sources(context)).items():
            if not self.properties.is_property_set(name):
                setattr(self.properties, name, attribute)
        return self.execute(context)

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.live import make_live_sets

        attributes = self.radius_attribute, self.color_attribute
        make_live_sets(self.sources(context), self.ROLE, self.kind, self.radius, *attributes)

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("kind", "radius", "radius_attribute", "color_attribute"):
            self.layout.prop(self, name)


class ANALYTIC_OT_set_from_edges(FromGeometry):
    """Show the edges of the selected meshes and curves as exact rods, which follow later edits"""

    bl_idname = "analytic.set_from_edges"
    bl_label = "Primitives on Edges"
    POLL_MESSAGE = "Select a mesh, a curve or hair curves in Object Mode"
    ROLE, SOURCE_TYPES = layout.EDGES_GROUP, ("MESH", "CURVE", "CURVES")

    kind: Annotated[str, EnumProperty(name="Kind", items=kind_items(KINDS_WITH_ENDS))]


class ANALYTIC_OT_set_from_points(FromGeometry):
    """Show the selected objects' points as exact spheres or boxes, which follow later edits"""

    bl_idname = "analytic.set_from_points"
    bl_label = "Primitives on Points"
    POLL_MESSAGE = "Select a mesh, a curve or point cloud in Object Mode"
    ROLE, SOURCE_TYPES = layout.POINTS_GROUP, ("MESH", "CURVE", "CURVES", "POINTCLOUD")

    kind: Annotated[str, EnumProperty(name="Kind", items=kind_items(POINT_KINDS))]


def draw_in_convert_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_set_from_edges.bl_idname, icon="EDGESEL")
    menu.layout.operator(ANALYTIC_OT_set_from_points.bl_idname, icon="VERTEXSEL")
