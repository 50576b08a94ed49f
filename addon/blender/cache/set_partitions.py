"""Single rays against very many shapes that may soon change, without waiting for their BVH."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

import numpy as np

from ...geometry.arrays import Float64Array, FloatArray, Int64Array
from ...geometry.records import ENDLESS
from ...geometry.shapes import Shapes
from ...geometry.traits import where_kind
from ...queries.results import Hit
from ...queries.spatial_queries import SpatialQueries

# The shapes of a partition, which has one BVH and one texture. It bounds a build's memory.
PARTITION_SIZE = 2**22
# A BVH over fewer shapes than this is built on the spot.
QUICK_TO_BUILD = 10_000
# Covers float32's roundings in the search for shapes near a ray.
SEARCH_PADDING = 2.0**-20

Result = TypeVar("Result")

_builder = ThreadPoolExecutor(1)
_jobs: set[object] = set()


def in_background(job: Callable[[], Result], *, queues: bool = False) -> Future[Result] | None:
    """None if another job is running, since by its end these shapes may be out of date."""
    if _jobs and not queues:
        return None
    future = _builder.submit(job)
    _jobs.add(future)
    future.add_done_callback(_jobs.discard)
    return future


class Partition:
    """A run of shapes. Until its BVH is ready, a ray tests the bounding sphere of each."""

    def __init__(self, shapes: Shapes, first: int) -> None:
        self.shapes, self.first = shapes, first
        self.world: SpatialQueries | None = None
        self._was_searched = False

    def request_bvh(self) -> None:
        if len(self.shapes) < QUICK_TO_BUILD:
            self.built_world()
        elif self.world is None:
            in_background(self.built_world)

    def built_world(self) -> SpatialQueries:
        if self.world is None:
            self.world = SpatialQueries(self.shapes)
        return self.world

    @cached_property
    def bounding_radii(self) -> FloatArray:
        """How far from its centre each shape may reach."""
        shapes = self.shapes
        stretch = np.sqrt(np.einsum("nij,nij->n", shapes.axes, shapes.axes))
        is_bounded = where_kind(shapes.codes, lambda kind: kind.is_bounded)
        radii = shapes.extents @ np.ones(3, shapes.extents.dtype) * stretch
        return np.where(is_bounded, radii, np.float32(ENDLESS))

    @cached_property
    def bounds(self) -> Float64Array:
        """The low and the high corner of an AABB that holds the shapes, loosely."""
        parts = self.shapes.center.T
        low, high = (np.array([end(part) for part in parts], float) for end in (np.min, np.max))
        margin = self.bounding_radii.max() + SEARCH_PADDING * np.abs([low, high]).max()
        return np.array([low - margin, high + margin])

    def closest_hit(
        self,
        origin: Float64Array,
        direction: Float64Array,
        interval: tuple[float, float],
        skipped: list[int],
    ) -> Hit | None:
        # One ray may be all that these shapes get, as in an animation. Two suggest many.
        if self._was_searched or len(self.shapes) < QUICK_TO_BUILD:
            self.request_bvh()
        self._was_searched = True
        world, near = self.world, None
        if world is None:
            near = np.setdiff1d(self._near_line(origin, direction), skipped)
            hit = SpatialQueries(self.shapes[near]).first_hit(origin, direction, *interval)
        else:
            enabled = np.ones(len(world) if skipped else 0, bool)
            enabled[skipped] = False
            hit = world.first_hit(origin, direction, *interval, enabled)
        if hit:
            hit.index = self.first + (hit.index if near is None else int(near[hit.index]))
        return hit

    def _near_line(self, origin: Float64Array, direction: Float64Array) -> Int64Array:
        sides = np.linalg.svd(direction[np.newaxis])[2][1:]
        center, limit = self.shapes.center, self.bounding_radii
        padding = SEARCH_PADDING * (np.abs(center).max() + np.abs(origin).max())
        across, up = (center @ side.astype(center.dtype) - float(origin @ side) for side in sides)
        return np.flatnonzero(np.maximum(np.abs(across), np.abs(up)) <= limit + padding)


class Partitions(list[Partition]):
    """The elements of one set."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        starts = range(0, len(shapes), PARTITION_SIZE)
        super().__init__(
            Partition(shapes[first : first + PARTITION_SIZE], first) for first in starts
        )

    @cached_property
    def bounds(self) -> Float64Array:
        corners = np.array([partition.bounds for partition in self] or np.zeros((1, 2, 3)))
        return np.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)])

    def closest_hit(
        self,
        origin: Float64Array,
        direction: Float64Array,
        interval: tuple[float, float],
        skipped: list[int],
    ) -> Hit | None:
        """Along a unit direction, among the shapes whose indices are not `skipped`."""
        hits = []
        for partition in self:
            own = [
                i - partition.first
                for i in skipped
                if 0 <= i - partition.first < len(partition.shapes)
            ]
            hits.append(partition.closest_hit(origin, direction, interval, own))
        return min(filter(None, hits), key=lambda hit: hit.distance, default=None)
