"""Runs the traversal on one chunk of a query."""

from typing import NamedTuple

import numpy as np

from ..bvh.workspace import (
    ALL_HITS,
    Points,
    RayQuery,
    Rays,
    Results,
    Tables,
    borrow_workspace,
    new_results,
    return_workspace,
)
from ..geometry.arrays import BoolArray, Int64Array
from ..jit import dispatch
from .batches import BATCH_NAMES, check_rays
from .closest_point import closest_by_any_method, closest_in_closed_form
from .ray_cast import BAD_RAY, cast_rays

# Rows for each ray that an all-hits query starts with. It goes on with more if they run out.
LIKELY_CROSSINGS = 4
NO_ROWS = np.empty(0, np.int64)
NO_RESULTS = new_results(0)
NO_FLOATS = np.empty(0)
QUERY_OF_MODE = [
    RayQuery(np.array([mode]), NO_ROWS, np.empty(0), NO_ROWS) for mode in range(ALL_HITS)
]

_cast_rays = dispatch.Routine(cast_rays)
_closest_in_closed_form = dispatch.Routine(closest_in_closed_form)
_closest_by_any_method = dispatch.Routine(closest_by_any_method)


class Search(NamedTuple):
    """A BVH, under the filters of one query."""

    tables: Tables
    depth: int
    job_size: int  # the rows of the whole query, which decide whether to wait for the compiler

    def only(self, mask: BoolArray) -> "Search":
        """With a flag for each of the first indices."""
        shorter, longer = sorted([mask, self.tables.enabled], key=len)
        if len(shorter):
            longer = longer.copy()
            longer[: len(shorter)] &= shorter
        return self._replace(tables=self.tables._replace(enabled=longer))

    def cast(
        self,
        query: RayQuery,
        rays: Rays,
        results: Results,
        first_row: int,
        names: tuple[str, ...] = BATCH_NAMES,
    ) -> int:
        """Fills in flat results, and returns how many rays they are for."""
        workspace = borrow_workspace(self.depth)
        done = _cast_rays(self.job_size, self.tables, rays, results, query, *workspace)
        return_workspace(workspace)
        if done == BAD_RAY:
            check_rays(rays, names, first_row)
        return done

    def all_hits(self, mode: int, rays: Rays, first_row: int) -> list[tuple[Int64Array, Results]]:
        """In one part or more: each ray's number of crossings, and the crossings."""
        parts, room = [], LIKELY_CROSSINGS * len(rays.min_distance)
        while True:
            count = len(rays.min_distance)
            found, keys = new_results(room), np.empty(room + 1, np.int64)
            query = RayQuery(np.array([mode]), np.empty(count, np.int64), np.empty(room + 1), keys)
            done = self.cast(query, rays, flat_rows(found, slice(None)), first_row)
            used = int(query.counts[:done].sum())
            parts.append((query.counts[:done], found.rows(slice(used))))
            if done == count:
                return parts
            rays = Rays(*(column[done * len(column) // count :] for column in rays))
            room = max(2 * room, used * (count - done) // max(done, 1))
            first_row += done

    def closest(self, points: Points, results: Results) -> None:
        workspace = borrow_workspace(self.depth)
        given = (self.job_size, self.tables, points, results, workspace.traversal, workspace.tests)
        if not _closest_in_closed_form(*given):
            _closest_by_any_method(*given)
        return_workspace(workspace)


def flat_rows(results: Results, part: slice) -> Results:
    hit, distance, position, normal, backface, shape = results
    vectors = position[part].ravel(), normal[part].ravel()
    return Results(hit[part], distance[part], *vectors, backface[part], shape[part])


def flat_flags(flags: BoolArray) -> Results:
    """For the query modes that fill in only `hit`."""
    return Results(flags, NO_FLOATS, NO_FLOATS, NO_FLOATS, NO_RESULTS.backface, NO_ROWS)


def joined(parts: list[tuple[Int64Array, Results]]) -> tuple[Int64Array, Results]:
    if len(parts) == 1:
        return parts[0]
    counts, results = zip((NO_ROWS, NO_RESULTS), *parts, strict=True)
    return np.concatenate(counts), Results(*map(np.concatenate, zip(*results, strict=True)))
