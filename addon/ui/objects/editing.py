"""The operators that act on all selected primitives, and their place in the Object menu."""

from collections.abc import Iterator
from typing import Annotated

from bpy.props import FloatProperty
from bpy.types import Object

from ...blender.objects.stored_format import our_modifier
from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Menu

SELECT_ONE = "Select an analytic primitive in Object Mode"


class ANALYTIC_OT_apply_scale(BaseOperator):
    """Move the scale of the selected primitives into their radius, length and size"""

    bl_idname = "analytic.apply_scale"
    bl_label = "Scale to Primitive Parameters"
    POLL_MESSAGE = SELECT_ONE

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(_selected_primitives(context))

    def run(self, context: Context) -> None:
        from ...blender.objects.scaling import apply_scale

        apply_scale([*_selected_primitives(context)], context.evaluated_depsgraph_get())


class ANALYTIC_OT_convert(BaseOperator):
    """Turn the selected primitives into ordinary meshes that stay within a distance of them"""

    bl_idname = "analytic.convert"
    bl_label = "Mesh from Primitive"
    POLL_MESSAGE = SELECT_ONE

    max_error: Annotated[
        float,
        FloatProperty(
            name="Max Error",
            description="How far the mesh may lie inside the exact surface",
            unit="LENGTH",
            default=0.001,
            soft_min=1e-5,
            precision=5,
            step=0.01,
        ),
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(_selected_primitives(context))

    def run(self, context: Context) -> None:
        from ...blender.objects.conversion import convert_to_meshes

        objects = [*_selected_primitives(context)]
        convert_to_meshes(objects, self.max_error, context.evaluated_depsgraph_get())


def _selected_primitives(context: Context) -> Iterator[Object]:
    selected = context.selected_editable_objects
    return (obj for obj in selected if our_modifier(obj) and not obj.override_library)


def draw_in_apply_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_apply_scale.bl_idname)


def draw_in_convert_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_convert.bl_idname, icon="MESH_CAPSULE")
