"""Moves a mesh's point attributes to and from arrays."""

from typing import Any

import numpy as np

from ...geometry.arguments import Array

# For each type of attribute: the name of its value, its dtype and the shape of a row.
TYPES: dict[str, tuple[str, str, tuple[int, ...]]] = {
    "BOOLEAN": ("value", "?", ()),
    "INT8": ("value", "i4", ()),
    "INT": ("value", "i4", ()),
    "INT16_2D": ("value", "i2", (2,)),
    "INT32_2D": ("value", "i4", (2,)),
    "FLOAT": ("value", "f4", ()),
    "FLOAT2": ("vector", "f4", (2,)),
    "FLOAT_VECTOR": ("vector", "f4", (3,)),
    "FLOAT_COLOR": ("color", "f4", (4,)),
    "BYTE_COLOR": ("color", "f4", (4,)),
    "QUATERNION": ("value", "f4", (4,)),
    "FLOAT4X4": ("value", "f4", (16,)),
}


def find(mesh: Any, name: str, *data_types: str) -> Any:
    """A point attribute of one of these types, or None."""
    attribute = mesh.attributes.get(name)
    is_usable = attribute and attribute.domain == "POINT" and attribute.data_type in data_types
    return attribute if is_usable else None


def read(attribute: Any, out: Array | None = None) -> Array:
    value, dtype, row_shape = TYPES[attribute.data_type]
    values = np.empty((len(attribute.data), *row_shape), dtype) if out is None else out
    attribute.data.foreach_get(value, values.ravel())
    return values


def read_or_zeros(mesh: Any, name: str, data_type: str, out: Array | None = None) -> Array:
    if attribute := find(mesh, name, data_type):
        return read(attribute, out)
    _, dtype, row_shape = TYPES[data_type]
    return np.zeros((len(mesh.vertices), *row_shape), dtype) if out is None else out


def write(mesh: Any, name: str, data_type: str, values: Array, domain: str = "POINT") -> None:
    attribute = mesh.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (data_type, domain):
        mesh.attributes.remove(attribute)
        attribute = None
    attribute = attribute or mesh.attributes.new(name, data_type, domain)
    value, dtype, _ = TYPES[data_type]
    attribute.data.foreach_set(value, np.ascontiguousarray(values, dtype).ravel())
