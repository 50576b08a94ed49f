"""A shape cast by ray casts: how far a body can move along a direction before it touches something.

Along each line of the fall, rays give the clearance from the body's underside to what is below. The
least is sought on a grid, at the body's own corners, and at the scene's closest points, which finds
what is thinner than the grid. A pattern search on shrinking rings then refines the best lines.
"""

import numpy as np

from ...geometry.arrays import Float64Array
from ...geometry.fitting.clouds import hemisphere
from ...geometry.support import CORNERS, surface_samples
from ...queries.spatial_queries import SpatialQueries
from . import vectors
from .bodies import Body

GRID = 16
# The lines that are closed in on, and the lines in a ring about each.
LEADS, RING, MOST_ROUNDS = 3, 16, 48
GOLDEN = (5**0.5 - 1) / 2
# A share of the coordinates that covers their float32 rounding. Bodies this near are touching.
SKIN = 2e-6
# The scene's closest points are asked for from this many cells above the rest found so far.
LOOKOUTS = (2, 16)
SAMPLED_SHAPES = 20_000
OUTWARD = np.vstack([CORNERS, hemisphere(8), -hemisphere(8)])


class Fall:
    """Points here are in a basis whose Z is the way down."""

    def __init__(self, body: Body, direction: Float64Array) -> None:
        self.body, self.direction, self.axes = body, direction, vectors.basis_about(direction)
        self.low, self.high = -body.reach(-self.axes.T), body.reach(self.axes.T)
        self.skin = SKIN * max(np.abs([self.low, self.high]).max(), 1e-9)
        self.own = SpatialQueries(body.shapes, [(body.vertices, body.triangles)])

    def overlaps(self, other: "Fall") -> bool:
        return bool(((self.low < other.high) & (other.low < self.high))[:2].all())

    def contact(self, below: list[SpatialQueries]) -> tuple[float, Float64Array] | None:
        """The distance, which is negative if the body is sunk in, and the normal that it meets."""
        self.below, self.clearance, self.normal = below, np.inf, -self.direction
        cell = (self.high - self.low) * (1, 1, 0) / GRID
        steps = np.indices((GRID, GRID, 1)).reshape(3, -1).T + 0.5
        tried = [self._try_lines(self.low + steps * cell), self._try_points(self._corners(cell))]
        tried.append(self._try_lines(self._inset(self._closest_points(tried[0][0], cell.max()))))
        points, clearances = map(np.concatenate, zip(*tried, strict=True))
        if not np.isfinite(self.clearance):
            return None
        leads = np.argsort(clearances)[: min(LEADS, np.isfinite(clearances).sum())]
        self._close_in(points[leads], clearances[leads], cell)
        # On a flat surface, this point gives the answer exactly.
        self._try_points(self.body.outermost(-self.normal[None]) @ self.axes)
        return self.clearance, self.normal

    def _close_in(self, points: Float64Array, clearances: Float64Array, cell: Float64Array) -> None:
        """Each lead moves to the best line of a ring about it. If none is better, the ring shrinks.

        The ring turns between rounds, to find the narrow way along an edge.
        """
        radii = np.ones(len(points))
        for number in range(MOST_ROUNDS):
            if not len(points):
                return
            turns = (np.arange(RING) + number * GOLDEN) * (2 * np.pi / RING)
            ring = np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1) * cell
            around = points[:, None] + radii[:, None, None] * ring
            found = self._try_lines(around.reshape(-1, 3))[1].reshape(len(points), -1)
            is_better = found.min(axis=1) < clearances - self.skin / 64
            points[is_better] = around[np.arange(len(points)), found.argmin(axis=1)][is_better]
            clearances, radii = (
                np.minimum(clearances, found.min(axis=1)),
                radii * np.where(is_better, 1, 0.5),
            )
            # A lead is done when the lines around it that meet anything all agree with it.
            spread = np.where(np.isfinite(found), found - clearances[:, None], 0.0).max(axis=1)
            is_open = is_better | (spread > self.skin / 8) | np.isinf(found).all(axis=1)
            is_open &= radii * cell.max() > self.skin
            points, clearances, radii = points[is_open], clearances[is_open], radii[is_open]

    def _corners(self, cell: Float64Array) -> Float64Array:
        """The lowest of the body's vertices and outermost points, in each cell."""
        shapes = self.body.shapes
        shapes = shapes[np.argsort(shapes.center @ self.direction)[-SAMPLED_SHAPES:]]
        samples = surface_samples(shapes, OUTWARD).reshape(-1, 3)
        lowest = self.body.outermost(self.direction[None])
        points = np.vstack([self.body.vertices, samples, lowest]) @ self.axes
        points = points[np.argsort(-points[:, 2])]
        cells = ((points - self.low) // (cell + self.skin))[:, :2] @ (GRID + 1, 1)
        return points[np.unique(cells, return_index=True)[1]]

    def _closest_points(self, underside: Float64Array, cell: float) -> Float64Array:
        falls = {0.0, *(max(self.clearance - cells * cell, 0.0) for cells in LOOKOUTS)} - {np.inf}
        underside = underside[np.isfinite(underside[:, 2])] @ self.axes.T
        points = np.concatenate([underside + fall * self.direction for fall in falls])
        found = np.concatenate([world.closest(points).position for world in self.below]) @ self.axes
        return found[((self.low <= found) & (found <= self.high))[:, :2].all(axis=1)]

    def _inset(self, points: Float64Array) -> Float64Array:
        """Keeps lines off the body's sides, so that it slides past a neighbour that it touches."""
        middle = (self.low + self.high) / 2
        room = np.maximum(self.high - middle - (self.skin, self.skin, -np.inf), 0.0)
        return np.clip(points, middle - room, middle + room)

    def _try_lines(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        """Where each point's line leaves the body, and the clearance there. A miss is infinite."""
        points, top = self._inset(points), self.low[2] - self.skin
        points[:, 2] = top
        crossings = self.own.cast_all(points @ self.axes.T, self.direction)
        first, last = crossings.offsets[:-1], crossings.offsets[1:] - 1
        is_met, clearances = last >= first, np.full(len(points), np.inf)
        entry, exit = crossings.distance[[np.maximum(last - 1, first)[is_met], last[is_met]],]
        points[:, 2] = np.inf
        points[is_met, 2] = top + exit
        clearances[is_met] = self._clearances(
            points[is_met], np.maximum(exit - entry - self.skin, self.skin)
        )
        return points, clearances

    def _try_points(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        points = self._inset(points)
        return points, self._clearances(
            points, np.full(len(points), self.skin - 2 * min(self.clearance, 0))
        )

    def _clearances(self, points: Float64Array, lift: Float64Array) -> Float64Array:
        """Rays start `lift` above the points, to meet what the body rests on or has sunk into."""
        origins = points @ self.axes.T - np.outer(lift, self.direction)
        clearances = np.full(len(points), np.inf)
        for world in self.below if len(points) else ():
            hits = world.cast(origins, self.direction)
            found = hits.distance - lift
            clearances, row = np.minimum(clearances, found), found.argmin()
            if found[row] < self.clearance:
                self.clearance = float(found[row])
                self.normal = hits.normal[row] * (-1 if hits.backface[row] else 1)
        return clearances
