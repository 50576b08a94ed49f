"""Text that several operators show."""

from typing import TYPE_CHECKING

import bpy

from ..blender.tools.context import Context
from ..blender.typed import present

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

    from ..queries.results import Hit

# For the status bar: the icon of each key, and what it does.
StatusKeys = dict["IconItems", str]


def format_length(context: Context, length: float) -> str:
    units = context.scene.unit_settings
    return bpy.utils.units.to_string(
        units.system, "LENGTH", length * units.scale_length, precision=5
    )


def element_name(object_name: str, element: int | None) -> str:
    return object_name if element in (None, -1) else f"{object_name} [{element}]"


def name_of(hit: "Hit") -> str:
    name = element_name(hit.object.name, hit.element)
    return name if hit.instancer in (None, hit.object) else f"{name} in {hit.instancer.name}"


def show_keys(context: Context, meanings: StatusKeys, progress: float | None = None) -> None:
    """Fills the status bar with a text for each icon of a key, after any share of work done."""

    def draw(header: bpy.types.Header, _context: bpy.types.Context) -> None:
        layout = present(header.layout)
        if progress is not None:
            row = layout.row()
            row.ui_units_x = 10
            row.progress(factor=progress, text=f"{progress:.0%}")
        for icon, text in meanings.items():
            layout.label(icon=icon)
            layout.separator(factor=1.5)
            layout.label(text=text)
        # The rest is what Blender shows there by itself.
        layout.separator_spacer()
        layout.template_reports_banner()
        layout.template_running_jobs()
        layout.separator_spacer()
        layout.template_status_info()

    context.workspace.status_text_set(draw)
