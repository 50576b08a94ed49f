"""The operators that act on all selected primitives, and their place in the Object menu."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import FloatProperty

from ..blender.objects.stored_format import our_modifier


class SelectionOperator:
    bl_options = {"REGISTER", "UNDO"}
    report: Callable[[set[str], str], None]
    poll_message_set: Callable[[str], None]

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select an analytic primitive in Object Mode")
        return context.mode == "OBJECT" and any(
            map(_is_editable, context.selected_editable_objects)
        )

    def execute(self, context: Any) -> set[str]:
        try:
            self.change(
                list(filter(_is_editable, context.selected_editable_objects)),
                context.evaluated_depsgraph_get(),
            )
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def change(self, objects: list[Any], depsgraph: Any) -> None:
        raise NotImplementedError


class ANALYTIC_OT_apply_scale(SelectionOperator, bpy.types.Operator):
    """Move the scale of the selected primitives into their radius, length and size"""

    bl_idname = "analytic.apply_scale"
    bl_label = "Scale to Primitive Parameters"

    def change(self, objects: list[Any], depsgraph: Any) -> None:
        from ..blender.objects.scaling import apply_scale

        apply_scale(objects, depsgraph)


class ANALYTIC_OT_convert(SelectionOperator, bpy.types.Operator):
    """Turn the selected primitives into ordinary meshes that stay within a distance of them"""

    bl_idname = "analytic.convert"
    bl_label = "Mesh from Primitive"

    __annotations__ = {
        "max_error": FloatProperty(
            name="Max Error",
            description="How far the mesh may lie inside the exact surface",
            unit="LENGTH",
            default=0.001,
            soft_min=1e-5,
            precision=5,
            step=0.01,
        )
    }

    def change(self, objects: list[Any], depsgraph: Any) -> None:
        from ..blender.objects.conversion import convert_to_meshes

        convert_to_meshes(objects, self.max_error, depsgraph)


def _is_editable(obj: Any) -> bool:
    return bool(our_modifier(obj)) and not obj.override_library


def draw_in_apply_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ANALYTIC_OT_apply_scale.bl_idname)


def draw_in_convert_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ANALYTIC_OT_convert.bl_idname, icon="MESH_CAPSULE")
