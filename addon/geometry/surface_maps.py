"""Names the part of a shape that a surface point is on, and gives its UV as the stand-in has it."""

import numpy as np
from numpy.typing import NDArray

from ..kernels.span import HIGH_Z, LOW_X, LOW_Y, LOW_Z, WALL
from .arrays import Float64Array, FloatArray, Int64Array
from .shapes import Shapes
from .tessellation import unbounded_half_lengths
from .topology import BALL_START, DISC_RADIUS, LOW_DISC, TOP_DISC, WALL_START, box_uvs
from .traits import where_kind

# By the kernels' number for a face.
ROUND_PARTS = np.array(["SIDE", "BOTTOM", "TOP", "", "", "", ""])
BOX_PARTS = np.array(["", "NEG_Z", "POS_Z", "NEG_X", "POS_X", "NEG_Y", "POS_Y"])
# A normal that leans no further than this from a capsule's wall is on the wall. A GPU's is float32.
WALL_SLACK = 1e-6


def faces_at(shapes: Shapes, normals: FloatArray, slack: float = WALL_SLACK) -> Int64Array:
    """The face of each shape, as the kernels number them, with an outward normal in world space.

    A capsule's balls count as its ends.
    """
    local: Float64Array = np.einsum("nij,ni->nj", shapes.axes, normals)
    axis = np.abs(local).argmax(axis=1)
    is_high = local.max(axis=1) >= -local.min(axis=1)
    of_box = np.array([LOW_X, LOW_Y, LOW_Z])[axis] + is_high

    radius, radius_top, half_length = np.asarray(shapes.extents, float).T
    rise = np.arctan2(local[:, 2], np.hypot(local[:, 0], local[:, 1]))
    wall = np.arctan2(radius - radius_top, 2 * half_length)
    is_cap = np.pi / 2 - np.abs(rise) <= np.abs(rise - wall)
    is_cap &= shapes.caps & (np.where(rise > 0, radius_top > 0, radius > 0))
    past_wall = rise - (np.pi / 2 - _top_arcs(shapes.extents))
    has_balls = where_kind(shapes.codes, lambda kind: kind.has_balls)
    is_end = np.where(has_balls, np.abs(past_wall) > slack, is_cap)
    is_end &= where_kind(shapes.codes, lambda kind: kind.has_ends)
    is_top = np.asarray(np.where(has_balls, past_wall, rise)) > 0
    of_round = np.where(is_end, LOW_Z + is_top, WALL)
    return np.where(where_kind(shapes.codes, lambda kind: kind.is_round), of_round, of_box)


def part_names(shapes: Shapes, faces: Int64Array) -> NDArray[np.str_]:
    is_round = where_kind(shapes.codes, lambda kind: kind.is_round)
    return np.where(is_round, ROUND_PARTS[faces], BOX_PARTS[faces])


def uvs_at(shapes: Shapes, faces: Int64Array, points: FloatArray) -> Float64Array:
    """(N, 2), for a point in world space on a face of each shape."""
    offsets = (points - shapes.center)[:, :, None]
    local = np.linalg.solve(np.asarray(shapes.axes, float), offsets)[:, :, 0]
    extents = np.array(shapes.extents, float)
    is_endless = where_kind(shapes.codes, lambda kind: not kind.is_bounded)
    extents[is_endless, 2] = unbounded_half_lengths(extents[is_endless])
    has_balls = where_kind(shapes.codes, lambda kind: kind.has_balls)
    is_round = where_kind(shapes.codes, lambda kind: kind.is_round)
    uvs = np.empty((len(shapes), 2))
    for rows, mapped in (
        (has_balls, _on_balls),
        (is_round & ~has_balls, _on_discs),
        (~is_round, _on_box),
    ):
        uvs[rows] = mapped(local[rows], extents[rows], faces[rows])
    return uvs


def _on_box(local: Float64Array, extents: Float64Array, faces: Int64Array) -> Float64Array:
    sides = np.array([0, 0, 2, 4, 5, 1, 3])[faces]  # in the order of `box_uvs`
    return np.asarray(box_uvs(*_share(local, extents).clip(-1, 1).T)[sides, np.arange(len(sides))])


def _on_discs(local: Float64Array, extents: Float64Array, faces: Int64Array) -> Float64Array:
    radius, radius_top, half_length = extents.T
    # The wall of a pointed cone takes the disc of the end that it lacks.
    is_pointed = (radius == 0) | (radius_top == 0)
    is_top = np.where(faces == WALL, radius_top == 0, faces == HIGH_Z)
    rim = np.where(is_pointed, np.maximum(radius, radius_top), np.where(is_top, radius_top, radius))
    on_disc = DISC_RADIUS * _share(local[:, :2], rim[:, None])
    on_disc += np.where(is_top[:, None], TOP_DISC, LOW_DISC)
    on_wall = _turns(local, WALL_START), 0.75 + 0.25 * _share(local[:, 2], half_length)
    return np.where((is_pointed | (faces != WALL))[:, None], on_disc, np.stack(on_wall, axis=1))


def _on_balls(local: Float64Array, extents: Float64Array, _faces: Int64Array) -> Float64Array:
    """V is the share of the length from pole to pole: over one ball, the wall and the other."""
    arc, span, half_length = _top_arcs(extents), 2 * extents[:, 2], extents[:, 2]
    radius, radius_top = np.maximum(extents[:, :2], extents[:, 1::-1] - span[:, None]).T
    across, z = np.hypot(local[:, 0], local[:, 1]), local[:, 2]
    wall = span * np.sin(arc)
    along = (
        radius * np.minimum(np.arctan2(across, -half_length - z), np.pi - arc)
        + np.clip((z + half_length) * np.sin(arc) - across * np.cos(arc), 0, wall)
        + radius_top * np.maximum(arc - np.arctan2(across, z - half_length), 0)
    )
    meridian = arc * radius_top + (np.pi - arc) * radius + wall
    return np.stack([_turns(local, BALL_START), _share(along, meridian)], axis=1)


def _top_arcs(extents: FloatArray) -> Float64Array:
    """The angle from the pole of each top ball to where the wall meets it."""
    radius, radius_top, half_length = np.asarray(extents, float).T
    taper = radius - radius_top
    return np.asarray(np.arccos(_share(taper, np.maximum(2 * half_length, np.abs(taper)))))


def _turns(local: Float64Array, start: float) -> Float64Array:
    return np.asarray((np.arctan2(local[:, 1], local[:, 0]) / (2 * np.pi) + start) % 1.0)


def _share(part: Float64Array, whole: Float64Array) -> Float64Array:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
