"""Reads the elements of a set from a mesh."""

from typing import NamedTuple

import numpy as np
from bpy.types import Mesh

from ...geometry.arrays import BoolArray, Float32Array, Int32Array, Int64Array, UInt8Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import ColoredShapes, Shapes
from ...kernels.shape import OPEN_ENDS
from ...kinds.table import KINDS
from ..bulk import point_attribute, read_attribute, read_or_zeros
from ..kind_codes import KNOWN_CODES
from ..typed import attribute_data
from . import layout


class MarkerGroups(NamedTuple):
    """What a set's marker vertices say. Each group of them follows a run of elements."""

    rows: Int64Array | slice  # of the vertices that are elements
    element_count: int
    ends: Int64Array  # for each group, how many elements come before it
    axes: Float32Array  # (groups, 3, 3) whose rows are what has become of X, Y and Z


def read_markers(mesh: Mesh, position: Float32Array) -> MarkerGroups:
    reach = read_or_zeros(mesh, layout.REACH, "FLOAT")
    marked = np.flatnonzero(reach > 0)
    count = len(position) - len(marked)
    is_at_end = not len(marked) or marked[0] == count
    rows = slice(count) if is_at_end else np.flatnonzero(~(reach > 0))
    # Groups that have lost a vertex cannot be told apart, so none counts.
    markers = marked[: 0 if len(marked) % layout.MARKER_COUNT else None].reshape(
        -1, layout.MARKER_COUNT
    )
    spans = position[markers[:, 0:6:2]] - position[markers[:, 1:6:2]]
    ends = markers[:, 0] - layout.MARKER_COUNT * np.arange(len(markers))
    return MarkerGroups(rows, count, ends, spans / (2 * reach[markers[:, :1, np.newaxis]]))


def read_elements(mesh: Mesh) -> ColoredShapes:
    """In the object's space and Blender's float32.

    An element with a bad value is made singular, so that it is neither drawn nor hit.
    """
    position = read_or_zeros(mesh, "position", "FLOAT_VECTOR")
    markers = read_markers(mesh, position)
    rows = markers.rows
    axes = np.zeros((3, *position.shape), np.float32)
    for name, axis in zip(layout.AXES, axes, strict=True):
        if attribute := point_attribute(mesh, name, "FLOAT_VECTOR"):
            attribute_data(attribute).foreach_get("vector", axis.ravel())
    center, axes = position[rows], axes[:, rows]
    _apply_markers(axes, markers)
    stored_code = read_or_zeros(mesh, layout.KIND, "INT")[rows]
    extent = read_or_zeros(mesh, layout.EXTENT, "FLOAT_VECTOR")[rows]
    code = _drop_invalid(center, stored_code, extent, axes)
    for kind in KINDS:
        # A round shape with no ends has one radius, and a length only if it is a parameter.
        if kind.is_round and not kind.has_ends and (members := code == kind.code).any():
            np.copyto(extent[:, 1], extent[:, 0], where=members)
            np.copyto(extent[:, 2], 0.0, where=members & ("length" not in kind.parameters))
    colors = point_attribute(mesh, layout.COLOR, "FLOAT_COLOR", "BYTE_COLOR")
    color = read_attribute(colors, np.float32)[rows] if colors else np.empty((0, 4), np.float32)
    shapes = Shapes(code % OPEN_ENDS, extent, code < OPEN_ENDS, center, axes.transpose(1, 2, 0))
    return ColoredShapes(shapes, color)


def read_selected(mesh: Mesh) -> BoolArray:
    """A flag for each element."""
    is_marker = read_or_zeros(mesh, layout.REACH, "FLOAT") > 0
    return read_or_zeros(mesh, layout.SELECTED, "BOOLEAN")[~is_marker]


def _apply_markers(axes: Float32Array, markers: MarkerGroups) -> None:
    starts = np.concatenate([[0], markers.ends[:-1]]).astype(int)
    with np.errstate(invalid="ignore", over="ignore"):
        for number in np.flatnonzero((markers.axes != np.eye(3)).any(axis=(1, 2))):
            run = axes[:, starts[number] : markers.ends[number]]
            run[...] = run @ markers.axes[number]


def _drop_invalid(
    center: Float32Array, code: Int32Array, extent: Float32Array, axes: Float32Array
) -> UInt8Array:
    """Zeroes the rows with a bad value. Returns the codes as bytes."""
    is_valid = np.isin(code, KNOWN_CODES, kind="table")
    limited = [(center, -MAX_MAGNITUDE), (extent, 0.0), *((axis, -MAX_MAGNITUDE) for axis in axes)]
    for values, least in limited:
        if not (values.min(initial=0) >= least and values.max(initial=0) <= MAX_MAGNITUDE):
            is_valid &= ((values >= least) & (values <= MAX_MAGNITUDE)).all(axis=1)
    if not is_valid.all():
        for values in (center, code, extent, *axes):
            values[~is_valid] = 0
    return code.astype(np.uint8)
