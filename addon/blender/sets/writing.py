"""Writes elements into a set's own mesh."""

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import ArrayLike

from ...geometry.arrays import FloatArray, IntArray
from ...geometry.records import stored_codes
from ...geometry.shapes import Shapes
from ..bulk import read_or_zeros, read_values, write_attribute
from ..typed import mesh_data
from . import layout
from .element_rows import ElementRows, element_rows
from .reading import read_colors
from .rearranging import rearrange
from .shape_keys import move_mix

# Stored as the red of a colour that would be four zeros, which stand for no colour.
CLEAR_BLACK = np.float32(2.0**-100)
# The attributes in which Edit Mode keeps what ours hold.
EDIT_MODE_FLAGS = {layout.SELECTED: ".select_{}", layout.HIDDEN: ".hide_{}"}


def write_shapes(obj: Object, shapes: Shapes) -> None:
    """Rows keep their other attributes by position. New rows take the last colour."""
    mesh = mesh_data(obj)
    before = element_rows(mesh)
    if before.total != len(shapes):
        colors, rows = read_colors(mesh, before), np.arange(len(shapes))
        keep_rows(obj, np.where(rows < before.total, rows, -1))
        if len(colors) and len(shapes) > before.total:
            write_colors(mesh, element_rows(mesh), colors[np.minimum(rows, before.total - 1)])
    found = element_rows(mesh)
    write_centers(obj, found, shapes.center)
    write_column(mesh, found, layout.KIND, "INT", stored_codes(shapes.codes, shapes.caps))
    write_column(mesh, found, layout.EXTENT, "FLOAT_VECTOR", shapes.extents)
    write_axes(mesh, found, shapes.axes.transpose(2, 0, 1))


def keep_rows(obj: Object, rows: IntArray) -> None:
    """Leaves these elements, in this order, with -1 for a blank one. Other geometry follows."""
    mesh = mesh_data(obj)
    vertices, found = np.arange(len(mesh.vertices)), element_rows(mesh)
    sources = np.append(vertices[found.rows], -1)[rows]
    others = np.delete(vertices, found.rows)
    rearrange(mesh, np.concatenate([sources, others]), bool(obj.vertex_groups))


def write_centers(obj: Object, found: ElementRows, center: FloatArray) -> None:
    if mesh_data(obj).shape_keys:
        move_mix(obj, found, center)
    else:
        write_column(mesh_data(obj), found, "position", "FLOAT_VECTOR", center)


def write_axes(mesh: Mesh, found: ElementRows, axes: FloatArray) -> None:
    """(3, N, 3), as `read_axes` gives them."""
    for name, axis in zip(layout.AXES, axes, strict=True):
        write_column(mesh, found, name, "FLOAT_VECTOR", axis)


def write_colors(mesh: Mesh, found: ElementRows, colors: FloatArray) -> None:
    write_column(mesh, found, layout.COLOR, "FLOAT_COLOR", as_stored(colors))
    activate_colors(mesh)
    if paint := mesh.attributes.get(layout.PAINT):
        mesh.attributes.remove(paint)


def activate_colors(mesh: Mesh) -> None:
    if layout.COLOR in mesh.color_attributes:
        mesh.color_attributes.active_color_name = layout.COLOR
        mesh.color_attributes.default_color_name = layout.COLOR


def as_stored(colors: FloatArray) -> FloatArray:
    if colors[:, 3].all():
        return colors
    return np.where(colors.any(axis=1, keepdims=True), colors, np.array([CLEAR_BLACK, 0, 0, 0]))


def write_flags(mesh: Mesh, found: ElementRows, name: str, flags: ArrayLike) -> None:
    """Of selection or hiding, which Edit Mode then shows too."""
    write_column(mesh, found, name, "BOOLEAN", flags)
    share_with_edit_mode(mesh, name, "POINT")


def share_with_edit_mode(mesh: Mesh, name: str, domain: str) -> None:
    """From our flags on the points or the edges. Blender needs those of every domain to agree."""
    flags = read_or_zeros(mesh, name, "BOOLEAN", domain)
    pattern, of_points, of_edges = EDIT_MODE_FLAGS[name], flags, flags
    if mesh.edges:
        ends = read_or_zeros(mesh, ".edge_verts", "INT32_2D", "EDGE").astype(int)
        # An edge is selected by both its ends, and hidden by either.
        is_hiding = name == layout.HIDDEN
        if domain == "POINT":
            of_edges = flags[ends].any(axis=1) if is_hiding else flags[ends].all(axis=1)
        else:
            of_points = np.isin(np.arange(len(mesh.vertices)), ends[flags ^ is_hiding]) ^ is_hiding
        write_attribute(mesh, pattern.format("edge"), "BOOLEAN", of_edges, "EDGE")
    if mesh.polygons:
        corners = read_or_zeros(mesh, ".corner_edge", "INT", "CORNER")
        starts = read_values(mesh.polygons, "loop_start", np.int32)
        join = np.logical_or if name == layout.HIDDEN else np.logical_and
        of_faces = join.reduceat(of_edges[corners], starts)
        write_attribute(mesh, pattern.format("poly"), "BOOLEAN", of_faces, "FACE")
    write_attribute(mesh, pattern.format("vert"), "BOOLEAN", of_points)


def edit_mode_flag(name: str, domain: str) -> str:
    return EDIT_MODE_FLAGS[name].format("vert" if domain == "POINT" else "edge")


def take_from_edit_mode(mesh: Mesh, domain: str) -> None:
    """Gives the points or the edges our flags, as Edit Mode left its own."""
    for name in EDIT_MODE_FLAGS:
        flags = read_or_zeros(mesh, edit_mode_flag(name, domain), "BOOLEAN", domain)
        if not np.array_equal(flags, read_or_zeros(mesh, name, "BOOLEAN", domain)):
            write_attribute(mesh, name, "BOOLEAN", flags, domain)
            mesh.update_tag()


def write_column(
    mesh: Mesh, found: ElementRows, name: str, data_type: str, values: ArrayLike
) -> None:
    """Gives the elements one value, or one each. Other vertices keep theirs."""
    if found.total != len(mesh.vertices) or np.shape(values)[:1] != (found.total,):
        column = read_or_zeros(mesh, name, data_type)
        column[found.rows] = values
        values = column
    write_attribute(mesh, name, data_type, values)
    mesh.update_tag()
