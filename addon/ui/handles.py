"""Where a primitive's draggable handles are."""

from math import ceil, log10
from typing import Any, NamedTuple

import numpy as np

from ..blender.cache.rows import shape_of_object
from ..blender.objects.primitive import Primitive
from ..blender.queries.view import View
from ..geometry.arguments import Array

# Snapping takes the smallest power of ten that is at least this many pixels long.
SNAP_PIXELS = 8
# A handle that points at the eye more closely than this sine hardly moves.
LEAST_SINE = 0.02


class Handle(NamedTuple):
    parameter: str
    part: int | None  # of a vector
    position: Array  # in world space
    step: Array  # how far it moves when the parameter grows by one

    def steps_to(self, view: View, pixel: tuple[int, int]) -> float:
        """The point of the handle's line that is nearest a pixel's ray, in steps from here."""
        origin, direction, _ = view.ray(np.array(pixel))
        across = self.step - direction * (self.step @ direction)
        least = LEAST_SINE**2 * self.step @ self.step
        return float((origin - self.position) @ across / max(across @ across, least))

    def snap_step(self, view: View, unit_scale: float) -> float:
        per_pixel = view.pixel_width(self.position) / np.linalg.norm(self.step)
        return 10.0 ** ceil(log10(SNAP_PIXELS * per_pixel * unit_scale)) / unit_scale


def handles_of(evaluated: Any) -> dict[str, Handle]:
    shape = shape_of_object(evaluated)
    if shape is None or np.linalg.det(shape.axes[0]) == 0:
        return {}
    axes, center, kind = shape.axes[0], shape.center[0], shape.kind[0]
    radius, radius_top, half_length = extent = shape.extents[0]

    def handle(parameter: str, place: Any, step: Any, part: int | None = None) -> Handle:
        return Handle(parameter, part, center + axes @ place, axes @ step)

    if kind == "BOX":
        return {
            f"SIZE_{name}": handle("size", extent * unit, 0.5 * unit, part)
            for part, (name, unit) in enumerate(zip("XYZ", np.eye(3), strict=True))
        }
    tapers = kind == "CONE" or (kind == "CAPSULE" and Primitive(evaluated).taper)
    handles = {"RADIUS": handle("radius", (radius, 0, -half_length * tapers), (1, 0, 0))}
    if tapers:
        handles["RADIUS_TOP"] = handle("radius_top", (radius_top, 0, half_length), (1, 0, 0))
    if kind not in ("SPHERE", "INFINITE_CYLINDER"):
        top = half_length + radius_top * (kind == "CAPSULE")
        handles["LENGTH"] = handle("length", (0, 0, top), (0, 0, 0.5))
    return handles
