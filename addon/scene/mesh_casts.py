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
        found, position, normal, face, obj, matrix = depsgraph.scene.ray_cast(
            depsgraph, origin + start * direction, direction, distance=stop - start
        )
        if not found:
            break
        position, normal, obj = np.array(position), np.array(normal), obj.original
        distance = max(float((position - origin) @ direction), start)
        if not _is_stand_in(mirror.table, obj, np.array(matrix)):
            backface = bool(normal @ direction > 0)
            instancer = _instancer(depsgraph, obj, matrix)
            hit = Hit(distance, position, normal, backface, -1, obj, instancer, face=face)
            if accept(hit):
                return hit
        start = distance + max(STEP_PAST * max(np.abs(position).max(), distance), SHORTEST_STEP)
    return None


def _is_stand_in(table: Array, obj: Any, matrix: Array) -> bool:
    """An object's nodes can instance both meshes and primitives, so its place must match too."""
    rows = table[table["object"] == obj.session_uid]
    gaps = np.abs(rows["matrix"] - matrix).max(axis=(1, 2))
    return bool(((rows["elements"] != 0) | (gaps <= STEP_PAST * np.abs(matrix).max())).any())


def _instancer(depsgraph: Any, obj: Any, matrix: Any) -> Any:
    if obj.evaluated_get(depsgraph).matrix_world == matrix and obj.visible_get():
        return None
    for instance in depsgraph.object_instances:
        if (
            instance.is_instance
            and instance.instance_object.original == obj
            and instance.matrix_world == matrix
        ):
            return instance.parent.original
    return None
