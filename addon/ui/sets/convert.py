"""Object > Convert > Mesh from Set."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ...blender.objects.parameters import MAX_SEGMENTS, MIN_SEGMENTS
from ...blender.sets.layout import uses_set_group


class ANALYTIC_OT_convert_set(bpy.types.Operator):
    """Make an ordinary mesh of each selected set, and hide the set"""

    bl_idname = "analytic.convert_set"
    bl_label = "Mesh from Set"
    bl_options = {"REGISTER", "UNDO"}

    __annotations__ = {
        "segments": IntProperty(
            name="Segments",
            description="Segments around each round element",
            default=16,
            soft_min=MIN_SEGMENTS,
            soft_max=MAX_SEGMENTS,
        )
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a set of primitives in Object Mode")
        sets = filter(uses_set_group, context.selected_editable_objects)
        return context.mode == "OBJECT" and any(sets)

    def invoke(self, context: Any, _event: Any) -> set[str]:
        """Asks first, since the mesh of a large set can take gigabytes."""
        return context.window_manager.invoke_props_dialog(self, confirm_text="Convert")

    def execute(self, context: Any) -> set[str]:
        from ...blender.sets.conversion import convert_sets

        sets = list(filter(uses_set_group, context.selected_editable_objects))
        try:
            meshes = convert_sets(sets, self.segments, context.evaluated_depsgraph_get())
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for obj in meshes:
            obj.select_set(True)
        context.view_layer.objects.active = meshes[-1]
        return {"FINISHED"}


def draw_in_convert_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ANALYTIC_OT_convert_set.bl_idname, icon="OUTLINER_OB_MESH")
