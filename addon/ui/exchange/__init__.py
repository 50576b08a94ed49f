"""Import and export."""

import bpy

from ...blender.exchange import options
from . import dialogs, usd

CLASSES = (usd.ANALYTIC_OT_export_usd, usd.ANALYTIC_OT_import_usd, dialogs.ANALYTIC_PT_exchange)
MENU_ENTRIES = {
    "TOPBAR_MT_file_export": usd.draw_in_export_menu,
    "TOPBAR_MT_file_import": usd.draw_in_import_menu,
}


def register() -> None:
    options.register()
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for menu, entry in MENU_ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in MENU_ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    if bpy.app.timers.is_registered(dialogs.show_notes):
        bpy.app.timers.unregister(dialogs.show_notes)
    options.unregister()
