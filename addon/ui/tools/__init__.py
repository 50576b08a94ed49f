"""The scene tools: Pick, Draw, Fit, Place, Measure and Scan."""

import sys

import bpy

from . import draw, fit, hover, measure, panels, place, scan, toolbar

CLASSES = (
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
    *panels.CLASSES,
)

_handles: list[object] = []


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.analytic_measures = bpy.props.CollectionProperty(type=measure.AnalyticMeasure)
    for menu, entry in panels.MENU_ENTRIES.items():
        getattr(bpy.types, menu).append(entry)
    toolbar.register()
    handler = measure.draw_in_viewport
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(handler, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    if marker := sys.modules.get(f"{__name__}.marker"):  # It is loaded only once a tool is used.
        marker.hide()
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    toolbar.unregister()
    for menu, entry in panels.MENU_ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    del bpy.types.Scene.analytic_measures
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
