"""The panel of a set, in the Properties editor and the sidebar."""

from ...blender import compat
from ...blender.sets import layout
from ...blender.sets.nodes.inputs import INPUTS
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Panel
from ..panels import InDataTab, InItemTab, draw_failure, draw_warning


class SetPanel(Panel):
    bl_label = "Analytic Set"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return layout.uses_set_group(context.object)

    def draw(self, context: Context) -> None:
        from ...blender.cache.tracking import scene_cache_of
        from ...blender.nodes.node_groups import input_of

        obj, depsgraph = present(context.object), present(context.view_layer.depsgraph)
        draw_failure(self.layout, context)
        modifier = layout.modifier_of(obj, layout.SET_GROUP)
        if modifier and layout.is_newer(present(modifier.node_group)):
            draw_warning(self.layout, context, "Not shown: a newer Analytic Primitives saved it")
            return
        if elements := scene_cache_of(depsgraph).sets.of_object(obj):
            self.layout.label(text=f"{len(elements.selected):,} elements")
        if modifier:
            column = self.layout.column()
            column.use_property_split = True
            sockets = present(present(modifier.node_group).interface).items_tree
            for name in ("display", "segments", "render_segments"):
                if (label := INPUTS[layout.SET_GROUP][name].label) in sockets:
                    column.prop(*compat.input_property(*input_of(modifier, label)), text=label)
        if context.area.type == "VIEW_3D":
            self.layout.operator_context = "INVOKE_REGION_WIN"
            self.layout.operator("analytic.box_select_elements", icon="SELECT_SET")


class ANALYTIC_PT_set_data(InDataTab, SetPanel):
    pass


class ANALYTIC_PT_set_item(InItemTab, SetPanel):
    pass
