"""Finds which vertices of a mesh are elements: in a set's own mesh, or in its evaluated one."""

from typing import NamedTuple

import numpy as np
from bpy.types import Mesh

from ...geometry.affine_fit import fit_affine
from ...geometry.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from ..bulk import point_attribute, read_attribute, read_or_zeros
from . import format_1, layout

# The most vertices of a body that are fitted.
FIT_SAMPLE = 2048


class ElementRows(NamedTuple):
    rows: Int64Array | slice
    total: int
    # Runs of elements whose centres were transformed, with the 3x3 matrix that their axes lack.
    transformed: tuple[tuple[slice, FloatArray], ...] = ()
    # What Blender draws of an evaluated set. None for any other mesh, or if later modifiers have
    # made the stand-in into something else.
    state: int | None = None


def element_rows(mesh: Mesh) -> ElementRows:
    if roles := point_attribute(mesh, layout.ROLE, "INT"):
        return _of_result(mesh, read_attribute(roles, np.int32))
    if format_1.has_markers(mesh):
        is_element, transformed = format_1.read_markers(mesh)
        return ElementRows(*_rows_of(is_element), transformed, format_1.state_of(mesh))
    if not mesh.polygons:
        return ElementRows(slice(len(mesh.vertices)), len(mesh.vertices))
    is_element = np.ones(len(mesh.vertices), bool)
    is_element[read_attribute(mesh.attributes[".corner_vert"], np.int32)] = False
    return ElementRows(*_rows_of(is_element | has_axes(mesh)))


def is_set(mesh: Mesh | None) -> bool:
    """For an evaluated mesh."""
    if mesh and (attribute := point_attribute(mesh, layout.ROLE, "INT")):
        roles = read_attribute(attribute, np.int32)
        if layout.HEADER + layout.MESHED in roles:  # Only a stand-in can become something else.
            return _of_result(mesh, roles).state is not None
        return bool(roles.max(initial=0) >= layout.HEADER)
    return bool(mesh and format_1.state_of(mesh) is not None)


def has_ordinary_geometry(shown: Mesh) -> bool:
    """Whether an evaluated set also has vertices that are neither elements nor their stand-in."""
    roles = point_attribute(shown, layout.ROLE, "INT")
    return roles is not None and not read_attribute(roles).all()


def has_axes(mesh: Mesh) -> BoolArray:
    axes = [read_or_zeros(mesh, name, "FLOAT_VECTOR") for name in layout.AXES]
    return np.asarray(np.any(axes, axis=(0, 2)))


def _rows_of(is_element: BoolArray) -> tuple[Int64Array | slice, int]:
    total = int(np.count_nonzero(is_element))
    return slice(total) if is_element[:total].all() else np.flatnonzero(is_element), total


def _of_result(mesh: Mesh, roles: Int32Array) -> ElementRows:
    """Nodes after Analytic Set may have joined several results, and transformed each."""
    rows, total = _rows_of(roles == layout.ELEMENT)
    headers, bodies = np.flatnonzero(roles >= layout.HEADER), np.flatnonzero(roles == layout.BODY)
    if not len(headers):
        return ElementRows(rows, total)
    made, now = (read_or_zeros(mesh, name, "FLOAT_VECTOR") for name in (layout.MADE, "position"))
    states = roles[headers] - layout.HEADER
    ends = np.minimum(headers, total) if isinstance(rows, slice) else rows.searchsorted(headers)
    runs = map(slice, [0, *ends[:-1]], ends)
    transformed, is_intact = [], True
    for header, run, body in zip(
        headers, runs, np.split(bodies, bodies.searchsorted(headers))[1:], strict=True
    ):
        is_kept = np.float32(len(body)) == made[header, 0]
        sample = body[:: len(body) // FIT_SAMPLE + 1]
        if is_kept and made[sample].tobytes() != now[sample].tobytes():
            is_kept = bool(np.isfinite([made[sample], now[sample]]).all())
            if is_kept:
                (matrix,), (is_kept,) = fit_affine(made[sample][None], now[sample][None])
                transformed += [(run, matrix[:3, :3])] if is_kept else []
        is_intact &= is_kept or roles[header] - layout.HEADER != layout.MESHED
    return ElementRows(rows, total, tuple(transformed), int(states.min()) if is_intact else None)
