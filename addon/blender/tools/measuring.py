"""What lies along a measuring ray."""

from typing import NamedTuple, Protocol

import numpy as np
from bpy.types import Depsgraph, Object

from ...geometry.arrays import Float64Array
from ...queries.containment import Stretches, merged
from ...queries.results import Hit
from ...queries.spatial_queries import SpatialQueries
from ..queries.scene_rays import ray_cast_all
from ..typed import present

# The ends are stored in float32. A surface within this share of their coordinates is at the end.
AT_END = 1e-6
AXES = ("X", "Y", "Z")


class Thickness(NamedTuple):
    """A stretch of the ray inside one body. Distances are from the ray's start."""

    object_name: str
    element: int  # the row in a set, or -1
    entry: float
    exit: float

    @property
    def length(self) -> float:
        return self.exit - self.entry


class Reading(NamedTuple):
    start: Float64Array
    direction: Float64Array
    length: float
    crossings: Float64Array  # the distance of every entry and exit, those of open surfaces too
    bodies: list[Thickness]
    total: float  # inside any of them, so that overlaps count once


class Measure(Protocol):
    """A ray from `start` to `end`, or else along an axis of `start`."""

    start: Object | None
    end: Object | None
    axis: str
    length: float

    def path_from_id(self) -> str: ...


def ray_of(measure: Measure, depsgraph: Depsgraph) -> tuple[Float64Array, Float64Array]:
    """The two ends of a measure, in world space."""
    matrix = np.array(present(measure.start).evaluated_get(depsgraph).matrix_world, float)
    if measure.end:
        end = measure.end.evaluated_get(depsgraph).matrix_world.translation
        return matrix[:3, 3], np.array(end, float)
    axis = matrix[:3, AXES.index(measure.axis[-1])] * (-1 if "NEG" in measure.axis else 1)
    return matrix[:3, 3], matrix[:3, 3] + measure.length * axis / (np.linalg.norm(axis) or 1.0)


def read(world: SpatialQueries, start: Float64Array, end: Float64Array) -> Reading:
    length = float(np.linalg.norm(end - start))
    if not 0 < length < np.inf:
        return Reading(start, np.zeros(3), 0.0, np.empty(0), [], 0.0)
    direction, room = (end - start) / length, AT_END * float(np.abs([start, end]).max())
    ray = start - room * direction, direction
    reach = length + 2 * room
    inside = world.passages(*ray, max_distance=reach)
    crossings = world.cast_all(*ray, max_distance=reach).distance
    entry, exit, crossings = (
        np.clip(distances - room, 0, length) for distances in (inside.entry, inside.exit, crossings)
    )
    is_crossed = (exit > room) & (entry < length - room)
    columns = inside.object_name, inside.element, entry, exit
    rows = zip(*(column[is_crossed].tolist() for column in columns), strict=True)
    union = merged(Stretches._make(c[is_crossed] for c in (inside.ray, inside.index, entry, exit)))
    total = float((union.exit - union.entry).sum())
    return Reading(start, direction, length, crossings, [Thickness(*row) for row in rows], total)


def far_side(hit: Hit, depsgraph: Depsgraph) -> Float64Array:
    """Where a ray straight in from a hit comes out of the same body."""
    room = 4 * AT_END * float(np.abs(hit.position).max() + abs(hit.distance))
    ray = hit.position + room * hit.normal, -hit.normal
    crossings = ray_cast_all(*ray, include=hit.instancer or hit.object, depsgraph=depsgraph)
    for crossing in crossings:
        if crossing.distance > 2 * room and crossing.body == crossings[0].body:
            return crossing.position
    raise ValueError(f"{hit.object.name!r} has no other side there")
