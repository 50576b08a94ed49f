"""One ray at a time, in a world whose prototypes need not have their BVHs yet."""

import numpy as np

from ..bvh.pool import Pool
from ..bvh.workspace import CLOSEST_HIT, Rays, Results, new_results
from ..geometry.arrays import BoolArray
from ..geometry.records import inverse_axes
from ..geometry.shapes import NO_SHAPES
from .batches import SINGLE_NAMES, check_rays
from .contents.accelerators import Accelerator, InstanceAccelerator, accelerate
from .contents.bodies import Bodies
from .contents.prototypes import ShapePrototype
from .search import QUERY_OF_MODE, Search, joined

# A prototype with this many leaves may change before it gets another ray, as in an animation. So
# its first rays each get a BVH of only what is near them. Together they cost about one whole build.
SLOW_TO_BUILD, NARROW_SEARCHES = 10_000, 16


def cast_one(search: Search, rays: Rays, mode: int) -> Results:
    """A row for the closest hit or the miss, or else a row for each crossing."""
    if mode != CLOSEST_HIT:
        check_rays(rays, SINGLE_NAMES, 0)
        return joined(search.all_hits(mode, rays, 0))[1]
    found = new_results(1)
    hit, distance, position, normal, backface, index = found
    flat = Results(hit, distance, position[0], normal[0], backface, index)
    search.cast(QUERY_OF_MODE[mode], rays, flat, 0, SINGLE_NAMES)
    return found


def along_ray(accelerator: Accelerator, rays: Rays, mode: int, owners: BoolArray | None) -> Results:
    """`cast_one` among some owners. The ray is cast again until it meets nothing unbuilt."""
    parts: list[Results] = []
    while True:
        tables = accelerator.tables if owners is None else accelerator.among(owners)
        found = cast_one(Search(tables, accelerator.depth, 1), rays, mode)
        if accelerator.is_complete or not len(reached := tables.reached.nonzero()[0]):
            return _in_order([found, *parts], mode) if parts else found
        assert isinstance(accelerator, InstanceAccelerator)
        tables.reached[:] = False
        bodies, unbuilt = accelerator.bodies, []
        for reference in reached.tolist():
            if near := _cast_near(bodies, reference, rays, mode):
                parts.append(near)
                owners = np.ones(bodies.owner_count, bool) if owners is None else owners.copy()
                owners[bodies.own.size + reference] = False
            else:
                unbuilt.append(reference)
        if unbuilt:
            accelerator.build(unbuilt)


def _cast_near(bodies: Bodies, reference: int, rays: Rays, mode: int) -> Results | None:
    """At one instance, narrowed to what is near the ray. None if its whole BVH should be built."""
    catalog = bodies.catalog
    prototype = catalog.references[reference]
    if (
        prototype.tree
        or prototype.leaf_count < SLOW_TO_BUILD
        or prototype.searches >= NARROW_SEARCHES
        or reference >= len(catalog.prototypes)
        or catalog.is_group[reference]
    ):
        return None
    matrix = bodies.matrices[reference : reference + 1]
    (inverse,), (is_regular,) = inverse_axes(matrix[:, :3, :3])
    if not is_regular:
        return None
    prototype.searches += 1
    direction = inverse @ (rays.directions / np.abs(rays.directions).max())
    near, rows = prototype.near_line(inverse @ (rays.origins - matrix[0, :3, 3]), direction)
    narrowed = accelerate(Bodies(ShapePrototype(NO_SHAPES), [near], matrix), Pool(), None)
    narrowed.complete()
    found = cast_one(Search(narrowed.tables, narrowed.depth, 1), rays, mode)
    is_hit = found.shape >= 0
    found.shape[is_hit] = bodies.starts[reference] + rows[found.shape[is_hit]]
    return found


def _in_order(parts: list[Results], mode: int) -> Results:
    found = Results(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort((found.shape, found.distance))[: 1 if mode == CLOSEST_HIT else None]
    return Results._make(column[order] for column in found)
