"""Add > Analytic Primitive."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy_extras.object_utils import AddObjectHelper, object_data_add

from ..blender.objects.parameters import MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS
from ..blender.objects.stored_format import label_of
from ..kinds.table import KIND_NAMES
from .parameter_layout import ICONS, draw_parameters


def _property(name: str) -> Any:
    item = PARAMETERS[name]
    options = {"name": item.label, "description": item.description, "default": item.default}
    # Soft limits only: a hard one would turn a script's negative size into zero without a word.
    match item.socket:
        case "Menu":
            items = [
                (kind, label_of(kind), "", ICONS[kind], code)
                for code, kind in enumerate(KIND_NAMES)
            ]
            return EnumProperty(items=items, **options)
        case "Int":
            return IntProperty(soft_min=MIN_SEGMENTS, soft_max=MAX_SEGMENTS, **options)
        case "Vector":
            return FloatVectorProperty(subtype="XYZ_LENGTH", unit="LENGTH", soft_min=0, **options)
    # What is remembered from a cone must not taper the next capsule.
    kept = {"SKIP_SAVE"} if name in ("taper", "radius_top") else set()
    if item.socket == "Bool":
        return BoolProperty(options=kept, **options)
    return FloatProperty(unit="LENGTH", soft_min=0, options=kept, **options)


class ANALYTIC_OT_add(bpy.types.Operator, AddObjectHelper):
    """Add a shape with an exact surface"""

    bl_idname = "analytic.add"
    bl_label = "Add Analytic Primitive"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {name: _property(name) for name in PARAMETERS}

    @classmethod
    def poll(cls, context: Any) -> bool:
        if context.mode != "OBJECT":
            cls.poll_message_set("Primitives are added in Object Mode")
        return context.mode == "OBJECT" and context.collection.is_editable

    def execute(self, context: Any) -> set[str]:
        from ..blender.objects.creation import frame_mesh, make_primitive
        from ..blender.objects.validation import checked
        from ..geometry.arguments import coordinates, rows

        is_set = self.properties.is_property_set
        if self.kind == "CAPSULE" and not is_set("taper"):
            self.taper = is_set("radius_top")
        values = {name: getattr(self, name) for name in PARAMETERS}
        try:
            for name, value in values.items():
                checked(name, value)
            for name in ("location", "rotation"):
                coordinates(name, rows(name, getattr(self, name), (3,)))
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        obj = object_data_add(context, frame_mesh(label_of(self.kind)), operator=self)
        make_primitive(obj, **values)
        if obj.mode == "EDIT":  # The preference for new meshes has nothing to edit here.
            bpy.ops.object.mode_set(mode="OBJECT")
        return {"FINISHED"}

    def draw(self, _context: Any) -> None:
        draw_parameters(self.layout, self, lambda name: (self, name))
        self.layout.separator()
        for name in ("align", "location", "rotation"):
            self.layout.prop(self, name)


class ANALYTIC_MT_add(bpy.types.Menu):
    bl_label = "Analytic Primitive"

    def draw(self, _context: Any) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_enum(ANALYTIC_OT_add.bl_idname, "kind")


def draw_in_add_menu(menu: Any, _context: Any) -> None:
    menu.layout.menu(ANALYTIC_MT_add.__name__, icon=ICONS["CAPSULE"])
