"""Moves Blender's collections, attributes and matrices to and from arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeVar, overload

import numpy as np
from bpy.types import Attribute, Curves, Mesh, PointCloud, bpy_struct
from numpy.typing import ArrayLike, NDArray

from ..geometry.arrays import BoolArray, Float32Array, Int32Array
from .typed import attribute_data

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection
    from mathutils import Matrix

Scalar = TypeVar("Scalar", bound=np.generic)
Struct = TypeVar("Struct", bound=bpy_struct)
# Its dtype is that of the attribute that it came from.
AttributeArray = NDArray[np.generic]
Attributed = Mesh | Curves | PointCloud
MatrixRows = tuple[tuple[float, ...], ...]

# For each type of attribute: the name of its value, its dtype and the shape of a row.
ATTRIBUTE_TYPES: dict[str, tuple[str, type[np.generic], tuple[int, ...]]] = {
    "BOOLEAN": ("value", np.bool_, ()),
    "INT8": ("value", np.int32, ()),
    "INT": ("value", np.int32, ()),
    "INT16_2D": ("value", np.int16, (2,)),
    "INT32_2D": ("value", np.int32, (2,)),
    "FLOAT": ("value", np.float32, ()),
    "FLOAT2": ("vector", np.float32, (2,)),
    "FLOAT_VECTOR": ("vector", np.float32, (3,)),
    "FLOAT_COLOR": ("color", np.float32, (4,)),
    "BYTE_COLOR": ("color", np.float32, (4,)),
    "QUATERNION": ("value", np.float32, (4,)),
    "FLOAT4X4": ("value", np.float32, (16,)),
}


def read_values(
    items: bpy_prop_collection[Struct], name: str, dtype: type[Scalar], *row_shape: int
) -> NDArray[Scalar]:
    values = np.empty((len(items), *row_shape), dtype)
    items.foreach_get(name, values.ravel())
    return values


def matrix_rows(matrix: Matrix) -> MatrixRows:
    """NumPy reads plain tuples several times faster than a `Matrix`."""
    return matrix[0][:], matrix[1][:], matrix[2][:], matrix[3][:]


def point_attribute(
    mesh: Attributed, name: str, *data_types: str, domain: str = "POINT"
) -> Attribute | None:
    """None unless it is on the points, or on another `domain`, and of one of these types."""
    attribute = mesh.attributes.get(name)
    is_usable = attribute and attribute.domain == domain and attribute.data_type in data_types
    return attribute if is_usable else None


@overload
def read_attribute(attribute: Attribute) -> AttributeArray: ...
@overload
def read_attribute(attribute: Attribute, dtype: type[Scalar]) -> NDArray[Scalar]: ...
def read_attribute(attribute: Attribute, dtype: type[np.generic] | None = None) -> AttributeArray:
    value, own_dtype, row_shape = ATTRIBUTE_TYPES[attribute.data_type]
    return read_values(attribute_data(attribute), value, dtype or own_dtype, *row_shape)


def read_vectors(mesh: Mesh, name: str) -> Float32Array | None:
    """None unless the points have a vector attribute of this name."""
    attribute = point_attribute(mesh, name, "FLOAT_VECTOR")
    return read_attribute(attribute, np.float32) if attribute else None


@overload
def read_or_zeros(
    mesh: Attributed, name: str, data_type: Literal["BOOLEAN"], domain: str = "POINT"
) -> BoolArray: ...
@overload
def read_or_zeros(
    mesh: Attributed, name: str, data_type: Literal["INT"], domain: str = "POINT"
) -> Int32Array: ...
@overload
def read_or_zeros(
    mesh: Attributed,
    name: str,
    data_type: Literal["FLOAT", "FLOAT_VECTOR", "FLOAT_COLOR"],
    domain: str = "POINT",
) -> Float32Array: ...
@overload
def read_or_zeros(
    mesh: Attributed, name: str, data_type: str, domain: str = "POINT"
) -> AttributeArray: ...
def read_or_zeros(
    mesh: Attributed, name: str, data_type: str, domain: str = "POINT"
) -> AttributeArray:
    """An attribute, or zeros if the mesh has none of this name, type and domain."""
    if attribute := point_attribute(mesh, name, data_type, domain=domain):
        return read_attribute(attribute)
    _, dtype, row_shape = ATTRIBUTE_TYPES[data_type]
    return np.zeros((mesh.attributes.domain_size(domain), *row_shape), dtype)  # type: ignore[arg-type]


def write_attribute(
    data: Attributed,
    name: str,
    data_type: str,
    values: ArrayLike,
    domain: str = "POINT",
) -> None:
    """Replaces an attribute of that name that has another type or domain."""
    attribute = data.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (data_type, domain):
        data.attributes.remove(attribute)
        attribute = None
    attribute = attribute or data.attributes.new(name, data_type, domain)  # type: ignore[arg-type]
    value, dtype, _ = ATTRIBUTE_TYPES[data_type]
    attribute_data(attribute).foreach_set(value, np.ascontiguousarray(values, dtype).ravel())
