"""The panel of parameters, in the Properties editor and the sidebar."""

import textwrap
from typing import Any

import bpy

from ..blender.objects.stored_format import our_modifier
from .parameter_layout import draw_parameters

# About how wide a letter is, in pixels at a UI scale of one.
LETTER_WIDTH = 7


class PrimitivePanel:
    bl_label = "Analytic Primitive"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and our_modifier(context.object))

    def draw(self, context: Any) -> None:
        from ..blender.objects.diagnosis import why_not_exact
        from ..blender.objects.primitive import Primitive

        obj = context.object
        draw_failure(self.layout, context)
        if reason := why_not_exact(obj, context.view_layer.depsgraph):
            draw_warning(self.layout, context, reason)
        try:
            primitive = Primitive(obj)
            draw_parameters(self.layout, primitive, primitive.layout_property)
        except ValueError:
            return  # The warning has said why.


class ANALYTIC_PT_data(PrimitivePanel, bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "data"


class ANALYTIC_PT_item(PrimitivePanel, bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Item"


def draw_failure(layout: Any, context: Any) -> None:
    """Says why the viewport shows no exact surfaces, if it does not."""
    from ..drawing import matcaps, viewport

    if viewport.failure:
        draw_warning(layout, context, f"Only meshes are shown. {viewport.failure}")
    if context.area.type == "VIEW_3D" and matcaps.is_unreadable(context.space_data.shading):
        draw_warning(layout, context, matcaps.UNREADABLE)


def draw_warning(layout: Any, context: Any, text: str) -> None:
    letters = int(context.region.width / (LETTER_WIDTH * context.preferences.system.ui_scale)) - 8
    column = layout.box().column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(letters, 16))):
        column.label(text=line, icon="BLANK1" if number else "ERROR", translate=False)


CLASSES = (ANALYTIC_PT_data, ANALYTIC_PT_item)
