"""Meshes as (vertices, triangles), and plain NumPy answers for them."""

from itertools import product

import numpy as np

CUBE_QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def split(quads):
    return quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def cube(center=(0, 0, 0), size=2.0):
    return np.array(list(product((-0.5, 0.5), repeat=3))) * size + center, split(CUBE_QUADS)


def torus(center=(0, 0, 0), rings=12, sides=6):
    u, v = np.indices((rings, sides)) * 2 * np.pi / np.array([rings, sides])[:, None, None]
    reach = 2 + 0.8 * np.cos(v)
    vertices = np.stack([reach * np.cos(u), reach * np.sin(u), 0.8 * np.sin(v)], axis=-1)
    here = np.arange(rings * sides).reshape(rings, sides)
    quads = [np.roll(here, step, (0, 1)) for step in ((0, 0), (-1, 0), (-1, -1), (0, -1))]
    return vertices.reshape(-1, 3) + center, split(np.stack(quads, axis=-1))


def sheet(height=0.0, half_width=5.0):
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    return np.array(corners) * half_width + (0, 0, height), split(np.arange(4))


def crossing_distances(corners, origins, directions):
    """(rays, triangles), infinite for a miss, by solving each 3x3 system."""
    a, b, c = corners.transpose(1, 0, 2)
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    systems = np.stack(np.broadcast_arrays(b - a, c - a, -units[:, None]), axis=-1)
    u, v, t = np.moveaxis(np.linalg.solve(systems, (origins[:, None] - a)[..., None])[..., 0], 2, 0)
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0), t, np.inf)


def segment_distances(points, a, b):
    along = ((points - a) * (b - a)).sum(-1) / np.maximum(((b - a) ** 2).sum(-1), 1e-300)
    return np.linalg.norm(points - a - along.clip(0, 1)[..., None] * (b - a), axis=-1)


def mesh_distances(corners, points):
    """Signed by the solid angle that the mesh fills. An open one fills under half."""
    a, b, c = corners.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    systems = np.stack([b - a, c - a, normals], axis=-1)
    at = points[:, None]
    u, v, height = np.moveaxis(np.linalg.solve(systems, (at - a)[..., None])[..., 0], 2, 0)
    over = np.where((u >= 0) & (v >= 0) & (u + v <= 1), np.abs(height), np.inf)
    edges = [segment_distances(at, *ends) for ends in ((a, b), (b, c), (c, a))]
    x, y, z = ((p - at) / np.linalg.norm(p - at, axis=-1, keepdims=True) for p in (a, b, c))
    halves = np.arctan2((x * np.cross(y, z)).sum(-1), 1 + (x * y + y * z + z * x).sum(-1))
    is_inside = np.abs(halves.sum(axis=1)) > 1.5 * np.pi
    return np.min([over, *edges], axis=(0, 2)) * np.where(is_inside, -1, 1)
