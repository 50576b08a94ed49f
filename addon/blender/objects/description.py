"""Reads shapes back from the evaluated mesh that stands in for them."""

import numpy as np
from bpy.types import Mesh, Object

from ...geometry.affine_fit import fit_affine
from ...geometry.arrays import Float32Array
from ...kernels.shape import OPEN_ENDS
from ..bulk import read_attribute, read_vectors
from ..typed import mesh_data, original
from . import stored_format as stored


def describe(mesh: Mesh) -> Float32Array | None:
    """(K, DESCRIPTION_ROWS, 3): the shapes of a stand-in, or of K affine copies of one.

    None for any other mesh. Each kind has OPEN_ENDS added if it has no caps.
    """
    rows = read_vectors(mesh, stored.DESCRIPTION_ATTRIBUTE)
    if rows is None or len(rows) < stored.DESCRIPTION_ROWS:
        return None
    description = rows[np.newaxis, : stored.DESCRIPTION_ROWS].copy()
    (version, code, _), *_, (vertex_count, corner_count, is_open), _ = description[0].tolist()
    if version == stored.FORMAT_VERSION:
        is_known = 0 <= code < OPEN_ENDS
        description[0, stored.HEADER_ROW, 1] = code + OPEN_ENDS * is_open if is_known else -1
    elif version == 1:  # A linked file cannot be migrated.
        description[0, stored.STATE_ROW] = 0
    else:
        return None
    made, now = read_vectors(mesh, stored.POSITION_ATTRIBUTE), read_vectors(mesh, "position")
    if made is None or now is None or not corner_count > 0:
        return None
    is_whole = (len(rows), len(mesh.loops)) == (vertex_count, corner_count)
    if is_whole and made.tobytes() == now.tobytes():
        return description
    count, left_over = divmod(len(mesh.loops), corner_count)
    if left_over or not vertex_count <= len(rows) <= count * vertex_count:
        return None
    return _copies(mesh, description[0], made, now, int(count))


def describe_object(evaluated: Object) -> Float32Array | None:
    """As `describe`, but a stand-in whose modifier is off or applied is an ordinary mesh."""
    modifier = stored.our_modifier(evaluated) if evaluated.type == "MESH" else None
    if modifier is None or stored.group_format(modifier.node_group) > stored.FORMAT_VERSION:
        return None
    if not mesh_data(original(evaluated)).is_editmode:
        return describe(mesh_data(evaluated))
    # In Edit Mode, `data` answers for the mesh that is being edited.
    description = describe(evaluated.to_mesh())
    evaluated.to_mesh_clear()
    return description


def _copies(
    mesh: Mesh, description: Float32Array, made: Float32Array, now: Float32Array, count: int
) -> Float32Array | None:
    """Each copy is a run of face corners, since Mirror merges the vertices that two share."""
    corners = read_attribute(mesh.attributes[".corner_vert"], np.int32).reshape(count, -1)
    is_used = np.zeros(len(made), bool)
    is_used[corners] = True
    # A mesh that was subdivided can have the corners of several, but not the same ones in each.
    checksums = made.view(np.uint32).sum(axis=1, dtype=np.uint32)[corners].sum(axis=1)
    vertex_count = description[stored.COUNTS_ROW, 0]
    if not (is_used.all() and corners[0].max() < vertex_count and np.ptp(checksums) == 0):
        return None
    if not (np.isfinite(made).all() and np.isfinite(now).all() and np.isfinite(description).all()):
        return None
    ordered = np.sort(corners, axis=1)
    is_first = np.diff(ordered, axis=1, prepend=-1) != 0
    if (is_first.sum(axis=1) != vertex_count).any():
        return None
    vertices = ordered[is_first].reshape(count, -1)
    matrices, is_close = fit_affine(made[vertices], now[vertices])

    # A copy that faces inward is a hollow, such as Solidify makes.
    a, b, c = (now[corners[:, :3]] - now[vertices].mean(axis=1, keepdims=True)).swapaxes(0, 1)
    is_outward = np.einsum("ni,ni->n", np.cross(b - a, c - a), a) >= 0
    has_volume = description[stored.EXTENT_ROW].any()
    if not is_close.all() or (has_volume and count > 1 and np.ptp(is_outward.view(np.uint8))):
        return None
    copies = np.tile(description, (count, 1, 1))
    linear = matrices[:, :3, :3].swapaxes(1, 2)
    copies[:, stored.CENTER_ROW] = description[stored.CENTER_ROW] @ linear + matrices[:, :3, 3]
    copies[:, stored.AXES_ROWS] = description[stored.AXES_ROWS] @ linear
    return copies
