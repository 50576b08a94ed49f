"""Finds what users have added to a base mesh, and what relies on its vertices."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...geometry.arrays import BoolArray, Int32Array, IntArray
from ...geometry.topology import Topology
from ..bulk import point_attribute, read_attribute, read_values
from ..objects import stored_format as stored
from .base_mesh import Baked

# UVs this close to ours are ours, after interpolation.
UV_TOLERANCE = 1e-4
# These cache or bind something for each vertex, or show the edges and faces themselves.
TOPOLOGY_MODIFIERS = frozenset(
    [
        "BUILD",
        "CLOTH",
        "CORRECTIVE_SMOOTH",
        "DYNAMIC_PAINT",
        "EXPLODE",
        "HOOK",
        "LAPLACIANDEFORM",
        "MESH_CACHE",
        "MESH_DEFORM",
        "MULTIRES",
        "PARTICLE_SYSTEM",
        "SKIN",
        "SOFT_BODY",
        "SURFACE_DEFORM",
        "WIREFRAME",
    ]
)
VERTEX_PARENTS = ("VERTEX", "VERTEX_3")


class UserData(NamedTuple):
    """How a base mesh differs from a new tessellation of its shape."""

    topology: Topology | None = None  # that tessellation's, unless its faces were rearranged
    uvs: bool = False
    smoothing: bool = False
    is_inside_out: bool = False
    looks: bool = False  # materials, colours, sharp edges or normals
    other: bool = False  # weights, shape keys or attributes

    @property
    def mesh_use(self) -> int:
        if self.looks or self.smoothing or self.is_inside_out:
            return stored.SHOWN
        return stored.KEPT if self.uvs or self.other else stored.REBUILT


def user_data_of(obj: Object, mesh: Mesh, baked: Baked, is_shuffled: bool = False) -> UserData:
    """Of an edited mesh, the corners that are still the tessellation's are compared."""
    _, uvs, topology = baked.tessellation()
    attributes, flat = mesh.attributes, topology.is_flat
    corners = read_attribute(attributes[".corner_vert"], np.int32)
    own_corners: slice | BoolArray = slice(None)
    own_faces: slice | BoolArray = slice(None)
    is_flipped = corners.tobytes() != topology.corners.tobytes()
    is_ours = not is_shuffled and (
        not is_flipped or corners.tobytes() == topology.corners[topology.flipped].tobytes()
    )
    if not is_ours:
        starts = read_values(mesh.polygons, "loop_start", np.int32)
        matches, is_flipped = _matching_corners(mesh, corners, starts, topology)
        own_corners, own_faces = matches >= 0, matches[starts] >= 0
        uvs = uvs[matches[own_corners]]
        flat = flat.repeat(topology.face_sizes)[matches[starts][own_faces]]
    elif is_flipped:
        uvs = uvs[topology.flipped]

    found = {"uvs": True, "smoothing": bool(flat.any()), "looks": False, "other": False}
    for name, attribute in attributes.items():
        if name.startswith(".") or name == "position":
            continue
        if name == stored.UV_MAP and attribute.data_type == "FLOAT2":
            own = read_attribute(attribute, np.float32)[own_corners]
            found["uvs"] = not (len(own) and np.abs(own - uvs).max() <= UV_TOLERANCE)
        elif name == "sharp_face":
            found["smoothing"] = read_attribute(attribute)[own_faces].tobytes() != flat.tobytes()
        elif name in ("material_index", "sharp_edge"):
            found["looks"] |= bool(read_attribute(attribute).any())
        elif name == "custom_normal" or attribute.data_type.endswith("COLOR"):
            found["looks"] = True
        else:
            found["other"] = True
    has_weights = bool(obj.vertex_groups) and any(vertex.groups for vertex in mesh.vertices)
    found["other"] |= has_weights or mesh.shape_keys is not None
    is_inverted = is_flipped != baked.is_mirrored if len(uvs) else is_inside_out(mesh)
    return UserData(topology if is_ours else None, is_inside_out=is_inverted, **found)


def _matching_corners(
    mesh: Mesh, corners: Int32Array, starts: Int32Array, topology: Topology
) -> tuple[IntArray, bool]:
    """The tessellation's corner for each of a mesh's, or -1, and whether most faces are flipped."""
    if index := point_attribute(mesh, stored.BAKED_INDEX, "INT"):
        corners = read_attribute(index, np.int32)[corners]
    keys, _ = _corner_keys(corners, starts)
    matches = []
    for expected in _corner_keys(topology.corners, topology.face_starts):
        order = np.argsort(expected)
        nearest = order[np.searchsorted(expected[order], keys) % len(order)]
        matches.append(np.where(expected[nearest] == keys, nearest, -1))
    is_flipped = bool((matches[1] >= 0).sum() > (matches[0] >= 0).sum())
    return matches[is_flipped], is_flipped


def _corner_keys(corners: Int32Array, starts: Int32Array) -> tuple[IntArray, IntArray]:
    """A number for each corner's vertex and its two neighbours, and the same with those swapped."""
    vertices, lasts = corners.astype(np.int64), np.append(starts, len(corners))[1:] - 1
    after, before = np.roll(vertices, -1), np.roll(vertices, 1)
    after[lasts], before[starts] = vertices[starts], vertices[lasts]
    return vertices << 42 | after << 21 | before, vertices << 42 | before << 21 | after


def is_inside_out(mesh: Mesh) -> bool:
    faces = mesh.polygons
    centers, normals = (read_values(faces, name, np.float32, 3) for name in ("center", "normal"))
    heights = np.einsum("ni,ni->n", centers - centers.mean(axis=0), normals)
    # A flat shape has no inside, only roundings.
    return bool(np.median(heights) < -1e-5 * np.abs(centers).max())


def relies_on_vertices(obj: Object) -> bool:
    """Whether a mesh with Render Segments would not do what the viewport's does."""
    if obj.instance_type in ("VERTS", "FACES"):
        return True
    return any(modifier.type in TOPOLOGY_MODIFIERS for modifier in obj.modifiers)


def vertex_parents() -> set[Object | None]:
    return {obj.parent for obj in bpy.data.objects if obj.parent_type in VERTEX_PARENTS}
