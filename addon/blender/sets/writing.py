"""Writes elements into a set's own mesh."""

from typing import Any

import numpy as np

from ...geometry.arguments import Array
from ...geometry.shapes import Shapes
from ...kernels.shape import OPEN_ENDS
from . import attributes, layout
from .columns import Frames, read_frames

# The most elements that are looked at to place a frame among them.
FRAME_SAMPLE = 4096
# A frame reaches at least this share of its distance from the origin, to keep its digits.
LEAST_REACH = 2.0**-12


def frames_of(mesh: Any) -> Frames:
    return read_frames(mesh, attributes.read_or_zeros(mesh, "position", "FLOAT_VECTOR"))


def write_shapes(mesh: Any, shapes: Shapes) -> None:
    count = len(shapes)
    _resize(mesh, count)
    offsets, reach = _frame_among(shapes.center, shapes.extents)
    _write_rows(mesh, "position", "FLOAT_VECTOR", shapes.center, offsets)
    _write_rows(mesh, layout.REACH, "FLOAT", np.zeros(count, np.float32), reach)
    _write_rows(mesh, layout.KIND, "INT", shapes.codes + np.uint8(OPEN_ENDS) * ~shapes.caps)
    _write_rows(mesh, layout.EXTENT, "FLOAT_VECTOR", shapes.extents)
    for column, name in enumerate(layout.AXES):
        _write_rows(mesh, name, "FLOAT_VECTOR", shapes.axes[:, :, column])


def write_column(mesh: Any, frames: Frames, name: str, data_type: str, values: Array) -> None:
    """Gives the elements one value, or one each. The frames keep theirs."""
    column = attributes.read_or_zeros(mesh, name, data_type)
    column[frames.rows] = values
    attributes.write(mesh, name, data_type, column)


def _write_rows(mesh: Any, name: str, data_type: str, values: Array, frame: Any = 0) -> None:
    _, dtype, row_shape = attributes.TYPES[data_type]
    column = np.empty((len(values) + layout.FRAME_SIZE, *row_shape), dtype)
    column[: len(values)], column[len(values) :] = values, frame
    attributes.write(mesh, name, data_type, column)


def _frame_among(center: Array, extents: Array) -> tuple[Array, float]:
    """The vertices and the reach of a frame that adds little to the object's bounds."""
    if not len(center):
        return np.array(layout.FRAME_OFFSETS), 1.0
    sample = slice(None, None, len(center) // FRAME_SAMPLE + 1)
    low, high = center[sample].min(axis=0), center[sample].max(axis=0)
    middle = 0.5 * (low + high)
    wanted = max((high - low).max() / 16, extents[sample].max(), np.abs(middle).max() * LEAST_REACH)
    reach = 2.0 ** np.ceil(np.log2(wanted)) if wanted > 1e-30 else 1.0
    grid = reach * layout.FRAME_GRID
    return np.round(middle / grid) * grid + reach * np.array(layout.FRAME_OFFSETS), reach


def _resize(mesh: Any, count: int) -> None:
    """Leaves `count` elements and one frame. Those that stay keep their other attributes."""
    frames = frames_of(mesh)
    has_one_frame = len(mesh.vertices) == count + layout.FRAME_SIZE and len(mesh.edges) == 1
    if has_one_frame and frames.ends.tolist() == [count]:
        return
    rewritten = {"position", layout.REACH, layout.KIND, layout.EXTENT, *layout.AXES}
    kept = [
        (item.name, item.data_type, attributes.read(item)[frames.rows][:count])
        for item in mesh.attributes
        if item.domain == "POINT" and item.data_type in attributes.TYPES
        if not (item.name in rewritten or item.is_internal)
    ]
    mesh.clear_geometry()
    mesh.vertices.add(count + layout.FRAME_SIZE)
    mesh.edges.add(1)
    mesh.edges[0].vertices = count + layout.FRAME_SIZE - 2, count + layout.FRAME_SIZE - 1
    for name, data_type, values in kept:
        padded = np.zeros((count, *values.shape[1:]), values.dtype)
        if name == layout.COLOR:
            padded[:] = values[-1] if len(values) else layout.DEFAULT_COLOR
        padded[: len(values)] = values
        _write_rows(mesh, name, data_type, padded)
