"""Draw's gesture: a first stage for the base or the two ends, and a second for the last size."""

from math import atan2
from typing import Protocol

import numpy as np
from bpy.types import Event
from numpy.typing import ArrayLike

from ....blender.tools.context import Context
from ....blender.tools.vectors import basis_about
from ....blender.typed import present
from ....geometry.shapes import Shapes
from ....kinds.table import kind_named
from ...events import Pixel, is_drag, is_enter, is_release, is_snapping
from ...wording import StatusKeys, format_length
from . import marker
from .gesture import Gesture, mark
from .numeric_input import NumericInput
from .pointing import UP, Pointer, Spot

# Where the normal is nearer the line of sight than this cosine, moving up the screen is height.
END_ON = 0.98


class DrawSettings(Protocol):
    kind: str
    start: ArrayLike
    end: ArrayLike
    normal: ArrayLike
    spin: float
    radius: float
    width: float
    depth: float
    height: float
    align: bool
    colliders: bool

    @property
    def joins_points(self) -> bool: ...

    def shape(self) -> Shapes: ...


class DrawGesture(Gesture):
    start: Spot | None = None

    def __init__(self, context: Context, settings: DrawSettings) -> None:
        super().__init__(context, settings.colliders)
        self.settings, self.kind = settings, kind_named(settings.kind)
        self.joins_points = settings.joins_points
        self.labels: tuple[str, ...] = ()
        self.is_second, self.typed = False, NumericInput()

    def keys(self) -> StatusKeys:
        if not self.start:
            return super().keys()
        keys: StatusKeys = {
            "MOUSE_LMB": "Confirm",
            "EVENT_CTRL": "Snap",
            "EVENT_ONEKEY": "Type a Value",
        }
        if len(self.labels) > 1:
            keys |= {"EVENT_TAB": "Next Value", "EVENT_SHIFT": "Square", "EVENT_ALT": "From Center"}
        return keys

    def step(self, context: Context, event: Event, pixel: Pixel, is_press: bool) -> bool:
        if not self.start:
            if not is_press:
                self.hover(context, event, pixel)
                return False
            self._begin(context, event, pixel)
            is_press = False
        self.typed.take(event, context.scene.unit_settings)
        pointer = Pointer(context, pixel)
        if self.is_second:
            values = (
                self._radius(pointer, event) if self.joins_points else self._height(pointer, event)
            )
        else:
            values = self._end(pointer, event) if self.joins_points else self._base(pointer, event)
        marker.outline(self.settings.shape())
        self._show(context, values)

        is_dragged = is_release(event) and is_drag(context, self.pressed_at, pixel)
        is_confirmed = is_press or is_enter(event) or (is_dragged and self.is_held)
        self.is_held &= not is_release(event)
        if not is_confirmed or any(map(self.typed.is_invalid, range(len(values)))):
            return False
        # With no height, a shape that ends in balls is still a solid.
        is_flat_allowed = self.is_second and self.kind.has_balls and not self.joins_points
        if not (all(values) or is_flat_allowed):
            return False
        has_height = self.kind.has_ends or not self.kind.is_round
        if self.is_second or not has_height:
            return True
        self._begin_second(pointer)
        return False

    def _begin(self, context: Context, event: Event, pixel: Pixel) -> None:
        settings, start = self.settings, present(self.spot(context, event, pixel))
        if not settings.align:
            start = start._replace(normal=UP)
        self.start, self.pressed_at, self.is_held = start, pixel, True
        self.foot, self.corner = start.position, start.position
        settings.start, settings.end, settings.normal = self.foot, self.foot, start.normal
        settings.spin = _spin_of(start)
        settings.radius = settings.width = settings.depth = settings.height = 0.0
        self.axes = basis_about(start.normal, settings.spin)
        self.labels = ("Radius",) if self.kind.is_round else ("Width", "Depth")
        if self.joins_points:
            self.labels = ("Length",)
        self.typed = NumericInput(len(self.labels))
        marker.hide()

    def _begin_second(self, pointer: Pointer) -> None:
        self.is_second, self.is_held, self.typed = True, False, NumericInput()
        self.labels = ("Radius",) if self.joins_points else ("Height",)
        normal = self.axes[:, 2]
        is_end_on = abs(normal @ pointer.direction) > END_ON
        self.rise = pointer.view.to_world[:3, 1] if is_end_on else normal
        self.level = pointer.along(self.corner, self.rise)
        self.anchor = pointer.facing(np.array(self.settings.end)).position
        marker.hide()

    def _base(self, pointer: Pointer, event: Event) -> list[float]:
        settings, corner = self.settings, pointer.on_plane(self.foot, self.axes[:, 2])
        self.corner = pointer.facing(self.foot).position if corner is None else corner
        offset = (self.corner - self.foot) @ self.axes[:, :2]
        if self.kind.is_round:
            settings.radius = abs(self._value(pointer, event, float(np.hypot(*offset))))
            return [settings.radius]
        offset *= 2 if event.alt else 1
        if event.shift:
            offset = np.copysign(np.abs(offset).max(), offset)
        # A typed size goes the way of the mouse.
        sizes = [self._value(pointer, event, abs(part), place) for place, part in enumerate(offset)]
        settings.width, settings.depth = signed = sizes * np.where(offset < 0, -1, 1)
        settings.start = self.foot - event.alt * (self.axes[:, :2] @ signed) / 2
        return sizes

    def _height(self, pointer: Pointer, event: Event) -> list[float]:
        height = pointer.along(self.corner, self.rise) - self.level
        self.settings.height = self._value(pointer, event, height)
        return [self.settings.height]

    def _end(self, pointer: Pointer, event: Event) -> list[float]:
        snaps = is_snapping(pointer.context, event)
        spot = pointer.on_surface(self.passed, "AUTO" if snaps else "SURFACE")
        if not spot and self.start and not self.start.hit:
            spot = pointer.on_surface_or_ground(self.passed, snaps)
        target = spot or pointer.facing(self.foot)
        offset = target.position - self.foot
        reach = float(np.linalg.norm(offset))
        length = self._value(pointer, event, reach, snaps=not spot)
        self.settings.end = self.foot + length * (offset / reach if reach else self.axes[:, 2])
        mark(pointer.context, target._replace(position=np.array(self.settings.end)), self.foot)
        return [length]

    def _radius(self, pointer: Pointer, event: Event) -> list[float]:
        moved = float(np.linalg.norm(pointer.facing(self.anchor).position - self.anchor))
        self.settings.radius = abs(self._value(pointer, event, moved))
        mark(pointer.context, Spot(np.array(self.settings.end), -pointer.direction), self.foot)
        return [self.settings.radius]

    def _value(
        self, pointer: Pointer, event: Event, dragged: float, place: int = 0, snaps: bool = True
    ) -> float:
        typed = self.typed.lengths[place]
        if typed is not None:
            return typed
        if abs(dragged) < pointer.view.pixel_width(self.foot) / 2:
            return 0.0
        if snaps and is_snapping(pointer.context, event):
            step = pointer.snap_step(self.foot)
            return round(dragged / step) * step
        return dragged

    def _show(self, context: Context, values: list[float]) -> None:
        parts = []
        for index, (label, text) in enumerate(zip(self.labels, self.typed.texts, strict=True)):
            typing = f"[{text}|] = " if text else ""
            is_invalid = self.typed.is_invalid(index)
            shown = "Invalid" if is_invalid else format_length(context, values[index])
            parts.append(f"{label}: {typing}{shown}")
        self.header = "    ".join(parts)


def _spin_of(spot: Spot) -> float:
    """The turn about the normal that lines a box up with what it stands on."""
    if not spot.hit:
        return 0.0
    shape = spot.hit.shape
    axes = shape.axes[0] if shape else spot.hit.matrix[:3, :3]
    local = basis_about(spot.normal).T @ axes
    flattest = np.argmin(np.abs(local[2]) > 0.6 * np.linalg.norm(local, axis=0))
    return atan2(local[1, flattest], local[0, flattest])
