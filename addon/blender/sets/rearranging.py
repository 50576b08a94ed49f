"""Drops, repeats, reorders and adds the vertices of a mesh, with all that they carry."""

import bmesh
import numpy as np
from bpy.types import Mesh

from ...geometry.arrays import IntArray
from ..bulk import ATTRIBUTE_TYPES, AttributeArray, read_attribute, write_attribute

# The name, the type and the values of each of some attributes.
Columns = list[tuple[str, str, AttributeArray]]


def rearrange(mesh: Mesh, sources: IntArray, has_groups: bool) -> None:
    """Vertex i becomes what vertex `sources[i]` was, or a blank one for -1."""
    is_bare = not (has_groups or mesh.edges or mesh.shape_keys)
    if is_bare and all(item.data_type in ATTRIBUTE_TYPES for item in mesh.attributes):
        _rearrange_arrays(mesh, sources)
    else:
        _rearrange_bmesh(mesh, sources)
    mesh.update_tag()


def _rearrange_arrays(mesh: Mesh, sources: IntArray) -> None:
    columns, colors = _columns(mesh, *ATTRIBUTE_TYPES), mesh.color_attributes
    active, default = colors.active_color_name, colors.default_color_name
    mesh.clear_geometry()
    mesh.vertices.add(len(sources))
    write_attribute(mesh, ".select_vert", "BOOLEAN", np.zeros(len(sources), bool))
    _write_columns(mesh, columns, sources)
    colors.active_color_name, colors.default_color_name = active, default


def _rearrange_bmesh(mesh: Mesh, sources: IntArray) -> None:
    """It is far slower, but keeps weights, shape keys, text, edges and faces."""
    matrices = _columns(mesh, "FLOAT4X4")  # Blender 4.5 crashes on a new BMesh vertex with one.
    for name, _, _ in matrices:
        mesh.attributes.remove(mesh.attributes[name])
    edited = bmesh.new()
    edited.from_mesh(mesh)
    vertices, places = list(edited.verts), {}
    for place, source in enumerate(sources.tolist()):
        vertex = vertices[source] if source >= 0 else edited.verts.new()
        if vertex in places:
            vertex, first = edited.verts.new(vertex.co[:], vertex), vertex
            vertex.select, vertex.hide = first.select, first.hide
        places[vertex] = place
    for vertex in vertices:
        if vertex not in places:
            edited.verts.remove(vertex)
    edited.verts.sort(key=places.__getitem__)
    edited.to_mesh(mesh)
    edited.free()
    _write_columns(mesh, matrices, sources)


def _columns(mesh: Mesh, *data_types: str) -> Columns:
    items = (item for item in mesh.attributes if item.domain == "POINT")
    return [(i.name, i.data_type, read_attribute(i)) for i in items if i.data_type in data_types]


def _write_columns(mesh: Mesh, columns: Columns, sources: IntArray) -> None:
    for name, data_type, values in columns:
        blank = np.zeros((1, *values.shape[1:]), values.dtype)
        write_attribute(mesh, name, data_type, np.concatenate([values, blank])[sources])
