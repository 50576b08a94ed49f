"""Makes primitive objects."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...geometry.shapes import Shapes
from ...kinds.table import KIND_NAMES
from . import stored_format as stored
from .node_group import node_group
from .parameters import PARAMETERS
from .primitive import Primitive
from .stored_format import label_of

# Axes that location, rotation and scale give back this closely have no shear, in float32.
SHEAR_TOLERANCE = 1e-6
FRAME_COORDINATES = np.array(stored.FRAME_VERTICES, np.float32).ravel()


def add_object(shape: Shapes, name: str | None = None) -> Any:
    """Adds one shape to the active collection as an object, and returns the object."""
    if not isinstance(shape, Shapes) or len(shape) != 1:
        raise ValueError(f"shape must be exactly one shape, not {shape!r}")
    if not isinstance(name, str | None):
        raise ValueError(f"name must be text, not {name!r}")
    values = parameters_of(shape.codes[0], shape.extents[0].tolist(), shape.caps[0])
    collection, name = active_collection(), name or label_of(values["kind"])

    obj = bpy.data.objects.new(name, frame_mesh(name))
    try:
        make_primitive(obj, **values)
    except ValueError:
        bpy.data.batch_remove([obj, obj.data])
        raise
    place(obj, shape.matrix[0])
    collection.objects.link(obj)
    return obj


def active_collection() -> Any:
    collection = bpy.context.collection
    if not collection.is_editable or collection.override_library:
        raise ValueError(f"the active collection, {collection.name!r}, is linked from another file")
    return collection


def parameters_of(code: int, extent: Sequence[float], caps: bool) -> dict[str, Any]:
    """The parameters that a shape's kind has, from its row in a `Shapes`."""
    kind, (radius, radius_top, half_length) = KIND_NAMES[code], extent
    if kind == "INFINITE_CYLINDER":
        half_length = half_length or 2 * radius
    values = {
        "kind": kind,
        "radius": radius,
        "taper": radius != radius_top,
        "radius_top": radius_top,
        "length": 2 * half_length,
        "size": (2 * radius, 2 * radius_top, 2 * half_length),
        "caps": caps,
    }
    if kind == "CAPSULE" and not values["taper"]:
        del values["radius_top"]
    return {name: value for name, value in values.items() if kind in PARAMETERS[name].kinds}


def frame_mesh(name: str) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(stored.FRAME_VERTICES))
    mesh.vertices.foreach_set("co", FRAME_COORDINATES)
    marks = mesh.attributes.new(stored.FRAME_ATTRIBUTE, "BOOLEAN", "POINT")
    marks.data.foreach_set("value", [True] * len(stored.FRAME_VERTICES))
    mesh.uv_layers.new(name=stored.UV_MAP)  # This makes the stand-in's map the one that renders.
    return mesh


def add_primitive_modifier(obj: Any, group: Any) -> Any:
    modifier = obj.modifiers.new(stored.GROUP_NAME, "NODES")
    modifier.node_group = group
    modifier.show_group_selector = False
    return modifier


def make_primitive(obj: Any, **values: Any) -> Primitive:
    """Gives an object whose mesh is a frame its modifier and parameters."""
    add_primitive_modifier(obj, node_group())
    primitive = Primitive(obj)
    primitive.update(**values)
    return primitive


def place(obj: Any, matrix: Any) -> None:
    """Puts a new object at a 4x4 array. The frame takes what an object's transform cannot."""
    axes = matrix[:3, :3]
    obj.matrix_world = Matrix(matrix.tolist())
    kept = np.array(obj.matrix_basis)[:3, :3]
    if not (np.abs(kept - axes) <= SHEAR_TOLERANCE * np.abs(axes).max(axis=0)).all():
        obj.matrix_world = Matrix.Translation(matrix[:3, 3])
        obj.data.transform(Matrix(axes.tolist()).to_4x4())
