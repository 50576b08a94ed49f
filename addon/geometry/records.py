"""The flat form of shapes that the CPU's queries and the GPU's shaders both read."""

from collections.abc import Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from ..kernels.shape import OPEN_ENDS, PlacedShape
from ..kernels.vector import Basis, Vec3
from ..kinds.kind import BALL, RECTANGLE
from .arrays import BoolArray, Float64Array, FloatArray, Scalar, UInt8Array
from .limits import MAX_MAGNITUDE
from .shapes import Shapes
from .traits import sections_of, where_kind

# A record is four groups of four numbers: two cache lines as float64, four texels as float32.
#   row x of the basis, centre x | row y, centre y | row z, centre z | extent, kind + OPEN_ENDS
# A triangle's is:  first corner, 0 | second corner, 0 | third corner, 0 | unit normal, TRIANGLE
# An instance's:    its matrix's first three rows | reference, first index, 0, TRIANGLE
RECORD_SIZE = 16

# Axes that span less of the volume that their lengths allow lose digits in Cramer's rule.
WELL_SPREAD = 1e-2
# An axis shorter than this has an inverse whose square overflows, so it counts as zero.
SHORTEST_AXIS = 1e-30
# How far the AABB of an unbounded shape reaches.
ENDLESS = 1e3 * MAX_MAGNITUDE
# Shapes are worked on this many at a time, which keeps NumPy's temporaries in the cache.
ROW_CHUNK = 8192
HUGE_PAGE = 2**21


def stored_codes(codes: UInt8Array, caps: BoolArray) -> UInt8Array:
    return codes + np.uint8(OPEN_ENDS) * ~caps


def pack_records(shapes: Shapes, spare: int = 0) -> tuple[Float64Array, BoolArray]:
    """(N + spare, 4, 4) records, and a mask of the shapes that can be hit, not being singular."""
    records = aligned_empty((len(shapes) + spare, 4, 4), np.float64)
    is_regular = np.empty(len(shapes), bool)
    for chunk, part in _in_chunks(shapes):
        records[chunk, :3, :3], is_regular[chunk] = inverse_axes(part.axes)
        records[chunk, :3, 3] = part.center
        records[chunk, 3, :3] = part.extents
        records[chunk, 3, 3] = stored_codes(part.codes, part.caps)
    return records, is_regular


def read_record(records: Float64Array, index: int) -> PlacedShape:
    start = index * RECORD_SIZE
    code = int(records[start + 15])
    basis, center = affine_at(records, start)
    return PlacedShape(
        basis,
        center,
        vector_at(records, start + 12),
        code & (OPEN_ENDS - 1),
        code < OPEN_ENDS,
    )


def affine_at(table: Float64Array, start: int) -> tuple[Basis, Vec3]:
    """Three rows of four, as their first three columns and their last."""
    return (
        Basis(vector_at(table, start), vector_at(table, start + 4), vector_at(table, start + 8)),
        Vec3(table[start + 3], table[start + 7], table[start + 11]),
    )


def put_affine(table: Float64Array, start: int, basis: Basis, last: Vec3) -> None:
    put_vector(table, start, basis.row_x)
    put_vector(table, start + 4, basis.row_y)
    put_vector(table, start + 8, basis.row_z)
    table[start + 3], table[start + 7], table[start + 11] = last.x, last.y, last.z


def vector_at(table: Float64Array, start: int) -> Vec3:
    return Vec3(table[start], table[start + 1], table[start + 2])


def put_vector(table: Float64Array, start: int, v: Vec3) -> None:
    table[start], table[start + 1], table[start + 2] = v.x, v.y, v.z


def inverse_axes(axes: FloatArray) -> tuple[FloatArray, BoolArray]:
    """The inverse of each 3x3 matrix, and a mask of those that have one."""
    columns = np.ascontiguousarray(axes.transpose(2, 1, 0))
    lengths = np.sqrt(np.einsum("ijn,ijn->in", columns, columns))
    inverse = np.empty_like(columns)
    for row in range(3):
        a, b = columns[row - 2], columns[row - 1]
        for part in range(3):
            inverse[row, part] = a[part - 2] * b[part - 1] - a[part - 1] * b[part - 2]
    volume = np.einsum("jn,jn->n", columns[0], inverse[0])
    has_length = lengths.min(axis=0) >= SHORTEST_AXIS
    is_regular = has_length & (np.abs(volume) > WELL_SPREAD * lengths.prod(axis=0))
    inverse /= np.where(is_regular, volume, 1.0)
    inverse = inverse.transpose(2, 0, 1)

    skewed = np.flatnonzero(has_length & ~is_regular)
    if len(skewed):
        skewed = skewed[np.linalg.matrix_rank(axes[skewed] / lengths.T[skewed, None]) == 3]
        inverse[skewed], is_regular[skewed] = np.linalg.inv(axes[skewed]), True
    return inverse, is_regular


def bounds(shapes: Shapes) -> tuple[Float64Array, Float64Array]:
    """The low and high corners, each (3, N), of the tightest AABBs."""
    low, high = np.empty((2, 3, len(shapes)))
    for chunk, part in _in_chunks(shapes):
        low[:, chunk], high[:, chunk] = _corners(part)
    return low, high


def _in_chunks(shapes: Shapes) -> Iterator[tuple[slice, Shapes]]:
    for start in range(0, len(shapes), ROW_CHUNK):
        chunk = slice(start, min(start + ROW_CHUNK, len(shapes)))
        part = shapes[chunk]
        # A set's shapes stay in Blender's float32, to save memory.
        extents, center, axes = (
            np.asarray(c, float) for c in (part.extents, part.center, part.axes)
        )
        yield chunk, Shapes(part.codes, extents, part.caps, center, axes)


def _corners(shapes: Shapes) -> tuple[Float64Array, Float64Array]:
    x, y, z = np.ascontiguousarray(shapes.axes.transpose(2, 1, 0))
    radius, radius_top, half_length = np.ascontiguousarray(shapes.extents.T)
    sections = sections_of(shapes.codes)
    # Each shape is the hull of its two ends: balls, discs or rectangles.
    spread = np.sqrt(x * x + y * y + z * z * (sections == BALL))
    bottom, top = spread * radius, spread * radius_top
    has_corners = sections == RECTANGLE
    if has_corners.any():
        rectangle = np.abs(x) * radius + np.abs(y) * radius_top
        bottom, top = (
            np.where(has_corners, rectangle, bottom),
            np.where(has_corners, rectangle, top),
        )
    rise = z * half_length
    is_endless = where_kind(shapes.codes, lambda kind: not kind.is_bounded)
    rise[:, is_endless] = np.sign(z[:, is_endless]) * ENDLESS
    center = shapes.center.T
    low = center - np.maximum(bottom + rise, top - rise)
    high = center + np.maximum(bottom - rise, top + rise)
    return low, high


def aligned_empty(shape: tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    """An array that starts on a cache line, so that no record or node straddles an extra one.

    A large one covers whole huge pages, which NumPy asks the system for.
    """
    size = prod(shape) * np.dtype(dtype).itemsize
    line = HUGE_PAGE if size >= 2 * HUGE_PAGE else 64
    raw = np.empty(size + 2 * line, np.uint8)
    start = -raw.ctypes.data % line
    return raw[start : start + size].view(dtype).reshape(shape)


def aligned_copy(array: NDArray[Scalar]) -> NDArray[Scalar]:
    copy = aligned_empty(array.shape, array.dtype.type)
    copy[...] = array
    return copy
