"""What ray casts return."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from .arguments import Array


class Owner(NamedTuple):
    """What a shape is in a Blender scene."""

    object: Any = None
    instancer: Any = None
    element: int | None = None


class Owners(Protocol):
    def owner(self, index: int) -> Owner: ...


@dataclass(eq=False, slots=True)
class Hit:
    """One ray's first crossing, in world space."""

    distance: float
    position: Array
    normal: Array  # outward, of unit length
    backface: bool  # the ray met the surface from within
    index: int  # of the shape in its World
    object: Any = None
    instancer: Any = None  # the object that places `object` here, if this is an instance
    element: int | None = None  # the row in a set


@dataclass(eq=False, slots=True)
class Hits:
    """One row a ray. A miss has an infinite distance, index -1, and zeros for the vectors."""

    hit: Array
    distance: Array
    position: Array
    normal: Array
    backface: Array
    index: Array
    owners: Owners | None = None

    def __len__(self) -> int:
        return len(self.hit)

    def __getitem__(self, row: int) -> Hit | None:
        row = operator.index(row)
        index = int(self.index[row])
        if index < 0:
            return None
        return Hit(
            float(self.distance[row]),
            self.position[row].copy(),
            self.normal[row].copy(),
            bool(self.backface[row]),
            index,
            *(self.owners.owner(index) if self.owners else Owner()),
        )

    def __iter__(self) -> Iterator[Hit | None]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Hits: {self.hit.sum()} of {len(self)} rays>"
