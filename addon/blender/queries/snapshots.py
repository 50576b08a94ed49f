"""Snapshots of the evaluated scene, for batched queries."""

from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Depsgraph

from ...geometry.shapes import Shapes
from ...geometry.triangle_meshes import TriangleMesh
from ...queries.spatial_queries import SpatialQueries
from ..cache.tracking import scene_cache_of
from .filters import ObjectFilter, Objects
from .owners import TableOwners
from .scene_meshes import scene_meshes

Made = TypeVar("Made", bound=SpatialQueries)


def scene_snapshot(
    made: type[Made],
    depsgraph: Depsgraph | None = None,
    *,
    include: Objects | None = None,
    exclude: Objects | None = None,
    meshes: bool = False,
    previous: SpatialQueries | None = None,
) -> Made:
    """`World.from_scene`, as an instance of `made`."""
    shapes, placed, owners = scene_contents(depsgraph, include, exclude, meshes)
    is_alike = previous is not None and owners.matches(previous.owners)
    return made.with_owners(shapes, placed, owners, previous if is_alike else None)


def scene_contents(
    depsgraph: Depsgraph | None, include: Objects | None, exclude: Objects | None, meshes: bool
) -> tuple[Shapes, list[TriangleMesh], TableOwners]:
    depsgraph = depsgraph or bpy.context.evaluated_depsgraph_get()
    scene_cache, wanted = scene_cache_of(depsgraph), ObjectFilter(include, exclude)
    passed = wanted.mask(scene_cache.table["object"], scene_cache.table["instancer"])
    shapes, *columns = scene_cache.flattened(scene_cache.visible & passed)
    if not meshes:
        return shapes, [], TableOwners(*columns)
    placed, objects, instancers = scene_meshes(depsgraph, wanted)
    more = objects, instancers, np.full(len(objects), -1)
    return shapes, placed, TableOwners(*map(np.append, columns, more))
