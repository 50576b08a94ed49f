"""The queries. docs/queries.md is their reference."""

from __future__ import annotations

from itertools import chain
from math import inf
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ..bvh.workspace import (
    ALL_HITS,
    ANY_HIT,
    CLOSEST_HIT,
    Points,
    Rays,
    Results,
    new_results,
)
from ..geometry.arrays import BoolArray, Float64Array, Int64Array
from ..jit.threads import Progress, map_chunks
from . import containment
from .batches import Batch, checked_points, point_batch, ray_batch, single_ray
from .contents.accelerators import NO_FLAGS
from .contents.bodies import Bodies
from .contents.owners import Owners
from .results import Crossings, Hit, Hits, Passages, named_hit
from .search import NO_ROWS, QUERY_OF_MODE, Search, flat_flags, flat_rows, joined
from .single_rays import along_ray, cast_one
from .snapshot import Filters, Snapshot


class _SurfaceFields(TypedDict):
    distance: Float64Array
    position: Float64Array
    normal: Float64Array
    backface: BoolArray
    index: Int64Array
    bodies: Bodies
    owners: Owners | None


class SpatialQueries(Snapshot):
    """A snapshot of shapes with a BVH over them. Threads can share one, and it pickles.

    Each argument of a query is one value, or one for each ray or point. Directions have any length
    but zero, and distances are in world units. `include` and `exclude` take objects and
    collections, and `mask` a flag for each index. `progress(done, total)` may raise to cancel.
    """

    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = inf,
        device: str = "CPU",
        include: object = None,
        exclude: object = None,
        mask: ArrayLike | None = None,
        progress: Progress = None,
    ) -> Hits:
        """The first surface that each ray crosses from `min_distance` to `max_distance`."""
        if device not in ("CPU", "GPU"):
            raise ValueError(f"device must be 'CPU' or 'GPU', not {device!r}")
        batch = ray_batch(origins, directions, min_distance, max_distance)
        filters = self._filters(include, exclude, mask)
        search = self._search(batch.count, filters)
        found = new_results(batch.count)

        def work(part: slice) -> None:
            rays = Rays(*batch.chunk(part))
            search.cast(QUERY_OF_MODE[CLOSEST_HIT], rays, flat_rows(found, part), part.start)

        if device == "GPU":
            self._cast_on_gpu(filters, batch, found, progress)
        else:
            map_chunks(batch.count, work, progress)
        return Hits(hit=found.hit, **self._surfaces(found))

    def occluded(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = inf,
        include: object = None,
        exclude: object = None,
        mask: ArrayLike | None = None,
        progress: Progress = None,
    ) -> BoolArray:
        """Whether each ray crosses any surface."""
        batch = ray_batch(origins, directions, min_distance, max_distance)
        search = self._search(batch.count, self._filters(include, exclude, mask))
        answers = np.empty(batch.count, bool)

        def work(part: slice) -> None:
            results = flat_flags(answers[part])
            search.cast(QUERY_OF_MODE[ANY_HIT], Rays(*batch.chunk(part)), results, part.start)

        map_chunks(batch.count, work, progress)
        return answers

    def cast_all(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = inf,
        include: object = None,
        exclude: object = None,
        mask: ArrayLike | None = None,
        progress: Progress = None,
    ) -> Crossings:
        """Every entry and exit, in order along each ray."""
        batch = ray_batch(origins, directions, min_distance, max_distance)
        search = self._search(batch.count, self._filters(include, exclude, mask))

        def work(part: slice) -> list[tuple[Int64Array, Results]]:
            return search.all_hits(ALL_HITS, Rays(*batch.chunk(part)), part.start)

        counts, found = joined(list(chain(*map_chunks(batch.count, work, progress))))
        ray, offsets = np.arange(batch.count).repeat(counts), np.concatenate([[0], counts.cumsum()])
        return Crossings(ray=ray, offsets=offsets, **self._surfaces(found))

    def passages(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        min_distance: ArrayLike = 0.0,
        max_distance: ArrayLike = inf,
        include: object = None,
        exclude: object = None,
        mask: ArrayLike | None = None,
        merge: bool = False,
        progress: Progress = None,
    ) -> Passages:
        """The stretches of each ray that lie inside closed bodies, and so their thickness.

        With `merge` they are those of the bodies' union, so that overlaps count once.
        """
        batch = ray_batch(origins, directions, min_distance, max_distance)
        filters = self._filters(include, exclude, mask)
        shapes = self._search(batch.count, filters.among(self._shape_owners))
        closed = self._closed_meshes(batch.count, filters)

        def work(part: slice) -> containment.Stretches:
            rays = Rays(*batch.chunk(part))
            found = containment.passages(shapes, closed, self.bodies, rays, part.start)
            return containment.merged(found) if merge else found

        parts = [(NO_ROWS, NO_ROWS, [], []), *map_chunks(batch.count, work, progress)]
        ray, index, entry, exit = map(np.concatenate, zip(*parts, strict=True))
        return Passages(
            ray=ray, entry=entry, exit=exit, index=index, bodies=self.bodies, owners=self.owners
        )

    def contains(
        self,
        points: ArrayLike,
        *,
        include: object = None,
        exclude: object = None,
        mask: ArrayLike | None = None,
        progress: Progress = None,
    ) -> BoolArray:
        """Whether each point is in a closed shape or a closed mesh."""
        batch = point_batch(points)
        filters = self._filters(include, exclude, mask)
        search, closed = (
            self._search(batch.count, filters),
            self._closed_meshes(batch.count, filters),
        )
        answers = np.empty(batch.count, bool)

        def work(part: slice) -> None:
            some, _ = checked_points(batch, part)
            containment.in_shapes(search, some, answers[part])
            if closed:
                answers[part][containment.in_meshes(closed, self.bodies, some)[0]] = True

        map_chunks(batch.count, work, progress)
        return answers

    def closest(
        self,
        points: ArrayLike,
        *,
        max_distance: ArrayLike = inf,
        include: object = None,
        exclude: object = None,
        mask: ArrayLike | None = None,
        progress: Progress = None,
    ) -> Hits:
        """For each point, the body with the least signed distance, and its closest point."""
        batch = point_batch(points, max_distance)
        filters = self._filters(include, exclude, mask)
        search, closed = (
            self._search(batch.count, filters),
            self._closed_meshes(batch.count, filters),
        )
        found = new_results(batch.count)

        def work(part: slice) -> None:
            some, reach = checked_points(batch, part)
            everything = np.zeros(len(some), np.int64), np.full(len(some), len(self), np.int64)
            search.closest(Points(some.ravel(), reach, *everything), flat_rows(found, part))
            if closed:
                rows = found.rows(part)
                containment.sign_meshes(closed, self.bodies, self._closed_owners, some, rows)

        map_chunks(batch.count, work, progress)
        return Hits(hit=found.hit, **self._surfaces(found))

    def first_hit(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        min_distance: float = 0.0,
        max_distance: float = inf,
        enabled: BoolArray = NO_FLAGS,
    ) -> Hit | None:
        """`cast` for one ray. `enabled` is a flag for each shape, or empty for all."""
        mask = self._flags("enabled", enabled) if len(enabled) else None
        rays = single_ray(origin, direction, min_distance, max_distance)
        found = cast_one(self._search(1, Filters(None, mask)), rays, CLOSEST_HIT)
        return next(iter(self._named(found)), None)

    def hits_along(self, rays: Rays, mode: int, owners: BoolArray | None) -> list[Hit]:
        """One ray's closest hit, or all, among some owners. It builds the BVHs that it needs."""
        return self._named(along_ray(self.accelerator, rays, mode, owners))

    def _named(self, found: Results) -> list[Hit]:
        _, distance, position, normal, backface, indices = found
        return [
            named_hit(
                (distance.item(row), position[row], normal[row], backface.item(row)),
                index,
                self.bodies,
                self.owners,
            )
            for row, index in enumerate(indices.tolist())
            if index >= 0
        ]

    def _cast_on_gpu(
        self, filters: Filters, batch: Batch, found: Results, progress: Progress
    ) -> None:
        raise RuntimeError("device='GPU' needs Blender's gpu module")

    def _closed_meshes(self, job_size: int, filters: Filters) -> Search | None:
        if len(self) == self.bodies.shape_count or not self._closed_owners.any():
            return None
        return self._search(job_size, filters.among(self._closed_owners))

    def _surfaces(self, found: Results) -> _SurfaceFields:
        return {
            "distance": found.distance,
            "position": found.position,
            "normal": found.normal,
            "backface": found.backface,
            "index": found.shape,
            "bodies": self.bodies,
            "owners": self.owners,
        }
