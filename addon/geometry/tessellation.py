"""Meshes with their vertices on the shapes' surfaces: polygons for one, triangles for many.

A round shape is a surface of revolution. Its profile is a list of rings from the bottom up, and a
ring with no radius is a pole. `blender/nodes/stand_ins.py` must agree on the vertices.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import acos, ceil, pi, sin
from typing import NamedTuple

import numpy as np

from ..kinds.kind import Kind
from ..kinds.table import kind_of
from .arrays import Float32Array, Float64Array, FloatArray, Int32Array, IntArray, UInt32Array
from .shapes import Shapes
from .topology import BOX_TOPOLOGY, Topology, lathe
from .traits import where_kind

# Vertices in a ring, as on Blender's default UV sphere. Arcs are divided as finely.
SEGMENTS = 32
# Keeps a ring count that is whole but for rounding from going up by one.
RING_SLACK = 0.001


class PolygonMesh(NamedTuple):
    points: FloatArray  # (V, 3)
    face_sizes: IntArray  # (F,)
    corners: IntArray  # the vertices of each face in turn, anticlockwise from outside


class Tessellation(NamedTuple):
    """One shape in its own space. Its faces do not collapse at zero sizes."""

    points: Float64Array  # (V, 3)
    uvs: Float32Array  # (C, 2)
    topology: Topology


class Triangulation(NamedTuple):
    vertices: Float32Array  # (V, 3) in world space
    triangles: UInt32Array  # (T, 3)
    shape_index: Int32Array  # (T,) the shape that each triangle is part of


def tessellate(kind: Kind, extent: Sequence[float], caps: bool, segments: int) -> Tessellation:
    if not kind.is_round:
        return Tessellation(BOX_TOPOLOGY.unit_points * extent, BOX_TOPOLOGY.uvs, BOX_TOPOLOGY)
    radius, radius_top, half_length = extent
    if not kind.has_balls:
        is_pole = (radius == 0 and radius_top > 0, radius_top == 0)
        topology = lathe(is_pole, segments, caps and kind.is_bounded, False)
        profile = np.array([(radius, radius, -half_length), (radius_top, radius_top, half_length)])
        return Tessellation(_revolved(profile, topology), topology.uvs, topology)

    arc, span = _top_arc(radius, radius_top, half_length), 2 * half_length
    # A ball that lies within the other is taken to touch it, which puts its pole on the surface.
    radius, radius_top = max(radius, radius_top - span), max(radius_top, radius - span)
    rings = _ball_rings(arc, segments, kind.has_ends)
    poles = (True, *[False] * (len(rings) - 2), True)
    topology = lathe(poles, segments, False, True)
    # V follows the length along the surface, so that a texture does not stretch over the wall.
    meridian = arc * radius_top + (pi - arc) * radius + span * sin(arc)
    profile = rings @ (radius, radius_top, half_length, meridian)
    uvs = topology.uvs.copy()
    uvs[:, 1] = (profile[:, 3] / (meridian or 1.0)).astype("f4").take(topology.corner_rings)
    return Tessellation(_revolved(profile[:, :3], topology), uvs, topology)


def polygon_mesh(
    kind: Kind, extent: Sequence[float], caps: bool = True, segments: int = SEGMENTS
) -> PolygonMesh:
    """One shape in its own space. Each cap is one n-gon."""
    if not kind.is_bounded:
        extent = (*extent[:2], unbounded_half_lengths(np.array([extent]))[0])
    points, _, topology = tessellate(kind, extent, caps, segments)
    return PolygonMesh(points, topology.face_sizes, topology.corners)


def triangulate(shapes: Shapes, segments: int = SEGMENTS) -> Triangulation:
    """One mesh of all the shapes. Each cap is a fan about its centre."""
    parts = [Triangulation(np.empty((0, 3), np.float32), np.empty((0, 3), "u4"), np.empty(0, "i4"))]
    vertex_count = 0
    for rows in _rows_by_topology(shapes):
        alike = shapes[rows]
        points, topology = _tessellate_alike(alike, segments)
        vertices = points @ alike.axes.transpose(0, 2, 1) + alike.center[:, None]
        triangles = _fan_triangles(topology)
        firsts = vertex_count + vertices.shape[1] * np.arange(len(rows), dtype=np.uint32)
        vertex_count += vertices.shape[1] * len(rows)
        parts.append(
            Triangulation(
                np.asarray(vertices.reshape(-1, 3), np.float32),
                (triangles + firsts[:, None, None]).reshape(-1, 3),
                rows.astype(np.int32).repeat(len(triangles)),
            )
        )
    return Triangulation._make(map(np.concatenate, zip(*parts, strict=True)))


def unbounded_half_lengths(extents: FloatArray) -> FloatArray:
    """How far the meshes of unbounded shapes reach along Z: as the extents say, or two radii."""
    return np.where(extents[:, 2] == 0, 2 * extents[:, 0], extents[:, 2])


def _rows_by_topology(shapes: Shapes) -> Sequence[IntArray]:
    has_balls = where_kind(shapes.codes, lambda kind: kind.has_balls)
    arcs = np.array([_top_arc(*extent) for extent in shapes.extents.tolist()]) * has_balls
    keys = np.vstack([shapes.codes, shapes.caps, shapes.extents[:, :2].T == 0, arcs])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order], prepend=-1).any(axis=0))
    return np.split(order, starts)[1:]


def _tessellate_alike(shapes: Shapes, segments: int) -> tuple[Float64Array, Topology]:
    """The (N, V, 3) points of shapes of one kind and taper. Rings with no radius collapse."""
    kind, extents = kind_of(int(shapes.codes[0])), np.asarray(shapes.extents, float)
    if not kind.is_round:
        return BOX_TOPOLOGY.unit_points * extents[:, None], BOX_TOPOLOGY
    if kind.has_balls:
        rings = _ball_rings(_top_arc(*extents[0]), segments, kind.has_ends)[:, :3, :3]
        radii = np.maximum(extents[:, :2], extents[:, 1::-1] - 2 * extents[:, 2:])
        extents = np.column_stack([radii, extents[:, 2]])
    else:
        is_capped = bool(shapes.caps[0]) and kind.is_bounded
        rings = _DISC_RINGS if is_capped else _DISC_RINGS[1:-1]
    if not kind.is_bounded:
        extents = np.column_stack([extents[:, :2], unbounded_half_lengths(extents)])
    profiles = np.einsum("rij,nj->nri", rings, extents)
    topology = lathe(tuple((profiles[0, :, 0] == 0).tolist()), segments, False, True)
    return _revolved(profiles, topology), topology


def _revolved(profile: Float64Array, topology: Topology) -> Float64Array:
    """From (..., rings, 3): each ring's radius twice, and its height."""
    return profile.take(topology.rings, axis=-2) * topology.unit_points


def _top_arc(radius: float, radius_top: float, half_length: float) -> float:
    """The angle from the pole of the top ball to where the wall meets it."""
    taper = radius - radius_top
    return acos(taper / (max(2 * half_length, abs(taper)) or 1.0))


# Each ring's radius, radius and height, as weights of the extent. The ends are the caps' centres.
_DISC_RINGS = np.zeros((4, 3, 3))
_DISC_RINGS[1, :2, 0], _DISC_RINGS[2, :2, 1], _DISC_RINGS[:, 2, 2] = 1, 1, (-1, -1, 1, 1)


@lru_cache(maxsize=16)
def _ball_rings(top_arc: float, segments: int, has_wall: bool) -> Float64Array:
    """As `_DISC_RINGS`, and then the length from the bottom pole. The meridian is a fourth size."""
    arcs = pi - top_arc, top_arc
    low, top = (max(ceil(arc * segments / (2 * pi) - RING_SLACK), 1) for arc in arcs)
    below = np.arange(low + has_wall) * (arcs[0] / low)
    above = np.arange(top, -1, -1) * (top_arc / top)
    rings = np.zeros((len(below) + len(above), 4, 4))
    for ball, angles, rows in ((0, below, rings[: len(below)]), (1, above, rings[len(below) :])):
        side = 2 * ball - 1
        rows[:, :2, ball] = np.sin(angles)[:, None]
        rows[:, 2, ball], rows[:, 2, 2] = side * np.cos(angles), side
        rows[:, 3, ball], rows[:, 3, 3] = -side * angles, ball
    return rings


def _fan_triangles(topology: Topology) -> UInt32Array:
    """(T, 3): each face as a fan from its first corner."""
    firsts = topology.face_starts.repeat(topology.face_sizes)
    lasts = np.flatnonzero(np.arange(len(firsts)) - firsts >= 2)
    return np.asarray(topology.corners[np.stack([firsts[lasts], lasts - 1, lasts], 1)], np.uint32)
