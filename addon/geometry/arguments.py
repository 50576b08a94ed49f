"""Turns what users pass into checked arrays, or a ValueError naming the argument and the row."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import BoolArray, Float64Array, NumberArray
from .limits import MAX_MAGNITUDE

BE_IN_RANGE = f"be finite and within {MAX_MAGNITUDE:g} of zero"


def rows(name: str, value: ArrayLike, row_shape: tuple[int, ...] = ()) -> NumberArray:
    """A view of `value` as N rows of `row_shape`. A lone row gives N = 1."""
    try:
        array = np.asarray(value)
        if array.dtype.hasobject and all(isinstance(item, Real) for item in array.flat):
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a regular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype.name} values")
    if array.shape == row_shape:
        return array[np.newaxis]
    if array.shape == (0,):
        return array.reshape((0, *row_shape))
    if array.shape[1:] != row_shape:
        one = f"have shape {row_shape}" if row_shape else "be a number"
        many = str(("N", *row_shape)).replace("'", "")
        raise ValueError(f"{name} must {one} or have shape {many}, not {array.shape}")
    return array


def common_count(limit: int, noun: str, **arguments: NDArray[np.generic]) -> int:
    """The row count that the arguments broadcast to, if it is within the limit."""
    counts = set(map(len, arguments.values())) - {1}
    if len(counts) > 1:
        found = ", ".join(f"{name} has {len(a)}" for name, a in arguments.items() if len(a) != 1)
        raise ValueError(f"arguments must have one row or the same number of rows, but {found}")
    count = counts.pop() if counts else 1
    require_within_limit(count, limit, noun)
    return count


def require_within_limit(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {noun} is over the limit of {limit:,}")


def require(
    name: str, array: NDArray[np.generic], good: BoolArray, demand: str, first_row: int = 0
) -> None:
    """Raises for the first row in which anything is not `good`."""
    if not good.all():
        row = int(np.argmin(good.reshape(len(good), -1).all(axis=1)))
        raise ValueError(
            f"{name} must {demand}, but row {first_row + row} is {array[row].tolist()}"
        )


def coordinates(name: str, array: NumberArray, first_row: int = 0) -> Float64Array:
    """A float64 copy of finite numbers of a size that can be worked with."""
    numbers = array.astype(np.float64)
    require(name, numbers, np.abs(numbers) <= MAX_MAGNITUDE, BE_IN_RANGE, first_row)
    return numbers


def sizes(name: str, array: NumberArray) -> Float64Array:
    numbers = array.astype(np.float64)
    good = (numbers >= 0) & (numbers <= MAX_MAGNITUDE)
    require(name, numbers, good, f"be finite, not negative and at most {MAX_MAGNITUDE:g}")
    return numbers


def require_directions(name: str, array: NumberArray, first_row: int = 0) -> None:
    x, y, z = np.abs(array, dtype=np.float64).T
    longest = np.maximum(np.maximum(x, y), z)
    require(name, array, (longest > 0) & (longest < np.inf), "be finite and not zero", first_row)


def flags(name: str, array: NumberArray) -> BoolArray:
    require(name, array, (array == 0) | (array == 1), "be True or False")
    return array.astype(bool)
