"""Add > Analytic Primitives, in the Geometry Nodes editor."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ...blender.sets import layout


class ANALYTIC_OT_add_node(bpy.types.Operator):
    """Add a node group that makes or shows a set of primitives"""

    bl_idname = "analytic.add_node"
    bl_label = "Add Analytic Node"
    bl_options = {"UNDO", "INTERNAL"}

    __annotations__ = {
        "group": EnumProperty(
            name="Group", items=[(name, name, text) for name, text in layout.GROUPS.items()]
        )
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        tree = getattr(context.space_data, "edit_tree", None)
        return bool(
            tree and tree.type == "GEOMETRY" and tree.is_editable and not layout.role_of(tree)
        )

    def invoke(self, context: Any, event: Any) -> set[str]:
        from ...blender.sets.nodes.groups import node_group

        space = context.space_data
        for node in space.edit_tree.nodes:
            node.select = False
        node = space.edit_tree.nodes.active = space.edit_tree.nodes.new("GeometryNodeGroup")
        node.node_tree, node.show_options, node.width = node_group(self.group), False, 190
        space.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        node.location = space.cursor_location
        bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return {"FINISHED"}


class ANALYTIC_MT_nodes(bpy.types.Menu):
    bl_label = "Analytic Primitives"

    def draw(self, _context: Any) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_enum(ANALYTIC_OT_add_node.bl_idname, "group")


def draw_in_add_menu(menu: Any, context: Any) -> None:
    if ANALYTIC_OT_add_node.poll(context):
        menu.layout.menu(ANALYTIC_MT_nodes.__name__)
