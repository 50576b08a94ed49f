"""Reads evaluated meshes as triangles, point clouds as spheres, and hair as capsules."""

import numpy as np
from bpy.types import Curves, Mesh, PointCloud

from ...geometry.arrays import BoolArray, Float32Array, Float64Array
from ...geometry.constructors import capsule, sphere
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.splines import segments_of
from ...geometry.triangle_meshes import TriangleMesh
from ...queries.contents.prototypes import Prototype, ShapeLabels, ShapePrototype, point_bounds
from ..bulk import point_attribute, read_attribute, read_or_zeros, read_values
from ..sets.element_rows import is_set
from ..sets.layout import PART, ROLE

# What Cycles gives points and curves that have no radius.
POINT_RADIUS, HAIR_RADIUS = 0.01, 0.005


def plain_bounds(mesh: Mesh) -> Float64Array | None:
    """The corners of a mesh's AABB, or None unless `read_mesh` would give all its triangles."""
    attributes = mesh.attributes
    if PART in attributes or ROLE in attributes or is_set(mesh):
        return None
    corners = point_bounds(read_attribute(attributes["position"], np.float32))
    return corners if all(abs(part) <= MAX_MAGNITUDE for part in corners.flat) else None


def read_mesh(mesh: Mesh) -> TriangleMesh | None:
    """None if it has no faces but a set's."""
    attributes = mesh.attributes
    if not mesh.polygons or PART in attributes:
        return None
    # A set's stand-in is passed over, but not a mesh that was joined into it.
    is_kept = read_or_zeros(mesh, ROLE, "INT") == 0 if is_set(mesh) else None
    if is_kept is not None and not is_kept.any():
        return None
    vertices = read_attribute(attributes["position"], np.float32)
    corners = read_values(mesh.loop_triangles, "loops", np.uint32, 3).view(np.int32)
    triangles = read_attribute(attributes[".corner_vert"], np.int32).take(corners)
    faces = read_values(mesh.loop_triangle_polygons, "value", np.int32)
    name = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    layer = point_attribute(mesh, name, "FLOAT2", domain="CORNER")
    layer = layer or point_attribute(mesh, "UVMap", "FLOAT2", domain="CORNER")
    slots = point_attribute(mesh, "material_index", "INT", domain="FACE")
    found = TriangleMesh(
        vertices,
        triangles,
        faces,
        read_attribute(layer, np.float32).take(corners, axis=0) if layer else None,
        read_attribute(slots, np.int32).take(faces) if slots else None,
    )
    if not (is_valid := np.abs(vertices) <= MAX_MAGNITUDE).all():
        vertices[~is_valid] = 0.0
        is_kept = is_valid.all(axis=1) & (True if is_kept is None else is_kept)
    if is_kept is not None:
        found = found.only(np.flatnonzero(is_kept[triangles].all(axis=1)))
    return found if len(found.triangles) else None


def read_points(cloud: PointCloud, before: Prototype | None) -> ShapePrototype | None:
    balls = _balls(cloud, POINT_RADIUS)
    rows = np.flatnonzero(_is_valid(balls))
    shapes = sphere(balls[rows, :3], balls[rows, 3])
    return ShapePrototype(shapes, ShapeLabels(rows), before) if len(rows) else None


def read_hair(hair: Curves, before: Prototype | None) -> ShapePrototype | None:
    if not len(hair.points):
        return None
    starts, ends, curves = segments_of(
        _balls(hair, HAIR_RADIUS),
        read_values(hair.curve_offset_data, "value", np.int32),
        read_or_zeros(hair, "curve_type", "INT8", "CURVE"),  # type: ignore[arg-type]
        read_or_zeros(hair, "cyclic", "BOOLEAN", "CURVE"),
        [read_or_zeros(hair, f"handle_{side}", "FLOAT_VECTOR") for side in ("left", "right")],
    )
    rows = np.flatnonzero(_is_valid(starts) & _is_valid(ends))
    shapes = capsule(starts[rows, :3], ends[rows, :3], starts[rows, 3], ends[rows, 3])
    return ShapePrototype(shapes, ShapeLabels(curves[rows]), before) if len(rows) else None


def _balls(data: PointCloud | Curves, default_radius: float) -> Float32Array:
    """(N, 4): each point's position and radius."""
    centers, stored = read_or_zeros(data, "position", "FLOAT_VECTOR"), data.attributes.get("radius")
    radii = (
        read_or_zeros(data, "radius", "FLOAT") if stored else np.full(len(centers), default_radius)
    )
    return np.column_stack([centers, radii]).astype(np.float32)


def _is_valid(balls: Float32Array) -> BoolArray:
    return np.asarray((np.abs(balls) <= MAX_MAGNITUDE).all(axis=1) & (balls[:, 3] >= 0))
