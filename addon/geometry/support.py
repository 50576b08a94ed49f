"""Support points of shapes. An unbounded shape counts as long as its extents say."""

import numpy as np

from ..kinds.kind import BALL, RECTANGLE
from .arrays import FloatArray
from .shapes import Shapes
from .traits import sections_of

CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T * 2.0 - 1.0


def support_points(shapes: Shapes, directions: FloatArray) -> FloatArray:
    """(N, D, 3): each shape's furthest point along each of (D, 3) world directions."""
    return _to_world(shapes, _local_support(shapes, directions @ shapes.axes))


def surface_samples(shapes: Shapes, directions: FloatArray) -> FloatArray:
    """As `support_points`, for directions in each shape's local space."""
    return _to_world(shapes, _local_support(shapes, directions[None]))


def end_centers(shapes: Shapes) -> FloatArray:
    """(N, 2, 3): the centres of the bottom and top caps, faces or balls."""
    return _to_world(shapes, shapes.extents[:, None] * np.array([(0, 0, -1), (0, 0, 1)]))


def _local_support(shapes: Shapes, directions: FloatArray) -> FloatArray:
    extents = shapes.extents[:, None]
    sections = sections_of(shapes.codes)[:, None, None]
    outward = directions * np.where(sections == BALL, 1.0, (1.0, 1.0, 0.0))
    length = np.linalg.norm(outward, axis=2, keepdims=True)
    outward /= np.where(length > 0, length, 1.0)
    radius, radius_top, half_length = extents[..., :1], extents[..., 1:2], extents[..., 2:]
    is_top = (radius_top - radius) * length + 2 * half_length * directions[..., 2:] > 0
    points = outward * np.where(is_top, radius_top, radius)
    points[..., 2:] += np.where(is_top, half_length, -half_length)
    return np.where(sections == RECTANGLE, np.sign(directions) * extents, points)


def _to_world(shapes: Shapes, local: FloatArray) -> FloatArray:
    return local @ shapes.axes.transpose(0, 2, 1) + shapes.center[:, None]
