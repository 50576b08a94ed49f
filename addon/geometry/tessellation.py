"""Meshes with their vertices on the shapes' surfaces: polygons for one, triangles for many.

A round shape is a surface of revolution. Its profile is a list of rings from the bottom up, and a
ring with no radius is a pole. Shapes that share a topology are tessellated together.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import acos
from typing import NamedTuple

import numpy as np

from ..kinds.kind import Kind
from ..kinds.table import kind_of
from .arrays import Float32Array, Float64Array, FloatArray, Int32Array, IntArray, UInt32Array
from .shapes import Shapes
from .traits import where_kind

# Vertices in a ring, as on Blender's default UV sphere. Arcs are divided as finely.
SEGMENTS = 32

BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


class PolygonMesh(NamedTuple):
    points: FloatArray  # (V, 3), or (N, V, 3) for shapes that share the faces
    face_sizes: IntArray  # (F,)
    corners: IntArray  # the vertices of each face in turn, anticlockwise from outside


class Triangulation(NamedTuple):
    vertices: Float32Array  # (V, 3) in world space
    triangles: UInt32Array  # (T, 3)
    shape_index: Int32Array  # (T,) the shape that each triangle is part of


def polygon_mesh(
    kind: Kind, extent: Sequence[float], caps: bool = True, segments: int = SEGMENTS
) -> PolygonMesh:
    """One shape in its own space. Each cap is one n-gon."""
    mesh = _tessellate(kind, np.array([extent], float), caps, segments, for_triangles=False)
    return mesh._replace(points=mesh.points[0])


def triangulate(shapes: Shapes, segments: int = SEGMENTS) -> Triangulation:
    """One mesh of all the shapes. Each cap is a fan about its centre."""
    parts = [Triangulation(np.empty((0, 3), "f4"), np.empty((0, 3), "u4"), np.empty(0, "i4"))]
    vertex_count = 0
    for rows in _rows_by_topology(shapes, segments):
        alike = shapes[rows]
        kind, extents = kind_of(int(alike.codes[0])), np.asarray(alike.extents, float)
        mesh = _tessellate(kind, extents, bool(alike.caps[0]), segments, for_triangles=True)
        vertices: FloatArray = mesh.points @ alike.axes.transpose(0, 2, 1) + alike.center[:, None]
        triangles = _fan_triangles(mesh)
        firsts = vertex_count + vertices.shape[1] * np.arange(len(rows), dtype=np.uint32)
        vertex_count += vertices.shape[1] * len(rows)
        parts.append(
            Triangulation(
                vertices.reshape(-1, 3).astype(np.float32),
                (triangles + firsts[:, None, None]).reshape(-1, 3),
                rows.astype(np.int32).repeat(len(triangles)),
            )
        )
    return Triangulation(*map(np.concatenate, zip(*parts, strict=True)))


def unbounded_half_lengths(extents: FloatArray) -> FloatArray:
    """How far the meshes of unbounded shapes reach along Z: as the extents say, or two radii."""
    return np.where(extents[:, 2] == 0, 2 * extents[:, 0], extents[:, 2])


def _rows_by_topology(shapes: Shapes, segments: int) -> Sequence[IntArray]:
    has_balls = where_kind(shapes.codes, lambda kind: kind.has_balls)
    rings = _ring_counts(_arcs(np.asarray(shapes.extents, float)), segments) * has_balls
    keys = np.vstack([shapes.codes, shapes.caps, shapes.extents[:, :2].T == 0, rings])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    return np.split(order, starts)[1:]


def _tessellate(
    kind: Kind, extents: Float64Array, caps: bool, segments: int, for_triangles: bool
) -> PolygonMesh:
    """Shapes that share a topology, each in its own space."""
    if not kind.is_round:
        return PolygonMesh(BOX_CORNERS * extents[:, None], np.full(6, 4), np.ravel(BOX_FACES))
    profile = _ball_profile(extents, segments) if kind.has_balls else _disc_profile(kind, extents)
    is_capped = caps and kind.is_bounded
    if for_triangles and "length" not in kind.parameters:  # Its two arcs end in the same ring.
        profile = np.delete(profile, profile.shape[2] // 2, axis=2)
    if for_triangles and is_capped:
        profile = np.pad(profile, ((0, 0), (0, 0), (1, 1)), "edge")
        profile[0, :, [0, -1]] = 0.0
    radii, heights = profile
    is_pole = tuple((radii[0] == 0).tolist())
    rings, (cosines, sines), face_sizes, corners = _lathe(is_pole, segments, is_capped)
    radii = radii.take(rings, axis=1)
    points = np.stack([radii * cosines, radii * sines, heights.take(rings, axis=1)], axis=2)
    return PolygonMesh(points, face_sizes, corners)


def _disc_profile(kind: Kind, extents: Float64Array) -> Float64Array:
    """(2, N, rings): the radii, then the heights."""
    half_lengths = extents[:, 2] if kind.is_bounded else unbounded_half_lengths(extents)
    return np.array([extents[:, :2], np.outer(half_lengths, (-1.0, 1.0))])


def _ball_profile(extents: Float64Array, segments: int) -> Float64Array:
    """As `_disc_profile`."""
    arcs = _arcs(extents)
    low, top = (
        np.linspace(0, arc, count, axis=1)
        for arc, count in zip(arcs, _ring_counts(arcs, segments)[:, 0], strict=True)
    )
    top = top[:, ::-1]
    radius, radius_top, half_length = extents.T[..., None]
    lower = radius * np.sin(low), -half_length - radius * np.cos(low)
    upper = radius_top * np.sin(top), half_length + radius_top * np.cos(top)
    return np.concatenate([lower, upper], axis=2)


def _arcs(extents: Float64Array) -> Float64Array:
    """(2, N): the angle from the pole of the bottom and the top ball to where the wall meets it."""
    taper = extents[:, 0] - extents[:, 1]
    span = np.maximum(2 * extents[:, 2], np.abs(taper))
    # NumPy's arccos differs in its last bit between processors, which can add a ring.
    top = np.fromiter(map(acos, (taper / np.where(span == 0, 1.0, span)).tolist()), float)
    return np.array([np.pi - top, top])


def _ring_counts(arcs: Float64Array, segments: int) -> IntArray:
    """A ball that lies within the other has no arc, and no ring."""
    return (np.ceil(arcs * segments / (2 * np.pi)) + (arcs > 0)).astype(np.int64)


@lru_cache(maxsize=64)
def _lathe(
    is_pole: tuple[bool, ...], segments: int, is_capped: bool
) -> tuple[IntArray, Float64Array, IntArray, IntArray]:
    """Each vertex's ring and (2, V) direction from the axis, then the face sizes and corners."""
    rings = np.arange(len(is_pole) * segments).reshape(-1, segments)
    rings = np.where(np.array(is_pole)[:, None], rings[:, :1], rings)
    following = np.roll(rings, -1, axis=1)
    quads = np.stack([rings[:-1], following[:-1], following[1:], rings[1:]], axis=2).reshape(-1, 4)
    is_corner = quads != np.roll(quads, -1, axis=1)  # A quad at a pole is a triangle.
    is_corner[is_corner.sum(axis=1) < 3] = False
    ends = ((rings[0, ::-1], is_pole[0]), (rings[-1], is_pole[-1]))
    caps = [ring for ring, is_tip in ends if is_capped and not is_tip]
    sizes = np.concatenate([is_corner.sum(axis=1), np.full(len(caps), segments)])
    used, corners = np.unique(np.concatenate([quads[is_corner], *caps]), return_inverse=True)
    angles, face_sizes = used % segments * (2 * np.pi / segments), sizes[sizes > 0]
    face_sizes.flags.writeable = corners.flags.writeable = False  # Every mesh shares them.
    return used // segments, np.array([np.cos(angles), np.sin(angles)]), face_sizes, corners


def _fan_triangles(mesh: PolygonMesh) -> UInt32Array:
    """(T, 3): each face as a fan from its first corner."""
    starts = np.cumsum(mesh.face_sizes) - mesh.face_sizes
    firsts = starts.repeat(mesh.face_sizes)
    lasts = np.flatnonzero(np.arange(len(firsts)) - firsts >= 2)
    return mesh.corners[np.stack([firsts[lasts], lasts - 1, lasts], axis=1)].astype(np.uint32)
