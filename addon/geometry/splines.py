"""Cuts Blender's curves into straight segments."""

import numpy as np

from .arrays import BoolArray, Float32Array, Int64Array, IntArray

# Blender's numbers for the types of curve.
CATMULL_ROM, POLY, BEZIER, NURBS = range(4)
# The segments in each span of a curve that is not a poly curve.
PIECES = 4
_T = np.linspace(0, 1, PIECES + 1, dtype=np.float32)[:, None]
BERNSTEIN = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


def segments_of(
    balls: Float32Array,
    offsets: IntArray,
    types: IntArray,
    is_cyclic: BoolArray,
    handles: list[Float32Array],
) -> tuple[Float32Array, Float32Array, Int64Array]:
    """The first and the last ball of each segment, and its curve. A ball is a centre and a radius.

    A NURBS curve is taken to be a uniform cubic that reaches its end points.
    """
    counts = np.diff(offsets)
    spans = counts - 1 + (is_cyclic & (counts > 1))
    curves = np.arange(len(counts)).repeat(spans.clip(0))
    place = np.arange(len(curves)) - (spans.clip(0).cumsum() - spans.clip(0))[curves]
    steps, count = place + np.arange(-1, 3)[:, None], counts[curves]
    rows = offsets[curves] + np.where(is_cyclic[curves], steps % count, steps.clip(0, count - 1))
    sorts = types[curves]
    is_straight = sorts == POLY
    firsts, lasts = balls[rows[1:3, is_straight]]
    numbers = curves[is_straight]

    # Each curved span as a Bézier curve.
    rows, steps = rows[:, ~is_straight], steps[:, ~is_straight]
    sorts, curves = sorts[~is_straight], curves[~is_straight]
    before, start, end, after = balls[rows]
    control = np.stack([start, start + (end - before) / 6, end - (after - start) / 6, end])
    thirds = np.stack([2 * start + end, start + 2 * end]) / 3
    control[1:3, sorts != CATMULL_ROM] = thirds[:, sorts != CATMULL_ROM]
    is_bezier = sorts == BEZIER
    control[1, is_bezier, :3] = handles[1][rows[1, is_bezier]]
    control[2, is_bezier, :3] = handles[0][rows[2, is_bezier]]
    for side, outer, own, inner in ((0, before, start, end), (3, after, end, start)):
        has_neighbour = is_cyclic[curves] | (steps[side] >= 0) & (steps[side] < counts[curves])
        is_smoothed = (sorts == NURBS) & has_neighbour
        control[side, is_smoothed] = ((outer + 4 * own + inner) / 6)[is_smoothed]
    points = np.einsum("tc,cnd->ntd", BERNSTEIN, control)
    points[..., 3] = points[..., 3].clip(0)
    return (
        np.concatenate([firsts, points[:, :-1].reshape(-1, 4)]),
        np.concatenate([lasts, points[:, 1:].reshape(-1, 4)]),
        np.concatenate([numbers, curves.repeat(PIECES)]),
    )
