"""The operators, menus, panels and gizmos of single primitives."""

from ..interface import Interface
from . import add, drag, editing, gizmos, panel

INTERFACE = Interface(
    classes=(
        add.ANALYTIC_OT_add,
        add.ANALYTIC_MT_add,
        editing.ANALYTIC_OT_apply_scale,
        editing.ANALYTIC_OT_convert,
        editing.ANALYTIC_OT_restore,
        editing.ANALYTIC_OT_clear_stretch,
        drag.ANALYTIC_OT_drag,
        gizmos.ANALYTIC_GGT_handles,
        panel.ANALYTIC_PT_data,
        panel.ANALYTIC_PT_item,
    ),
    menu_entries=(
        ("VIEW3D_MT_add", add.draw_in_add_menu),
        ("VIEW3D_MT_object_apply", editing.draw_in_apply_menu),
        ("VIEW3D_MT_object_clear", editing.draw_in_clear_menu),
        ("VIEW3D_MT_object_convert", editing.draw_in_convert_menu),
    ),
)
