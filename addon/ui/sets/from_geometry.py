"""Object > Convert > Primitives on Edges, and on Points."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty

from ...blender.objects.stored_format import label_of, our_modifier
from ...blender.sets import layout
from ...kinds.table import KIND_NAMES
from ..parameter_layout import ICONS


def _attribute_property(name: str, description: str, data_types: tuple[str, ...]) -> Any:
    def suggest(_operator: Any, context: Any, _text: str) -> list[str]:
        found = getattr(getattr(context.object, "data", None), "attributes", ())
        return [
            item.name for item in found if item.data_type in data_types and not item.is_internal
        ]

    return StringProperty(name=name, description=description, search=suggest, options={"SKIP_SAVE"})


def _properties(*kinds: str) -> dict[str, Any]:
    items = [(kind, label_of(kind), "", ICONS[kind], KIND_NAMES.index(kind)) for kind in kinds]
    return {
        "kind": EnumProperty(name="Kind", items=items),
        "radius": FloatProperty(
            name="Radius",
            description="The radius, or half the size of a box",
            unit="LENGTH",
            default=0.05,
            soft_min=0,
        ),
        "radius_attribute": _attribute_property(
            "Radius Attribute", "An attribute that gives the radius instead", ("FLOAT", "INT")
        ),
        "color_attribute": _attribute_property(
            "Color Attribute", "An attribute that gives the color", ("FLOAT_COLOR", "BYTE_COLOR")
        ),
    }


class FromGeometry:
    bl_options = {"REGISTER", "UNDO"}
    role: str
    source_types: tuple[str, ...]
    properties: Any
    layout: Any
    report: Callable[[set[str], str], None]
    poll_message_set: Callable[[str], None]

    @classmethod
    def sources(cls, context: Any) -> list[Any]:
        return [
            obj
            for obj in context.selected_editable_objects
            if obj.type in cls.source_types
            and not (our_modifier(obj) or layout.modifier_of(obj, layout.SET_GROUP))
        ]

    @classmethod
    def poll(cls, context: Any) -> bool:
        others = "point cloud" if "POINTCLOUD" in cls.source_types else "hair curves"
        cls.poll_message_set(f"Select a mesh, a curve or {others} in Object Mode")
        return context.mode == "OBJECT" and bool(cls.sources(context))

    def invoke(self, context: Any, _event: Any) -> set[str]:
        from ...blender.sets.live import likely_attributes

        for name, attribute in likely_attributes(self.sources(context)).items():
            if not self.properties.is_property_set(name):
                setattr(self.properties, name, attribute)
        return self.execute(context)

    def execute(self, context: Any) -> set[str]:
        from ...blender.sets.live import make_live_sets

        given = self.properties
        try:
            make_live_sets(
                self.sources(context),
                self.role,
                given.kind,
                given.radius,
                given.radius_attribute,
                given.color_attribute,
            )
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class ANALYTIC_OT_set_from_edges(FromGeometry, bpy.types.Operator):
    """Show the edges of the selected meshes and curves as exact rods, which follow later edits"""

    bl_idname = "analytic.set_from_edges"
    bl_label = "Primitives on Edges"
    role, source_types = layout.EDGES_GROUP, ("MESH", "CURVE", "CURVES")

    __annotations__ = _properties("CAPSULE", "CYLINDER", "CONE")


class ANALYTIC_OT_set_from_points(FromGeometry, bpy.types.Operator):
    """Show the selected objects' points as exact spheres or boxes, which follow later edits"""

    bl_idname = "analytic.set_from_points"
    bl_label = "Primitives on Points"
    role, source_types = layout.POINTS_GROUP, ("MESH", "CURVE", "CURVES", "POINTCLOUD")

    __annotations__ = _properties("SPHERE", "BOX")


def draw_in_convert_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator(ANALYTIC_OT_set_from_edges.bl_idname, icon="EDGESEL")
    menu.layout.operator(ANALYTIC_OT_set_from_points.bl_idname, icon="VERTEXSEL")
