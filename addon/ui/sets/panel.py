"""The panel of a set, in the Properties editor and the sidebar."""

from bpy.types import NodesModifier

from ...blender import compat
from ...blender.sets import layout
from ...blender.sets.nodes.inputs import INPUTS
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Panel
from ..panels import InDataTab, InItemTab, draw_failure, draw_warning

STILL_FORMAT_1 = (
    "Still of set format 1: it, or a mesh or a node tree that it shares, is linked,"
    " or one of its node groups was edited"
)
NO_FACES = "Over its Mesh Limit, so Convert > Mesh and most exporters get no faces"
NOT_A_SET = "Treated as a mesh: a later modifier has changed it"


class SetPanel(Panel):
    bl_label = "Analytic Set"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return layout.uses_set_group(context.object)

    def draw(self, context: Context) -> None:
        from ...blender.cache.tracking import scene_cache_of
        from ...blender.nodes.node_groups import input_of
        from ...blender.set_upkeep.migration import is_old

        obj, depsgraph = present(context.object), present(context.view_layer.depsgraph)
        draw_failure(self.layout, context)
        modifier = layout.modifier_of(obj, layout.SET_GROUP)
        if modifier and layout.is_newer(present(modifier.node_group)):
            draw_warning(self.layout, context, "Not shown: a newer Analytic Primitives saved it")
            return
        if is_old(obj):
            draw_warning(self.layout, context, STILL_FORMAT_1, "INFO")
        if elements := scene_cache_of(depsgraph).sets.of_object(obj):
            count, selected = len(elements.selected), int(elements.selected.sum())
            self.layout.label(
                text=f"{count:,} elements" + f", {selected:,} selected" * bool(selected)
            )
            if elements.state == layout.OUTLINED and not is_old(obj):
                draw_warning(self.layout, context, NO_FACES, "INFO")
        elif modifier and modifier.show_viewport and obj.visible_get():
            draw_warning(self.layout, context, NOT_A_SET, "INFO")
        if modifier:
            column = self.layout.column()
            column.use_property_split = True
            sockets = present(present(modifier.node_group).interface).items_tree
            for name in ("display", "segments", "render_segments", "mesh_limit"):
                if (label := INPUTS[layout.SET_GROUP][name].label) in sockets:
                    column.prop(*compat.input_property(*input_of(modifier, label)), text=label)
        self.layout.operator_context = "INVOKE_REGION_WIN"
        if ramp := layout.modifier_of(obj, layout.RAMP_GROUP):
            self._draw_ramp(ramp)
        else:
            self.layout.operator("analytic.color_by_attribute", icon="COLOR")
        if context.area.type == "VIEW_3D":
            self.layout.operator("analytic.box_select_elements", icon="SELECT_SET")

    def _draw_ramp(self, modifier: NodesModifier) -> None:
        from ...blender.nodes.node_groups import input_of

        group, box = present(modifier.node_group), self.layout.box()
        sockets = present(group.interface).items_tree
        name = INPUTS[layout.RAMP_GROUP]["attribute"].label
        text = compat.get_input(*input_of(modifier, name)) if name in sockets else name
        box.operator("analytic.color_by_attribute", text=text, icon="COLOR", translate=False)
        for node in group.nodes:
            if node.type == "VALTORGB":
                box.template_color_ramp(node, "color_ramp", expand=True)
        row = box.row(align=True)
        for label in ("Minimum", "Maximum"):
            if label in sockets:
                row.prop(*compat.input_property(*input_of(modifier, label)), text=label[:3])


class ANALYTIC_PT_set_data(InDataTab, SetPanel):
    pass


class ANALYTIC_PT_set_item(InItemTab, SetPanel):
    pass
