"""Moves an object's scale into its parameters."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import stored_format as stored
from .description import describe_object
from .parameters import PARAMETERS
from .primitive import Primitive, animated_paths
from .validation import checked

# Scales and right angles that agree this closely are the same, in float32.
TOLERANCE = 1e-5


def apply_scale(objects: list[Any], depsgraph: Any) -> None:
    """Leaves each shape where and as it was, at a scale of one. If one cannot be, none changes."""
    plans = [_plan(obj, depsgraph) for obj in objects]
    for obj in objects:
        if obj.data.users > 1:
            obj.data = obj.data.copy()
    with bpy.context.temp_override(selected_editable_objects=objects):
        bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)
    for obj, (values, frame) in zip(objects, plans, strict=True):
        Primitive(obj).update(**values)
        for vertex, place in zip(obj.data.vertices, stored.FRAME_VERTICES, strict=True):
            vertex.co = place
        obj.data.transform(frame)


def _plan(obj: Any, depsgraph: Any) -> tuple[dict[str, Any], Any]:
    """The new parameters, and the new frame."""
    description = describe_object(obj.evaluated_get(depsgraph))
    if description is None or len(obj.data.vertices) != len(stored.FRAME_VERTICES):
        raise ValueError(f"{obj.name!r} is treated as a mesh. Its panel says why")
    primitive, scale = Primitive(obj), np.array(obj.scale)
    axes = description[stored.AXES_ROWS].T * scale[:, None]
    x, y, z = factors = np.linalg.norm(axes, axis=0)
    kind = primitive.kind
    must_match = {"BOX": [x], "CAPSULE": [x, y, z], "SPHERE": [x, y, z]}.get(kind, [x, y])
    is_square = np.abs(axes.T @ axes - np.diag(factors**2)).max() <= TOLERANCE * factors.max() ** 2
    if not (factors.min() > 0 and is_square and np.ptp(must_match) <= TOLERANCE * x):
        raise ValueError(
            f"{obj.name!r} is flattened, stretched or sheared, which its parameters cannot hold"
        )

    by_name = {"radius": x, "radius_top": x, "length": z, "size": factors}
    names = [name for name in by_name if kind in PARAMETERS[name].kinds]
    if kind == "CAPSULE" and not primitive.taper:
        names.remove("radius_top")
    if not animated_paths(obj).isdisjoint(["scale", *map(primitive.data_path, names)]):
        raise ValueError(f"{obj.name!r} has an animated scale or size, which would undo the change")
    values = {name: np.multiply(getattr(primitive, name), by_name[name]) for name in names}
    for name, value in values.items():
        checked(name, value)
    frame = Matrix((axes / factors).tolist()).to_4x4()
    frame.translation = description[stored.CENTER_ROW] * scale
    return values, frame
