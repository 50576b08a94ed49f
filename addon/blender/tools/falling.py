"""How far a body can move along a direction before it touches something.

Along each line of the fall, rays give the gap from the body's underside to what is below. The
least gap is sought on a grid, at the body's own corners, and at the nearest points of the scene,
which finds what is thinner than the grid. Shrinking rings then close in on the best lines.
"""

import numpy as np

from ...geometry.arguments import Array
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
# The scene's nearest points are asked for from this many cells above the rest found so far.
LOOKOUTS = (2, 16)
SAMPLED_SHAPES = 20_000
OUTWARD = np.vstack([CORNERS, hemisphere(8), -hemisphere(8)])


class Fall:
    """Points here are in a frame whose Z is the way down."""

    def __init__(self, body: Body, direction: Array) -> None:
        self.body, self.direction, self.axes = body, direction, vectors.frame_about(direction)
        self.low, self.high = -body.reach(-self.axes.T), body.reach(self.axes.T)
        self.skin = SKIN * max(np.abs([self.low, self.high]).max(), 1e-9)
        self.own = SpatialQueries(body.shapes, [(body.vertices, body.triangles)])

    def overlaps(self, other: "Fall") -> bool:
        return bool(((self.low < other.high) & (other.low < self.high))[:2].all())

    def contact(self, below: list[SpatialQueries]) -> tuple[float, Array] | None:
        """The distance, which is negative if the body is sunk in, and the normal that it meets."""
        self.below, self.gap, self.normal = below, np.inf, -self.direction
        cell = (self.high - self.low) * (1, 1, 0) / GRID
        steps = np.indices((GRID, GRID, 1)).reshape(3, -1).T + 0.5
        tried = [self._try_lines(self.low + steps * cell), self._try_points(self._corners(cell))]
        tried.append(self._try_lines(self._inset(self._nearest(tried[0][0], cell.max()))))
        points, gaps = map(np.concatenate, zip(*tried, strict=True))
        if not np.isfinite(self.gap):
            return None
        leads = np.argsort(gaps)[: min(LEADS, np.isfinite(gaps).sum())]
        self._close_in(points[leads], gaps[leads], cell)
        # On a flat surface, this point gives the answer exactly.
        self._try_points(self.body.outermost(-self.normal[None]) @ self.axes)
        return self.gap, self.normal

    def _close_in(self, points: Array, gaps: Array, cell: Array) -> None:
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
            is_better = found.min(axis=1) < gaps - self.skin / 64
            points[is_better] = around[np.arange(len(points)), found.argmin(axis=1)][is_better]
            gaps, radii = np.minimum(gaps, found.min(axis=1)), radii * np.where(is_better, 1, 0.5)
            # A lead is done when the lines around it that meet anything all have its gap.
            spread = np.where(np.isfinite(found), found - gaps[:, None], 0.0).max(axis=1)
            is_open = is_better | (spread > self.skin / 8) | np.isinf(found).all(axis=1)
            is_open &= radii * cell.max() > self.skin
            points, gaps, radii = points[is_open], gaps[is_open], radii[is_open]

    def _corners(self, cell: Array) -> Array:
        """The lowest of the body's vertices and outermost points, in each cell."""
        shapes = self.body.shapes
        shapes = shapes[np.argsort(shapes.center @ self.direction)[-SAMPLED_SHAPES:]]
        samples = surface_samples(shapes, OUTWARD).reshape(-1, 3)
        lowest = self.body.outermost(self.direction[None])
        points = np.vstack([self.body.vertices, samples, lowest]) @ self.axes
        points = points[np.argsort(-points[:, 2])]
        cells = ((points - self.low) // (cell + self.skin))[:, :2] @ (GRID + 1, 1)
        return points[np.unique(cells, return_index=True)[1]]

    def _nearest(self, underside: Array, cell: float) -> Array:
        falls = {0.0, *(max(self.gap - cells * cell, 0.0) for cells in LOOKOUTS)} - {np.inf}
        underside = underside[np.isfinite(underside[:, 2])] @ self.axes.T
        points = np.concatenate([underside + fall * self.direction for fall in falls])
        found = np.concatenate([world.closest(points).position for world in self.below]) @ self.axes
        return found[((self.low <= found) & (found <= self.high))[:, :2].all(axis=1)]

    def _inset(self, points: Array) -> Array:
        """Keeps lines off the body's sides, so that it slides past a neighbour that it touches."""
        middle = (self.low + self.high) / 2
        room = np.maximum(self.high - middle - (self.skin, self.skin, -np.inf), 0.0)
        return np.clip(points, middle - room, middle + room)

    def _try_lines(self, points: Array) -> tuple[Array, Array]:
        """Where each point's line leaves the body, and the gap there. A miss is infinite."""
        points, top = self._inset(points), self.low[2] - self.skin
        points[:, 2] = top
        crossings = self.own.cast_all(points @ self.axes.T, self.direction)
        first, last = crossings.offsets[:-1], crossings.offsets[1:] - 1
        is_met, gaps = last >= first, np.full(len(points), np.inf)
        entry, exit = crossings.distance[[np.maximum(last - 1, first)[is_met], last[is_met]],]
        points[:, 2] = np.inf
        points[is_met, 2] = top + exit
        gaps[is_met] = self._gaps(points[is_met], np.maximum(exit - entry - self.skin, self.skin))
        return points, gaps

    def _try_points(self, points: Array) -> tuple[Array, Array]:
        points = self._inset(points)
        return points, self._gaps(points, np.full(len(points), self.skin - 2 * min(self.gap, 0)))

    def _gaps(self, points: Array, lift: Array) -> Array:
        """Rays start `lift` above the points, to meet what the body rests on or has sunk into."""
        origins = points @ self.axes.T - np.outer(lift, self.direction)
        gaps = np.full(len(points), np.inf)
        for world in self.below if len(points) else ():
            hits = world.cast(origins, self.direction)
            found = hits.distance - lift
            gaps, row = np.minimum(gaps, found), found.argmin()
            if found[row] < self.gap:
                self.gap = float(found[row])
                self.normal = hits.normal[row] * (-1 if hits.backface[row] else 1)
        return gaps
