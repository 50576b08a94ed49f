"""Cuts a set's elements into partitions, each with one BVH that queries and drawing share."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ...geometry.shapes import Shapes
from ...queries.contents.prototypes import ShapeLabels, ShapePrototype

# The shapes of a partition, which has one BVH and one texture. It bounds a build's memory.
PARTITION_SIZE = 2**22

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


class Partitions(list[ShapePrototype]):
    """The elements of one set."""

    def __init__(self, shapes: Shapes, before: "Partitions | None" = None) -> None:
        self.shapes, earlier = shapes, dict(enumerate(before or ()))
        super().__init__(
            ShapePrototype(
                shapes[first : first + PARTITION_SIZE], ShapeLabels(first), earlier.get(number)
            )
            for number, first in enumerate(range(0, len(shapes), PARTITION_SIZE))
        )
