"""What queries return."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import BoolArray, Float64Array, Int64Array, ObjectArray
from ..geometry.triangle_meshes import Bodies


class Owner(NamedTuple):
    """What a body is in a Blender scene. This layer cannot name the type of Blender's objects."""

    object: Any = None
    instancer: Any = None
    element: int | None = None


class Owners(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...

    def owner(self, body: int) -> Owner: ...

    def column(self, name: str, bodies: Int64Array) -> NDArray[np.generic]:
        """One of the properties of `Rows`, for bodies or -1."""

    def passed(self, include: object, exclude: object) -> BoolArray:
        """A flag for each body."""


@dataclass(eq=False, slots=True)
class Hit:
    """One crossing or closest point, in world space."""

    distance: float
    position: Float64Array
    normal: Float64Array  # outward, of unit length
    backface: bool  # the surface was met from within
    index: int  # of the shape or the triangle in its World
    object: Any = None
    instancer: Any = None  # the object that places `object` here, if this is an instance
    element: int | None = None  # the row in a set
    face: int | None = None  # the polygon of an ordinary mesh


@dataclass(eq=False, kw_only=True, repr=False)
class Rows:
    """Indices into a `World`, and what they are in its scene. Each property is an array."""

    index: Int64Array
    bodies: Bodies
    owners: Owners | None = None

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)}>"

    @property
    def body(self) -> Int64Array:
        """A shape's index, or one number for all of a placed mesh. -1 for a miss."""
        return self.bodies.body_of(self.index)

    @property
    def face(self) -> Int64Array:
        """The polygon of an ordinary mesh, or -1."""
        return self.bodies.face_of(self.index)

    @property
    def element(self) -> Int64Array:
        """The row in a set, or -1."""
        return self._column("element", -1)

    @property
    def object_id(self) -> Int64Array:
        """The place of the object's name in `World.object_names`, or -1."""
        return self._column("object_id", -1)

    @property
    def instancer_id(self) -> Int64Array:
        return self._column("instancer_id", -1)

    @property
    def object_name(self) -> NDArray[np.str_ | np.object_]:
        """The object's name when the snapshot was taken, or an empty string."""
        return self._column("object_name", "")

    @property
    def instancer_name(self) -> NDArray[np.str_ | np.object_]:
        return self._column("instancer_name", "")

    @property
    def object(self) -> ObjectArray:
        """The Blender object, or None."""
        return self._column("object", None)

    @property
    def instancer(self) -> ObjectArray:
        return self._column("instancer", None)

    def _column(self, name: str, nothing: int | str | None) -> NDArray[Any]:
        return self.owners.column(name, self.body) if self.owners else np.full(len(self), nothing)


@dataclass(eq=False, kw_only=True, repr=False)
class Surfaces(Rows):
    distance: Float64Array
    position: Float64Array
    normal: Float64Array
    backface: BoolArray

    def __getitem__(self, row: int) -> Hit | None:
        row = operator.index(row)
        index = int(self.index[row])
        if index < 0:
            return None
        position, normal = self.position[row].copy(), self.normal[row].copy()
        found = (float(self.distance[row]), position, normal, bool(self.backface[row]))
        return named_hit(found, index, self.bodies, self.owners)

    def __iter__(self) -> Iterator[Hit | None]:
        return map(self.__getitem__, range(len(self)))


@dataclass(eq=False, kw_only=True, repr=False)
class Hits(Surfaces):
    """One row a ray or a point. A miss has an infinite distance, index -1 and zero vectors."""

    hit: BoolArray

    def __repr__(self) -> str:
        return f"<Hits: {self.hit.sum()} of {len(self)}>"


@dataclass(eq=False, kw_only=True, repr=False)
class Crossings(Surfaces):
    """One row a crossing, by ray and then by distance. An exit has `backface` set."""

    ray: Int64Array
    offsets: Int64Array  # ray i has the rows from offsets[i] up to offsets[i + 1]


@dataclass(eq=False, kw_only=True, repr=False)
class Passages(Rows):
    """One row for each stretch of a ray inside a closed body, by ray and then by entry."""

    ray: Int64Array
    entry: Float64Array
    exit: Float64Array

    @property
    def length(self) -> Float64Array:
        return np.asarray(self.exit - self.entry)


def named_hit(
    found: tuple[float, Float64Array, Float64Array, bool],
    index: int,
    bodies: Bodies,
    owners: Owners | None,
) -> Hit:
    body, face = index, None
    if index >= bodies.shape_count:
        row = np.array([index])
        body, face = bodies.body_of(row).item(), bodies.face_of(row).item()
    return Hit(*found, index, *(owners.owner(body) if owners else Owner()), face)
