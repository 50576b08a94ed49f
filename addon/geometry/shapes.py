"""Any number of primitives, held in arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..kinds.scaling import SCALE_TOLERANCE
from ..kinds.table import DEFAULT_KIND, KIND_NAMES
from . import arguments
from .arrays import BoolArray, Float64Array, FloatArray, IntArray, UInt8Array
from .limits import MAX_MAGNITUDE, MAX_SHAPES
from .traits import require_known, where_kind

# Inverting a float32 matrix leaves about this much in its last row.
AFFINE_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False, repr=False)
class Shapes:
    """N primitives that never change. Make them with `capsule`, `box` and the like.

    Each is centred on its own origin with its axis along Z, and placed by `axes` and `center`.
    `radius`, `radius_top`, `length` and `size` take in any scale of the axes that they can hold.
    """

    codes: UInt8Array  # (N,) indices into KINDS
    extents: FloatArray  # (N, 3) radius, top radius and half length, or a box's half size
    caps: BoolArray  # (N,) False where the ends are open
    center: FloatArray  # (N, 3)
    axes: FloatArray  # (N, 3, 3) whose columns are the shape's X, Y and Z in world space

    def __post_init__(self) -> None:
        for column in self.columns():
            column.flags.writeable = False

    def columns(self) -> tuple[UInt8Array, FloatArray, BoolArray, FloatArray, FloatArray]:
        return self.codes, self.extents, self.caps, self.center, self.axes

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int | slice | Sequence[int] | IntArray | BoolArray) -> Shapes:
        """The shapes at an integer, a slice, a list of integers or a mask."""
        dimensions = 1 if isinstance(index, slice) else np.ndim(index)
        if index is None or isinstance(index, tuple) or dimensions > 1:
            raise IndexError("shapes take one index: an integer, a slice, integers or a mask")
        rows = index if dimensions else np.array([index])
        codes, extents, caps, center, axes = self.columns()
        return Shapes(codes[rows], extents[rows], caps[rows], center[rows], axes[rows])

    def __iter__(self) -> Iterator[Shapes]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        counts = zip(np.bincount(self.codes), KIND_NAMES, strict=False)
        return f"<Shapes: {', '.join(f'{n} {kind}' for n, kind in counts if n) or 'none'}>"

    @property
    def kind(self) -> NDArray[np.str_]:
        require_known(self.codes)
        return np.array(KIND_NAMES)[self.codes]

    @property
    def radius(self) -> FloatArray:
        """The radius at -Z. Zero for a box."""
        return np.where(self._is_round(), self.with_scale_in_sizes().extents[:, 0], 0.0)

    @property
    def radius_top(self) -> FloatArray:
        """The radius at +Z. Zero for a box."""
        return np.where(self._is_round(), self.with_scale_in_sizes().extents[:, 1], 0.0)

    @property
    def length(self) -> FloatArray:
        """Along Z, from cap to cap or between a capsule's ball centres."""
        is_bounded = where_kind(self.codes, lambda kind: kind.is_bounded)
        return np.where(is_bounded, 2.0 * self.with_scale_in_sizes().extents[:, 2], np.inf)

    @property
    def size(self) -> FloatArray:
        """The full extents along the shape's own axes."""
        extents = self.with_scale_in_sizes().extents
        radius, radius_top, half_length = extents.T
        width = 2.0 * np.maximum(radius, radius_top)
        below = np.maximum(radius + half_length, radius_top - half_length)
        above = np.maximum(radius_top + half_length, radius - half_length)
        has_balls = where_kind(self.codes, lambda kind: kind.has_balls)
        height = np.where(has_balls, below + above, self.length)
        round_size = np.stack([width, width, height], axis=1)
        return np.where(self._is_round()[:, None], round_size, 2.0 * extents)

    @property
    def matrix(self) -> Float64Array:
        """(N, 4, 4), from each shape's local space to world space."""
        matrix = np.zeros((len(self), 4, 4))
        matrix[:, :3, :3], matrix[:, :3, 3], matrix[:, 3, 3] = self.axes, self.center, 1.0
        return matrix

    def transformed(self, matrix: ArrayLike) -> Shapes:
        """The shapes under an affine 4x4 matrix, or under one matrix each."""
        given = arguments.rows("matrix", matrix, (4, 4))
        count = arguments.common_count(MAX_SHAPES, "shapes", shapes=self.codes, matrix=given)
        given = given.astype(np.float64)
        good = np.abs(given) <= MAX_MAGNITUDE
        good[:, 3] = np.abs(given[:, 3] - (0, 0, 0, 1)) <= AFFINE_TOLERANCE
        demand = f"be finite, within {MAX_MAGNITUDE:g} of zero and affine (ending in 0, 0, 0, 1)"
        arguments.require("matrix", given, good, demand)
        linear = given[:, :3, :3]
        center = np.einsum("...ij,...j->...i", linear, self.center) + given[:, :3, 3]
        return broadcast_shapes(
            count,
            self.codes,
            self.extents,
            self.caps,
            arguments.coordinates("the centre under matrix", center),
            arguments.coordinates("the axes under matrix", linear @ self.axes),
        )

    def with_scale_in_sizes(self) -> Shapes:
        """The same shapes, with each scale that a size can hold moved there from the axes."""
        scales = np.sqrt(np.einsum("nij,nij->nj", self.axes, self.axes))
        is_scaled = (np.abs(scales - 1) > SCALE_TOLERANCE) & (scales >= 1 / MAX_MAGNITUDE)
        if not is_scaled.any():
            return self
        is_like_x = np.abs(scales - scales[:, :1]) <= SCALE_TOLERANCE * scales[:, :1]
        # The axes that share a radius: none of a box's, X and Y of a disc's, and all of a ball's.
        has_balls = where_kind(self.codes, lambda kind: kind.has_balls)
        is_tied = np.stack([self._is_round(), self._is_round(), has_balls], axis=1)
        is_even = (is_like_x | ~is_tied).all(axis=1, keepdims=True)
        factors = np.where(is_scaled, scales, 1.0)
        factors = np.where(is_tied, np.where(is_even, factors[:, :1], 1.0), factors)
        factors[(self.extents * factors > MAX_MAGNITUDE).any(axis=1)] = 1.0  # No size holds that.
        axes = self.axes / factors[:, np.newaxis]
        return Shapes(self.codes, self.extents * factors, self.caps, self.center, axes)

    def _is_round(self) -> BoolArray:
        return where_kind(self.codes, lambda kind: kind.is_round)


class ColoredShapes(NamedTuple):
    """The elements of a set, or of a point instancer."""

    shapes: Shapes
    colors: FloatArray  # (N, 4) linear RGBA, or (0, 4) if they have none of their own
    attributes: Mapping[str, NDArray[np.generic]] = MappingProxyType({})  # a user's, of N rows each

    def or_color(self, color: Sequence[float]) -> ColoredShapes:
        """With this colour for all, if they have none."""
        if len(self.colors):
            return self
        return self._replace(colors=np.tile(color, (len(self.shapes), 1)))


def broadcast_shapes(
    count: int,
    codes: ArrayLike,
    extents: FloatArray,
    caps: ArrayLike,
    center: FloatArray,
    axes: FloatArray,
) -> Shapes:
    """Shapes from checked columns that have one row or `count` rows."""
    return Shapes(
        np.broadcast_to(np.asarray(codes, np.uint8), (count,)),
        np.broadcast_to(extents, (count, 3)),
        np.broadcast_to(caps, (count,)),
        np.broadcast_to(center, (count, 3)),
        np.broadcast_to(axes, (count, 3, 3)),
    )


NO_SHAPES = broadcast_shapes(0, DEFAULT_KIND.code, np.zeros(3), True, np.zeros(3), np.eye(3))


def concatenate(parts: Iterable[Shapes]) -> Shapes:
    """All the shapes of the parts, in order."""
    if isinstance(parts, Shapes):
        return parts
    if not isinstance(parts, Iterable):
        raise ValueError(f"shapes must be Shapes or a list of them, not {type(parts).__name__}")
    listed = list(parts)
    for row, part in enumerate(listed):
        if not isinstance(part, Shapes):
            raise ValueError(f"shapes must be Shapes, but row {row} is {type(part).__name__}")
    arguments.require_within_limit(sum(map(len, listed)), MAX_SHAPES, "shapes")
    columns = zip(NO_SHAPES.columns(), *(part.columns() for part in listed), strict=True)
    return Shapes(*map(np.concatenate, columns))
