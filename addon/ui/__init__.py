"""Operators, menus, panels and gizmos."""

import bpy

from . import add, hit_result, panels, pick, ray_cast

CLASSES = (
    hit_result.AnalyticHit,
    add.ANALYTIC_OT_add,
    add.ANALYTIC_MT_add,
    ray_cast.ANALYTIC_OT_ray_cast,
    pick.ANALYTIC_OT_pick,
    *panels.CLASSES,
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.WindowManager.analytic_hit = bpy.props.PointerProperty(type=hit_result.AnalyticHit)
    bpy.types.VIEW3D_MT_add.append(add.draw_in_add_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(add.draw_in_add_menu)
    del bpy.types.WindowManager.analytic_hit
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
