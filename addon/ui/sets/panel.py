"""The panel of a set, in the Properties editor and the sidebar."""

from typing import Any

import bpy

from ...blender import compat
from ...blender.sets import layout
from ...blender.sets.nodes.inputs import INPUTS
from ..panels import draw_failure, draw_warning


class SetPanel:
    bl_label = "Analytic Set"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return layout.uses_set_group(context.object)

    def draw(self, context: Any) -> None:
        from ...blender.cache.tracking import scene_cache_of
        from ...blender.sets.nodes.groups import input_of

        obj = context.object
        draw_failure(self.layout, context)
        modifier = layout.modifier_of(obj, layout.SET_GROUP)
        if modifier and layout.is_newer(modifier.node_group):
            draw_warning(self.layout, context, "Not shown: a newer Analytic Primitives saved it")
            return
        if elements := scene_cache_of(context.view_layer.depsgraph).sets.of_object(obj):
            self.layout.label(text=f"{len(elements.selected):,} elements")
        column = self.layout.column()
        column.use_property_split = True
        for name in ("display", "segments", "render_segments") if modifier else ():
            label = INPUTS[layout.SET_GROUP][name].label
            if label in modifier.node_group.interface.items_tree:
                column.prop(*compat.input_property(*input_of(modifier, label)), text=label)
        if context.area.type == "VIEW_3D":
            self.layout.operator_context = "INVOKE_REGION_WIN"
            self.layout.operator("analytic.box_select_elements", icon="SELECT_SET")


class ANALYTIC_PT_set_data(SetPanel, bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "data"


class ANALYTIC_PT_set_item(SetPanel, bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Item"
