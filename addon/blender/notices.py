"""Tells the user something from a handler or a hook, where there is no operator to report."""

import logging
from functools import partial

import bpy

from .app_handlers import in_first_window
from .typed import present

MOST_LINES = 12


def tell(title: str, lines: list[str]) -> None:
    """In the log, and soon in a popup."""
    for line in lines:
        logging.getLogger("analytic_primitives").warning(line)
    if lines and not bpy.app.background:
        bpy.app.timers.register(partial(show_popup, title, lines))


def show_popup(title: str, lines: list[str]) -> None:
    if len(lines) > MOST_LINES:
        lines = [*lines[:MOST_LINES], f"The console lists {len(lines) - MOST_LINES:,} more"]

    def draw(popup: bpy.types.UIPopupMenu, _context: bpy.types.Context) -> None:
        for line in lines:
            present(popup.layout).label(text=line, translate=False)

    with in_first_window():
        present(bpy.context.window_manager).popup_menu(draw, title=title, icon="ERROR")
