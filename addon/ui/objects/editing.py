"""The operators that act on all selected primitives, and their place in the Object menu."""

from collections.abc import Callable, Iterator
from typing import Annotated

from bpy.props import FloatProperty
from bpy.types import Object

from ...blender.objects.stored_format import our_modifier, was_primitive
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

        apply_scale([*_selected_primitives(context)])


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


class ANALYTIC_OT_restore(BaseOperator):
    """Make the selected meshes exact primitives again. Edits to their geometry are lost"""

    bl_idname = "analytic.restore"
    bl_label = "Restore Primitive"
    POLL_MESSAGE = "Select a mesh that was a primitive, in Object Mode"

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(_selected_primitives(context, was_primitive))

    def run(self, context: Context) -> None:
        from ...blender.objects.restoring import restore

        restore([*_selected_primitives(context, was_primitive)])


class ANALYTIC_OT_clear_stretch(BaseOperator):
    """Take away the applied scale that the selected primitives' parameters do not hold"""

    bl_idname = "analytic.clear_stretch"
    bl_label = "Clear Primitive Stretch"
    POLL_MESSAGE = SELECT_ONE

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(_selected_primitives(context))

    def run(self, context: Context) -> None:
        from ...blender.objects.restoring import clear_stretch

        clear_stretch([*_selected_primitives(context)])


def _selected_primitives(
    context: Context, is_ours: Callable[[Object], object] = our_modifier
) -> Iterator[Object]:
    selected = context.selected_editable_objects
    return (obj for obj in selected if is_ours(obj) and not obj.override_library)


def draw_in_apply_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_apply_scale.bl_idname)


def draw_in_convert_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_convert.bl_idname, icon="MESH_CAPSULE")
    menu.layout.operator(ANALYTIC_OT_restore.bl_idname)


def draw_in_clear_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_clear_stretch.bl_idname, text="Primitive Stretch")
