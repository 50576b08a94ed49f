"""Single rays against very many shapes that may soon change, without waiting for their tree."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ...geometry.arguments import Array
from ...geometry.records import ENDLESS
from ...geometry.shapes import Shapes
from ...kernels.shape import INFINITE_CYLINDER
from ...queries.results import Hit
from ...queries.spatial_queries import SpatialQueries

# The shapes in one tree, and in one texture. It bounds the memory that a build needs.
BLOCK_SIZE = 2**22
# A tree over fewer shapes than this is built on the spot.
QUICK_TO_BUILD = 10_000
# Covers float32's roundings in the search for shapes near a ray.
SEARCH_PADDING = 2.0**-20

Result = TypeVar("Result")

_builder = ThreadPoolExecutor(1)
_jobs: set[Future[Any]] = set()


def in_background(job: Callable[[], Result], *, queues: bool = False) -> Future[Result] | None:
    """None if another job is running, since by its end these shapes may be out of date."""
    if _jobs and not queues:
        return None
    future = _builder.submit(job)
    _jobs.add(future)
    future.add_done_callback(_jobs.discard)
    return future


class Block:
    """A run of shapes. Until its tree is ready, a ray searches all of them."""

    def __init__(self, shapes: Shapes, first: int) -> None:
        self.shapes, self.first = shapes, first
        self.world: SpatialQueries | None = None
        self._was_searched = False

    def ask_for_tree(self) -> None:
        if len(self.shapes) < QUICK_TO_BUILD:
            self.built_world()
        elif self.world is None:
            in_background(self.built_world)

    def built_world(self) -> SpatialQueries:
        if self.world is None:
            self.world = SpatialQueries(self.shapes)
        return self.world

    @cached_property
    def reaches(self) -> Array:
        """How far from its centre each shape may reach."""
        shapes = self.shapes
        stretch = np.sqrt(np.einsum("nij,nij->n", shapes.axes, shapes.axes))
        reaches = shapes.extents @ np.ones(3, shapes.extents.dtype) * stretch
        return np.where(shapes.codes == INFINITE_CYLINDER, np.float32(ENDLESS), reaches)

    @cached_property
    def bounds(self) -> Array:
        """The low and the high corner of a box that holds the shapes, loosely."""
        parts = self.shapes.center.T
        low, high = (np.array([end(part) for part in parts], float) for end in (np.min, np.max))
        margin = self.reaches.max() + SEARCH_PADDING * np.abs([low, high]).max()
        return np.array([low - margin, high + margin])

    def first_hit(
        self, origin: Array, direction: Array, reach: tuple[float, float], passed: list[int]
    ) -> Hit | None:
        # One ray may be all that these shapes get, as in an animation. Two suggest many.
        if self._was_searched or len(self.shapes) < QUICK_TO_BUILD:
            self.ask_for_tree()
        self._was_searched = True
        world, near = self.world, None
        if world is None:
            near = np.setdiff1d(self._near_line(origin, direction), passed)
            hit = SpatialQueries(self.shapes[near]).first_hit(origin, direction, *reach)
        else:
            enabled = np.ones(len(world) if passed else 0, bool)
            enabled[passed] = False
            hit = world.first_hit(origin, direction, *reach, enabled)
        if hit:
            hit.index = self.first + (hit.index if near is None else int(near[hit.index]))
        return hit

    def _near_line(self, origin: Array, direction: Array) -> Array:
        sides = np.linalg.svd(direction[np.newaxis])[2][1:]
        center, limit = self.shapes.center, self.reaches
        padding = SEARCH_PADDING * (np.abs(center).max() + np.abs(origin).max())
        across, up = (center @ side.astype(center.dtype) - float(origin @ side) for side in sides)
        return np.flatnonzero(np.maximum(np.abs(across), np.abs(up)) <= limit + padding)


class ShapeBlocks(list[Block]):
    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        starts = range(0, len(shapes), BLOCK_SIZE)
        super().__init__(Block(shapes[first : first + BLOCK_SIZE], first) for first in starts)

    @cached_property
    def bounds(self) -> Array:
        corners = np.array([block.bounds for block in self] or np.zeros((1, 2, 3)))
        return np.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)])

    def first_hit(
        self, origin: Array, direction: Array, reach: tuple[float, float], passed: list[int]
    ) -> Hit | None:
        """The first hit along a unit direction on a shape whose index is not `passed`."""
        hits = []
        for block in self:
            own = [i - block.first for i in passed if 0 <= i - block.first < len(block.shapes)]
            hits.append(block.first_hit(origin, direction, reach, own))
        return min(filter(None, hits), key=lambda hit: hit.distance, default=None)
