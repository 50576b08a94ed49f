"""Keeps the measures' readings up to date, and draws them."""

from typing import Any

import numpy as np

from ...scene.tools.measuring import Reading, ray_of, read
from ...world import World
from ..wording import element_name, format_length
from . import painting
from .measure_handlers import readings, stale, worlds

MOST_LABELS = 100
DOT_RADIUS, LABEL_GAP = 3, 10


def reading_of(measure: Any, depsgraph: Any) -> Reading:
    key = depsgraph.as_pointer()
    if key in stale or key not in worlds:
        worlds[key] = World.from_scene(depsgraph, previous=worlds.get(key), meshes=True)
        stale.discard(key)
        readings.clear()
    start, end = ray_of(measure, depsgraph)
    place, ray = (key, measure.path_from_id()), (*start, *end)
    if place not in readings or readings[place][0] != ray:
        readings[place] = ray, read(worlds[key], start, end)
    return readings[place][1]


def draw_measures(context: Any) -> None:
    for measure in context.scene.analytic_measures:
        if measure.is_whole and measure.start.visible_get(viewport=context.space_data):
            _draw(context, reading_of(measure, context.view_layer.depsgraph))


def _draw(context: Any, reading: Reading) -> None:
    def points(distances: Any) -> Any:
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
