"""Reads the elements of a set from a mesh."""

from typing import Any, NamedTuple

import numpy as np

from ...geometry.arguments import Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import ColoredShapes, Shapes
from ...kernels.shape import INFINITE_CYLINDER, OPEN_ENDS, SPHERE
from ..kind_codes import KNOWN_CODES
from . import attributes, layout


class Frames(NamedTuple):
    rows: Array | slice  # of the vertices that are elements
    element_count: int
    ends: Array  # for each frame, how many elements come before it
    axes: Array  # (frames, 3, 3) whose rows are what has become of X, Y and Z


def read_frames(mesh: Any, position: Array) -> Frames:
    reach = attributes.read_or_zeros(mesh, layout.REACH, "FLOAT")
    marked = np.flatnonzero(reach > 0)
    count = len(position) - len(marked)
    is_at_end = not len(marked) or marked[0] == count
    rows = slice(count) if is_at_end else np.flatnonzero(~(reach > 0))
    # Frames that have lost a vertex cannot be told apart, so none counts.
    frames = marked[: 0 if len(marked) % layout.FRAME_SIZE else None].reshape(-1, layout.FRAME_SIZE)
    spans = position[frames[:, 0:6:2]] - position[frames[:, 1:6:2]]
    ends = frames[:, 0] - layout.FRAME_SIZE * np.arange(len(frames))
    return Frames(rows, count, ends, spans / (2 * reach[frames[:, :1, np.newaxis]]))


def read_elements(mesh: Any) -> ColoredShapes:
    """In the object's space and Blender's float32.

    An element with a bad value is made singular, so that it is neither drawn nor hit.
    """
    position = attributes.read_or_zeros(mesh, "position", "FLOAT_VECTOR")
    frames = read_frames(mesh, position)
    rows = frames.rows
    axes = np.zeros((3, *position.shape), np.float32)
    for name, axis in zip(layout.AXES, axes, strict=True):
        attributes.read_or_zeros(mesh, name, "FLOAT_VECTOR", axis)
    center, axes = position[rows], axes[:, rows]
    _apply_frames(axes, frames)
    code = attributes.read_or_zeros(mesh, layout.KIND, "INT")[rows]
    extent = attributes.read_or_zeros(mesh, layout.EXTENT, "FLOAT_VECTOR")[rows]
    code = _drop_unsound(center, code, extent, axes)
    for kind, has_length in ((SPHERE, False), (INFINITE_CYLINDER, True)):
        if (members := code == kind).any():
            np.copyto(extent[:, 1], extent[:, 0], where=members)
            np.copyto(extent[:, 2], 0.0, where=members & (not has_length))
    colors = attributes.find(mesh, layout.COLOR, "FLOAT_COLOR", "BYTE_COLOR")
    color = attributes.read(colors)[rows] if colors else np.empty((0, 4), np.float32)
    shapes = Shapes(code % OPEN_ENDS, extent, code < OPEN_ENDS, center, axes.transpose(1, 2, 0))
    return ColoredShapes(shapes, color)


def read_selected(mesh: Any) -> Array:
    """A flag for each element."""
    is_marker = attributes.read_or_zeros(mesh, layout.REACH, "FLOAT") > 0
    return attributes.read_or_zeros(mesh, layout.SELECTED, "BOOLEAN")[~is_marker]


def _apply_frames(axes: Array, frames: Frames) -> None:
    starts = np.concatenate([[0], frames.ends[:-1]]).astype(int)
    with np.errstate(invalid="ignore", over="ignore"):
        for number in np.flatnonzero((frames.axes != np.eye(3)).any(axis=(1, 2))):
            run = axes[:, starts[number] : frames.ends[number]]
            run[...] = run @ frames.axes[number]


def _drop_unsound(center: Array, code: Array, extent: Array, axes: Array) -> Array:
    """Zeroes the rows with a bad value. Returns the codes as bytes."""
    is_sound = np.isin(code, KNOWN_CODES, kind="table")
    limited = [(center, -MAX_MAGNITUDE), (extent, 0.0), *((axis, -MAX_MAGNITUDE) for axis in axes)]
    for values, least in limited:
        if not (values.min(initial=0) >= least and values.max(initial=0) <= MAX_MAGNITUDE):
            is_sound &= ((values >= least) & (values <= MAX_MAGNITUDE)).all(axis=1)
    if not is_sound.all():
        for values in (center, code, extent, *axes):
            values[~is_sound] = 0
    return code.astype(np.uint8)
