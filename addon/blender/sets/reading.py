"""Reads the elements of a set from a mesh."""

import numpy as np
from bpy.types import Mesh

from ...geometry.arrays import BoolArray, Float32Array, Int32Array, UInt8Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import ColoredShapes, Shapes
from ...kernels.shape import OPEN_ENDS
from ...kinds.table import KINDS
from ..bulk import point_attribute, read_attribute, read_or_zeros
from ..kind_codes import KNOWN_CODES
from ..typed import attribute_data
from . import layout
from .element_rows import ElementRows, element_rows


def read_elements(mesh: Mesh, found: ElementRows | None = None) -> ColoredShapes:
    """In the object's space and Blender's float32.

    An element with a bad value is made singular, so that it is neither drawn nor hit.
    """
    found = found or element_rows(mesh)
    center, axes = (
        read_or_zeros(mesh, "position", "FLOAT_VECTOR")[found.rows],
        read_axes(mesh, found),
    )
    stored_code = read_or_zeros(mesh, layout.KIND, "INT")[found.rows]
    extent = read_or_zeros(mesh, layout.EXTENT, "FLOAT_VECTOR")[found.rows]
    code = _drop_invalid(center, stored_code, extent, axes)
    for kind in KINDS:
        # A round shape with no ends has one radius, and a length only if it is a parameter.
        if kind.is_round and not kind.has_ends and (members := code == kind.code).any():
            np.copyto(extent[:, 1], extent[:, 0], where=members)
            np.copyto(extent[:, 2], 0.0, where=members & ("length" not in kind.parameters))
    if found.total < len(mesh.vertices) // 2:  # A view would keep a stand-in's rows alive.
        center, extent, axes = center.copy(), extent.copy(), axes.copy()
    shapes = Shapes(code % OPEN_ENDS, extent, code < OPEN_ENDS, center, axes.transpose(1, 2, 0))
    return ColoredShapes(shapes, read_colors(mesh, found))


def read_axes(mesh: Mesh, found: ElementRows) -> Float32Array:
    """(3, N, 3): each element's X, Y and Z."""
    axes = np.zeros((3, len(mesh.vertices), 3), np.float32)
    for name, axis in zip(layout.AXES, axes, strict=True):
        if attribute := point_attribute(mesh, name, "FLOAT_VECTOR"):
            attribute_data(attribute).foreach_get("vector", axis.ravel())
    axes = axes[:, found.rows]
    with np.errstate(invalid="ignore", over="ignore"):
        for run, matrix in found.transformed:
            axes[:, run] = axes[:, run] @ matrix.T
    return axes


def read_colors(mesh: Mesh, found: ElementRows) -> Float32Array:
    """(N, 4), or (0, 4) if the elements have none."""
    shown = None
    for name in (layout.COLOR, layout.PAINT):
        if attribute := point_attribute(mesh, name, "FLOAT_COLOR", "BYTE_COLOR"):
            colors = read_attribute(attribute, np.float32)[found.rows]
            if not colors[:, 3].all():
                below = np.float32(layout.DEFAULT_COLOR) if shown is None else shown  # type: ignore[arg-type]
                colors = np.where(colors.any(axis=1, keepdims=True), colors, below)
            shown = colors.copy() if found.total < len(mesh.vertices) // 2 else colors
    return np.empty((0, 4), np.float32) if shown is None else shown


def read_flags(mesh: Mesh, name: str, found: ElementRows | None = None) -> BoolArray:
    """A boolean attribute, for each element."""
    return read_or_zeros(mesh, name, "BOOLEAN")[(found or element_rows(mesh)).rows].copy()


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
