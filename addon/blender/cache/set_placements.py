"""Rays against the scene cache's sets. Each is cast in the set's own space, where its BVH is."""

from collections.abc import Sequence
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.arrays import BoolArray, Float64Array, RecordArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.records import inverse_axes
from ...kernels.vector import Vec3, unit_or
from ...queries.results import Hit
from ..aabbs import aabb_entries
from .set_store import Elements

# A row of the scene cache, and an element of its set.
Element = tuple[int, int]


class Placements:
    """The rows of the scene cache that are sets, under a transform that is not singular."""

    def __init__(self, table: RecordArray, elements_by_key: dict[int, Elements]) -> None:
        rows = np.flatnonzero(table["elements"])
        rows = rows[(np.abs(table["matrix"][rows]) <= MAX_MAGNITUDE).all(axis=(1, 2))]
        matrix = table["matrix"][rows].astype(np.float64)
        inverse, is_regular = inverse_axes(matrix[:, :3, :3])
        self.rows = rows[is_regular]
        self.matrix, self.inverse = matrix[is_regular], inverse[is_regular]
        self.keys = table["elements"][self.rows]
        self.elements = [elements_by_key[key] for key in self.keys.tolist()]
        self._bounds: Float64Array | None = None

    def closest_hit(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        interval: tuple[float, float],
        enabled: BoolArray,
        skipped: Sequence[Element],
    ) -> Hit | None:
        """For a valid ray, among the rows of a mask, but for `skipped` elements."""
        heading = Vec3(*np.asarray(direction, float).ravel().tolist())
        offsets = np.asarray(origin, float).ravel() - self.matrix[:, :3, 3]
        start, stop = interval
        origins = np.einsum("nij,nj->ni", self.inverse, offsets)
        directions = self.inverse @ unit_or(heading, heading)
        places = np.flatnonzero(enabled[self.rows])
        entries = np.full(len(self.rows), start)
        if len(places) > 1:
            entries = self._entries(origins, directions, start)
            places = places[np.argsort(entries[places])]
        best = None
        for place in places.tolist():
            if entries[place] > stop or entries[place] == inf:
                break
            row, stride = int(self.rows[place]), float(np.linalg.norm(directions[place]))
            hit = self.elements[place].partitions.closest_hit(
                origins[place],
                directions[place] / stride,
                (start * stride, stop * stride),
                [element for skipped_row, element in skipped if skipped_row == row],
            )
            if hit:
                stop = min(max(hit.distance / stride, start), stop)
                normal = hit.normal @ self.inverse[place]
                position = self.matrix[place, :3] @ (*hit.position, 1.0)
                normal /= np.linalg.norm(normal)
                best = Hit(stop, position, normal, hit.backface, row, element=hit.index)
        return best

    def _entries(
        self, origins: Float64Array, directions: Float64Array, start: float
    ) -> Float64Array:
        """Where each ray enters the AABB of its set, or infinity."""
        if self._bounds is None:
            self._bounds = np.stack([item.partitions.bounds for item in self.elements], axis=2)
        entries, is_met = aabb_entries(self._bounds, origins.T, directions.T, (start, inf))
        return np.where(is_met, entries, inf)
