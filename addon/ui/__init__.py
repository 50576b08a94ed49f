"""Operators, menus, panels and gizmos."""

import bpy

from . import add, drag, editing, gizmos, hit_result, panels, pick, ray_cast

CLASSES = (
    hit_result.AnalyticHit,
    add.ANALYTIC_OT_add,
    add.ANALYTIC_MT_add,
    ray_cast.ANALYTIC_OT_ray_cast,
    pick.ANALYTIC_OT_pick,
    editing.ANALYTIC_OT_apply_scale,
    editing.ANALYTIC_OT_convert,
    drag.ANALYTIC_OT_drag,
    gizmos.ANALYTIC_GGT_handles,
    *panels.CLASSES,
)
MENU_ENTRIES = {
    "VIEW3D_MT_add": add.draw_in_add_menu,
    "VIEW3D_MT_object_apply": editing.draw_in_apply_menu,
    "VIEW3D_MT_object_convert": editing.draw_in_convert_menu,
    "VIEW3D_MT_select_object": pick.draw_in_select_menu,
}


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.WindowManager.analytic_hit = bpy.props.PointerProperty(type=hit_result.AnalyticHit)
    for menu, entry in MENU_ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in MENU_ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    del bpy.types.WindowManager.analytic_hit
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
