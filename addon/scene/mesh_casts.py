"""Rays against the scene's ordinary meshes, through Blender's own ray cast."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arguments import Array
from ..core.hits import Hit
from .mirror import Mirror

# To go on past a face, the ray moves this share of its coordinates: a few float32 roundings.
STEP_PAST = 2.0**-20
SHORTEST_STEP = 1e-9
# Blender's own default for a ray with no end.
NO_END = 1.7e38


def cast_at_meshes(
    mirror: Mirror,
    depsgraph: Any,
    origin: Array,
    direction: Array,
    reach: tuple[float, float],
    accept: Callable[[Hit], bool],
) -> Hit | None:
    """The first accepted face within `reach` along a unit direction. Stand-ins do not count."""
    start, stop = reach[0], min(reach[1], NO_END)
    while start <= stop:
        found, position, normal, _, obj, matrix = depsgraph.scene.ray_cast(
            depsgraph, origin + start * direction, direction, distance=stop - start
        )
        if not found:
            break
        position, normal, obj = np.array(position), np.array(normal), obj.original
        distance = max(float((position - origin) @ direction), start)
        rows = mirror.table[mirror.table["object"] == obj.session_uid]
        if not (rows["matrix"] == np.array(matrix, np.float32)).all(axis=(1, 2)).any():
            backface = bool(normal @ direction > 0)
            hit = Hit(distance, position, normal, backface, -1, obj, _instancer(depsgraph, obj, matrix))
            if accept(hit):
                return hit
        start = distance + max(STEP_PAST * max(np.abs(position).max(), distance), SHORTEST_STEP)
    return None


def _instancer(depsgraph: Any, obj: Any, matrix: Any) -> Any:
    if obj.evaluated_get(depsgraph).matrix_world == matrix and obj.visible_get():
        return None
    for instance in depsgraph.object_instances:
        if instance.is_instance and instance.object.original == obj and instance.matrix_world == matrix:
            return instance.parent.original
    return None
