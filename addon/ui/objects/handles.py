"""Where a primitive's draggable handles are."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ...blender.cache.rows import shape_of_object
from ...blender.objects.primitive import Primitive
from ...kinds.table import kind_of
from ..drag_axis import DragAxis


class Handle(NamedTuple):
    parameter: str
    component: int | None  # of a vector
    axis: DragAxis


def handles_of(evaluated: Object) -> dict[str, Handle]:
    shapes = shape_of_object(evaluated)
    shape = shapes[0] if shapes else None
    if shape is None or np.linalg.det(shape.axes[0]) == 0:
        return {}
    axes, center, kind = shape.axes[0], shape.center[0], kind_of(shape.codes[0])
    radius, radius_top, half_length = extent = shape.extents[0]

    def handle(
        name: str, place: ArrayLike, step: ArrayLike, component: int | None = None
    ) -> Handle:
        return Handle(name, component, DragAxis(center + axes @ place, axes @ step))

    handles = {}
    if "size" in kind.parameters:
        for component, (name, unit) in enumerate(zip("XYZ", np.eye(3), strict=True)):
            handles[f"SIZE_{name}"] = handle("size", extent * unit, 0.5 * unit, component)
    tapers = Primitive(evaluated).taper if kind.has_taper_switch else kind.can_taper
    if "radius" in kind.parameters:
        handles["RADIUS"] = handle("radius", (radius, 0, -half_length * tapers), (1, 0, 0))
    if tapers:
        handles["RADIUS_TOP"] = handle("radius_top", (radius_top, 0, half_length), (1, 0, 0))
    if kind.has_ends:
        top = half_length + radius_top * kind.has_balls
        handles["LENGTH"] = handle("length", (0, 0, top), (0, 0, 0.5))
    return handles
