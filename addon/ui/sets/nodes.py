"""Add > Analytic Primitives, in the Geometry Nodes editor."""

from typing import Annotated, cast

import bpy
from bpy.props import EnumProperty
from bpy.types import Event, SpaceNodeEditor

from ...blender.sets import layout
from ...blender.sets.nodes.inputs import INPUTS
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Menu, Operator, Outcome


class ANALYTIC_OT_add_node(Operator):
    """Add a node group that makes or shows a set of primitives"""

    bl_idname = "analytic.add_node"
    bl_label = "Add Analytic Node"
    bl_options = {"UNDO", "INTERNAL"}

    group: Annotated[
        str,
        EnumProperty(
            name="Group", items=[(name, name, text) for name, text in layout.GROUPS.items()]
        ),
    ]

    @classmethod
    def poll(cls, context: Context) -> bool:
        tree = getattr(context.space_data, "edit_tree", None)
        return bool(
            tree and tree.type == "GEOMETRY" and tree.is_editable and not layout.role_of(tree)
        )

    def invoke(self, context: Context, event: Event) -> Outcome:
        from ...blender.sets.nodes.groups import node_group

        space = cast(SpaceNodeEditor, context.space_data)
        nodes = present(space.edit_tree).nodes
        for node in nodes:
            node.select = False
        node = nodes.active = nodes.new("GeometryNodeGroup")
        node.node_tree = node_group(self.group)  # type: ignore[attr-defined]
        node.show_options, node.width = False, 190
        for socket, item in zip(node.inputs[1:], INPUTS[self.group].values(), strict=True):
            socket.hide = item.socket.startswith("Hidden")
        space.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        node.location = space.cursor_location
        bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return {"FINISHED"}


class ANALYTIC_MT_nodes(Menu):
    bl_label = "Analytic Primitives"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_enum(ANALYTIC_OT_add_node.bl_idname, "group")


def draw_in_add_menu(menu: Menu, context: Context) -> None:
    if ANALYTIC_OT_add_node.poll(context):
        menu.layout.menu(ANALYTIC_MT_nodes.__name__)
