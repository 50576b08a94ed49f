"""The traversal's SIMD operations, each with its meaning in plain Python.

`simd_llvm.py` gives Numba the machine form of each.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Float32Array, Float64Array, Int32Array, Int64Array

WIDTH = 8
# How many neighbouring rays are bounded together.
PACKET = 32

SimdFloats = Sequence[float]
Group = TypeVar("Group")


def unchecked(group: Group) -> Group:
    """A tuple of arrays that will only be indexed, and never from the end.

    No array that the calling function writes to may overlap another of its arguments.
    """
    return group


def prefetch(table: NDArray[np.generic], place: int) -> None:
    """Says that table[place] will soon be read. The place need not exist."""


def simd_for_each(
    items: Int32Array,
    row: int,
    counts: Int64Array,
    queues: tuple[int, ...],
    work: Callable[[int, int, int, Group], None],
    shared: Group,
) -> None:
    """Calls work(place, items[place], queue, shared) for all in the queues, several at once.

    A queue is the counts[queue] items from row * queue. Compiled, each has a loop of its own, which
    also repeats the first item in up to WIDTH places past the last.
    """
    for queue in queues:
        for place in range(row * queue, row * queue + counts[queue]):
            work(place, items[place], queue, shared)


def vector_bounds(table: Float64Array, start: int) -> tuple[float, ...]:
    """The least x, y and z of PACKET float64 vectors, and then the greatest."""
    columns = [table[start + axis : start + 3 * PACKET : 3] for axis in range(3)]
    return (*map(min, columns), *map(max, columns))


def simd_load(table: Float32Array, start: int) -> SimdFloats:
    return list(table[start : start + WIDTH])


def simd_fill(count: int, value: float) -> SimdFloats:
    """`value` in the first `count` lanes, and -1 in the rest."""
    return [value if lane < count else -1.0 for lane in range(WIDTH)]


def simd_multiply_add(table: Float32Array, start: int, factor: float, offset: float) -> SimdFloats:
    """table[start : start + WIDTH] * factor + offset."""
    return [value * factor + offset for value in table[start : start + WIDTH]]


def simd_max(x: SimdFloats, y: SimdFloats, z: SimdFloats, floor: float) -> SimdFloats:
    return list(map(max, x, y, z, (floor,) * WIDTH))


def simd_min(x: SimdFloats, y: SimdFloats, z: SimdFloats, ceiling: float) -> SimdFloats:
    return list(map(min, x, y, z, (ceiling,) * WIDTH))


def simd_add_squared_excess(total: SimdFloats, below: SimdFloats, above: SimdFloats) -> SimdFloats:
    """total + max(below, above, 0) ** 2."""
    return [part + max(a, b, 0.0) ** 2 for part, a, b in zip(total, below, above, strict=True)]


def push_descending(
    keys: SimdFloats,
    limits: SimdFloats,
    items: Int32Array,
    start: int,
    key_stack: Float32Array,
    stack: Int32Array,
    top: int,
) -> int:
    """Pushes the keys that are within their limits, largest first, beside items[start + lane].

    Keys must not be negative, and may be rounded down. Returns the new top; WIDTH places from
    `top` may be overwritten.
    """
    kept = [(keys[at], items[start + at]) for at in range(WIDTH) if keys[at] <= limits[at]]
    for key, item in sorted(kept, reverse=True):
        key_stack[top], stack[top] = key * (1.0 - 2.0**-23), item
        top += 1
    return top
