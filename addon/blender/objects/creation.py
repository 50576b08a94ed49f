"""Makes primitive objects."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Mesh, NodesModifier, NodeTree, Object
from mathutils import Matrix

from ...geometry.arrays import FloatArray
from ...geometry.shapes import Shapes
from ...kinds.table import kind_of
from ..nodes.node_groups import add_nodes_modifier
from ..typed import attribute_data, mesh_data, present
from . import stored_format as stored
from .node_group import node_group
from .parameters import PARAMETERS, ParameterValue
from .primitive import Primitive
from .validation import is_linked, require_name

# Axes that location, rotation and scale give back this closely have no shear, in float32.
SHEAR_TOLERANCE = 1e-6
MARKER_COORDINATES = np.array(stored.MARKER_VERTICES, np.float32).ravel()


def add_object(shape: Shapes, name: str | None = None) -> Object:
    """Adds one shape to the active collection as an object, and returns the object."""
    if not isinstance(shape, Shapes) or len(shape) != 1:
        raise ValueError(f"shape must be exactly one shape, not {shape!r}")
    require_name(name)
    values = parameters_of(shape.codes[0], shape.extents[0].tolist(), shape.caps[0])
    collection, name = active_collection(), name or kind_of(shape.codes[0]).label

    obj = bpy.data.objects.new(name, marker_mesh(name))
    try:
        make_primitive(obj, **values)
    except ValueError:
        bpy.data.batch_remove([obj, mesh_data(obj)])
        raise
    place(obj, shape.matrix[0])
    collection.objects.link(obj)
    return obj


def active_collection() -> Collection:
    collection = present(bpy.context.collection)
    if is_linked(collection):
        raise ValueError(f"the active collection, {collection.name!r}, is linked from another file")
    return collection


def parameters_of(code: int, extent: Sequence[float], caps: bool) -> dict[str, ParameterValue]:
    """The parameters that a shape's kind has, from its row in a `Shapes`."""
    kind, (radius, radius_top, half_length) = kind_of(code), extent
    if not kind.is_bounded:
        half_length = half_length or 2 * radius
    values: dict[str, ParameterValue] = {
        "kind": kind.name,
        "radius": radius,
        "taper": radius != radius_top,
        "radius_top": radius_top,
        "length": 2 * half_length,
        "size": (2 * radius, 2 * radius_top, 2 * half_length),
        "caps": caps,
    }
    if kind.has_taper_switch and not values["taper"]:
        del values["radius_top"]
    return {name: value for name, value in values.items() if kind.name in PARAMETERS[name].kinds}


def marker_mesh(name: str) -> Mesh:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(stored.MARKER_VERTICES))
    mesh.vertices.foreach_set("co", MARKER_COORDINATES)
    marks = mesh.attributes.new(stored.MARKER_ATTRIBUTE, "BOOLEAN", "POINT")
    attribute_data(marks).foreach_set("value", [True] * len(stored.MARKER_VERTICES))
    mesh.uv_layers.new(name=stored.UV_MAP)  # This makes the stand-in's map the one that renders.
    return mesh


def add_primitive_modifier(obj: Object, group: NodeTree) -> NodesModifier:
    return add_nodes_modifier(obj, stored.GROUP_NAME, group)


def make_primitive(obj: Object, **values: object) -> Primitive:
    """Gives an object whose mesh is the marker vertices its modifier and parameters."""
    add_primitive_modifier(obj, node_group())
    primitive = Primitive(obj)
    primitive.update(**values)
    return primitive


def place(obj: Object, matrix: FloatArray) -> None:
    """Puts a new object at a 4x4 array. The marker vertices take what its transform cannot."""
    axes = matrix[:3, :3]
    obj.matrix_world = Matrix(matrix.tolist())
    kept = np.array(obj.matrix_basis)[:3, :3]
    if not (np.abs(kept - axes) <= SHEAR_TOLERANCE * np.abs(axes).max(axis=0)).all():
        obj.matrix_world = Matrix.Translation(matrix[:3, 3].tolist())
        mesh_data(obj).transform(Matrix(axes.tolist()).to_4x4())
