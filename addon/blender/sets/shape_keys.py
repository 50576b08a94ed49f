"""Reads and moves the centres of a set that has shape keys."""

import bpy
import numpy as np
from bpy.types import Object

from ...geometry.arrays import Float32Array, FloatArray
from ..bulk import read_or_zeros, read_values, write_attribute
from ..typed import mesh_data, present
from .element_rows import ElementRows, element_rows


def mixed_centers(obj: Object, found: ElementRows) -> Float32Array:
    """Where the keys now put the elements, before any modifier."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if evaluated.is_evaluated and len(obj.modifiers) == 1 and obj.visible_get():
        mesh = mesh_data(evaluated)
        if (shown := element_rows(mesh)).total == found.total:
            return read_or_zeros(mesh, "position", "FLOAT_VECTOR")[shown.rows]
    return _mix(obj)[found.rows]


def move_mix(obj: Object, found: ElementRows, center: FloatArray) -> None:
    """Moves each element alike in every key, so that the mix puts it at its new centre."""
    mesh = mesh_data(obj)
    keys, offsets = present(mesh.shape_keys), center - _mix(obj)[found.rows]
    for key in keys.key_blocks:
        positions = read_values(key.points, "co", np.float32, 3)
        positions[found.rows] += offsets
        key.points.foreach_set("co", positions.ravel())
        if key == keys.reference_key:
            write_attribute(mesh, "position", "FLOAT_VECTOR", positions)
    mesh.update_tag()


def _mix(obj: Object) -> Float32Array:
    """Blender gives out the mix of an object that is not evaluated only as a new key."""
    active, key = obj.active_shape_key_index, obj.shape_key_add(from_mix=True)
    positions = read_values(key.points, "co", np.float32, 3)
    obj.shape_key_remove(key)
    obj.active_shape_key_index = active
    return positions
