"""Values that may change over time, which is counted in the scene's frames."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar, cast

import numpy as np

from ..geometry.shapes import Shapes

T = TypeVar("T")
U = TypeVar("U")
# Covariant, as only whoever makes the samples adds to them.
Value = TypeVar("Value", covariant=True)


class TimeSamples(Generic[Value]):
    """Samples at rising times. Of a run of equal values it keeps the first and the last."""

    __slots__ = ("times", "values")

    def __init__(self, value: Value, time: float = 0.0) -> None:
        self.times, self.values = [time], [value]

    @property
    def first(self) -> Value:
        return self.values[0]

    @property
    def varies(self) -> bool:
        return len(self.times) > 1

    def add(self, time: float, value: Value, held_until: float) -> None:  # type: ignore[misc]
        """`held_until` is the time of the sample before, whether or not that one was added."""
        if _same(value, self.values[-1]):
            return
        if held_until > self.times[-1]:
            self.times.append(held_until)
            self.values.append(self.values[-1])
        self.times.append(time)
        self.values.append(value)

    def at(self, time: float) -> Value:
        """The last sample up to that time: held interpolation, in USD's words."""
        return self.values[max(bisect_right(self.times, time) - 1, 0)]

    def map(self, change: Callable[[Value], T]) -> TimeSamples[T]:
        if not self.varies:
            return TimeSamples(change(self.first), self.times[0])
        return sampled(self.times, lambda time: change(self.at(time)))

    def combined(self, other: TimeSamples[U], combine: Callable[[Value, U], T]) -> TimeSamples[T]:
        """What `combine` makes of the two, at each time at which either changes."""
        times = sorted({time for each in (self, other) if each.varies for time in each.times})
        return sampled(times or [0.0], lambda time: combine(self.at(time), other.at(time)))


def sampled(times: Iterable[float], value_at: Callable[[float], T]) -> TimeSamples[T]:
    before, *later = times
    samples = TimeSamples(value_at(before), before)
    for time in later:
        samples.add(time, value_at(time), before)
        before = time
    return samples


def without_gaps(samples: TimeSamples[T | None]) -> TimeSamples[T] | None:
    """None if any sample is."""
    is_whole = all(value is not None for value in samples.values)
    return cast("TimeSamples[T]", samples) if is_whole else None


def _same(a: object, b: object) -> bool:
    if type(a) is not type(b):
        return False
    if isinstance(a, tuple) and isinstance(b, tuple):
        return all(map(_same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.array_equal(a, b, equal_nan=a.dtype.kind == b.dtype.kind == "f")
    if isinstance(a, Shapes) and isinstance(b, Shapes):
        return _same(a.columns(), b.columns())
    return bool(a == b)
