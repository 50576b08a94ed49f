"""Object > Convert > Combine into Set, and Separate into Objects."""

from bpy.types import Object

from ...blender.objects.stored_format import our_modifier
from ...blender.sets.layout import uses_set_group
from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Menu
from ..selection import show_added


class ANALYTIC_OT_combine_into_set(BaseOperator):
    """Replace the selected primitives and sets with one set of all their shapes"""

    bl_idname = "analytic.combine_into_set"
    bl_label = "Combine into Set"
    POLL_MESSAGE = "Select primitives or sets in Object Mode"

    @classmethod
    def sources(cls, context: Context) -> list[Object]:
        return [
            o for o in context.selected_editable_objects if our_modifier(o) or uses_set_group(o)
        ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(our_modifier(o) or uses_set_group(o) for o in context.selected_editable_objects)

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.combining import combine

        objects = self.sources(context)
        origin = context.object if context.object in objects else objects[0]
        show_added(context, [combine(objects, origin, context.evaluated_depsgraph_get())])


class ANALYTIC_OT_separate_set(BaseOperator):
    """Make a primitive object of each selected element, or of all if none is selected"""

    bl_idname = "analytic.separate_set"
    bl_label = "Separate into Objects"
    POLL_MESSAGE = "Select a set of primitives in Object Mode"

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return any(map(uses_set_group, context.selected_editable_objects))

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.combining import separate

        sets = list(filter(uses_set_group, context.selected_editable_objects))
        show_added(context, separate(sets, context.evaluated_depsgraph_get()))


def draw_in_convert_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_combine_into_set.bl_idname, icon="STICKY_UVS_LOC")
    menu.layout.operator(ANALYTIC_OT_separate_set.bl_idname, icon="STICKY_UVS_DISABLE")
