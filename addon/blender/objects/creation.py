"""Makes primitive objects."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...geometry.arrays import Float64Array, FloatArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import Shapes
from ...kinds.table import kind_of
from ..baking.base_mesh import IDENTITY, Baked
from ..baking.mesh_keys import new_key
from ..baking.writing import bake
from ..bulk import matrix_rows
from ..nodes.node_groups import add_nodes_modifier
from ..typed import mesh_data, present
from . import stored_format as stored
from .inputs import DEFAULTS, ModifierInputs, parameters_of, spec_of
from .node_group import node_group
from .parameters import ParameterValue
from .validation import checked_length, is_linked, require_name

# Axes that location, rotation and scale give back this closely have no shear, in float32.
SHEAR_TOLERANCE = 1e-6


def add_object(shape: Shapes, name: str | None = None) -> Object:
    """Adds one shape to the active collection as an object, and returns the object."""
    if not isinstance(shape, Shapes) or len(shape) != 1:
        raise ValueError(f"shape must be exactly one shape, not {shape!r}")
    require_name(name)
    kind = kind_of(shape.codes[0])
    values = parameters_of(kind.code, shape.extents[0].tolist(), shape.caps[0])
    require_within_range(values)
    collection, name = active_collection(), name or kind.label
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    make_primitive(obj, values, _place(obj, shape.axes[0], shape.center[0]))
    collection.objects.link(obj)
    return obj


def active_collection() -> Collection:
    collection = present(bpy.context.collection)
    if is_linked(collection):
        raise ValueError(f"the active collection, {collection.name!r}, is linked from another file")
    return collection


def require_within_range(values: Mapping[str, ParameterValue]) -> None:
    """A shape's length is twice what a `Shapes` holds, and so may be past the limit."""
    for name in ("radius", "radius_top", "length", "size"):
        size = values.get(name, 0.0)
        for part in size if isinstance(size, tuple) else (size,):
            if not (isinstance(part, float) and 0 <= part <= MAX_MAGNITUDE):
                checked_length(name, part)


def make_primitive(
    obj: Object, values: Mapping[str, ParameterValue], placement: Float64Array = IDENTITY
) -> ModifierInputs:
    """Gives an object with an empty mesh its modifier, checked inputs and base mesh."""
    mesh = mesh_data(obj)
    key, inputs = (
        new_key(mesh),
        ModifierInputs(obj, add_nodes_modifier(obj, stored.GROUP_NAME, node_group())),
    )
    inputs.write(
        {name: value for name, value in values.items() if value != DEFAULTS[name]}
        | {"mesh_key": key}
    )
    bake(mesh, Baked(present(spec_of((DEFAULTS | dict(values)).__getitem__)), placement, key))
    return inputs


def _place(obj: Object, axes: FloatArray, center: FloatArray) -> Float64Array:
    """Puts a new object at a shape. Returns the placement: what its transform cannot hold."""
    rows = [[*row, part] for row, part in zip(axes.tolist(), center.tolist(), strict=True)]
    obj.matrix_world = Matrix([*rows, (0, 0, 0, 1)])
    kept = np.array(matrix_rows(obj.matrix_basis))[:3, :3]
    if (np.abs(kept - axes) <= SHEAR_TOLERANCE * np.abs(axes).max(axis=0)).all():
        return IDENTITY
    obj.matrix_world = Matrix.Translation(center.tolist())
    placement = np.eye(4)
    placement[:3, :3] = axes
    return placement
