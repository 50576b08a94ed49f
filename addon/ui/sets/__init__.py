"""The operators, menus and panels of sets."""

from ..interface import Interface
from . import box_select, click, convert, from_geometry, nodes, panel

INTERFACE = Interface(
    classes=(
        from_geometry.ANALYTIC_OT_set_from_edges,
        from_geometry.ANALYTIC_OT_set_from_points,
        convert.ANALYTIC_OT_convert_set,
        box_select.ANALYTIC_OT_box_select_elements,
        click.ANALYTIC_OT_click_set,
        nodes.ANALYTIC_OT_add_node,
        nodes.ANALYTIC_MT_nodes,
        panel.ANALYTIC_PT_set_data,
        panel.ANALYTIC_PT_set_item,
    ),
    menu_entries=(
        ("VIEW3D_MT_object_convert", from_geometry.draw_in_convert_menu),
        ("VIEW3D_MT_object_convert", convert.draw_in_convert_menu),
        ("VIEW3D_MT_select_object", box_select.draw_in_select_menu),
        ("NODE_MT_add", nodes.draw_in_add_menu),
    ),
    shortcuts=click.SHORTCUTS,
)
