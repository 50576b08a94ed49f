"""The simpler gestures. Each turns events into its operator's properties."""

from math import dist, radians
from typing import Any

import numpy as np

from ...blender.queries.picking import pick, shape_of
from ...blender.tools.colliders import colliders
from ...blender.tools.measuring import far_side
from ...blender.tools.sliding import Slide
from ...geometry.arguments import Array
from ...geometry.constructors import box
from ...geometry.shapes import Shapes
from ...queries.results import Hit
from ..pick import last_skip
from ..wording import format_length, name_of
from . import marker
from .common import CONFIRM_KEYS, Pixel
from .pointing import Pointer, Spot

SPIN_STEP, FINE_SPIN_STEP = radians(15), radians(1)
WHEEL = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}


class Gesture:
    CURSOR = "CROSSHAIR"
    header: str | None = None

    def __init__(self, context: Any, settings: Any) -> None:
        self.settings = settings
        self.passed = [] if getattr(settings, "colliders", True) else colliders(context.view_layer)

    def keys(self) -> dict[str, str]:
        """For the status bar."""
        return {"MOUSE_LMB_DRAG": "Draw", "EVENT_CTRL": "Snap"}

    def hover(self, context: Any, event: Any, pixel: Pixel) -> None:
        """Shows what a press would act on."""
        mark(context, self.spot(context, event, pixel))

    def spot(self, context: Any, event: Any, pixel: Pixel) -> Spot | None:
        return Pointer(context, pixel).on_surface_or_ground(
            self.passed, is_snapping(context, event)
        )

    def step(self, context: Any, event: Any, pixel: Pixel, is_press: bool) -> bool:
        """Takes an event. True when the operator is ready to run."""
        raise NotImplementedError

    def wants(self, event: Any) -> bool:
        """Whether to keep an event that would move the view."""
        return False

    def clear(self) -> None:
        """Takes back whatever it changed in the scene."""


class PickGesture(Gesture):
    CURSOR = "EYEDROPPER"
    outlined: Any = None

    def keys(self) -> dict[str, str]:
        return {"MOUSE_LMB": "Pick", "EVENT_SHIFT": "Extend"}

    def hover(self, context: Any, event: Any, pixel: Pixel) -> None:
        skip = last_skip(context, pixel) or 0
        hit = pick(context, pixel, selectable=True, meshes=True, skip=skip)
        if hit is None:
            self.outlined = None
            marker.hide()
            return
        normal = ", ".join(f"{round(part, 3) + 0:.3f}" for part in hit.normal.tolist())
        rows = (
            name_of(hit),
            f"Distance: {format_length(context, hit.distance)}",
            f"Normal: {normal}",
        )
        marker.show(context, hit.position, hit.normal, *rows)
        body = hit.object, hit.instancer, hit.index, hit.element, context.scene.frame_current
        if body != self.outlined:
            self.outlined = body
            marker.outline(shape_of(hit) or _bounds_of(context, hit))

    def step(self, context: Any, event: Any, pixel: Pixel, is_press: bool) -> bool:
        if is_press:
            self.settings.aim(context, pixel, event.shift)
        else:
            self.hover(context, event, pixel)
        return is_press


class CursorGesture(Gesture):
    is_pressed = False

    def keys(self) -> dict[str, str]:
        return {"MOUSE_LMB": "Place Cursor", "EVENT_CTRL": "Snap"}

    def spot(self, context: Any, event: Any, pixel: Pixel) -> Spot | None:
        return Pointer(context, pixel).on_surface(self.passed, self._snap(context, event))

    def step(self, context: Any, event: Any, pixel: Pixel, is_press: bool) -> bool:
        self.settings.spot = self.spot(context, event, pixel)
        self.is_pressed |= is_press
        if not (self.is_pressed and is_release(event)):
            mark(context, self.settings.spot)
            return False
        if not self.settings.spot:
            raise ValueError("there is no surface under the mouse")
        return True

    def _snap(self, context: Any, event: Any) -> str:
        if not is_snapping(context, event):
            return self.settings.snap
        return "AUTO" if self.settings.snap == "SURFACE" else "SURFACE"


class SlideHover(Gesture):
    def keys(self) -> dict[str, str]:
        return {"MOUSE_LMB": "Select", "MOUSE_LMB_DRAG": "Slide Selection", "EVENT_CTRL": "Snap"}


class SlideGesture(Gesture):
    def __init__(self, context: Any, settings: Any) -> None:
        super().__init__(context, settings)
        self.slide = Slide(context, settings.colliders)
        self.passed += self.slide.carried

    def keys(self) -> dict[str, str]:
        return {
            "MOUSE_LMB": "Confirm",
            "MOUSE_MMB_SCROLL": "Spin",
            "EVENT_A": "Align to Normal",
            "EVENT_CTRL": "Snap",
        }

    def wants(self, event: Any) -> bool:
        return event.type in WHEEL

    def step(self, context: Any, event: Any, pixel: Pixel, is_press: bool) -> bool:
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
        self.header = f"On {onto}    Spin: {np.degrees(settings.spin):.0f}°"
        is_confirmed = is_press if settings.wait_for_input else is_release(event)
        return is_confirmed or is_enter(event)

    def clear(self) -> None:
        self.slide.restore()


class MeasureGesture(Gesture):
    start: Spot | None = None

    def keys(self) -> dict[str, str]:
        return {"MOUSE_LMB": "Thickness", "MOUSE_LMB_DRAG": "Point to Point", "EVENT_CTRL": "Snap"}

    def spot(self, context: Any, event: Any, pixel: Pixel) -> Spot:
        """Off every surface it keeps its depth, so that a drag can cross what is seen."""
        pointer, snap = Pointer(context, pixel), is_snapping(context, event)
        depth = self.start.position if self.start else np.array(context.scene.cursor.location)
        spot = pointer.on_surface(self.passed, "AUTO" if snap else "SURFACE")
        return spot or pointer.facing(depth)

    def step(self, context: Any, event: Any, pixel: Pixel, is_press: bool) -> bool:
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


HOVERS = {
    "analytic.draw": Gesture,
    "analytic.slide": SlideHover,
    "analytic.pick": PickGesture,
    "analytic.cursor": CursorGesture,
    "analytic.measure": MeasureGesture,
}


def mark(context: Any, spot: Spot | None, tail: Array | None = None) -> None:
    if spot is None:
        marker.hide()
    else:
        marker.show(context, spot.position, spot.normal, spot.name, tail=tail)


def is_snapping(context: Any, event: Any) -> bool:
    return event.ctrl != context.tool_settings.use_snap


def is_drag(context: Any, start: Pixel, pixel: Pixel) -> bool:
    preferences = context.preferences
    return (
        dist(start, pixel) > preferences.inputs.drag_threshold_mouse * preferences.system.ui_scale
    )


def is_enter(event: Any) -> bool:
    return event.type in CONFIRM_KEYS and event.value == "PRESS"


def is_release(event: Any) -> bool:
    return event.type == "LEFTMOUSE" and event.value == "RELEASE"


def _bounds_of(context: Any, hit: Hit) -> Shapes | None:
    """A mesh is outlined by its bounding box. A hit does not say where an instance's would be."""
    if hit.instancer:
        return None
    evaluated = hit.object.evaluated_get(context.evaluated_depsgraph_get())
    low, high = (np.array(evaluated.bound_box[corner]) for corner in (0, 6))
    return box((low + high) / 2, high - low).transformed(evaluated.matrix_world)
