"""Capsules by the hundred thousand, and where to look at them from."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIZE = (1920, 1080)


class Rods(NamedTuple):
    a: NDArray[np.float64]
    b: NDArray[np.float64]
    radius: NDArray[np.float64]
    color: NDArray[np.float64]
    distance: float  # from the origin to a camera with a 50 mm lens on a 72 mm sensor


def _about(centers: NDArray[np.float64], random: np.random.Generator, distance: float) -> Rods:
    count = len(centers)
    half = _unit(random.normal(size=(count, 3))) * random.uniform(0.3, 0.8, (count, 1))
    radius, color = random.uniform(0.15, 0.35, count), random.uniform(0.1, 1, (count, 3))
    return Rods(centers - half, centers + half, radius, color, distance)


def cloud(count: int) -> Rods:
    """One for each 14 cubic units of a cube that fills the view."""
    random, side = np.random.default_rng(1), (14 * count) ** (1 / 3)
    return _about(random.uniform(-side / 2, side / 2, (count, 3)), random, 1.4 * side)


def heap(count: int) -> Rods:
    """A ball in which each point is inside about three, seen from far away."""
    random, radius = np.random.default_rng(2), (count / 40) ** (1 / 3)
    centers = _unit(random.normal(size=(count, 3))) * random.random((count, 1)) ** (1 / 3)
    return _about(centers * radius, random, 6.0 * radius)


def chains(count: int, length: int = 128) -> Rods:
    """Thin wandering fibres. All but the first few branch off from an earlier one."""
    random, chain_count = np.random.default_rng(3), -(-count // length)
    bends = np.cumsum(random.normal(0, 0.12, (chain_count, length, 3)), axis=1)
    steps = _unit(_unit(random.normal(size=(chain_count, 1, 3))) + bends)
    ends = np.cumsum(steps, axis=1)
    roots, side = max(chain_count // 32, 1), 4.0 * count ** (1 / 3)
    ends[:roots] += random.uniform(-side / 2, side / 2, (roots, 1, 3))
    family = np.arange(chain_count)
    for chain in range(roots, chain_count):
        parent = random.integers(chain)
        ends[chain] += ends[parent, random.integers(length)]
        family[chain] = family[parent]
    radius = np.tile(np.linspace(0.3, 0.1, length), chain_count)
    color = random.uniform(0.1, 1, (roots, 3))[family].repeat(length, axis=0)
    columns = (ends - steps).reshape(-1, 3), ends.reshape(-1, 3), radius, color
    return Rods(*(column[:count] for column in columns), 4.0 * float(ends.std()))


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


SCENES = {"cloud": cloud, "chains": chains, "heap": heap}
