"""The gestures of Cursor to Surface and of Slide."""

from math import degrees, radians
from typing import Protocol

from bpy.types import Event
from numpy.typing import ArrayLike

from ....blender.tools.context import Context
from ....blender.tools.sliding import Slide
from ...events import Pixel, is_enter, is_release, is_snapping
from ...wording import StatusKeys, name_of
from .gesture import Gesture, mark
from .pointing import Pointer, Spot

SPIN_STEP, FINE_SPIN_STEP = radians(15), radians(1)
WHEEL = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}


class CursorSettings(Protocol):
    snap: str
    colliders: bool
    spot: Spot | None


class SlideSettings(Protocol):
    location: ArrayLike
    normal: ArrayLike
    align: bool
    spin: float
    offset: float
    colliders: bool
    wait_for_input: bool


class CursorGesture(Gesture):
    def __init__(self, context: Context, settings: CursorSettings) -> None:
        super().__init__(context, settings.colliders)
        self.settings, self.is_pressed = settings, False

    def keys(self) -> StatusKeys:
        return {"MOUSE_LMB": "Place Cursor", "EVENT_CTRL": "Snap"}

    def spot(self, context: Context, event: Event, pixel: Pixel) -> Spot | None:
        return Pointer(context, pixel).on_surface(self.passed, self._snap(context, event))

    def step(self, context: Context, event: Event, pixel: Pixel, is_press: bool) -> bool:
        self.settings.spot = self.spot(context, event, pixel)
        self.is_pressed |= is_press
        if not (self.is_pressed and is_release(event)):
            mark(context, self.settings.spot)
            return False
        if not self.settings.spot:
            raise ValueError("there is no surface under the mouse")
        return True

    def _snap(self, context: Context, event: Event) -> str:
        if not is_snapping(context, event):
            return self.settings.snap
        return "AUTO" if self.settings.snap == "SURFACE" else "SURFACE"


class SlideHover(Gesture):
    def keys(self) -> StatusKeys:
        return {"MOUSE_LMB": "Select", "MOUSE_LMB_DRAG": "Slide Selection", "EVENT_CTRL": "Snap"}


class SlideGesture(Gesture):
    def __init__(self, context: Context, settings: SlideSettings) -> None:
        super().__init__(context, settings.colliders)
        self.settings, self.slide = settings, Slide(context, settings.colliders)
        self.passed += self.slide.carried

    def keys(self) -> StatusKeys:
        return {
            "MOUSE_LMB": "Confirm",
            "MOUSE_MMB_SCROLL": "Spin",
            "EVENT_A": "Align to Normal",
            "EVENT_CTRL": "Snap",
        }

    def wants(self, event: Event) -> bool:
        return event.type in WHEEL

    def step(self, context: Context, event: Event, pixel: Pixel, is_press: bool) -> bool:
        settings = self.settings
        settings.spin += WHEEL.get(event.type, 0) * (FINE_SPIN_STEP if event.shift else SPIN_STEP)
        settings.align ^= event.type == "A" and event.value == "PRESS"
        spot = Pointer(context, pixel).on_surface_or_ground(
            self.passed, is_snapping(context, event)
        )
        mark(context, spot)
        settings.location, settings.normal = spot.position, spot.normal
        self.slide.stand(spot.position, spot.normal, settings.align, settings.spin, settings.offset)
        onto = name_of(spot.hit) if spot.hit else "the level of the 3D cursor"
        self.header = f"On {onto}    Spin: {degrees(settings.spin):.0f}°"
        is_confirmed = is_press if settings.wait_for_input else is_release(event)
        return is_confirmed or is_enter(event)

    def clear(self) -> None:
        self.slide.restore()
