"""The operators, menus and panels of sets."""

import bpy

from . import box_select, click, convert, from_geometry, nodes, panel

CLASSES = (
    from_geometry.ANALYTIC_OT_set_from_edges,
    from_geometry.ANALYTIC_OT_set_from_points,
    convert.ANALYTIC_OT_convert_set,
    box_select.ANALYTIC_OT_box_select_elements,
    click.ANALYTIC_OT_click_set,
    nodes.ANALYTIC_OT_add_node,
    nodes.ANALYTIC_MT_nodes,
    panel.ANALYTIC_PT_set_data,
    panel.ANALYTIC_PT_set_item,
)
MENU_ENTRIES = (
    ("VIEW3D_MT_object_convert", from_geometry.draw_in_convert_menu),
    ("VIEW3D_MT_object_convert", convert.draw_in_convert_menu),
    ("VIEW3D_MT_select_object", box_select.draw_in_select_menu),
    ("NODE_MT_add", nodes.draw_in_add_menu),
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for menu, entry in MENU_ENTRIES:
        getattr(bpy.types, menu).append(entry)
    click.add_keys()


def unregister() -> None:
    click.remove_keys()
    for menu, entry in MENU_ENTRIES:
        getattr(bpy.types, menu).remove(entry)
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
