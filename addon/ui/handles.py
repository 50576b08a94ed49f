"""Where a primitive's draggable handles are."""

from typing import Any, NamedTuple

import numpy as np

from ..core.arguments import Array
from ..scene.primitive import Primitive
from ..scene.rows import shape_of_object

HANDLE_NAMES = ("RADIUS", "RADIUS_TOP", "LENGTH", "SIZE_X", "SIZE_Y", "SIZE_Z")


class Handle(NamedTuple):
    parameter: str
    part: int | None  # of a vector
    position: Array  # in world space
    step: Array  # how far it moves when the parameter grows by one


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
