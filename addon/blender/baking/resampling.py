"""Gives a base mesh other faces, with the data of the nearest of those that it had."""

import bmesh
import numpy as np
from bmesh.types import BMEdge, BMFace
from bpy.types import Mesh
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import intersect_point_line

from ...geometry.arrays import Float32Array
from ...geometry.topology import Topology
from ..bulk import read_or_zeros, write_attribute
from ..typed import present

OFFSET_ATTRIBUTE = ".analytic_offset_{}"
# A corner is looked up this share of the way to its face's centre, to fall on one side of a seam.
CORNER_INSET = 0.1
# A new edge continues an old one that is this nearly parallel, within this share of its length.
PARALLEL_COSINE, NEAR_SHARE = 0.9, 0.25


def resample(
    mesh: Mesh,
    before: Float32Array,
    after: Float32Array,
    topology: Topology,
    offsets: list[Float32Array],
) -> list[Float32Array]:
    """Returns the shape keys' `offsets`, for the new vertices. The caller places those.

    The old vertices are matched at `before` and the new at `after`, each scaled to the same box.
    """
    for number, offset in enumerate(offsets):
        write_attribute(mesh, OFFSET_ATTRIBUTE.format(number), "FLOAT_VECTOR", offset)
    editable = bmesh.new()
    try:
        editable.from_mesh(mesh)
        old_vertices, old_faces = list(editable.verts), list(editable.faces)
        for vertex, point in zip(old_vertices, _in_unit_box(before), strict=True):
            vertex.co = point
        editable.normal_update()
        surface = _Surface(BVHTree.FromBMesh(editable), old_faces)
        vertices = [editable.verts.new(point) for point in _in_unit_box(after)]
        for corners in np.split(topology.corners, topology.face_starts[1:]):
            editable.faces.new([vertices[index] for index in corners.tolist()])
        # Copying an element's data invalidates its Python object, so each pass finds them anew.
        for face in list(editable.faces)[len(old_faces) :]:
            surface.copy_to_face(face)
        for vertex in vertices:
            vertex.link_loops[0].copy_from_face_interp(surface.nearest(vertex.co)[1], True, False)
        for face in list(editable.faces)[len(old_faces) :]:
            surface.copy_to_corners(face)
        for edge in list(editable.edges)[len(mesh.edges) :]:
            surface.copy_to_edge(edge)
        bmesh.ops.delete(editable, geom=[*old_vertices])
        editable.to_mesh(mesh)
    finally:
        editable.free()
    names = [OFFSET_ATTRIBUTE.format(number) for number in range(len(offsets))]
    offsets = [read_or_zeros(mesh, name, "FLOAT_VECTOR") for name in names]
    for name in names:
        mesh.attributes.remove(mesh.attributes[name])
    return offsets


class _Surface:
    def __init__(self, bvh: BVHTree, faces: list[BMFace]) -> None:
        self.bvh, self.faces = bvh, faces

    def nearest(self, point: Vector) -> tuple[Vector, BMFace]:
        position, _, index, _ = self.bvh.find_nearest(point)
        return present(position), self.faces[present(index)]

    def copy_to_face(self, face: BMFace) -> None:
        face.copy_from(self.nearest(face.calc_center_median())[1])

    def copy_to_corners(self, face: BMFace) -> None:
        center = face.calc_center_median()
        for corner in face.loops:
            source = self.nearest(corner.vert.co.lerp(center, CORNER_INSET))[1]
            corner.copy_from_face_interp(source, False, False)

    def copy_to_edge(self, edge: BMEdge) -> None:
        start, end = (vertex.co for vertex in edge.verts)
        middle, face = self.nearest(start.lerp(end, 0.5))
        for old in face.edges:
            a, b = (vertex.co for vertex in old.verts)
            gap = (intersect_point_line(middle, a, b)[0] - middle).length
            cosine = abs((b - a).normalized().dot((end - start).normalized()))
            if cosine > PARALLEL_COSINE and gap < NEAR_SHARE * (end - start).length:
                edge.copy_from(old)
                return


def _in_unit_box(points: Float32Array) -> list[list[float]]:
    low, size = points.min(axis=0), np.ptp(points, axis=0)
    return ((points - low) / np.where(size > 0, size, 1.0)).tolist()  # type: ignore[no-any-return]
