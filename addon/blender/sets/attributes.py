"""The user's own attributes of a set's elements, as arrays."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from bpy.types import Attribute, Mesh, Object
from numpy.typing import ArrayLike

from ...geometry import arguments
from ..bulk import ATTRIBUTE_TYPES, AttributeArray, point_attribute, read_attribute
from ..typed import attribute_data, original
from . import layout
from .element_rows import ElementRows, element_rows
from .writing import write_column

# Blender's limits, in bytes of UTF-8.
LONGEST_NAME = 63
LONGEST_TEXT = 255
# Blender gives these a meaning, and with it a type and a domain.
BUILT_IN = {"position", "material_index", "sharp_face", "sharp_edge", "uv_seam", "custom_normal"}
# By the kind of dtype and the shape of a row.
DATA_TYPES: dict[tuple[str, tuple[int, ...]], str] = {
    ("b", ()): "BOOLEAN",
    ("i", ()): "INT",
    ("i", (2,)): "INT32_2D",
    ("f", ()): "FLOAT",
    ("f", (2,)): "FLOAT2",
    ("f", (3,)): "FLOAT_VECTOR",
    ("f", (4,)): "FLOAT_COLOR",
    ("f", (4, 4)): "FLOAT4X4",
}


class Column(NamedTuple):
    """Checked values, which have one row or one for each element."""

    data_type: str
    values: AttributeArray


def attribute_names(mesh: Mesh) -> list[str]:
    return [
        item.name
        for item in mesh.attributes
        if item.domain == "POINT" and not _is_reserved(item.name)
    ]


def shown_attributes(
    obj: Object, mesh: Mesh, found: ElementRows | None = None
) -> dict[str, AttributeArray]:
    """Those of an evaluated set, from its mesh. Nodes drop text, so that is from the stored one."""
    found = found or element_rows(mesh)
    names = [name for name in attribute_names(mesh) if not point_attribute(mesh, name, "STRING")]
    shown = {name: read_column(mesh, found, name) for name in names}
    own = original(obj).data
    if isinstance(own, Mesh) and layout.KIND in own.attributes and len(obj.modifiers) == 1:
        texts = [name for name in attribute_names(own) if point_attribute(own, name, "STRING")]
        if texts and not own.is_editmode and (stored := element_rows(own)).total == found.total:
            shown |= {name: read_column(own, stored, name) for name in texts}
    return shown


def read_column(mesh: Mesh, found: ElementRows, name: str) -> AttributeArray:
    attribute = mesh.attributes[name]
    if attribute.data_type == "STRING":
        texts = [item.value.decode(errors="replace") for item in attribute_data(attribute)]  # type: ignore[attr-defined]
        return np.array(texts, str)[found.rows]
    values = read_attribute(attribute)[found.rows]
    is_matrix = attribute.data_type == "FLOAT4X4"  # Blender's are column-major.
    return values.reshape(-1, 4, 4).swapaxes(1, 2) if is_matrix else values


def checked_columns(obj: Object, given: Mapping[str, ArrayLike], count: int) -> dict[str, Column]:
    if not isinstance(given, Mapping):
        raise ValueError(f"attributes must map names to arrays, not be {type(given).__name__}")
    columns = {}
    for name, values in given.items():
        _require_free(obj, name)
        columns[name] = _column(f"attribute {name!r}", values, count)
        if name == "id" and columns[name].data_type != "INT":
            raise ValueError("attribute 'id' must hold whole numbers, as Blender's nodes read it")
    return columns


def write_columns(mesh: Mesh, columns: Mapping[str, Column]) -> None:
    found = element_rows(mesh)
    for name, (data_type, values) in columns.items():
        if data_type == "STRING":
            _write_texts(mesh, found, name, values)
            continue
        if data_type == "FLOAT4X4":
            values = values.swapaxes(1, 2).reshape(-1, 16)
        is_rotation = data_type == "FLOAT_COLOR" and point_attribute(mesh, name, "QUATERNION")
        write_column(mesh, found, name, "QUATERNION" if is_rotation else data_type, values)


def is_storable_name(name: object) -> bool:
    return (
        isinstance(name, str) and 0 < len(name.encode()) <= LONGEST_NAME and not _is_reserved(name)
    )


def _is_reserved(name: str) -> bool:
    return name.startswith((".", layout.PREFIX)) or name in BUILT_IN or "\0" in name


def _require_free(obj: Object, name: object) -> None:
    if not (isinstance(name, str) and 0 < len(name.encode()) <= LONGEST_NAME):
        raise ValueError(
            f"an attribute's name must be text of 1 to {LONGEST_NAME} bytes, not {name!r}"
        )
    if _is_reserved(name):
        raise ValueError(f"the attribute name {name!r} is reserved, by Blender or by the add-on")
    if name in obj.vertex_groups:
        raise ValueError(f"the attribute name {name!r} is that of a vertex group of {obj.name!r}")


def _column(label: str, given: ArrayLike, count: int) -> Column:
    try:
        values = np.atleast_1d(given)
        if values.dtype.hasobject:  # as pandas gives text
            values = np.array(values.tolist())
    except ValueError as error:
        raise ValueError(f"{label} must be a regular array: {error}") from None
    if len(values) not in (1, count):
        raise ValueError(f"{label} must have one row or {count}, not {len(values)}")
    if values.dtype.kind in "SU" and values.ndim == 1:
        texts = np.char.encode(values, "utf-8") if values.dtype.kind == "U" else values
        fits = np.char.str_len(texts) <= LONGEST_TEXT
        arguments.require(label, values[:, None], fits, f"be at most {LONGEST_TEXT} bytes long")
        return Column("STRING", texts)
    kind, row_shape = values.dtype.kind.replace("u", "i"), values.shape[1:]
    data_type = DATA_TYPES.get((kind, row_shape)) or DATA_TYPES.get(("f", row_shape))
    if data_type is None or kind not in "bif":
        raise ValueError(
            f"{label} must hold flags, text, numbers, rows of 2 to 4 numbers or 4x4 matrices,"
            f" not {values.dtype.name} values of shape {values.shape}"
        )
    with np.errstate(over="ignore"):
        stored = values.astype(ATTRIBUTE_TYPES[data_type][1])
    if kind == "i":
        demand = "fit Blender's 32 bits exactly. Text holds any number"
        arguments.require(label, values, stored == values, demand)
    elif kind == "f":
        fits = np.isfinite(stored) == np.isfinite(values)
        arguments.require(label, values, fits, "be within the range of Blender's float32")
    return Column(data_type, stored)


def _write_texts(mesh: Mesh, found: ElementRows, name: str, texts: AttributeArray) -> None:
    attribute: Attribute | None = point_attribute(mesh, name, "STRING")
    if attribute is None:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
        attribute = mesh.attributes.new(name, "STRING", "POINT")
    items, rows = attribute_data(attribute), np.arange(len(mesh.vertices))[found.rows]
    for row, text in zip(rows.tolist(), np.broadcast_to(texts, rows.shape).tolist(), strict=True):
        items[row].value = text
    mesh.update_tag()
