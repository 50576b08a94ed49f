"""Cuts the arguments of a query into the flat chunks that the traversal takes."""

import struct
from contextlib import suppress
from math import inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..bvh.workspace import Rays
from ..geometry import arguments
from ..geometry.arguments import rows
from ..geometry.arrays import Float64Array, NumberArray, Scalar
from ..geometry.limits import MAX_RAYS
from ..jit import threads

BATCH_NAMES = ("origins", "directions", "min_distance", "max_distance")
SINGLE_NAMES = ("origin", "direction", "min_distance", "max_distance")
SEQUENCES = (tuple, list)
ROW_SHAPES = ((3,), (3,), (), ())


class Batch:
    """Arguments that each have one row, or `count` rows."""

    def __init__(self, noun: str, **columns: NumberArray) -> None:
        self.count = arguments.common_count(MAX_RAYS, noun, **columns)
        # A lone row is repeated once, for all the chunks.
        length = min(self.count, threads.CHUNK)
        self._columns = [
            (column, _repeated(column, length) if len(column) == 1 else None)
            for column in columns.values()
        ]

    def chunk(self, part: slice) -> list[Float64Array]:
        length = part.stop - part.start
        return [
            as_compiled(column[part], np.float64)
            if repeated is None
            else repeated[: length * column.size]
            for column, repeated in self._columns
        ]


def ray_batch(*given: ArrayLike) -> Batch:
    origins, directions, start, stop = map(rows, BATCH_NAMES, given, ROW_SHAPES)
    return Batch(
        "rays", origins=origins, directions=directions, min_distance=start, max_distance=stop
    )


def point_batch(points: ArrayLike, max_distance: ArrayLike = inf) -> Batch:
    reach = rows("max_distance", max_distance)
    return Batch("points", points=rows("points", points, (3,)), max_distance=reach)


def checked_points(batch: Batch, part: slice) -> tuple[Float64Array, Float64Array]:
    """The (N, 3) points of a chunk, and their `max_distance`."""
    points, reach = batch.chunk(part)
    points = arguments.coordinates("points", points.reshape(-1, 3), part.start)
    _require_reach(reach, part.start)
    return points, reach


def single_ray(*given: ArrayLike) -> Rays:
    origin, direction, *interval = given
    if isinstance(origin, SEQUENCES) and isinstance(direction, SEQUENCES) and len(origin) == 3:
        with suppress(struct.error):  # The slower way names the fault.
            flat = np.empty(8)
            struct.pack_into("8d", flat.data, 0, *origin, *direction, *interval)
            return Rays(flat[:3], flat[3:6], flat[6:7], flat[7:])
    return Rays(*map(_one_row, SINGLE_NAMES, given, ROW_SHAPES))


def as_compiled(array: NDArray[np.generic], dtype: type[Scalar]) -> NDArray[Scalar]:
    """The array, flat, as the one type that the traversal is compiled for."""
    flat = np.asarray(array, dtype).ravel()
    return flat if flat.flags.carray else flat.copy()


def check_rays(rays: Rays, names: tuple[str, ...], first_row: int) -> None:
    start, stop = rays.min_distance, rays.max_distance
    arguments.coordinates(names[0], rays.origins.reshape(-1, 3), first_row)
    arguments.require_directions(names[1], rays.directions.reshape(-1, 3), first_row)
    is_distance = (start >= 0) & (start < inf)
    arguments.require(names[2], start, is_distance, "be finite and not negative", first_row)
    _require_reach(stop, first_row)
    arguments.require(names[3], stop, stop >= start, f"be at least {names[2]}", first_row)


def _repeated(row: NumberArray, length: int) -> Float64Array:
    flat = np.empty(length * row.size)
    if row.size == 1:
        flat.fill(row.item())
    else:
        flat[0::3], flat[1::3], flat[2::3] = row[0].tolist()
    return flat


def _require_reach(reach: Float64Array, first_row: int) -> None:
    demand = "be a number that is not negative"
    arguments.require("max_distance", reach, reach >= 0, demand, first_row)


def _one_row(name: str, value: ArrayLike, row_shape: tuple[int, ...]) -> Float64Array:
    array = rows(name, value, row_shape)
    if len(array) != 1:
        raise ValueError(f"{name} must be for one ray, not have shape {np.shape(value)}")
    return as_compiled(array, np.float64)
