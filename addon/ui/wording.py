"""Text that several operators show."""

from typing import Any

import bpy


def format_length(context: Any, length: float) -> str:
    units = context.scene.unit_settings
    return bpy.utils.units.to_string(
        units.system, "LENGTH", length * units.scale_length, precision=5
    )


def show_keys(context: Any, meanings: dict[str, str]) -> None:
    """Fills the status bar with a text for each icon of a key."""

    def draw(header: Any, _context: Any) -> None:
        for icon, text in meanings.items():
            header.layout.label(icon=icon)
            header.layout.separator(factor=1.5)
            header.layout.label(text=text)

    context.workspace.status_text_set(draw)
