"""Drops, repeats, reorders and adds the vertices of a mesh, with all that they carry."""

from collections import defaultdict

import bmesh
import numpy as np
from bmesh.types import BMVert
from bpy.types import Mesh

from ...geometry.arrays import IntArray
from ..bulk import ATTRIBUTE_TYPES, read_attribute, write_attribute


def rearrange(mesh: Mesh, sources: IntArray, has_groups: bool) -> None:
    """Vertex i becomes what vertex `sources[i]` was, or a blank one for -1."""
    is_bare = not (has_groups or mesh.edges or mesh.shape_keys)
    if is_bare and all(item.data_type in ATTRIBUTE_TYPES for item in mesh.attributes):
        _rearrange_arrays(mesh, sources)
    else:
        _rearrange_bmesh(mesh, sources)
    mesh.update_tag()


def _rearrange_arrays(mesh: Mesh, sources: IntArray) -> None:
    kept = [
        (item.name, item.data_type, read_attribute(item))
        for item in mesh.attributes
        if item.domain == "POINT"
    ]
    colors = mesh.color_attributes
    active, default = colors.active_color_name, colors.default_color_name
    mesh.clear_geometry()
    mesh.vertices.add(len(sources))
    write_attribute(mesh, ".select_vert", "BOOLEAN", np.zeros(len(sources), bool))
    for name, data_type, values in kept:
        blank = np.zeros((1, *values.shape[1:]), values.dtype)
        write_attribute(mesh, name, data_type, np.concatenate([values, blank])[sources])
    colors.active_color_name, colors.default_color_name = active, default


def _rearrange_bmesh(mesh: Mesh, sources: IntArray) -> None:
    """It is far slower, but keeps weights, shape keys, text, edges and faces."""
    edited = bmesh.new()
    edited.from_mesh(mesh)
    vertices, places = list(edited.verts), {}
    wanted: defaultdict[BMVert, list[int]] = defaultdict(list)
    for place, source in enumerate(sources.tolist()):
        wanted[vertices[source] if source >= 0 else edited.verts.new()].append(place)
    # `verts.new` with an example crashes Blender 4.5, so copies are made in rounds.
    while repeated := [vertex for vertex, own in wanted.items() if len(own) > 1]:
        copies = bmesh.ops.duplicate(edited, geom=repeated)["vert_map"]  # type: ignore[arg-type]
        for vertex in repeated:
            copy = copies[vertex]
            places[copy], copy.select, copy.hide = wanted[vertex].pop(), vertex.select, vertex.hide
    places.update((vertex, place) for vertex, (place,) in wanted.items())
    for vertex in vertices:
        if vertex not in places:
            edited.verts.remove(vertex)
    edited.verts.sort(key=places.__getitem__)
    edited.to_mesh(mesh)
    edited.free()
