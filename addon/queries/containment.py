"""What is inside closed bodies. Shapes can say; a mesh's winding number is counted along a ray."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..bvh.workspace import ALL_HITS_THROUGH, STARTS_INSIDE, Points, Rays, Results, new_results
from ..geometry.arrays import BoolArray, Float64Array, Int64Array
from ..geometry.triangle_meshes import Bodies
from ..kernels.precision import FAR, RESOLUTION
from .search import QUERY_OF_MODE, Search, flat_flags, flat_rows, joined

# Any direction would do. This one lies in no plane that models favour.
PROBE = np.array([(0.2236, 0.3317, 0.9165)])


class Solids(NamedTuple):
    """Flags for each index of a `World`."""

    shapes: BoolArray  # those with caps
    triangles: BoolArray  # those of closed meshes


class Stretches(NamedTuple):
    ray: Int64Array
    shape: Int64Array  # the index of the exit
    entry: Float64Array
    exit: Float64Array


def stretches(search: Search, bodies: Bodies, rays: Rays, first_row: int) -> Stretches:
    """Where rays are inside the enabled bodies, which must be closed. Exits are not cut short."""
    counts, found = joined(search.all_hits(ALL_HITS_THROUGH, rays, first_row))
    ray, body = np.arange(len(counts)).repeat(counts), bodies.body_of(found.shape)
    # Each ray's crossings of one body are put together, farthest first. Far away is outside.
    keys = ray * int(bodies.starts[-1] + len(bodies.starts)) + body
    order = np.argsort(keys, kind="stable")[::-1]
    is_first = _starts_run(keys[order])
    steps = np.where(found.backface[order], 1, -1)
    totals = steps.cumsum()
    winding = totals - (totals - steps)[is_first][is_first.cumsum() - 1]
    # A stretch runs back to where the winding is zero again, or else to the ray's start.
    changes = np.flatnonzero((winding == steps) | (winding == 0))
    is_exit = winding[changes] != 0
    # `.nonzero()` stands for np.flatnonzero, at less cost a call.
    after = np.minimum(is_exit.nonzero()[0] + 1, len(changes) - 1)
    exits, entries = order[changes[is_exit]], order[changes[after]]
    entry = np.where(is_exit[after], -inf, found.distance[entries])
    exit = np.where(found.distance[exits] < FAR, found.distance[exits], inf)
    return Stretches(ray[exits], found.shape[exits], entry, exit)


def passages(
    search: Search, bodies: Bodies, solids: Solids, rays: Rays, first_row: int
) -> Stretches:
    """The stretches within the rays' ranges, in order."""
    parts = [stretches(search.only(solids.shapes), bodies, rays, first_row)]
    if solids.triangles.any():
        endless = rays._replace(max_distance=np.full_like(rays.max_distance, inf))
        parts.append(stretches(search.only(solids.triangles), bodies, endless, first_row))
    ray, index, entry, exit = map(np.concatenate, zip(*parts, strict=True))
    entry, exit = (
        np.maximum(entry, rays.min_distance[ray]),
        np.minimum(exit, rays.max_distance[ray]),
    )
    order = np.lexsort((index, entry, ray))
    order = order[(entry <= exit)[order]]
    return Stretches(ray[order] + first_row, index[order], entry[order], exit[order])


def in_shapes(search: Search, points: Float64Array, answers: BoolArray) -> None:
    search.cast(QUERY_OF_MODE[STARTS_INSIDE], _probes(points, 0.0), flat_flags(answers), 0)


def in_meshes(
    closed: Search, bodies: Bodies, points: Float64Array
) -> tuple[Int64Array, Int64Array]:
    """Each pair of a point and a closed mesh about it: the point's row, and the mesh's number."""
    found = stretches(closed, bodies, _probes(points, inf), 0)
    is_about = found.entry <= 0
    return found.ray[is_about], bodies.body_of(found.shape[is_about]) - bodies.shape_count


def sign_meshes(
    closed: Search, bodies: Bodies, points: Float64Array, triangles: Float64Array, found: Results
) -> None:
    """Amends the closest points, which took closed meshes to have no inside."""
    is_closed = found.hit & closed.tables.enabled[found.shape]
    _put_on_side(found, np.flatnonzero(is_closed), False, triangles, bodies)
    row, mesh = in_meshes(closed, bodies, points)
    within = new_results(len(row))
    ranges = bodies.starts[mesh], bodies.starts[mesh + 1]
    closed.closest(
        Points(points[row].ravel(), np.full(len(row), inf), *ranges), flat_rows(within, slice(None))
    )
    _put_on_side(within, np.arange(len(row)), True, triangles, bodies)
    np.negative(within.distance, out=within.distance)
    deepest = np.lexsort((within.shape, within.distance, row))
    deepest = deepest[_starts_run(row[deepest])]
    deepest = deepest[within.distance[deepest] < found.distance[row[deepest]]]
    for column, values in zip(found, within, strict=True):
        column[row[deepest]] = values[deepest]


def _put_on_side(
    found: Results, rows: Int64Array, is_inside: bool, triangles: Float64Array, bodies: Bodies
) -> None:
    """As the kernels' `on_side`."""
    wrong = rows[found.backface[rows] != is_inside]
    size = np.abs(triangles[found.shape[wrong] - bodies.shape_count]).max(axis=(1, 2), initial=0.0)
    found.normal[wrong[found.distance[wrong] > RESOLUTION * size]] *= -1.0
    found.backface[rows] = is_inside


def _starts_run(values: Int64Array) -> BoolArray:
    """Where a value differs from the one before. np.diff with `prepend` costs more a call."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _probes(points: Float64Array, reach: float) -> Rays:
    count = len(points)
    return Rays(
        points.ravel(), PROBE.repeat(count, axis=0).ravel(), np.zeros(count), np.full(count, reach)
    )
