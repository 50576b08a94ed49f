"""Shapes that a tool wants outlined in every viewport, over everything else."""

import bpy
import numpy as np

from ..geometry.arguments import Array
from ..geometry.shapes import Shapes
from . import handlers, packing

COLOR = (1.0, 1.0, 1.0, 0.12)

texels: Array | None = None


def show(shapes: Shapes) -> None:
    """Outlines shapes in world space, in place of any others, until `clear`."""
    packed, is_regular = packing.pack_shapes(shapes, np.zeros(len(shapes)))
    packed[:, packing.COLOR_TEXEL], packed[:, packing.FINISH_TEXEL] = COLOR, (1, 0, 0, 1)
    _replace(packed[is_regular] if is_regular.any() else None)


def clear() -> None:
    _replace(None)


def _replace(new: Array | None) -> None:
    global texels
    if new is texels or (new is not None and texels is not None and np.array_equal(new, texels)):
        return
    texels, handlers.has_highlight = new, new is not None
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
