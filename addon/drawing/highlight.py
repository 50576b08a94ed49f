"""Shapes that a tool wants outlined in every viewport, over everything else.

The draw handler reads `texels` in any file, so this module imports NumPy only to show something.
"""

from typing import TYPE_CHECKING

from .settings import viewport_areas

if TYPE_CHECKING:
    from ..geometry.arrays import Float32Array
    from ..geometry.shapes import Shapes

COLOR = (1.0, 1.0, 1.0, 0.12)
MATERIAL = (1.0, 0.0, 0.0, 1.0)  # A rough wire: see `appearance.row_appearance`.

texels: "Float32Array | None" = None


def show(shapes: "Shapes") -> None:
    """Outlines shapes in world space, in place of any others, until `clear`."""
    import numpy as np

    from .objects import packing

    packed, is_regular = packing.pack_shapes(shapes, np.zeros(len(shapes)))
    packed[:, packing.COLOR_TEXEL], packed[:, packing.MATERIAL_TEXEL] = COLOR, MATERIAL
    if not is_regular.any():
        clear()
    elif texels is None or not np.array_equal(packed[is_regular], texels):
        _replace(packed[is_regular])


def clear() -> None:
    if texels is not None:
        _replace(None)


def _replace(new: "Float32Array | None") -> None:
    global texels
    texels = new
    for area in viewport_areas():
        area.tag_redraw()
