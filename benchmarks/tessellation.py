"""Triangle meshes of the benchmarks' shapes, for the libraries that only trace triangles."""

from itertools import product
from typing import NamedTuple

import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon.geometry.arguments import Array

SEGMENTS = 32
# Rings from a ball's pole to its equator, as on Blender's default UV sphere.
DOME_RINGS = SEGMENTS // 4

BOX_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
BOX_QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


class Mesh(NamedTuple):
    vertices: Array  # (V, 3) float32
    triangles: Array  # (T, 3) uint32
    shape_index: Array  # (T,) the shape that each triangle is part of


def tessellate(shapes: ap.Shapes) -> Mesh:
    """One mesh of capped shapes. Capsules must not taper, and cones must come to a tip."""
    parts = []
    vertex_count = 0
    kinds = shapes.kind
    for kind in np.unique(kinds):
        indices = np.flatnonzero(kinds == kind)
        group = shapes[indices]
        local, triangles = _local_meshes(kind, group)
        vertices = local @ group.axes.transpose(0, 2, 1) + group.center[:, None]
        firsts = vertex_count + local.shape[1] * np.arange(len(group), dtype=np.uint32)
        vertex_count += local.shape[1] * len(group)
        parts.append(
            (
                vertices.astype(np.float32).reshape(-1, 3),
                (triangles.astype(np.uint32) + firsts[:, None, None]).reshape(-1, 3),
                indices.astype(np.int32).repeat(len(triangles)),
            )
        )
    return Mesh(*map(np.concatenate, zip(*parts, strict=True)))


def _local_meshes(kind: str, shapes: ap.Shapes) -> tuple[Array, Array]:
    """(N, V, 3) vertices, each in its shape's own frame, and the triangles that they share."""
    if kind == "BOX":
        return BOX_CORNERS * shapes.extents[:, None], _split(BOX_QUADS)
    radius, half_length = shapes.extents[:, :1], shapes.extents[:, 2:]
    if kind == "CYLINDER":
        return _lathe(radius * [1, 1], half_length * [-1, -1, 1, 1])
    if kind == "CONE":
        return _lathe(radius, half_length * [-1, -1, 1])
    dome = np.linspace(0.0, np.pi / 2, DOME_RINGS + 1)
    lower = dome if kind == "CAPSULE" else dome[1:]
    latitudes = np.concatenate([-lower[::-1], dome])
    ends = np.repeat([-1.0, 1.0], [len(lower), len(dome)])
    return _lathe(radius * np.cos(latitudes[1:-1]), radius * np.sin(latitudes) + half_length * ends)


def _lathe(radii: Array, heights: Array) -> tuple[Array, Array]:
    """Rings about Z between two poles. `heights` has the poles' first and last."""
    count, rings = radii.shape
    angles = np.arange(SEGMENTS) * (2 * np.pi / SEGMENTS)
    vertices = np.zeros((count, rings * SEGMENTS + 2, 3))
    vertices[:, :-2, 0] = (radii[..., None] * np.cos(angles)).reshape(count, -1)
    vertices[:, :-2, 1] = (radii[..., None] * np.sin(angles)).reshape(count, -1)
    vertices[:, :-2, 2] = heights[:, 1:-1].repeat(SEGMENTS, axis=1)
    vertices[:, -2:, 2] = heights[:, [0, -1]]

    here = np.arange(rings * SEGMENTS).reshape(rings, SEGMENTS)
    beside = np.roll(here, -1, axis=1)
    bottom, top = np.full(SEGMENTS, here.size), np.full(SEGMENTS, here.size + 1)
    walls = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=-1).reshape(-1, 4)
    fans = np.stack([bottom, beside[0], here[0], top, here[-1], beside[-1]], axis=-1)
    return vertices, np.concatenate([_split(walls), fans.reshape(-1, 3)])


def _split(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
