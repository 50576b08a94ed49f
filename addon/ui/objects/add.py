"""Add > Analytic Primitive."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy_extras.object_utils import AddObjectHelper, object_data_add

from ...blender.objects.parameters import MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS
from ...blender.tools.context import Context
from ...kinds.table import KINDS, kind_named
from ..base_operator import BaseOperator
from ..bases import Menu
from ..properties import kind_items
from .parameter_layout import draw_parameters


def _property(name: str) -> object:
    item = PARAMETERS[name]
    options: dict[str, Any] = {
        "name": item.label,
        "description": item.description,
        "default": item.default,
    }
    # Soft limits only: a hard one would turn a script's negative size into zero without a word.
    match item.socket:
        case "Menu":
            return EnumProperty(items=kind_items(KINDS), **options)
        case "Int":
            return IntProperty(soft_min=MIN_SEGMENTS, soft_max=MAX_SEGMENTS, **options)
        case "Vector":
            return FloatVectorProperty(subtype="XYZ_LENGTH", unit="LENGTH", soft_min=0, **options)
    # What is remembered from a cone must not taper the next capsule.
    options["options"] = {"SKIP_SAVE"} if name in ("taper", "radius_top") else set()
    if item.socket == "Bool":
        return BoolProperty(**options)
    return FloatProperty(unit="LENGTH", soft_min=0, **options)


class ANALYTIC_OT_add(BaseOperator, AddObjectHelper):
    """Add a shape with an exact surface"""

    bl_idname = "analytic.add"
    bl_label = "Add Analytic Primitive"

    # Every parameter is a property. These are the ones that are read by name.
    kind: str
    taper: bool
    PROPERTIES = {name: _property(name) for name in PARAMETERS}

    @classmethod
    def poll(cls, context: Context) -> bool:  # type: ignore[override]
        if context.mode != "OBJECT":
            cls.poll_message_set("Primitives are added in Object Mode")
        return context.mode == "OBJECT" and context.collection.is_editable

    def run(self, context: Context) -> None:
        from ...blender.objects.creation import make_primitive
        from ...blender.objects.validation import checked
        from ...geometry.arguments import coordinates, rows

        kind, is_set = kind_named(self.kind), self.properties.is_property_set
        if kind.has_taper_switch and not is_set("taper"):
            self.taper = is_set("radius_top")
        values = {name: checked(name, getattr(self, name)) for name in PARAMETERS}
        for name in ("location", "rotation"):
            coordinates(name, rows(name, getattr(self, name), (3,)))
        obj = object_data_add(context, bpy.data.meshes.new(kind.label), operator=self.as_bpy)
        # A preference may have begun Edit Mode, which would not see what the mesh is given.
        if is_editing := obj.mode == "EDIT":
            bpy.ops.object.mode_set(mode="OBJECT")
        make_primitive(obj, values)
        if is_editing:
            bpy.ops.object.mode_set(mode="EDIT")

    def draw(self, _context: Context) -> None:
        draw_parameters(self.layout, self, lambda name: (self, name))
        self.layout.separator()
        for name in ("align", "location", "rotation"):
            self.layout.prop(self, name)


class ANALYTIC_MT_add(Menu):
    bl_label = "Analytic Primitive"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_enum(ANALYTIC_OT_add.bl_idname, "kind")


def draw_in_add_menu(menu: Menu, _context: Context) -> None:
    menu.layout.menu(ANALYTIC_MT_add.__name__, icon="MESH_CAPSULE")
