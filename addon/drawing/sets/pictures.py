"""Anti-aliases sets as Blender does meshes: a still view gains a sample on each redraw."""

from collections.abc import Hashable
from typing import Any

import gpu
import numpy as np

from ...blender.queries.view import View
from ...geometry.arguments import Array
from .renderer import PlacedSet, SetRenderer

# How far from a pixel's centre its samples reach, in pixels.
FILTER_RADIUS = 0.8
GOLDEN_ANGLE = np.pi * (3.0 - 5.0**0.5)


class Picture:
    """The opaque elements as one view shows them. Once it is whole, a redraw only copies it."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.texture = gpu.types.GPUTexture(size, format="RGBA32UI")
        self.subject: Hashable = None
        self.samples = 0

    def refine(
        self,
        subject: Hashable,
        sets: list[PlacedSet],
        view: View,
        block: Array,
        matcap: Any,
        wanted: int,
    ) -> bool:
        """Adds a sample, starting afresh if `subject` has changed. Returns whether more are due."""
        if subject != self.subject:
            self.subject, self.samples = subject, 0
        if self.samples < wanted:
            drawing = SetRenderer(_shifted(view, self.samples, wanted), block, matcap)
            drawing.find(sets)
            drawing.shade(self.texture, self.samples)
            self.samples += 1
        return self.samples < wanted


def _shifted(view: View, sample: int, count: int) -> View:
    """The samples spiral out from the pixel's centre, and cover a disc about it evenly."""
    turns = np.arange(count)
    spiral = FILTER_RADIUS * np.sqrt(turns / count) * np.exp(1j * GOLDEN_ANGLE * turns)
    offset = spiral[sample] - spiral[1:].mean() if sample else 0j
    projection = view.projection.copy()
    shift = 2.0 * np.array([offset.real, offset.imag]) / view.size
    projection[:2] += np.outer(shift, projection[3])
    return view._replace(projection=projection)
