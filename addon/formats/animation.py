"""Values that may change over time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np

from ..geometry.shapes import Shapes

T = TypeVar("T")
U = TypeVar("U")


class Track(Generic[T]):
    """Samples at rising times. Of a run of equal values it keeps the first and the last."""

    __slots__ = ("times", "values")

    def __init__(self, value: T, time: float = 0.0) -> None:
        self.times, self.values = [time], [value]

    @property
    def first(self) -> T:
        return self.values[0]

    @property
    def varies(self) -> bool:
        return len(self.times) > 1

    def add(self, time: float, value: T, held_until: float) -> None:
        """`held_until` is the time of the sample before, whether or not that one was added."""
        if _same(value, self.values[-1]):
            return
        if held_until > self.times[-1]:
            self.times.append(held_until)
            self.values.append(self.values[-1])
        self.times.append(time)
        self.values.append(value)

    def at(self, time: float) -> T:
        """The last sample up to that time."""
        return self.values[max(bisect_right(self.times, time) - 1, 0)]

    def map(self, change: Callable[[T], U]) -> Track[U]:
        if not self.varies:
            return Track(change(self.first), self.times[0])
        return sampled(self.times, lambda time: change(self.at(time)))


def sampled(times: Iterable[float], value_at: Callable[[float], T]) -> Track[T]:
    before, *later = times
    track = Track(value_at(before), before)
    for time in later:
        track.add(time, value_at(time), before)
        before = time
    return track


def combined(combine: Callable[..., T], *tracks: Track[Any]) -> Track[T]:
    """A track of what `combine` makes of the others' values."""
    times = sorted({time for track in tracks if track.varies for time in track.times})
    return sampled(times or [0.0], lambda time: combine(*(track.at(time) for track in tracks)))


def _same(a: Any, b: Any) -> bool:
    if type(a) is not type(b):
        return False
    if isinstance(a, Shapes):
        return _same(a.columns(), b.columns())
    if isinstance(a, tuple):
        return all(map(_same, a, b))
    return np.array_equal(a, b) if isinstance(a, np.ndarray) else bool(a == b)
