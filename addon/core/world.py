"""Shapes made ready for rays."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import arguments, engine
from .arguments import Array, rows
from .bvh import Bvh, build_bvh
from .casting import cast_rays, leaf_labels
from .constants import MAX_RAYS
from .hits import Hit, Hits, Owners
from .lanes import WIDTH
from .records import aligned_copy, bounds, pack_records
from .shapes import Shapes, concatenate
from .wave import Rays, Results, Tables, borrow_wave, return_wave

BATCH_NAMES = ("origins", "directions", "min_distance", "max_distance")
SINGLE_NAMES = ("origin", "direction", "min_distance", "max_distance")
ROW_SHAPES = ((3,), (3,), (), ())
EVERY_SHAPE = np.empty(0, bool)

_cast_rays = engine.Routine(cast_rays)


class World:
    """A snapshot of shapes with a tree over them. Threads can share one, and it pickles."""

    def __init__(self, shapes: Shapes | Iterable[Shapes]) -> None:
        self.shapes = concatenate(shapes)
        self.owners: Owners | None = None
        records, is_regular = pack_records(self.shapes)
        regular = self.shapes if is_regular.all() else self.shapes[is_regular]
        bvh = build_bvh(*bounds(regular), leaf_labels(np.flatnonzero(is_regular), regular.codes))
        self._depth = bvh.depth
        self._tables = Tables(
            bvh.origin, bvh.boxes.ravel(), bvh.children.ravel(), records.ravel(), EVERY_SHAPE
        )

    def __len__(self) -> int:
        return len(self.shapes)

    def tree(self) -> Bvh:
        origin, boxes, children = self._tables[:3]
        return Bvh(origin, boxes.reshape(-1, 6, WIDTH), children.reshape(-1, WIDTH), self._depth)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays start anywhere, and may be read-only, which is another type to Numba.
        self.__dict__.update(state, _tables=Tables(*map(aligned_copy, state["_tables"])))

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
        rays = Rays(*map(_one_row, SINGLE_NAMES, given, ROW_SHAPES))
        results = _new_results(1)
        if not self._fill(1, self._masked_tables(enabled), rays, results):
            _explain_bad_ray(rays, SINGLE_NAMES, 0)
        index = results.shape.item()
        if index < 0:
            return None
        owner = self.owners.owner(index) if self.owners else ()
        distance, backface = results.distance.item(), results.backface.item()
        return Hit(distance, results.position, results.normal, backface, index, *owner)

    def first_hits(
        self,
        given: tuple[ArrayLike, ...],
        names: tuple[str, ...] = BATCH_NAMES,
        enabled: Array = EVERY_SHAPE,
    ) -> Hits:
        """`cast` for callers with argument names of their own, or with a mask over the shapes."""
        columns = list(map(rows, names, given, ROW_SHAPES))
        count = arguments.common_count(MAX_RAYS, "rays", **dict(zip(names, columns, strict=True)))
        tables = self._masked_tables(enabled)
        flat = _new_results(count)
        found = flat._replace(
            position=flat.position.reshape(-1, 3), normal=flat.normal.reshape(-1, 3)
        )

        def cast_chunk(chunk: slice) -> None:
            rays = Rays(*(_flat_chunk(column, chunk) for column in columns))
            results = Results(*(column[chunk].ravel() for column in found))
            if not self._fill(count, tables, rays, results):
                _explain_bad_ray(rays, names, chunk.start)

        engine.for_each_chunk(count, cast_chunk)
        return Hits(*found, self.owners)

    def _masked_tables(self, enabled: Array) -> Tables:
        if not len(enabled):
            return self._tables
        if np.shape(enabled) != (len(self),):
            raise ValueError(f"enabled must have shape ({len(self)},), not {np.shape(enabled)}")
        return self._tables._replace(enabled=_as_compiled(enabled, bool))

    def _fill(self, job_size: int, tables: Tables, rays: Rays, results: Results) -> bool:
        """False if a ray is not valid."""
        wave = borrow_wave(self._depth)
        are_valid = _cast_rays(job_size, tables, rays, results, *wave)
        return_wave(wave)
        return are_valid


def _new_results(count: int) -> Results:
    return Results(
        np.empty(count, bool),
        np.empty(count),
        np.empty(3 * count),
        np.empty(3 * count),
        np.empty(count, bool),
        np.empty(count, np.int64),
    )


def _as_compiled(array: Array, dtype: type) -> Array:
    """The array, flat, as the one type that the traversal is compiled for."""
    flat: Array = np.asarray(array, dtype).ravel()
    return flat if flat.flags.carray else flat.copy()


def _one_row(name: str, value: ArrayLike, row_shape: tuple[int, ...]) -> Array:
    array = rows(name, value, row_shape)
    if len(array) != 1:
        raise ValueError(f"{name} must be for one ray, not have shape {np.shape(value)}")
    return _as_compiled(array, np.float64)


def _flat_chunk(column: Array, chunk: slice) -> Array:
    if len(column) == 1:
        return _as_compiled(np.tile(column.ravel(), chunk.stop - chunk.start), np.float64)
    return _as_compiled(column[chunk], np.float64)


def _explain_bad_ray(rays: Rays, names: tuple[str, ...], first_row: int) -> None:
    start, stop = rays.min_distance, rays.max_distance
    arguments.coordinates(names[0], rays.origins.reshape(-1, 3), first_row)
    arguments.require_directions(names[1], rays.directions.reshape(-1, 3), first_row)
    is_distance = (start >= 0) & (start < inf)
    arguments.require(names[2], start, is_distance, "be finite and not negative", first_row)
    arguments.require(names[3], stop, stop >= 0, "be a number that is not negative", first_row)
    arguments.require(names[3], stop, stop >= start, f"be at least {names[2]}", first_row)
