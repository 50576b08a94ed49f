"""Pick's gesture, which names and outlines what is under the mouse."""

from collections.abc import Callable

from bpy.types import Event

from ....blender.queries.picking import pick
from ....blender.tools.context import Context
from ....geometry.constructors import box
from ....geometry.shapes import Shapes
from ....queries.results import Hit
from ...events import Pixel
from ...wording import StatusKeys, format_length, name_of
from ..last_click import last_skip
from . import marker
from .gesture import Gesture


class PickHover(Gesture):
    CURSOR = "EYEDROPPER"
    outlined: tuple[object, ...] | None = None

    def keys(self) -> StatusKeys:
        return {"MOUSE_LMB": "Pick", "EVENT_SHIFT": "Extend"}

    def hover(self, context: Context, event: Event, pixel: Pixel) -> None:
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
        body = hit.object, hit.instancer, hit.body, context.scene.frame_current
        if body != self.outlined:
            self.outlined = body
            marker.outline(hit.shape or _bounds_of(hit))


class PickGesture(PickHover):
    def __init__(self, context: Context, aim: Callable[[Context, Pixel, bool], None]) -> None:
        """`aim` is given the click, and whether it extends the selection."""
        super().__init__(context)
        self.aim = aim

    def step(self, context: Context, event: Event, pixel: Pixel, is_press: bool) -> bool:
        if is_press:
            self.aim(context, pixel, event.shift)
        else:
            self.hover(context, event, pixel)
        return is_press


def _bounds_of(hit: Hit) -> Shapes:
    """A mesh is outlined by its bounding box."""
    low, high = hit.bodies.catalog.references[hit.owner - hit.bodies.own.size].bounds
    return box((low + high) / 2, high - low).transformed(hit.matrix)
