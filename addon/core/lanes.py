"""Operations on eight numbers at once. `vector_lanes` gives Numba an instruction for each."""

from collections.abc import Sequence

from .arguments import Array

WIDTH = 8

Lanes = Sequence[float]


def scaled_lanes(table: Array, start: int, factor: float, offset: float) -> Lanes:
    """table[start : start + WIDTH] * factor + offset."""
    return [value * factor + offset for value in table[start : start + WIDTH]]


def greatest(x: Lanes, y: Lanes, z: Lanes, floor: float) -> Lanes:
    return list(map(max, x, y, z, (floor,) * WIDTH))


def least(x: Lanes, y: Lanes, z: Lanes, ceiling: float) -> Lanes:
    return list(map(min, x, y, z, (ceiling,) * WIDTH))


def push_descending(
    keys: Lanes, limits: Lanes, items: Array, start: int, key_stack: Array, stack: Array, top: int
) -> int:
    """Pushes the keys that are within their limits, largest first, beside items[start + lane].

    Keys must not be negative. Returns the new top; WIDTH places from `top` may be overwritten.
    """
    kept = [(keys[lane], lane) for lane in range(WIDTH) if keys[lane] <= limits[lane]]
    for key, lane in sorted(kept, reverse=True):
        key_stack[top], stack[top] = key * (1.0 - 2.0**-23), items[start + lane]
        top += 1
    return top
