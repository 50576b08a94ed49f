"""Anti-aliases sets as Blender does meshes: a still view gains a jittered sample on each redraw."""

from collections.abc import Hashable

import numpy as np
from gpu.types import GPUTexture

from ...blender.queries.view import View
from ...geometry.arrays import RecordArray
from .layers import PlacedSet
from .renderer import SetRenderer

# How far from a pixel's centre its samples reach, in pixels.
FILTER_RADIUS = 0.8
GOLDEN_ANGLE = np.pi * (3.0 - 5.0**0.5)


class AccumulationBuffer:
    """The opaque elements as one view shows them. With all its samples, it is only composited."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.texture = GPUTexture(size, format="RGBA32UI")
        self.version: Hashable = None
        self.samples = 0

    def add_sample(
        self,
        version: Hashable,
        sets: list[PlacedSet],
        view: View,
        block: RecordArray,
        matcap: GPUTexture | None,
        wanted: int,
    ) -> bool:
        """Starts afresh if `version` has changed. Returns whether more samples are due."""
        if version != self.version:
            self.version, self.samples = version, 0
        if self.samples < wanted:
            renderer = SetRenderer(_jittered(view, self.samples, wanted), block, matcap)
            renderer.draw_gbuffer(sets)
            renderer.accumulate(self.texture, self.samples)
            self.samples += 1
        return self.samples < wanted


def _jittered(view: View, sample: int, count: int) -> View:
    """The samples lie on Vogel's spiral, which covers a disc about the pixel's centre evenly."""
    turns = np.arange(count)
    spiral = FILTER_RADIUS * np.sqrt(turns / count) * np.exp(1j * GOLDEN_ANGLE * turns)
    offset = spiral[sample] - spiral[1:].mean() if sample else 0j
    projection = view.projection.copy()
    shift = 2.0 * np.array([offset.real, offset.imag]) / view.size
    projection[:2] += np.outer(shift, projection[3])
    return view._replace(projection=projection)
