"""The faces, edges and UV layouts that tessellated shapes share, whatever their sizes.

The vertex order is that of Geometry Nodes' mesh primitives, and the UVs are those of Add > Mesh.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from .arrays import BoolArray, Float32Array, Float64Array, Int32Array, IntArray

# The middle and the radius of the UV discs of the bottom and the top.
LOW_DISC, TOP_DISC, DISC_RADIUS = (0.75, 0.25), (0.25, 0.25), 0.24
# The U at +X. A ball's seam is at -X, and a wall's at +Y.
BALL_START, WALL_START = 0.5, 0.75
# A face that is centred on the seam, but for rounding, goes to U = 0.
SEAM_SLACK = 5e-5


@dataclass(frozen=True, eq=False)
class Topology:
    unit_points: Float64Array  # (V, 3): a box's corners, or each vertex's direction from the axis
    rings: IntArray  # (V,) counted from the bottom
    face_sizes: Int32Array
    corners: Int32Array  # the vertices of each face in turn, anticlockwise from outside
    is_flat: BoolArray  # (F,)
    uvs: Float32Array  # (C, 2). A ball's V depends on its sizes, and is left at zero

    @cached_property
    def face_starts(self) -> Int32Array:
        return np.cumsum(self.face_sizes, dtype=np.int32) - self.face_sizes

    @cached_property
    def corner_rings(self) -> IntArray:
        return self.rings[self.corners]

    @cached_property
    def edges(self) -> tuple[Int32Array, Int32Array]:
        """The (E, 2) vertices of the edges, and the edge that leaves each corner."""
        ends = np.stack([self.corners, self.corners[self._stepped(1, 1)]]).astype(np.int64)
        keys = ends.min(axis=0) * len(self.rings) + ends.max(axis=0)
        _, firsts, corner_edges = np.unique(keys, return_index=True, return_inverse=True)
        return np.ascontiguousarray(ends.T[firsts], np.int32), corner_edges.astype(np.int32)

    @cached_property
    def flipped(self) -> IntArray:
        """The order of the corners once Blender has flipped every face."""
        return self._stepped(0, -1)

    def _stepped(self, first: int, step: int) -> IntArray:
        starts, sizes = (a.repeat(self.face_sizes) for a in (self.face_starts, self.face_sizes))
        return np.asarray(starts + (first + step * (np.arange(len(starts)) - starts)) % sizes)


def box_uvs(x: Float64Array, y: Float64Array, z: Float64Array) -> Float64Array:
    """(6, ..., 2): the UVs that points from -1 to 1 would have on -Z, -Y, +Z, +Y, -X and +X."""
    # An unfolded cross, in eighths.
    u = [2 + x, 4 + z, 6 - x, 4 + z, 4 + z, 4 + z]
    v = [5 - y, 7 - x, 5 - y, 3 + x, 1 + y, 5 - y]
    return np.stack([u, v], axis=-1) / 8


def _box() -> Topology:
    points = np.indices((2, 2, 2)).reshape(3, -1)[::-1] * 2.0 - 1.0
    faces = [(0, 2, 3, 1), (0, 1, 5, 4), (4, 5, 7, 6), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    uvs = box_uvs(*points[:, faces])[range(6), range(6)].reshape(-1, 2)
    corners, sizes = np.array(faces, np.int32).ravel(), np.full(6, 4, np.int32)
    return Topology(points.T, np.arange(8) // 4, sizes, corners, np.ones(6, bool), uvs.astype("f4"))


BOX_TOPOLOGY = _box()


@lru_cache(maxsize=16)
def lathe(is_pole: tuple[bool, ...], segments: int, is_capped: bool, is_ball: bool) -> Topology:
    """A surface of revolution, with a flag for each ring from the bottom up."""
    count = len(is_pole)
    # The UV Sphere node's rings end at +X, and the Cone node's start there.
    grid = np.roll(np.arange(count * segments).reshape(count, segments)[::-1], is_ball, axis=1)
    grid = np.where(np.array(is_pole)[:, None], grid[:, :1], grid)
    following = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], following[:-1], following[1:], grid[1:]], axis=2).reshape(-1, 4)
    is_corner = quads != np.roll(quads, -1, axis=1)  # A quad at a pole is a triangle.
    is_corner[is_corner.sum(axis=1) < 3] = False
    wall_sizes = is_corner.sum(axis=1)[is_corner.any(axis=1)]
    ends = ((grid[0, ::-1], is_pole[0]), (grid[-1], is_pole[-1]))
    caps = [ring for ring, is_tip in ends if is_capped and not is_tip]
    used, corners = np.unique(np.concatenate([quads[is_corner], *caps]), return_inverse=True)
    rings, angles = (
        count - 1 - used // segments,
        (used + is_ball) % segments * (2 * np.pi / segments),
    )
    directions = np.array([np.cos(angles), np.sin(angles), np.ones(len(used))])

    at_pole, corner_rings = np.array(is_pole)[rings[corners]], rings[corners]
    uvs = DISC_RADIUS * directions[:2, corners].T * ~at_pole[:, None]
    uvs += np.where(corner_rings[:, None] == 0, LOW_DISC, TOP_DISC)
    wall = slice(wall_sizes.sum())
    if is_ball or not any(is_pole):
        column, side = np.nonzero(is_corner)
        middle = (column % segments + 0.5) / segments + (WALL_START, BALL_START)[is_ball]
        middle -= np.floor(middle + SEAM_SLACK)
        uvs[wall, 0] = middle + np.array([-0.5, 0.5, 0.5, -0.5])[side] / segments * ~at_pole[wall]
        uvs[wall, 1] = 0.0 if is_ball else 0.5 + 0.5 * corner_rings[wall]
    else:  # The wall of a pointed cone takes the disc of the end that it lacks.
        uvs[wall] = DISC_RADIUS * directions[:2, corners[wall]].T * ~at_pole[wall, None]
        uvs[wall] += LOW_DISC if is_pole[0] else TOP_DISC

    sizes = np.array([*wall_sizes, *[segments] * len(caps)], np.int32)
    is_flat = np.arange(len(sizes)) >= len(wall_sizes)
    return Topology(
        directions.T.copy(), rings, sizes, corners.astype("i4"), is_flat, uvs.astype("f4")
    )
