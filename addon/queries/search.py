"""Runs the traversal on one chunk of a query."""

from typing import NamedTuple

import numpy as np

from ..bvh.workspace import (
    EVERY,
    Job,
    Points,
    Rays,
    Results,
    Tables,
    borrow_wave,
    new_results,
    return_wave,
)
from ..geometry.arguments import Array
from ..jit import dispatch
from .batches import BATCH_NAMES, check_rays
from .closest_point import near_any_shapes, near_plain_shapes
from .ray_cast import BAD_RAY, cast_rays

# Rows for each ray that a listing starts with. It goes on with more if they run out.
LIKELY_CROSSINGS = 4
NO_ROWS = np.empty(0, np.int64)
NO_RESULTS = new_results(0)
NO_FLAT_COLUMNS = [column.ravel() for column in NO_RESULTS[1:]]
PLAIN_JOBS = [Job(np.array([question]), NO_ROWS, np.empty(0), NO_ROWS) for question in range(EVERY)]

_cast_rays = dispatch.Routine(cast_rays)
_near_plain_shapes = dispatch.Routine(near_plain_shapes)
_near_any_shapes = dispatch.Routine(near_any_shapes)


class Search(NamedTuple):
    """A tree, under the filters of one query."""

    tables: Tables
    depth: int
    job_size: int  # the rows of the whole query, which decide whether to wait for the compiler

    def only(self, enabled: Array) -> "Search":
        if len(self.tables.enabled):
            enabled = enabled & self.tables.enabled
        return self._replace(tables=self.tables._replace(enabled=enabled))

    def cast(
        self,
        job: Job,
        rays: Rays,
        results: Results,
        first_row: int,
        names: tuple[str, ...] = BATCH_NAMES,
    ) -> int:
        """Fills in flat results, and returns how many rays they are for."""
        wave = borrow_wave(self.depth)
        done: int = _cast_rays(self.job_size, self.tables, rays, results, job, *wave)
        return_wave(wave)
        if done == BAD_RAY:
            check_rays(rays, names, first_row)
        return done

    def listed(self, question: int, rays: Rays, first_row: int) -> list[tuple[Array, Results]]:
        """In one part or more: each ray's number of crossings, and the crossings."""
        parts, room = [], LIKELY_CROSSINGS * len(rays.min_distance)
        while True:
            count = len(rays.min_distance)
            found, keys = new_results(room), np.empty(room + 1, np.int64)
            job = Job(np.array([question]), np.empty(count, np.int64), np.empty(room + 1), keys)
            done = self.cast(job, rays, flat_rows(found, slice(None)), first_row)
            used = int(job.counts[:done].sum())
            parts.append((job.counts[:done], Results(*(column[:used] for column in found))))
            if done == count:
                return parts
            rays = Rays(*(column[done * len(column) // count :] for column in rays))
            room = max(2 * room, used * (count - done) // max(done, 1))
            first_row += done

    def near(self, points: Points, results: Results) -> None:
        wave = borrow_wave(self.depth)
        given = (self.job_size, self.tables, points, results, wave.walk, wave.trials)
        if not _near_plain_shapes(*given):
            _near_any_shapes(*given)
        return_wave(wave)


def flat_rows(results: Results, part: slice) -> Results:
    hit, distance, position, normal, backface, shape = results
    vectors = position[part].ravel(), normal[part].ravel()
    return Results(hit[part], distance[part], *vectors, backface[part], shape[part])


def flat_flags(flags: Array) -> Results:
    """For the questions that fill in only `hit`."""
    return Results(flags, *NO_FLAT_COLUMNS)


def joined(parts: list[tuple[Array, Results]]) -> tuple[Array, Results]:
    if len(parts) == 1:
        return parts[0]
    counts, results = zip((NO_ROWS, NO_RESULTS), *parts, strict=True)
    return np.concatenate(counts), Results(*map(np.concatenate, zip(*results, strict=True)))
