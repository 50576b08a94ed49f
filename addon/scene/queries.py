"""Rays against the current scene."""

from collections.abc import Iterable
from math import inf
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array
from ..core.hits import Hit
from .mesh_casts import cast_at_meshes
from .mirror import Flattened
from .tracking import mirror_of


class ObjectFilter:
    """Passes what is included and not excluded. An instance answers to its instancer too."""

    def __init__(self, include: Any, exclude: Any) -> None:
        self.include = None if include is None else _session_ids("include", include)
        self.exclude = [] if exclude is None else _session_ids("exclude", exclude)

    def mask(self, objects: ArrayLike, instancers: ArrayLike) -> Array:
        passed = ~(np.isin(objects, self.exclude) | np.isin(instancers, self.exclude))
        if self.include is not None:
            passed &= np.isin(objects, self.include) | np.isin(instancers, self.include)
        return passed

    def passes(self, hit: Hit) -> bool:
        instancer = hit.instancer.session_uid if hit.instancer else 0
        is_visible = (hit.instancer or hit.object).visible_get()
        return is_visible and bool(self.mask([hit.object.session_uid], [instancer])[0])


def scene_shapes(depsgraph: Any, include: Any, exclude: Any) -> Flattened:
    mirror = mirror_of(depsgraph or bpy.context.evaluated_depsgraph_get())
    wanted = ObjectFilter(include, exclude).mask(mirror.table["object"], mirror.table["instancer"])
    return mirror.flattened(mirror.visible & wanted)


def ray_cast(
    origin: ArrayLike,
    direction: ArrayLike,
    *,
    max_distance: float = inf,
    include: Any = None,
    exclude: Any = None,
    meshes: bool = False,
) -> Hit | None:
    """The first visible primitive along a ray in world space, or None.

    `include` and `exclude` take objects and collections. `meshes` takes in ordinary meshes.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    mirror = mirror_of(depsgraph)
    wanted, enabled = ObjectFilter(include, exclude), mirror.visible
    if include is not None or exclude is not None:
        enabled = enabled & wanted.mask(mirror.table["object"], mirror.table["instancer"])
    hit = mirror.first_hit(origin, direction, (0.0, max_distance), enabled)
    if not meshes:
        return hit
    start, heading = np.asarray(origin, float).ravel(), np.asarray(direction, float).ravel()
    heading = heading / np.abs(heading).max()
    reach = (0.0, hit.distance if hit else max_distance)
    unit = heading / np.linalg.norm(heading)
    return cast_at_meshes(mirror, depsgraph, start, unit, reach, wanted.passes) or hit


def _session_ids(name: str, given: Any) -> list[int]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    objects: list[Any] = []
    for row, item in enumerate(items):
        if not isinstance(item, bpy.types.Object | bpy.types.Collection):
            raise ValueError(f"{name} must hold objects or collections, but row {row} is {item!r}")
        objects += item.all_objects if isinstance(item, bpy.types.Collection) else [item]
    return [obj.original.session_uid for obj in objects]
