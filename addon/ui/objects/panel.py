"""The panel of a primitive's parameters, in the Properties editor and the sidebar."""

from ...blender.objects.stored_format import our_modifier
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Panel
from ..panels import InDataTab, InItemTab, draw_failure, draw_warning
from .parameter_layout import draw_parameters


class PrimitivePanel(Panel):
    bl_label = "Analytic Primitive"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.object and our_modifier(context.object))

    def draw(self, context: Context) -> None:
        from ...blender.objects.diagnosis import why_not_exact
        from ...blender.objects.primitive import Primitive

        obj = present(context.object)
        draw_failure(self.layout, context)
        if reason := why_not_exact(obj, present(context.view_layer.depsgraph)):
            draw_warning(self.layout, context, reason)
        try:
            primitive = Primitive(obj)
            draw_parameters(self.layout, primitive, primitive.layout_property)
        except ValueError:
            return  # The warning has said why.


class ANALYTIC_PT_data(InDataTab, PrimitivePanel):
    pass


class ANALYTIC_PT_item(InItemTab, PrimitivePanel):
    pass
