"""Single rays against the current scene."""

from math import inf

from bpy.types import Depsgraph, Object
from mathutils import Matrix, Vector
from numpy.typing import ArrayLike

from ...bvh.workspace import ALL_HITS, CLOSEST_HIT, Rays
from ...queries.batches import single_ray
from ...queries.results import Hit
from .filters import EVERYTHING, ObjectFilter, Objects
from .scene_bodies import Wanted
from .scene_worlds import scene_worlds

# The default distance of `scene.ray_cast`.
NO_END = 1.70141e38


def ray_cast(
    origin: ArrayLike,
    direction: ArrayLike,
    *,
    min_distance: float = 0.0,
    max_distance: float = inf,
    include: Objects | None = None,
    exclude: Objects | None = None,
    meshes: bool | None = None,
    depsgraph: Depsgraph | None = None,
) -> Hit | None:
    """The closest visible primitive along a ray in world space, or None.

    `include` and `exclude` take objects and collections. What `include` names is hit even if it is
    hidden. `meshes` takes in ordinary meshes, points and hair: by default those that it names.
    """
    rays = single_ray(origin, direction, min_distance, max_distance)
    hits = _hits(rays, CLOSEST_HIT, ObjectFilter.of(include, exclude), meshes, depsgraph)
    return hits[0] if hits else None


def ray_cast_all(
    origin: ArrayLike,
    direction: ArrayLike,
    *,
    min_distance: float = 0.0,
    max_distance: float = inf,
    include: Objects | None = None,
    exclude: Objects | None = None,
    meshes: bool | None = None,
    depsgraph: Depsgraph | None = None,
) -> list[Hit]:
    """Every entry and exit that `ray_cast` could find, in order along the ray."""
    rays = single_ray(origin, direction, min_distance, max_distance)
    return _hits(rays, ALL_HITS, ObjectFilter.of(include, exclude), meshes, depsgraph)


def scene_ray_cast(
    depsgraph: Depsgraph, origin: ArrayLike, direction: ArrayLike, distance: float = NO_END
) -> tuple[bool, Vector, Vector, int, Object | None, Matrix]:
    """As Blender's `scene.ray_cast`. The index is a mesh's face, a set's element, or else -1."""
    hit = ray_cast(origin, direction, max_distance=distance, meshes=True, depsgraph=depsgraph)
    if hit is None:
        return False, Vector(), Vector(), 0, None, Matrix()
    index = next((number for number in (hit.face, hit.element) if number is not None), -1)
    position, normal, matrix = hit.position.tolist(), hit.normal.tolist(), hit.matrix.tolist()
    return True, Vector(position), Vector(normal), index, hit.object, Matrix(matrix)


def _hits(
    rays: Rays, mode: int, chosen: ObjectFilter, meshes: bool | None, depsgraph: Depsgraph | None
) -> list[Hit]:
    worlds = scene_worlds(depsgraph)
    world = worlds.world(
        Wanted(chosen.wants_meshes(meshes), None, worlds.hidden_among(chosen.include))
    )
    return world.queries.hits_along(
        rays, mode, None if chosen is EVERYTHING else world.passed(chosen)
    )
