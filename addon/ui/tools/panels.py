"""The sidebar's Analytic tab, and the tools' places in Blender's menus."""

from typing import TYPE_CHECKING

from bpy.types import UILayout

from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Menu, Panel
from ..interface import DrawEntry
from ..properties import KINDS_WITH_ENDS
from ..wording import element_name, format_length
from .fit import ANALYTIC_MT_fit
from .hit_result import last_hit
from .measure import AnalyticMeasure, measures_of

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

MOST_ROWS = 30


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Analytic"


class ANALYTIC_PT_tools(SidebarPanel):
    bl_label = "Tools"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.menu(ANALYTIC_MT_fit.__name__, icon="SHADING_BBOX")
        layout.menu(ANALYTIC_MT_draw.__name__, icon="GREASEPENCIL")
        _draw_placing(layout.column(align=True))
        layout.operator("analytic.scan", text="Scan to Point Cloud...", icon="POINTCLOUD_DATA")


class ANALYTIC_PT_rays(SidebarPanel):
    bl_label = "Rays"

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("analytic.pick", text="Pick", icon="EYEDROPPER")
        row.operator("analytic.ray_cast", icon="PIVOT_CURSOR")
        result = last_hit(context)
        if not result.hit:
            self.layout.label(text="No hit")
            return
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        name = element_name(result.object_name, result.element)
        column.label(text=name, icon="OBJECT_DATA", translate=False)
        for name in ("distance", "position", "normal", "backface"):
            column.prop(result, name)


class ANALYTIC_PT_measures(SidebarPanel):
    bl_label = "Measures"

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("analytic.measure", text="Points", icon="DRIVER_DISTANCE")
        row.operator("analytic.measure_axis", text="Axis", icon="EMPTY_SINGLE_ARROW")
        for index, measure in enumerate(measures_of(context.scene)):
            column = self.layout.box().column(align=True)
            row = column.row(align=True)
            row.prop(measure, "start", text="")
            row.operator("analytic.measure_remove", text="", icon="TRASH").index = index
            column.prop(measure, "end", text="")
            if not measure.end:
                row = column.row(align=True)
                row.prop(measure, "axis", text="")
                row.prop(measure, "length", text="")
            column.separator()
            if measure.is_whole:
                _draw_reading(column, context, measure)
            else:
                column.label(text="An end has been deleted", icon="ERROR")


def _draw_reading(layout: UILayout, context: Context, measure: AnalyticMeasure) -> None:
    from .readings import reading_of

    reading = reading_of(measure, present(context.view_layer.depsgraph))
    bodies, total = reading.bodies, reading.total
    for body in bodies[:MOST_ROWS]:
        row = layout.row()
        row.label(text=element_name(body.object_name, body.element), translate=False)
        row.label(text=format_length(context, body.length))
        row = layout.row()
        row.active = False
        row.label(text=" to ".join(format_length(context, end) for end in (body.entry, body.exit)))
    if len(bodies) > MOST_ROWS:
        layout.label(text=f"And {len(bodies) - MOST_ROWS:,} more")
    layout.label(text=f"Total: {format_length(context, total)}" if bodies else "Crosses no solid")


class ANALYTIC_MT_draw(Menu):
    bl_label = "Draw Primitive"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_enum("analytic.draw", "kind")
        self.layout.separator()
        for kind in KINDS_WITH_ENDS:
            item = self.layout.operator("analytic.draw", text=f"{kind.label}, Point to Point")
            item.kind, item.method = kind.name, "POINTS"


class ANALYTIC_MT_tools(Menu):
    bl_label = "Analytic"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.menu(ANALYTIC_MT_fit.__name__)
        layout.separator()
        _draw_placing(layout)
        layout.separator()
        layout.operator("analytic.measure", icon="DRIVER_DISTANCE")
        layout.operator("analytic.measure_axis", icon="EMPTY_SINGLE_ARROW")
        layout.separator()
        layout.operator("analytic.scan", text="Scan to Point Cloud...", icon="POINTCLOUD_DATA")


def _draw_placing(layout: UILayout) -> None:
    layout.operator("analytic.slide", icon="SNAP_FACE")
    layout.operator("analytic.drop", icon="TRIA_DOWN_BAR")
    layout.operator("analytic.cursor", icon="PIVOT_CURSOR")


def submenu_entry(submenu: type[Menu], icon: "IconItems" = "NONE") -> DrawEntry:
    def draw(menu: Menu, _context: Context) -> None:
        menu.layout.menu(submenu.__name__, icon=icon)

    return draw
