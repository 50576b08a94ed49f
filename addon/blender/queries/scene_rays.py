"""Rays against the current scene."""

from math import inf

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...queries.results import Hit
from ..cache.tracking import scene_cache_of
from .filters import ObjectFilter, Objects
from .mesh_index import mesh_index


def ray_cast(
    origin: ArrayLike,
    direction: ArrayLike,
    *,
    max_distance: float = inf,
    include: Objects | None = None,
    exclude: Objects | None = None,
    meshes: bool = False,
) -> Hit | None:
    """The closest visible primitive along a ray in world space, or None.

    `include` and `exclude` take objects and collections. `meshes` takes in ordinary meshes.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    scene_cache = scene_cache_of(depsgraph)
    wanted, enabled = ObjectFilter(include, exclude), scene_cache.visible
    if include is not None or exclude is not None:
        enabled = enabled & wanted.mask(scene_cache.table["object"], scene_cache.table["instancer"])
    hit = scene_cache.closest_hit(origin, direction, (0.0, max_distance), enabled)
    if not meshes:
        return hit
    start, heading = np.asarray(origin, float).ravel(), np.asarray(direction, float).ravel()
    heading = heading / np.abs(heading).max()
    interval = (0.0, hit.distance if hit else max_distance)
    unit = heading / np.linalg.norm(heading)
    return next(
        mesh_index(depsgraph).hits(depsgraph, (start, unit, interval), wanted.passes, True), hit
    )
