"""Measure's gesture: a drag between two points, or a click for a body's thickness."""

from math import dist
from typing import Protocol

import numpy as np
from bpy.types import Event
from numpy.typing import ArrayLike

from ....blender.tools.context import Context
from ....blender.tools.measuring import far_side
from ...events import Pixel, is_drag, is_release, is_snapping
from ...wording import StatusKeys, format_length
from .gesture import Gesture, mark
from .pointing import Pointer, Spot


class MeasureSettings(Protocol):
    start: ArrayLike
    end: ArrayLike


class MeasureGesture(Gesture):
    def __init__(self, context: Context, settings: MeasureSettings) -> None:
        super().__init__(context)
        self.settings = settings
        self.start: Spot | None = None

    def keys(self) -> StatusKeys:
        return {"MOUSE_LMB": "Thickness", "MOUSE_LMB_DRAG": "Point to Point", "EVENT_CTRL": "Snap"}

    def spot(self, context: Context, event: Event, pixel: Pixel) -> Spot:
        """Off every surface it keeps its depth, so that a drag can cross what is seen."""
        pointer, snap = Pointer(context, pixel), is_snapping(context, event)
        depth = self.start.position if self.start else np.array(context.scene.cursor.location)
        spot = pointer.on_surface(self.passed, "AUTO" if snap else "SURFACE")
        return spot or pointer.facing(depth)

    def step(self, context: Context, event: Event, pixel: Pixel, is_press: bool) -> bool:
        spot = self.spot(context, event, pixel)
        if is_press and not self.start:
            self.start, self.pressed_at = spot, pixel
        mark(context, spot, self.start.position if self.start else None)
        if not self.start:
            return False
        self.header = f"Length: {format_length(context, dist(self.start.position, spot.position))}"
        self.settings.start, self.settings.end = self.start.position, spot.position
        if not is_release(event):
            return False
        if is_drag(context, self.pressed_at, pixel):
            return True
        if self.start.hit:  # On nothing, a second click gives the other end.
            self.settings.start = self.start.hit.position
            self.settings.end = far_side(self.start.hit, context.evaluated_depsgraph_get())
        return bool(self.start.hit)
