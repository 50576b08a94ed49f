"""Shapes made ready for rays."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from . import arguments, engine
from .arguments import MAX_RAYS, Array, rows
from .bvh import build_bvh
from .hits import Hit, Hits, Owners
from .records import bounds, pack_records
from .shapes import Shapes, concatenate
from .traversal import Rays, Results, Tables, cast_rays, new_wave

BATCH_NAMES = ("origins", "directions", "min_distance", "max_distance")
SINGLE_NAMES = ("origin", "direction", "min_distance", "max_distance")
EVERY_SHAPE = np.empty(0, bool)

_cast_rays = engine.Routine(cast_rays)


class World:
    """A snapshot of shapes with a tree over them. Threads can share one."""

    def __init__(self, shapes: Shapes | Iterable[Shapes]) -> None:
        self.shapes = concatenate(shapes)
        self.owners: Owners | None = None
        records, is_regular = pack_records(self.shapes)
        regular = self.shapes if is_regular.all() else self.shapes[is_regular]
        bvh = build_bvh(*bounds(regular), np.flatnonzero(is_regular))
        self._depth = bvh.depth
        self._tables = Tables(
            bvh.origin, bvh.boxes.ravel(), bvh.children.ravel(), records.ravel(), EVERY_SHAPE
        )

    def __len__(self) -> int:
        return len(self.shapes)

    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = inf,
        device: str = "CPU",
    ) -> Hits:
        """The first surface that each ray crosses from `min_distance` to `max_distance`.

        Each argument is one value or one a ray. Directions have any length but zero, and
        distances are in world units.
        """
        if device != "CPU":
            raise ValueError(f"device must be 'CPU', not {device!r}")
        return self.first_hits((origins, directions, min_distance, max_distance))

    def first_hit(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        min_distance: float = 0.0,
        max_distance: float = inf,
        enabled: Array = EVERY_SHAPE,
    ) -> Hit | None:
        """`cast` for one ray. `enabled` is a flag for each shape, or empty for all."""
        given = (origin, direction, min_distance, max_distance)
        for name, value, row_shape in zip(SINGLE_NAMES, given, ((3,), (3,), (), ()), strict=True):
            if len(rows(name, value, row_shape)) != 1:
                raise ValueError(f"{name} must be for one ray, not have shape {np.shape(value)}")
        return self.first_hits(given, SINGLE_NAMES, enabled)[0]

    def first_hits(
        self,
        given: tuple[ArrayLike, ...],
        names: tuple[str, ...] = BATCH_NAMES,
        enabled: Array = EVERY_SHAPE,
    ) -> Hits:
        """`cast` for callers with argument names of their own, or with a mask over the shapes."""
        columns = list(map(rows, names, given, ((3,), (3,), (), ())))
        count = arguments.common_count(MAX_RAYS, "rays", **dict(zip(names, columns, strict=True)))
        tables = self._tables._replace(enabled=enabled)
        found = (
            np.empty(count, bool),
            np.empty(count),
            np.empty((count, 3)),
            np.empty((count, 3)),
            np.empty(count, bool),
            np.empty(count, np.int64),
        )

        def cast_chunk(chunk: slice) -> None:
            size = chunk.stop - chunk.start
            rays = Rays(*(_flat_chunk(column, chunk) for column in columns))
            results = Results(*(column[chunk].ravel() for column in found))
            if not _cast_rays(count, tables, rays, results, new_wave(size, self._depth)):
                _explain_bad_ray(rays, names, chunk.start)

        engine.for_each_chunk(count, cast_chunk)
        return Hits(*found, self.owners)


def _flat_chunk(column: Array, chunk: slice) -> Array:
    """Rows as the one array type that the traversal is compiled for."""
    part = column.repeat(chunk.stop - chunk.start, axis=0) if len(column) == 1 else column[chunk]
    return np.require(part, np.float64, "CAW").ravel()


def _explain_bad_ray(rays: Rays, names: tuple[str, ...], first_row: int) -> None:
    start, stop = rays.min_distance, rays.max_distance
    arguments.coordinates(names[0], rays.origins.reshape(-1, 3), first_row)
    arguments.require_directions(names[1], rays.directions.reshape(-1, 3), first_row)
    is_distance = (start >= 0) & (start < inf)
    arguments.require(names[2], start, is_distance, "be finite and not negative", first_row)
    arguments.require(names[3], stop, stop >= 0, "be a number that is not negative", first_row)
    arguments.require(names[3], stop, stop >= start, f"be at least {names[2]}", first_row)
