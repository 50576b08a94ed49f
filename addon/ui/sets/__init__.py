"""The operators, menus, tools and panels of sets."""

from ..interface import Interface
from . import (
    click,
    combine,
    convert,
    cursor,
    edit,
    from_geometry,
    menus,
    nodes,
    notes,
    panel,
    select,
)

INTERFACE = Interface(
    classes=(
        from_geometry.ANALYTIC_OT_set_from_edges,
        from_geometry.ANALYTIC_OT_set_from_points,
        convert.ANALYTIC_OT_convert_set,
        combine.ANALYTIC_OT_combine_into_set,
        combine.ANALYTIC_OT_separate_set,
        select.ANALYTIC_OT_box_select_elements,
        select.ANALYTIC_OT_lasso_select_elements,
        select.ANALYTIC_OT_select_element,
        select.ANALYTIC_OT_select_all_elements,
        edit.ANALYTIC_OT_delete_elements,
        edit.ANALYTIC_OT_hide_elements,
        edit.ANALYTIC_OT_reveal_elements,
        edit.ANALYTIC_OT_color_elements,
        edit.ANALYTIC_OT_color_by_attribute,
        click.ANALYTIC_OT_click_set,
        cursor.ANALYTIC_OT_cursor_on_set,
        nodes.ANALYTIC_OT_add_node,
        nodes.ANALYTIC_MT_nodes,
        menus.ANALYTIC_MT_select_elements,
        menus.ANALYTIC_MT_elements,
        panel.ANALYTIC_PT_set_data,
        panel.ANALYTIC_PT_set_item,
    ),
    menu_entries=(
        ("VIEW3D_MT_object_convert", from_geometry.draw_in_convert_menu),
        ("VIEW3D_MT_object_convert", convert.draw_in_convert_menu),
        ("VIEW3D_MT_object_convert", combine.draw_in_convert_menu),
        ("VIEW3D_MT_select_object", menus.draw_in_select_menu),
        ("VIEW3D_MT_object", menus.draw_in_object_menu),
        ("NODE_MT_add", nodes.draw_in_add_menu),
    ),
    shortcuts=(*click.SHORTCUTS, *cursor.SHORTCUTS, *edit.SHORTCUTS),
    tool_groups=(menus.TOOLS,),
    overlays=(notes.draw,),
)
