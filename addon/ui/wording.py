"""Text that several operators show."""

from typing import TYPE_CHECKING, Any

import bpy

if TYPE_CHECKING:
    from ..queries.results import Hit


def format_length(context: Any, length: float) -> str:
    units = context.scene.unit_settings
    return bpy.utils.units.to_string(
        units.system, "LENGTH", length * units.scale_length, precision=5
    )


def element_name(object_name: str, element: int | None) -> str:
    return object_name if element in (None, -1) else f"{object_name} [{element}]"


def name_of(hit: "Hit") -> str:
    name = element_name(hit.object.name, hit.element)
    return name if hit.instancer in (None, hit.object) else f"{name} in {hit.instancer.name}"


def show_keys(context: Any, meanings: dict[str, str], progress: float | None = None) -> None:
    """Fills the status bar with a text for each icon of a key, after any share of work done."""

    def draw(header: Any, _context: Any) -> None:
        if progress is not None:
            row = header.layout.row()
            row.ui_units_x = 10
            row.progress(factor=progress, text=f"{progress:.0%}")
        for icon, text in meanings.items():
            header.layout.label(icon=icon)
            header.layout.separator(factor=1.5)
            header.layout.label(text=text)
        # The rest is what Blender shows there by itself.
        header.layout.separator_spacer()
        header.layout.template_reports_banner()
        header.layout.template_running_jobs()
        header.layout.separator_spacer()
        header.layout.template_status_info()

    context.workspace.status_text_set(draw)
