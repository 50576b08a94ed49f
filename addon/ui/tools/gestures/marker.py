"""The ring, normal and text that follow the mouse, and the outline of what is under it.

The first three are a paint cursor, which Blender draws without drawing the scene again.
"""

from dataclasses import dataclass

import bpy
import gpu
import numpy as np
from bpy.types import Region

from ....blender.queries.view import View
from ....blender.tools.context import Context, current_context
from ....blender.tools.vectors import basis_about
from ....blender.typed import present
from ....drawing import highlight
from ....geometry.arrays import Float64Array
from ....geometry.shapes import Shapes
from .. import painting

# In pixels at a UI scale of one.
RING_RADIUS, NORMAL_LENGTH, TEXT_OFFSET = 12, 36, 22


@dataclass
class _State:
    handle: object = None
    region: Region | None = None
    position: Float64Array | None = None
    normal: Float64Array | None = None
    tail: Float64Array | None = None
    rows: tuple[str, ...] = ()


_state = _State()


def show(
    context: Context,
    position: Float64Array,
    normal: Float64Array,
    *rows: str,
    tail: Float64Array | None = None,
) -> None:
    """`tail` is where a line to the position starts."""
    _state.region, _state.position, _state.normal = context.region, position, normal
    _state.rows, _state.tail = rows, tail
    if not _state.handle:
        _state.handle = context.window_manager.draw_cursor_add(_draw, (), "VIEW_3D", "WINDOW")


def outline(shapes: Shapes | None) -> None:
    if shapes:
        highlight.show(shapes)
    else:
        highlight.clear()


def hide() -> None:
    outline(None)
    if _state.handle:
        bpy.types.WindowManager.draw_cursor_remove(_state.handle)
    _state.handle = _state.region = None


def _draw(mouse: tuple[int, int]) -> None:
    region, position, normal = current_context().region, _state.position, _state.normal
    if region != _state.region or position is None or normal is None:
        return
    scale = painting.ui_scale()
    pixel = View.of_region(region, present(region.data)).pixel_width(position) * scale
    ring = painting.CIRCLE @ basis_about(normal)[:, :2].T * RING_RADIUS
    offsets = np.concatenate([painting.segments_of(ring), [[0 * normal, NORMAL_LENGTH * normal]]])
    with gpu.matrix.push_pop():  # type: ignore[attr-defined]
        gpu.matrix.translate((region.x, region.y))  # A paint cursor draws in the window's pixels.
        painting.lines(painting.projected(region, position + pixel * offsets), painting.accent())
        if _state.tail is not None:
            line = np.array([(_state.tail, position)])
            painting.lines(painting.projected_lines(region, line), painting.WHITE)
    painting.text(mouse[0] + TEXT_OFFSET * scale, mouse[1] - TEXT_OFFSET * scale, [*_state.rows])
