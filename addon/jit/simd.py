"""What the traversal needs of the processor, each with its meaning in plain Python.

`vector_lanes` gives Numba the machine form of each.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..geometry.arguments import Array

WIDTH = 8
# How many neighbouring rays are bounded together.
PACKET = 32

Lanes = Sequence[float]
Group = TypeVar("Group")


def unchecked(group: Group) -> Group:
    """A tuple of arrays that will only be indexed, and never from the end.

    No array that the calling function writes to may overlap another of its arguments.
    """
    return group


def prefetch(table: Array, place: int) -> None:
    """Says that table[place] will soon be read. The place need not exist."""


def each_in(
    items: Array,
    row: int,
    counts: Array,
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


def vector_bounds(table: Array, start: int) -> tuple[float, ...]:
    """The least x, y and z of PACKET float64 vectors, and then the greatest."""
    columns = [table[start + axis : start + 3 * PACKET : 3] for axis in range(3)]
    return (*map(min, columns), *map(max, columns))


def lanes_at(table: Array, start: int) -> Lanes:
    return list(table[start : start + WIDTH])


def leading_lanes(count: int, value: float) -> Lanes:
    """`value` in the first `count` lanes, and -1 in the rest."""
    return [value if lane < count else -1.0 for lane in range(WIDTH)]


def scaled_lanes(table: Array, start: int, factor: float, offset: float) -> Lanes:
    """table[start : start + WIDTH] * factor + offset."""
    return [value * factor + offset for value in table[start : start + WIDTH]]


def greatest(x: Lanes, y: Lanes, z: Lanes, floor: float) -> Lanes:
    return list(map(max, x, y, z, (floor,) * WIDTH))


def least(x: Lanes, y: Lanes, z: Lanes, ceiling: float) -> Lanes:
    return list(map(min, x, y, z, (ceiling,) * WIDTH))


def add_squared_gaps(total: Lanes, below: Lanes, above: Lanes) -> Lanes:
    """total + max(below, above, 0) ** 2."""
    return [part + max(a, b, 0.0) ** 2 for part, a, b in zip(total, below, above, strict=True)]


def push_descending(
    keys: Lanes, limits: Lanes, items: Array, start: int, key_stack: Array, stack: Array, top: int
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
