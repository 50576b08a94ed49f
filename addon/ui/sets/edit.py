"""Object > Elements: deleting, hiding and colouring them."""

from collections.abc import Sequence
from typing import Annotated

import bpy
from bpy.props import BoolProperty, FloatVectorProperty, StringProperty
from bpy.types import Event, Object

from ...blender.objects.stored_format import file_has_sets
from ...blender.sets import layout
from ...blender.tools.context import Context
from ...blender.typed import present
from ..base_operator import BaseOperator
from ..bases import Outcome
from ..interface import Shortcut

# Each falls through to Blender's own while no element is selected.
SHORTCUTS = [
    *(
        Shortcut("Object Mode", "analytic.delete_elements", {"type": key, "value": "PRESS"})
        for key in ("X", "DEL")
    ),
    Shortcut("Object Mode", "analytic.hide_elements", {"type": "H", "value": "PRESS"}),
    Shortcut(
        "Object Mode",
        "analytic.hide_elements",
        {"type": "H", "value": "PRESS", "shift": True},
        properties=(("unselected", True),),
    ),
    Shortcut(
        "Object Mode", "analytic.reveal_elements", {"type": "H", "value": "PRESS", "alt": True}
    ),
]


class FlaggedElements(BaseOperator):
    FLAG = layout.SELECTED
    POLL_MESSAGE = "Select some elements of a selected set, in Object Mode"

    @classmethod
    def sets(cls, context: Context) -> list[Object]:
        if not file_has_sets():
            return []
        from ...blender.sets.tools.element_edits import has_flagged

        return [obj for obj in context.selected_objects if has_flagged(obj, cls.FLAG)]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return bool(cls.sets(context))


class ANALYTIC_OT_delete_elements(FlaggedElements):
    """Delete the selected elements of the selected sets"""

    bl_idname = "analytic.delete_elements"
    bl_label = "Delete Elements"

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.element_edits import delete_selected

        self.report({"INFO"}, f"Deleted {delete_selected(self.sets(context)):,} element(s)")


class ANALYTIC_OT_hide_elements(FlaggedElements):
    """Hide the selected elements in the viewport"""

    bl_idname = "analytic.hide_elements"
    bl_label = "Hide Elements"

    unselected: Annotated[
        bool,
        BoolProperty(
            name="Unselected", description="Hide the others instead", options={"SKIP_SAVE"}
        ),
    ]

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.element_edits import hide

        hide(self.sets(context), self.unselected)


class ANALYTIC_OT_reveal_elements(FlaggedElements):
    """Show and select the hidden elements of the selected sets"""

    bl_idname = "analytic.reveal_elements"
    bl_label = "Reveal Elements"
    FLAG = layout.HIDDEN
    POLL_MESSAGE = "Select a set that has hidden elements, in Object Mode"

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.element_edits import reveal

        reveal(self.sets(context))


class ANALYTIC_OT_color_elements(FlaggedElements):
    """Give the selected elements a color"""

    bl_idname = "analytic.color_elements"
    bl_label = "Color Elements"

    color: Annotated[
        Sequence[float],
        FloatVectorProperty(
            name="Color", subtype="COLOR", size=4, min=0, soft_max=1, default=(0.8, 0.05, 0.05, 1)
        ),
    ]

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self.as_bpy, confirm_text="Color")

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.element_edits import paint_selected

        paint_selected(self.sets(context), self.color[:])


def _numbers_of(context: bpy.types.Context) -> list[str]:
    from ...blender.sets.tools.element_edits import scalar_attributes

    return scalar_attributes(
        present(context.object).evaluated_get(context.evaluated_depsgraph_get())
    )


class ANALYTIC_OT_color_by_attribute(BaseOperator):
    """Color the active set's elements by one of their attributes, through a ramp"""

    bl_idname = "analytic.color_by_attribute"
    bl_label = "Color by Attribute"
    POLL_MESSAGE = "This needs an active set, in Object Mode"

    attribute: Annotated[
        str,
        StringProperty(
            name="Attribute",
            description="An attribute with one number for each element",
            search=lambda _operator, context, _text: _numbers_of(context),
        ),
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return layout.uses_set_group(context.object) and present(context.object).is_editable

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return self.attempt(lambda: self._ask(context))

    def _ask(self, context: Context) -> Outcome:
        names = _numbers_of(context)
        if not names:
            raise ValueError("its elements have no attribute that holds one number each")
        self.attribute = self.attribute if self.attribute in names else names[0]
        return context.window_manager.invoke_props_dialog(self.as_bpy, confirm_text="Color")

    def run(self, context: Context) -> None:
        from ...blender.sets.tools.element_edits import color_by_attribute

        color_by_attribute(present(context.object), self.attribute)
