"""Reads what a base mesh says of its shape, and finds where its vertices have put that."""

from typing import NamedTuple

import numpy as np
from bpy.types import Mesh

from ...geometry.affine_fit import ROUNDING, fit_affine, moved, simplest_placement
from ...geometry.arrays import Float32Array, Float64Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.tessellation import Tessellation, tessellate
from ...kinds.table import KINDS
from ..bulk import point_attribute, read_attribute, read_or_zeros, read_values, read_vectors
from ..objects import stored_format as stored
from ..objects.inputs import ShapeSpec
from ..objects.parameters import MAX_SEGMENTS, MIN_SEGMENTS

IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False
_UNPLACED = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]


class Baked(NamedTuple):
    """What a base mesh's description holds."""

    spec: ShapeSpec
    placement: Float64Array = IDENTITY  # 4x4, from the shape's own space to the object's
    key: int = 0
    has_texture_lock: bool = False

    @property
    def is_mirrored(self) -> bool:
        return self.placement is not IDENTITY and bool(np.linalg.det(self.placement) < 0)

    def tessellation(self) -> Tessellation:
        kind, extent, is_open, segments = self.spec
        return tessellate(kind, extent, not is_open, segments)


class BaseMesh(NamedTuple):
    """A mesh whose vertices are an affine image of a baked shape's."""

    baked: Baked
    now: Baked  # `baked` itself, or that with the placement that the vertices have now
    is_shuffled: bool


def read_base(mesh: Mesh, may_be_shuffled: bool = False) -> BaseMesh | None:
    """None if the mesh was edited, joined or never baked."""
    rows, local = (read_vectors(mesh, n) for n in (stored.BAKED_DESCRIPTION, stored.BAKED_POSITION))
    positions = read_vectors(mesh, "position")
    if rows is None or local is None or positions is None:
        return None
    is_shuffled = False
    if may_be_shuffled:
        index = read_or_zeros(mesh, stored.BAKED_INDEX, "INT")
        is_shuffled = bool((index[1:] <= index[:-1]).any())
        rows = rows[np.argsort(index)] if is_shuffled else rows
    baked = baked_of(rows)
    if baked is None or rows[stored.COUNTS_ROW, :2].tolist() != [len(rows), len(mesh.loops)]:
        return None
    now = placed_by(baked, local, positions)
    return BaseMesh(baked, now, is_shuffled) if now else None


def placed_by(baked: Baked, local: Float32Array, positions: Float32Array) -> Baked | None:
    """The shape with the placement that its vertices have, unless they are no affine image."""
    if baked.placement is IDENTITY and local.tobytes() == positions.tobytes():
        return baked
    if not (np.abs([local, positions]) <= 4 * MAX_MAGNITUDE).all():
        return None
    expected = moved(baked.placement, local)
    if np.abs(expected - positions).max() <= 0.5 * ROUNDING * np.abs(expected).max():
        return baked
    (change,), (is_close,) = fit_affine(expected[np.newaxis], positions[np.newaxis])
    if not is_close:
        return None
    placement = simplest_placement(change @ baked.placement, baked.placement, local, positions)
    return baked._replace(placement=placement)


def has_joined_parts(mesh: Mesh) -> bool:
    """Whether there are loose parts, with more vertices than one shape's can account for."""
    attribute = point_attribute(mesh, stored.BAKED_INDEX, "INT")
    if attribute is None or len(np.unique(read_attribute(attribute))) == len(mesh.vertices):
        return False
    edges, roots = read_values(mesh.edges, "vertices", np.int32, 2), np.arange(len(mesh.vertices))
    # Connected components, by hooking and pointer jumping (Shiloach-Vishkin).
    while np.ptp(ends := roots[edges], axis=1).any():
        np.minimum.at(roots, ends.max(axis=1), ends.min(axis=1))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return bool(roots.any())


def is_foreign_part(mesh: Mesh) -> bool:
    """Whether it is ordinary geometry that was joined to a primitive, and separated again."""
    attribute = point_attribute(mesh, stored.BAKED_INDEX, "INT")
    return bool(attribute and mesh.polygons and not read_attribute(attribute).any())


def baked_of(rows: Float32Array) -> Baked | None:
    """From the rows of a description, unless they are no shape's."""
    if len(rows) < stored.DESCRIPTION_ROWS:
        return None
    header, extent, *columns, counts, state = rows[: stored.DESCRIPTION_ROWS].tolist()
    version, code, segments = header
    if version != stored.FORMAT_VERSION or code not in range(len(KINDS)):
        return None
    kind, most = KINDS[int(code)], MAX_SEGMENTS * stored.OPEN_REFINEMENT
    if not all(0 <= part <= 2 * MAX_MAGNITUDE for part in (*extent, *state)):
        return None
    if kind.is_round and not MIN_SEGMENTS <= segments <= most:
        return None
    placement = IDENTITY if columns == _UNPLACED else placement_of(rows)
    if placement is not IDENTITY and not np.isfinite(placement).all():
        return None
    spec = ShapeSpec(kind, tuple(extent), bool(counts[2]), int(segments) if kind.is_round else 0)
    return Baked(spec, placement, int(state[1]), bool(state[2]))


def placement_of(rows: Float32Array) -> Float64Array:
    columns = np.column_stack([rows[stored.AXES_ROWS].T, rows[stored.CENTER_ROW]])
    return np.vstack([columns, IDENTITY[3]])


def description_rows(baked: Baked, vertex_count: int, corner_count: int) -> Float32Array:
    """The inverse of `baked_of`, with a row for every vertex."""
    (kind, extent, is_open, segments), placement, key, has_texture_lock = baked
    columns = _UNPLACED if placement is IDENTITY else np.roll(placement[:3].T, 1, axis=0)
    rows = np.zeros((vertex_count, 3), np.float32)
    rows[: stored.DESCRIPTION_ROWS] = [
        (stored.FORMAT_VERSION, kind.code, segments),
        extent,
        *columns,
        (vertex_count, corner_count, is_open),
        (0, key, has_texture_lock),
    ]
    return rows
