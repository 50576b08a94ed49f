"""Finds what users have added to a base mesh, and what relies on its vertices."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...geometry.topology import Topology
from ..bulk import read_attribute, read_values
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
    _, uvs, topology = baked.tessellation()
    attributes, expected = mesh.attributes, topology.corners
    if baked.is_mirrored:
        expected, uvs = expected[topology.flipped], uvs[topology.flipped]
    corners = read_attribute(attributes[".corner_vert"], np.int32)
    is_ours = not is_shuffled and corners.tobytes() == expected.tobytes()

    found = {"uvs": True, "smoothing": bool(topology.is_flat.any()), "looks": False, "other": False}
    for name, attribute in attributes.items():
        if name.startswith(".") or name == "position":
            continue
        if name == stored.UV_MAP and attribute.data_type == "FLOAT2":
            own = read_attribute(attribute, np.float32)
            found["uvs"] = not (is_ours and np.abs(own - uvs).max() <= UV_TOLERANCE)
        elif name == "sharp_face":
            flat = read_attribute(attribute, np.bool_)
            is_same = flat.tobytes() == topology.is_flat.tobytes()
            found["smoothing"] = not (is_same if is_ours else flat.sum() == topology.is_flat.sum())
        elif name in ("material_index", "sharp_edge"):
            found["looks"] |= bool(read_attribute(attribute).any())
        elif name == "custom_normal" or attribute.data_type.endswith("COLOR"):
            found["looks"] = True
        else:
            found["other"] = True
    has_weights = bool(obj.vertex_groups) and any(vertex.groups for vertex in mesh.vertices)
    found["other"] |= has_weights or mesh.shape_keys is not None
    if is_ours:
        return UserData(topology, **found)
    return UserData(None, is_inside_out=is_inside_out(mesh), **found)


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
