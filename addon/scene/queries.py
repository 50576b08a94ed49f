"""Rays against the current scene."""

from math import inf
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..core.hits import Hit
from ..core.meshes import Mesh
from ..core.shapes import Shapes
from .filters import ObjectFilter
from .mesh_index import mesh_index
from .meshes import scene_meshes
from .owners import TableOwners
from .tracking import mirror_of


def scene_contents(
    depsgraph: Any, include: Any, exclude: Any, meshes: bool
) -> tuple[Shapes, list[Mesh], TableOwners]:
    depsgraph = depsgraph or bpy.context.evaluated_depsgraph_get()
    mirror, wanted = mirror_of(depsgraph), ObjectFilter(include, exclude)
    passed = wanted.mask(mirror.table["object"], mirror.table["instancer"])
    shapes, *columns = mirror.flattened(mirror.visible & passed)
    if not meshes:
        return shapes, [], TableOwners(*columns)
    placed, objects, instancers = scene_meshes(depsgraph, wanted)
    more = objects, instancers, np.full(len(objects), -1)
    return shapes, placed, TableOwners(*map(np.append, columns, more))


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
    return next(
        mesh_index(depsgraph).hits(depsgraph, (start, unit, reach), wanted.passes, True), hit
    )
