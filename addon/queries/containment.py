"""What is inside closed bodies. Shapes can say; a mesh's winding number is counted along a ray."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..bvh.workspace import ALL_HITS_THROUGH, STARTS_INSIDE, Points, Rays, Results, new_results
from ..geometry.arrays import BoolArray, Float64Array, Int64Array
from ..kernels.precision import FAR, RESOLUTION
from .contents.bodies import Bodies
from .search import QUERY_OF_MODE, Search, flat_flags, flat_rows, joined

# Any direction would do. This one lies in no plane that models favour.
PROBE = np.array([(0.2236, 0.3317, 0.9165)])


class Stretches(NamedTuple):
    ray: Int64Array
    shape: Int64Array  # the index of the exit
    entry: Float64Array
    exit: Float64Array


def stretches(search: Search, bodies: Bodies, rays: Rays, first_row: int) -> Stretches:
    """Where rays are inside the enabled bodies, of which meshes must be closed. Exits are whole."""
    counts, found = joined(search.all_hits(ALL_HITS_THROUGH, rays, first_row))
    ray, body = np.arange(len(counts)).repeat(counts), bodies.body_of(found.shape)
    # Each ray's crossings of one body are put together, farthest first. Far away is outside.
    keys = ray * bodies.body_count + body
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
    shapes: Search, closed: Search | None, bodies: Bodies, rays: Rays, first_row: int
) -> Stretches:
    """The stretches through shapes and closed meshes within the rays' ranges, in order."""
    parts = [stretches(shapes, bodies, rays, first_row)]
    if closed:
        endless = rays._replace(max_distance=np.full_like(rays.max_distance, inf))
        parts.append(stretches(closed, bodies, endless, first_row))
    ray, index, entry, exit = map(np.concatenate, zip(*parts, strict=True))
    entry, exit = (
        np.maximum(entry, rays.min_distance[ray]),
        np.minimum(exit, rays.max_distance[ray]),
    )
    order = np.lexsort((index, entry, ray))
    order = order[(entry <= exit)[order]]
    return Stretches(ray[order] + first_row, index[order], entry[order], exit[order])


def merged(found: Stretches) -> Stretches:
    """Ordered stretches that overlap or touch become one, which is named after the first."""
    ray, index, entry, exit = found
    # Ranks stand in for the exits, so that one running maximum serves every ray exactly.
    order = np.lexsort((exit, ray))
    farthest = exit[order[np.maximum.accumulate(np.argsort(order))]]
    is_first = _starts_run(ray)
    is_first[1:] |= entry[1:] > farthest[:-1]
    return Stretches(
        ray[is_first], index[is_first], entry[is_first], farthest[np.roll(is_first, -1)]
    )


def in_shapes(search: Search, points: Float64Array, answers: BoolArray) -> None:
    search.cast(QUERY_OF_MODE[STARTS_INSIDE], _probes(points, 0.0), flat_flags(answers), 0)


def in_meshes(
    closed: Search, bodies: Bodies, points: Float64Array
) -> tuple[Int64Array, Int64Array]:
    """Each pair of a point and a closed mesh about it: the point's row, and a triangle."""
    found = stretches(closed, bodies, _probes(points, inf), 0)
    is_about = found.entry <= 0
    return found.ray[is_about], found.shape[is_about]


def sign_meshes(
    closed: Search, bodies: Bodies, is_closed: BoolArray, points: Float64Array, found: Results
) -> None:
    """Amends the closest points, which took the owners that are closed meshes to have no inside."""
    is_on_closed = found.hit & is_closed[bodies.locate(found.shape).owner]
    _put_on_side(found, np.flatnonzero(is_on_closed), False, bodies)
    row, triangle = in_meshes(closed, bodies, points)
    within, ranges = new_results(len(row)), bodies.mesh_ranges(triangle)
    closed.closest(
        Points(points[row].ravel(), np.full(len(row), inf), *ranges), flat_rows(within, slice(None))
    )
    _put_on_side(within, np.arange(len(row)), True, bodies)
    np.negative(within.distance, out=within.distance)
    deepest = np.lexsort((within.shape, within.distance, row))
    deepest = deepest[_starts_run(row[deepest])]
    deepest = deepest[within.distance[deepest] < found.distance[row[deepest]]]
    for column, values in zip(found, within, strict=True):
        column[row[deepest]] = values[deepest]


def _put_on_side(found: Results, rows: Int64Array, is_inside: bool, bodies: Bodies) -> None:
    """As the kernels' `on_side`."""
    wrong = rows[found.backface[rows] != is_inside]
    size = np.abs(bodies.triangles(found.shape[wrong])).max(axis=(1, 2), initial=0.0)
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
