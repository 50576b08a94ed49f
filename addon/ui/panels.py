"""What the panels of primitives and of sets share."""

import textwrap
from typing import Literal

from bpy.types import SpaceView3D, UILayout

from ..blender.tools.context import Context

# About how wide a letter is, in pixels at a UI scale of one.
LETTER_WIDTH = 7


class InDataTab:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "data"


class InItemTab:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Item"


def draw_failure(layout: UILayout, context: Context) -> None:
    """Says why the viewport shows no exact surfaces, if it does not."""
    from ..drawing import matcaps, viewport

    if viewport.failure:
        draw_warning(layout, context, f"Only meshes are shown. {viewport.failure}")
    space = context.space_data
    if isinstance(space, SpaceView3D) and matcaps.is_unreadable(space.shading):
        draw_warning(layout, context, matcaps.UNREADABLE)


def draw_warning(
    layout: UILayout, context: Context, text: str, icon: Literal["ERROR", "INFO"] = "ERROR"
) -> None:
    letters = int(context.region.width / (LETTER_WIDTH * context.preferences.system.ui_scale)) - 8
    column = layout.box().column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(letters, 16))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
