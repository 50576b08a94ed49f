"""The scene tools: Pick, Cast Ray, Draw, Fit, Place, Measure and Scan."""

import sys

import bpy
from bpy.props import CollectionProperty, PointerProperty

from ..interface import Interface
from . import draw, fit, hit_result, hover, measure, panels, pick, place, ray_cast, scan, toolbar


def _hide_marker() -> None:
    if marker := sys.modules.get(f"{__name__}.gestures.marker"):  # Only a tool in use loads it.
        marker.hide()


INTERFACE = Interface(
    classes=(
        hit_result.AnalyticHit,
        ray_cast.ANALYTIC_OT_ray_cast,
        pick.ANALYTIC_OT_pick,
        hover.ANALYTIC_OT_hover,
        draw.ANALYTIC_OT_draw,
        fit.ANALYTIC_OT_fit,
        place.ANALYTIC_OT_slide,
        place.ANALYTIC_OT_drop,
        place.ANALYTIC_OT_cursor,
        measure.AnalyticMeasure,
        measure.ANALYTIC_OT_measure,
        measure.ANALYTIC_OT_measure_axis,
        measure.ANALYTIC_OT_measure_remove,
        scan.ANALYTIC_OT_scan,
        fit.ANALYTIC_MT_fit,
        panels.ANALYTIC_MT_draw,
        panels.ANALYTIC_MT_tools,
        panels.ANALYTIC_PT_tools,
        panels.ANALYTIC_PT_rays,
        panels.ANALYTIC_PT_measures,
    ),
    properties=(
        (bpy.types.WindowManager, "analytic_hit", PointerProperty(type=hit_result.AnalyticHit)),
        (bpy.types.Scene, "analytic_measures", CollectionProperty(type=measure.AnalyticMeasure)),
    ),
    menu_entries=(
        ("VIEW3D_MT_select_object", pick.draw_in_select_menu),
        ("VIEW3D_MT_add", panels.submenu_entry(panels.ANALYTIC_MT_draw, "GREASEPENCIL")),
        ("VIEW3D_MT_object", panels.submenu_entry(panels.ANALYTIC_MT_tools)),
        ("VIEW3D_MT_edit_mesh", panels.submenu_entry(fit.ANALYTIC_MT_fit)),
        ("VIEW3D_MT_pose", panels.submenu_entry(fit.ANALYTIC_MT_fit)),
    ),
    tool_groups=toolbar.GROUPS,
    overlays=(measure.draw_in_viewport,),
    cleanups=(_hide_marker,),
)
