"""Object > Convert > Mesh from Set."""

from typing import Annotated

from bpy.props import IntProperty
from bpy.types import Event

from ...blender.objects.parameters import MAX_SEGMENTS, MIN_SEGMENTS
from ...blender.sets.layout import uses_set_group
from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Menu, Outcome


class ANALYTIC_OT_convert_set(BaseOperator):
    """Make an ordinary mesh of each selected set, and hide the set"""

    bl_idname = "analytic.convert_set"
    bl_label = "Mesh from Set"
    POLL_MESSAGE = "Select a set of primitives in Object Mode"

    segments: Annotated[
        int,
        IntProperty(
            name="Segments",
            description="Segments around each round element",
            default=16,
            soft_min=MIN_SEGMENTS,
            soft_max=MAX_SEGMENTS,
        ),
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(map(uses_set_group, context.selected_editable_objects))

    def invoke(self, context: Context, _event: Event) -> Outcome:
        """Asks first, since the mesh of a large set can take gigabytes."""
        return context.window_manager.invoke_props_dialog(self.as_bpy, confirm_text="Convert")

    def run(self, context: Context) -> None:
        from ...blender.sets.conversion import convert_sets

        sets = list(filter(uses_set_group, context.selected_editable_objects))
        meshes = convert_sets(sets, self.segments, context.evaluated_depsgraph_get())
        for obj in meshes:
            obj.select_set(True)
        context.view_layer.objects.active = meshes[-1]


def draw_in_convert_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_convert_set.bl_idname, icon="OUTLINER_OB_MESH")
