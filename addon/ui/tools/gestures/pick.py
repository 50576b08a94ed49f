"""Pick's gesture, which names and outlines what is under the mouse."""

from collections.abc import Callable

import numpy as np
from bpy.types import Event

from ....blender.queries.picking import pick, shape_of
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
        body = hit.object, hit.instancer, hit.index, hit.element, context.scene.frame_current
        if body != self.outlined:
            self.outlined = body
            marker.outline(shape_of(hit) or _bounds_of(context, hit))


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


def _bounds_of(context: Context, hit: Hit) -> Shapes | None:
    """A mesh is outlined by its bounding box. A hit does not say where an instance's would be."""
    if hit.instancer:
        return None
    evaluated = hit.object.evaluated_get(context.evaluated_depsgraph_get())
    low, high = (np.array(evaluated.bound_box[corner]) for corner in (0, 6))
    return box((low + high) / 2, high - low).transformed(evaluated.matrix_world)
