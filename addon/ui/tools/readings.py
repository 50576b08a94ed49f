"""Keeps the measures' readings up to date, and draws them."""

from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Depsgraph
from numpy.typing import ArrayLike

from ...blender.queries.scene_worlds import scene_snapshot
from ...blender.tools.context import Context
from ...blender.tools.measuring import Measure, Reading, ray_of, read
from ...geometry.arrays import Float64Array
from ...queries.spatial_queries import SpatialQueries
from ..wording import element_name, format_length
from . import painting

MOST_LABELS = 100
DOT_RADIUS, LABEL_GAP = 3, 10


# Each measure's last ray and reading, for as long as the scene's snapshot is the same.
_readings: WeakKeyDictionary[SpatialQueries, dict[str, tuple[tuple[float, ...], Reading]]]
_readings = WeakKeyDictionary()


def reading_of(measure: Measure, depsgraph: Depsgraph) -> Reading:
    world = scene_snapshot(SpatialQueries, depsgraph)
    known, (start, end) = _readings.setdefault(world, {}), ray_of(measure, depsgraph)
    place, ray = measure.path_from_id(), (*start, *end)
    if place not in known or known[place][0] != ray:
        known[place] = ray, read(world, start, end)
    return known[place][1]


def draw_reading(context: Context, reading: Reading) -> None:
    def points(distances: ArrayLike) -> Float64Array:
        return reading.start + np.multiply.outer(distances, reading.direction)

    region, bodies = context.region, reading.bodies
    inside = np.array([(body.entry, body.exit) for body in bodies]).reshape(-1, 2)
    painting.lines(
        painting.projected_lines(region, points([(0, reading.length)])), painting.WHITE, 1
    )
    painting.lines(painting.projected_lines(region, points(inside)), painting.accent(), 3)
    painting.rings(
        painting.projected(region, points(reading.crossings)), DOT_RADIUS, painting.WHITE
    )

    gap, height = LABEL_GAP * painting.ui_scale(), painting.line_height()
    middles = painting.projected(region, points(inside.mean(axis=1)))
    is_shown = ((middles > 0) & (middles < (region.width, region.height))).all(axis=1)
    taken = np.empty((0, 2))
    for row in np.flatnonzero(is_shown)[:MOST_LABELS]:
        body, (x, y) = bodies[row], middles[row]
        if not (np.abs(taken - (x, y)) < (4 * height, 2 * height)).all(axis=1).any():
            taken = np.vstack([taken, (x, y)])
            rows = [
                element_name(body.object_name, body.element),
                format_length(context, body.length),
            ]
            painting.text(x, y + gap + height, rows, centered=True)
    x, y = painting.projected(region, points(reading.length))
    if 0 < x < region.width and 0 < y < region.height:
        painting.text(x, y - gap - height, [format_length(context, reading.length)], centered=True)
