"""Ordinary meshes in a `World`: their triangles are in the same records as shapes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.triangle import TRIANGLE
from . import arguments
from .arrays import BoolArray, Float64Array, FloatArray, Int64Array, IntArray
from .records import ROW_CHUNK

# Odd numbers with well mixed bits, for hashing.
MIXERS = np.array([0xD1342543DE82EF95, 0xAF251AF3B0F025B5, 0xB564EF22EC7AECE5], np.uint64)


class TriangleMesh(NamedTuple):
    """Checked triangles."""

    vertices: FloatArray  # (V, 3)
    triangles: IntArray  # (T, 3) anticlockwise from outside
    faces: IntArray  # (T,) the polygon that each triangle is part of
    uvs: FloatArray | None = None  # (T, 3, 2)
    material_indices: IntArray | None = None  # (T,)

    def corners(self, rows: IntArray | slice = slice(None)) -> FloatArray:
        return self.vertices.take(self.triangles[rows], axis=0)

    def only(self, rows: IntArray) -> "TriangleMesh":
        _, triangles, faces, *more = self
        rest = (None if column is None else column[rows] for column in more)
        return TriangleMesh(self.vertices, triangles[rows], faces[rows], *rest)  # type: ignore[arg-type]


def checked_meshes(given: object) -> list[TriangleMesh]:
    if not isinstance(given, Iterable):
        raise ValueError(f"meshes must be a list of (vertices, triangles), not {given!r}")
    return [_checked_mesh(f"meshes[{row}]", mesh) for row, mesh in enumerate(given)]


def pack_triangles(
    parts: Iterable[FloatArray], records: Float64Array
) -> tuple[Float64Array, Float64Array]:
    """Fills in the records from runs of corners. Returns the bounds, as `records.bounds` does."""
    row = 0
    for corners in parts:
        records[row : row + len(corners), :3, :3] = corners
        row += len(corners)
    low, high = np.empty((2, 3, len(records)))
    for start in range(0, len(records), ROW_CHUNK):
        chunk = slice(start, start + ROW_CHUNK)
        a, b, c = np.ascontiguousarray(records[chunk, :3, :3].transpose(1, 2, 0))
        low[:, chunk] = np.minimum(np.minimum(a, b), c)
        high[:, chunk] = np.maximum(np.maximum(a, b), c)
        normals = np.cross(b - a, c - a, axis=0)
        x, y, z = normals
        lengths = np.sqrt(x * x + y * y + z * z)
        records[chunk, 3, :3] = (normals / np.where(lengths > 0, lengths, np.inf)).T
        records[chunk, :, 3] = 0, 0, 0, TRIANGLE
    return low, high


def corners_in_chunks(meshes: Iterable[TriangleMesh]) -> Iterable[FloatArray]:
    for mesh in meshes:
        for start in range(0, len(mesh.triangles), ROW_CHUNK):
            yield mesh.corners(slice(start, start + ROW_CHUNK))


def barycentric_weights(corners: Float64Array, points: Float64Array) -> Float64Array:
    """(N, 3), for a point on each triangle. One with no area gives all to its first corner."""
    a, b, c = (corners - points[:, None]).swapaxes(0, 1)
    normal = np.cross(b - a, c - a)
    pairs = (b, c), (c, a), (a, b)
    areas = np.stack([np.einsum("ni,ni->n", np.cross(*pair), normal) for pair in pairs], 1).clip(0)
    areas[:, 0] += areas.sum(axis=1) == 0
    return np.asarray(areas / areas.sum(axis=1, keepdims=True))


def closed_meshes(corners: Float64Array, starts: Int64Array) -> BoolArray:
    """For each mesh, whether every edge is also run the other way, going by the corners' places.

    Each edge adds a hash that changes sign with its direction, so those of a closed mesh cancel.
    """
    sums = np.zeros(len(corners) + 1, np.uint64)
    for start in range(0, len(corners), ROW_CHUNK):
        bits = (corners[start : start + ROW_CHUNK] + 0.0).view(np.uint64)  # Adding makes -0 into 0.
        one = _mixed(_mixed(_mixed(bits[..., 0]) + bits[..., 1]) + bits[..., 2])
        other = _mixed(one)
        edges = one * np.roll(other, 1, axis=1) - other * np.roll(one, 1, axis=1)
        sums[start + 1 : start + 1 + ROW_CHUNK] = edges.sum(axis=1)
    return np.asarray(np.diff(sums.cumsum()[starts]) == 0)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for mixer in MIXERS:
        bits = (bits ^ bits >> np.uint64(32)) * mixer
    return bits


def _checked_mesh(name: str, given: object) -> TriangleMesh:
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise ValueError(f"{name} must be a pair of vertices and triangles")
    of_vertices, of_triangles = f"the vertices of {name}", f"the triangles of {name}"
    vertices = arguments.coordinates(of_vertices, arguments.rows(of_vertices, given[0], (3,)))
    triangles = arguments.rows(of_triangles, given[1], (3,))
    good = (triangles >= 0) & (triangles < len(vertices)) & (triangles == np.floor(triangles))
    arguments.require(of_triangles, triangles, good, f"be whole numbers below {len(vertices)}")
    return TriangleMesh(vertices, triangles.astype(np.int32), np.arange(len(triangles), dtype="i4"))
