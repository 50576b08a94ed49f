"""Writes a shape into a base mesh, and keeps what users have added to that."""

import numpy as np
from bpy.types import Mesh

from ...geometry.affine_fit import moved
from ...geometry.arrays import Float32Array
from ...geometry.topology import Topology
from ..bulk import read_or_zeros, read_values, write_attribute
from ..objects import stored_format as stored
from ..typed import attribute_data
from .base_mesh import IDENTITY, Baked, baked_of, description_rows
from .resampling import resample
from .user_data import UserData

NO_USER_DATA = UserData()


def bake(mesh: Mesh, baked: Baked, user: UserData = NO_USER_DATA) -> None:
    """`user` is what the mesh has now. Without it, only the materials stay."""
    points, uvs, topology = baked.tessellation()
    local = positions = points.astype(np.float32)
    if baked.placement is not IDENTITY:
        positions = moved(baked.placement.astype(np.float32).astype(float), local).astype("f4")
    offsets = _shape_key_offsets(mesh)
    is_flipped = baked.is_mirrored != user.is_inside_out

    if user.topology is not topology:
        if user.mesh_use == stored.REBUILT:
            _replace_faces(mesh, topology)
            offsets = []
        else:
            before = read_or_zeros(mesh, stored.BAKED_POSITION, "FLOAT_VECTOR")
            old = baked_of(read_or_zeros(mesh, stored.BAKED_DESCRIPTION, "FLOAT_VECTOR"))
            before, after = _spread(before, old, user.topology), _spread(local, baked, topology)
            offsets = resample(mesh, before, after, topology, offsets)
        if is_flipped:
            mesh.flip_normals()
        if not user.smoothing and (topology.is_flat.any() or "sharp_face" in mesh.attributes):
            write_attribute(mesh, "sharp_face", "BOOLEAN", topology.is_flat, "FACE")
        write_attribute(mesh, stored.BAKED_INDEX, "INT", np.arange(len(local), dtype=np.int32))
    if not user.uvs:
        uvs = uvs[topology.flipped] if is_flipped else uvs
        write_attribute(mesh, stored.UV_MAP, "FLOAT2", uvs, "CORNER")
    write_attribute(mesh, "position", "FLOAT_VECTOR", positions)
    # A bulk write can leave the cached bounds and normals as they were. This one never does.
    mesh.vertices[0].co = positions[0].tolist()
    write_attribute(mesh, stored.BAKED_POSITION, "FLOAT_VECTOR", local)
    rows = description_rows(baked, len(local), len(topology.corners))
    write_attribute(mesh, stored.BAKED_DESCRIPTION, "FLOAT_VECTOR", rows)
    if mesh.shape_keys:
        for key, offset in zip(mesh.shape_keys.key_blocks, offsets, strict=True):
            key.points.foreach_set("co", (positions + offset).ravel())
    mesh.update()


def loses_data(user: UserData, wanted: Baked) -> bool:
    """Whether a drag has reached a radius of zero, where the top would merge into a tip."""
    kind, extent = wanted.spec[:2]
    if user.mesh_use == stored.REBUILT or not kind.is_round or kind.has_balls or any(extent[:2]):
        return False
    return user.topology is not wanted.tessellation().topology


def strip(mesh: Mesh) -> None:
    """Leaves an ordinary mesh."""
    for name in [item.name for item in mesh.attributes if item.name.startswith(".analytic_")]:
        mesh.attributes.remove(mesh.attributes[name])


def _spread(points: Float32Array, baked: Baked | None, topology: Topology | None) -> Float32Array:
    """Faces with no area cannot be matched, so a flat shape's are taken at sizes of one."""
    if baked is None or np.ptp(points, axis=0).all():
        return points
    kind, (x, y, z) = baked.spec.kind, baked.spec.extent
    across = (x, y) if kind.is_round and (x or y) else (x or 1.0, y or 1.0)
    spec = baked.spec._replace(extent=(*across, z if kind.has_balls else z or 1.0))
    spread = Baked(spec).tessellation()
    return spread.points.astype(np.float32) if spread.topology is topology else points


def _replace_faces(mesh: Mesh, topology: Topology) -> None:
    if mesh.vertices:
        mesh.clear_geometry()
    edges, corner_edges = topology.edges
    mesh.vertices.add(len(topology.rings))
    mesh.edges.add(len(edges))
    mesh.loops.add(len(corner_edges))
    mesh.polygons.add(len(topology.face_sizes))
    mesh.polygons.foreach_set("loop_start", topology.face_starts)
    attributes = mesh.attributes
    attribute_data(attributes[".edge_verts"]).foreach_set("value", edges.ravel())
    attribute_data(attributes[".corner_vert"]).foreach_set("value", topology.corners)
    attribute_data(attributes[".corner_edge"]).foreach_set("value", corner_edges)


def _shape_key_offsets(mesh: Mesh) -> list[Float32Array]:
    if mesh.shape_keys is None:
        return []
    positions = read_or_zeros(mesh, "position", "FLOAT_VECTOR")
    keys = mesh.shape_keys.key_blocks
    return [read_values(key.points, "co", np.float32, 3) - positions for key in keys]
