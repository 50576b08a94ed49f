"""Import and export."""

from ..interface import Interface
from . import dialogs, usd

INTERFACE = Interface(
    classes=(usd.ANALYTIC_OT_export_usd, usd.ANALYTIC_OT_import_usd, dialogs.ANALYTIC_PT_exchange),
    menu_entries=(
        ("TOPBAR_MT_file_export", usd.draw_in_export_menu),
        ("TOPBAR_MT_file_import", usd.draw_in_import_menu),
    ),
    cleanups=(dialogs.stop_waiting,),
)
