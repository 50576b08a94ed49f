"""The panel of a primitive's parameters, in the Properties editor and the sidebar."""

from bpy.types import Object, UILayout

from ...blender.objects.stored_format import our_modifier, was_primitive
from ...blender.tools.context import Context
from ...blender.typed import mesh_data, present
from ..bases import Panel
from ..panels import InDataTab, InItemTab, draw_failure, draw_warning
from .editing import ANALYTIC_OT_clear_stretch, ANALYTIC_OT_restore
from .parameter_layout import draw_parameters


class PrimitivePanel(Panel):
    bl_label = "Analytic Primitive"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        if obj is None or not was_primitive(obj):
            return False
        if our_modifier(obj):
            return True
        from ...blender.objects.restoring import former_shape

        return obj.mode == "OBJECT" and former_shape(mesh_data(obj)) is not None

    def draw(self, context: Context) -> None:
        from ...blender.objects.diagnosis import diagnose, note_on
        from ...blender.objects.primitive import Primitive

        obj, layout = present(context.object), self.layout
        draw_failure(layout, context)
        diagnosis = diagnose(obj, present(context.view_layer.depsgraph))
        if diagnosis.reason:
            draw_warning(layout, context, diagnosis.reason)
        if diagnosis.can_restore:
            layout.operator(ANALYTIC_OT_restore.bl_idname, icon="LOOP_BACK")
        if diagnosis.has_parameters:
            primitive, column = Primitive(obj), layout.column()
            # A change in another mode could not reach the mesh that is being worked on.
            column.enabled = obj.mode == "OBJECT"
            draw_parameters(column, primitive, primitive.layout_property)
            _draw_stretch(layout, obj)
            if note := note_on(obj):
                draw_warning(layout, context, note, icon="INFO")


def _draw_stretch(layout: UILayout, obj: Object) -> None:
    from ...blender.objects.diagnosis import stretch_of

    if stretch := stretch_of(obj):
        column = layout.box().column()
        title = "Applied stretch and shear" if stretch.is_sheared else "Applied stretch"
        column.label(text=title, icon="FULLSCREEN_ENTER")
        row = column.row()
        for axis, factor in zip("XYZ", stretch.scale, strict=True):
            row.label(text=f"{axis} {factor:.4g}", translate=False)
        column.operator(ANALYTIC_OT_clear_stretch.bl_idname, text="Clear Stretch")


class ANALYTIC_PT_data(InDataTab, PrimitivePanel):
    pass


class ANALYTIC_PT_item(InItemTab, PrimitivePanel):
    pass
