"""Ordinary meshes in a `World`: their triangles follow the shapes, in the same records."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.triangle import TRIANGLE
from . import arguments
from .arrays import BoolArray, Float64Array, FloatArray, Int32Array, Int64Array, IntArray
from .records import ROW_CHUNK

# Odd numbers with well mixed bits, for hashing.
MIXERS = np.array([0xD1342543DE82EF95, 0xAF251AF3B0F025B5, 0xB564EF22EC7AECE5], np.uint64)


class TriangleMesh(NamedTuple):
    """Checked triangles, and the places where they stand."""

    vertices: FloatArray  # (V, 3)
    triangles: IntArray  # (T, 3) anticlockwise from outside
    faces: IntArray  # (T,) the polygon that each triangle is part of
    matrices: FloatArray  # (K, 4, 4)


@dataclass(frozen=True, eq=False)
class Bodies:
    """A body is one shape, or all the triangles of one placed mesh."""

    starts: Int64Array  # the index of each mesh's first triangle, then the number of indices
    faces: Int32Array  # for each triangle

    @classmethod
    def of(cls, shape_count: int, meshes: list[TriangleMesh]) -> "Bodies":
        counts = [np.full(len(mesh.matrices), len(mesh.triangles)) for mesh in meshes]
        faces = [np.tile(mesh.faces, len(mesh.matrices)) for mesh in meshes]
        starts = np.concatenate([[shape_count], *counts], dtype=np.int64).cumsum()
        return cls(starts, np.concatenate([np.empty(0, np.int32), *faces], dtype=np.int32))

    @property
    def shape_count(self) -> int:
        return int(self.starts[0])

    def body_of(self, index: Int64Array) -> Int64Array:
        """-1 stays -1."""
        if len(self.starts) == 1:
            return index
        mesh = np.searchsorted(self.starts, index, side="right") - 1
        return np.where(mesh < 0, index, self.shape_count + mesh)

    def face_of(self, index: Int64Array) -> Int64Array:
        """-1 for what is not a triangle."""
        faces, is_triangle = np.full(index.shape, -1), index >= self.shape_count
        faces[is_triangle] = self.faces[index[is_triangle] - self.shape_count]
        return faces

    def spread(self, flags: BoolArray) -> BoolArray:
        """A flag for each index, from one for each body."""
        of_shapes, of_meshes = np.split(flags, [self.shape_count])
        return np.concatenate([of_shapes, of_meshes.repeat(np.diff(self.starts))])


def checked_meshes(given: object) -> list[TriangleMesh]:
    if not isinstance(given, Iterable):
        raise ValueError(f"meshes must be a list of (vertices, triangles), not {given!r}")
    return [
        mesh if isinstance(mesh, TriangleMesh) else _checked_mesh(f"meshes[{row}]", mesh)
        for row, mesh in enumerate(given)
    ]


def triangle_count(meshes: list[TriangleMesh]) -> int:
    return sum(len(mesh.matrices) * len(mesh.triangles) for mesh in meshes)


def pack_triangles(
    meshes: list[TriangleMesh], records: Float64Array
) -> tuple[Float64Array, Float64Array]:
    """Fills in the records. Returns the triangles' bounds, as `records.bounds` does."""
    row = 0
    for corners in _placed_corners(meshes):
        records[row : row + len(corners), :3, :3] = corners
        row += len(corners)
    low, high = np.empty((2, 3, len(records)))
    for start in range(0, len(records), ROW_CHUNK):
        chunk = slice(start, start + ROW_CHUNK)
        a, b, c = np.ascontiguousarray(records[chunk, :3, :3].transpose(1, 2, 0))
        low[:, chunk] = np.minimum(np.minimum(a, b), c)
        high[:, chunk] = np.maximum(np.maximum(a, b), c)
        normals = np.cross(b - a, c - a, axis=0)
        lengths = np.sqrt(np.einsum("in,in->n", normals, normals))
        records[chunk, 3, :3] = (normals / np.where(lengths > 0, lengths, np.inf)).T
        records[chunk, :, 3] = 0, 0, 0, TRIANGLE
    return low, high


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
    return np.asarray(np.diff(sums.cumsum()[starts - starts[0]]) == 0)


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
    return TriangleMesh(
        vertices, triangles.astype(np.intp), np.arange(len(triangles)), np.eye(4)[None]
    )


def _placed_corners(meshes: list[TriangleMesh]) -> Iterator[Float64Array]:
    """(N, 3, 3) corners in world space. A vertex is placed once, so its triangles agree on it."""
    for vertices, triangles, _, all_matrices in meshes:
        step = max(ROW_CHUNK // max(len(triangles), len(vertices), 1), 1)
        for start in range(0, len(all_matrices), step):
            matrices = all_matrices[start : start + step].astype(np.float64)
            linear = matrices[:, :3, :3]
            placed = vertices @ linear.transpose(0, 2, 1) + matrices[:, None, :3, 3]
            is_mirrored = np.linalg.det(linear) < 0
            for first in range(0, len(triangles), ROW_CHUNK):
                corners = placed.take(triangles[first : first + ROW_CHUNK], axis=1)
                corners[is_mirrored] = corners[is_mirrored, :, ::-1]
                yield corners.reshape(-1, 3, 3)
