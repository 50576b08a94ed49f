"""Writes elements into a set's own mesh."""

import numpy as np
from bpy.types import Mesh
from numpy.typing import ArrayLike

from ...geometry.arrays import Float64Array, FloatArray
from ...geometry.shapes import Shapes
from ...kernels.shape import OPEN_ENDS
from ..bulk import ATTRIBUTE_TYPES, AttributeArray, read_attribute, read_or_zeros, write_attribute
from . import layout
from .reading import MarkerGroups, read_markers

# The most elements that are looked at to place the marker vertices among them.
MARKER_SAMPLE = 4096
# Marker vertices reach at least this share of their distance from the origin, to keep digits.
LEAST_REACH = 2.0**-12


def markers_of(mesh: Mesh) -> MarkerGroups:
    return read_markers(mesh, read_or_zeros(mesh, "position", "FLOAT_VECTOR"))


def write_shapes(mesh: Mesh, shapes: Shapes) -> None:
    count = len(shapes)
    _resize(mesh, count)
    offsets, reach = _markers_among(shapes.center, shapes.extents)
    _write_rows(mesh, "position", "FLOAT_VECTOR", shapes.center, offsets)
    _write_rows(mesh, layout.REACH, "FLOAT", np.zeros(count, np.float32), reach)
    _write_rows(mesh, layout.KIND, "INT", shapes.codes + np.uint8(OPEN_ENDS) * ~shapes.caps)
    _write_rows(mesh, layout.EXTENT, "FLOAT_VECTOR", shapes.extents)
    for column, name in enumerate(layout.AXES):
        _write_rows(mesh, name, "FLOAT_VECTOR", shapes.axes[:, :, column])


def write_column(
    mesh: Mesh, markers: MarkerGroups, name: str, data_type: str, values: AttributeArray
) -> None:
    """Gives the elements one value, or one each. Marker vertices keep theirs."""
    column = read_or_zeros(mesh, name, data_type)
    column[markers.rows] = values
    write_attribute(mesh, name, data_type, column)


def _write_rows(
    mesh: Mesh, name: str, data_type: str, values: AttributeArray, markers: ArrayLike = 0
) -> None:
    _, dtype, row_shape = ATTRIBUTE_TYPES[data_type]
    column = np.empty((len(values) + layout.MARKER_COUNT, *row_shape), dtype)
    column[: len(values)], column[len(values) :] = values, markers
    write_attribute(mesh, name, data_type, column)


def _markers_among(center: FloatArray, extents: FloatArray) -> tuple[Float64Array, float]:
    """The positions and the reach of marker vertices that add little to the object's bounds."""
    if not len(center):
        return np.array(layout.MARKER_OFFSETS), 1.0
    sample = slice(None, None, len(center) // MARKER_SAMPLE + 1)
    low, high = center[sample].min(axis=0), center[sample].max(axis=0)
    middle = 0.5 * (low + high)
    wanted = max((high - low).max() / 16, extents[sample].max(), np.abs(middle).max() * LEAST_REACH)
    reach = 2.0 ** np.ceil(np.log2(wanted)) if wanted > 1e-30 else 1.0
    grid = reach * layout.MARKER_GRID
    return np.round(middle / grid) * grid + reach * np.array(layout.MARKER_OFFSETS), reach


def _resize(mesh: Mesh, count: int) -> None:
    """Leaves `count` elements and one marker group. Those that stay keep their other attributes."""
    markers = markers_of(mesh)
    has_one_group = len(mesh.vertices) == count + layout.MARKER_COUNT and len(mesh.edges) == 1
    if has_one_group and markers.ends.tolist() == [count]:
        return
    rewritten = {"position", layout.REACH, layout.KIND, layout.EXTENT, *layout.AXES}
    kept = [
        (item.name, item.data_type, read_attribute(item)[markers.rows][:count])
        for item in mesh.attributes
        if item.domain == "POINT" and item.data_type in ATTRIBUTE_TYPES
        if not (item.name in rewritten or item.is_internal)
    ]
    mesh.clear_geometry()
    mesh.vertices.add(count + layout.MARKER_COUNT)
    mesh.edges.add(1)
    mesh.edges.foreach_set("vertices", [len(mesh.vertices) - 2, len(mesh.vertices) - 1])
    for name, data_type, values in kept:
        padded = np.zeros((count, *values.shape[1:]), values.dtype)
        if name == layout.COLOR:
            padded[:] = values[-1] if len(values) else layout.DEFAULT_COLOR
        padded[: len(values)] = values
        _write_rows(mesh, name, data_type, padded)
