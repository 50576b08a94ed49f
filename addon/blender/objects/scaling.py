"""Moves an object's scale into its parameters."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from ...geometry.shapes import broadcast_shapes
from ...geometry.transforms import can_absorb_scale
from ...kinds.table import kind_named
from ..typed import mesh_data
from . import stored_format as stored
from .description import describe_object
from .primitive import Primitive, animated_paths
from .validation import checked


def apply_scale(objects: list[Object], depsgraph: Depsgraph) -> None:
    """Leaves each shape where and as it was, at a scale of one. If one cannot be, none changes."""
    plans = [_plan(obj, depsgraph) for obj in objects]
    for obj in objects:
        if mesh_data(obj).users > 1:
            obj.data = mesh_data(obj).copy()
    with bpy.context.temp_override(selected_editable_objects=objects):  # type: ignore[attr-defined]
        bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)
    for obj, (values, transform) in zip(objects, plans, strict=True):
        Primitive(obj).update(**values)
        for vertex, place in zip(mesh_data(obj).vertices, stored.MARKER_VERTICES, strict=True):
            vertex.co = place
        mesh_data(obj).transform(transform)


def _plan(obj: Object, depsgraph: Depsgraph) -> tuple[dict[str, object], Matrix]:
    """The new parameters, and the new transform of the marker vertices."""
    description = describe_object(obj.evaluated_get(depsgraph))
    if description is None or len(mesh_data(obj).vertices) != len(stored.MARKER_VERTICES):
        raise ValueError(f"{obj.name!r} is treated as a mesh. Its panel says why")
    primitive, scale = Primitive(obj), np.array(obj.scale)
    axes = description[stored.AXES_ROWS].T * scale[:, None]
    x, _, z = factors = np.linalg.norm(axes, axis=0)
    kind = kind_named(primitive.kind)
    scaled = broadcast_shapes(1, kind.code, np.zeros(3), True, np.zeros(3), axes)
    if not can_absorb_scale(scaled)[0]:
        raise ValueError(
            f"{obj.name!r} is flattened, stretched or sheared, which its parameters cannot hold"
        )

    by_name = {"radius": x, "radius_top": x, "length": z, "size": factors}
    names = [name for name in by_name if name in kind.parameters]
    if kind.has_taper_switch and not primitive.taper:
        names.remove("radius_top")
    if not animated_paths(obj).isdisjoint(["scale", *map(primitive.data_path, names)]):
        raise ValueError(f"{obj.name!r} has an animated scale or size, which would undo the change")
    values: dict[str, object] = {
        name: np.multiply(getattr(primitive, name), by_name[name]) for name in names
    }
    for name, value in values.items():
        checked(name, value)
    transform = Matrix((axes / factors).tolist()).to_4x4()
    transform.translation = description[stored.CENTER_ROW] * scale
    return values, transform
