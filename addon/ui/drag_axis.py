"""Turns the mouse's position into a distance along a line in the scene."""

from math import ceil, log10
from typing import NamedTuple

import numpy as np

from ..blender.queries.view import View
from ..geometry.arrays import Float64Array

# Snapping takes the smallest power of ten that is at least this many pixels long.
SNAP_PIXELS = 8
# A line that points at the eye more closely than this sine hardly moves.
LEAST_SINE = 0.02


class DragAxis(NamedTuple):
    position: Float64Array  # in world space
    step: Float64Array  # how far the position moves when the dragged value grows by one

    def steps_to(self, view: View, pixel: tuple[int, int]) -> float:
        """The line's closest point to a pixel's ray, in steps from `position`."""
        origin, direction, _ = view.ray(np.array(pixel))
        across = self.step - direction * (self.step @ direction)
        least = LEAST_SINE**2 * self.step @ self.step
        return float((origin - self.position) @ across / max(across @ across, least))

    def snap_step(self, view: View, unit_scale: float) -> float:
        per_pixel = view.pixel_width(self.position) / np.linalg.norm(self.step)
        return 10.0 ** ceil(log10(SNAP_PIXELS * per_pixel * unit_scale)) / unit_scale
