"""The base of the gestures."""

from typing import Literal

from bpy.types import Event

from ....blender.tools.colliders import colliders
from ....blender.tools.context import Context
from ....geometry.arrays import Float64Array
from ...events import Pixel, is_snapping
from ...wording import StatusKeys
from . import marker
from .pointing import Pointer, Spot


class Gesture:
    CURSOR: Literal["CROSSHAIR", "EYEDROPPER"] = "CROSSHAIR"
    header: str | None = None

    def __init__(self, context: Context, with_colliders: bool = True) -> None:
        self.passed = [] if with_colliders else colliders()  # Rays ignore these.

    def keys(self) -> StatusKeys:
        """For the status bar."""
        return {"MOUSE_LMB_DRAG": "Draw", "EVENT_CTRL": "Snap"}

    def hover(self, context: Context, event: Event, pixel: Pixel) -> None:
        """Shows what a press would act on."""
        mark(context, self.spot(context, event, pixel))

    def spot(self, context: Context, event: Event, pixel: Pixel) -> Spot | None:
        return Pointer(context, pixel).on_surface_or_ground(
            self.passed, is_snapping(context, event)
        )

    def step(self, context: Context, event: Event, pixel: Pixel, is_press: bool) -> bool:
        """Takes an event. True when the operator is ready to run."""
        raise NotImplementedError

    def wants(self, event: Event) -> bool:
        """Whether to keep an event that would move the view."""
        return False

    def clear(self) -> None:
        """Takes back whatever it changed in the scene."""


def mark(context: Context, spot: Spot | None, tail: Float64Array | None = None) -> None:
    if spot is None:
        marker.hide()
    else:
        marker.show(context, spot.position, spot.normal, spot.name, tail=tail)
