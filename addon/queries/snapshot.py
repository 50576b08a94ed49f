"""What a `World` holds: bodies, BVHs over them, and what they stand for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from math import inf
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..bvh.build import Bvh
from ..geometry import arguments
from ..geometry.arrays import BoolArray, Float64Array, Int64Array
from ..geometry.limits import MAX_SHAPES
from ..geometry.shapes import Shapes, concatenate
from ..geometry.traits import require_known
from ..geometry.triangle_meshes import checked_meshes
from ..jit.sources import source_digest
from .batches import as_compiled
from .contents.accelerators import (
    Accelerator,
    FlatAccelerator,
    accelerate,
    world_triangles,
)
from .contents.bodies import Bodies
from .contents.owners import Owners
from .contents.prototypes import MeshPrototype, Prototype, ShapeLabels, ShapePrototype, find_closed
from .results import Rows
from .search import Search

# Each is (vertices, triangles).
Meshes = Iterable[Sequence[ArrayLike]]
# The folders whose classes and layouts are in a pickled world.
PICKLED_FOLDERS = ("kinds", "geometry", "bvh", "queries")
# A ray through instances takes about half as long again. This many pay for a BVH without them.
RAYS_A_LEAF, RAYS_A_REFERENCE, RAYS_A_BUILD = 16, 500, 50_000
MOST_FLATTENED = 2**21
OTHER_VERSION = (
    "was pickled by another version of Analytic Primitives. Install the same version at both ends,"
    " or make it again"
)


class Filters(NamedTuple):
    """None lets everything pass."""

    owners: BoolArray | None
    mask: BoolArray | None  # for the first indices

    def among(self, owners: BoolArray | None) -> Filters:
        if owners is None:
            return self
        return self._replace(owners=owners if self.owners is None else owners & self.owners)

    def search(self, accelerator: Accelerator, job_size: int) -> Search:
        tables = accelerator.tables if self.owners is None else accelerator.among(self.owners)
        search = Search(tables, accelerator.depth, job_size)
        return search if self.mask is None else search.only(self.mask)


class Snapshot:
    """Indices count the shapes, and then the triangles of each mesh in turn."""

    def __new__(cls, *given: object, **named: object) -> Self:
        if not (given or named):  # Versions that pickled no number of their own come this way.
            raise TypeError(f"World needs shapes. If it is being unpickled, it {OTHER_VERSION}")
        return super().__new__(cls)

    def __init__(self, shapes: Shapes | Iterable[Shapes], meshes: Meshes = ()) -> None:
        own = ShapePrototype(_checked_shapes(shapes))
        self._hold(FlatAccelerator.build(_with_meshes(own, meshes)), None)

    def __len__(self) -> int:
        return self.bodies.index_count

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (_Version(), type(self), self.accelerator, self.owners)

    @classmethod
    def of(cls, accelerator: Accelerator, owners: Owners | None) -> Self:
        """A snapshot whose hits name what they are in a scene."""
        made = object.__new__(cls)
        made._hold(accelerator, owners)
        return made

    @cached_property
    def shapes(self) -> Shapes:
        """In world space."""
        if self.owners is None:
            return self.bodies.own.shapes
        return self.bodies.shapes(self.bodies.locate(_every(self.bodies.shape_count, "shapes")))

    @cached_property
    def triangles(self) -> Float64Array:
        """The (N, 3, 3) corners of the meshes' triangles, in world space."""
        first = self.bodies.shape_count
        if isinstance(self.accelerator, FlatAccelerator):
            corners = self.accelerator.tree.records[first:, :3, :3]
        else:
            arguments.require_within_limit(len(self) - first, MAX_SHAPES, "triangles")
            corners = np.concatenate([np.empty((0, 3, 3)), *world_triangles(self.bodies)])
        corners.flags.writeable = False
        return corners

    @property
    def contents(self) -> Rows:
        """What every index is, to make masks from."""
        return Rows(index=_every(len(self), "indices"), bodies=self.bodies, owners=self.owners)

    @property
    def object_names(self) -> tuple[str, ...]:
        """The sorted names of the objects and instancers, which `object_id` counts in."""
        return self.owners.names if self.owners else ()

    @cached_property
    def flat(self) -> FlatAccelerator:
        """With each instance's shapes and triangles spelled out."""
        own = self.accelerator
        return own if isinstance(own, FlatAccelerator) else FlatAccelerator.build(self.bodies)

    @cached_property
    def mesh_owners(self) -> BoolArray:
        return np.append(np.zeros(self.bodies.own.size, bool), self.bodies.catalog.has_triangles)

    def bvh(self) -> Bvh:
        """The top one."""
        return self.accelerator.tree.bvh

    def refit(self, shapes: Shapes | Iterable[Shapes], meshes: Meshes | None = None) -> Self:
        """A new snapshot of the same shapes, moved or resized, that keeps this BVH's structure.

        The meshes stay as they are unless they are given. Owners carry over.
        """
        shapes, old, accelerator = _checked_shapes(shapes), self.bodies, self.accelerator
        if len(shapes) != old.shape_count:
            raise ValueError(f"shapes must be {old.shape_count} as before, not {len(shapes)}")
        labels, first = None, old.catalog.first_mesh
        if self.owners:
            located = old.locate(np.arange(old.shape_count))
            labels = ShapeLabels(old.elements(located), None, old.instance_keys(located))
        own = ShapePrototype(shapes, labels)
        if meshes is None:
            kept = old.catalog.prototypes[first:], old.matrices[first:], old.keys[first:]
            bodies = Bodies(own, *kept, before=old)
            of_meshes = old.own.size + np.flatnonzero(old.catalog.has_triangles)
        else:
            bodies = _with_meshes(own, meshes)
            starts = bodies.starts[:-1]
            is_alike = (bodies.index_count, bodies.body_count) == (old.index_count, old.body_count)
            if not (is_alike and np.array_equal(old.mesh_ranges(starts)[1], bodies.starts[1:])):
                raise ValueError("meshes must each have as many triangles as before")
            of_meshes = old.locate(starts).owner
        owners = self.owners.taken(np.append(located.owner, of_meshes)) if self.owners else None
        if meshes is not None or isinstance(accelerator, FlatAccelerator):
            return self.of(FlatAccelerator.build(bodies, accelerator.tree, inf), owners)
        return self.of(accelerate(bodies, accelerator.pool, accelerator, inf), owners)

    def _hold(self, accelerator: Accelerator, owners: Owners | None) -> None:
        self.accelerator, self.bodies, self.owners = accelerator, accelerator.bodies, owners

    @cached_property
    def _shape_owners(self) -> BoolArray | None:
        """None if there are no others."""
        return ~self.mesh_owners if self.mesh_owners.any() else None

    @cached_property
    def _closed_owners(self) -> BoolArray:
        """Those that are closed meshes."""
        is_closed = find_closed(self.bodies.catalog.references)
        return np.append(np.zeros(self.bodies.own.size, bool), is_closed)

    def _filters(self, include: object, exclude: object, mask: ArrayLike | None) -> Filters:
        flags = None if mask is None else self._flags("mask", mask)
        if include is None and exclude is None:
            return Filters(None, flags)
        if self.owners is None:
            raise ValueError("include and exclude need a World from a scene; use mask")
        return Filters(self.owners.passed(include, exclude), flags)

    def _search(self, job_size: int, filters: Filters) -> Search:
        return filters.search(
            self.flat if job_size >= self._flattening_cost else self.accelerator, job_size
        )

    @cached_property
    def _flattening_cost(self) -> float:
        """In rays. It is endless if the answers would change, as a turned shape's last bits do."""
        catalog, of_shapes = self.bodies.catalog, slice(self.bodies.catalog.first_mesh)
        is_turned = (self.bodies.matrices[of_shapes, :3, :3] != np.eye(3)).any()
        if len(self) > MOST_FLATTENED or is_turned or catalog.is_group[of_shapes].any():
            return inf
        return RAYS_A_LEAF * len(self) + RAYS_A_REFERENCE * len(catalog.references) + RAYS_A_BUILD

    def _flags(self, name: str, given: ArrayLike) -> BoolArray:
        """A flag for each index, or for the shapes alone, which leaves the meshes on."""
        flags = arguments.rows(name, given)
        if flags.dtype != bool:
            flags = arguments.flags(name, flags)
        if len(flags) not in (len(self), self.bodies.shape_count):
            raise ValueError(f"{name} must have shape ({len(self)},), not {np.shape(given)}")
        return as_compiled(flags, np.bool_)


def _checked_shapes(given: Shapes | Iterable[Shapes]) -> Shapes:
    shapes = concatenate(given)
    arguments.require_within_limit(len(shapes), MAX_SHAPES, "shapes and triangles")
    require_known(shapes.codes)
    return shapes


def _with_meshes(own: ShapePrototype, meshes: Meshes) -> Bodies:
    prototypes: list[Prototype] = list(map(MeshPrototype, checked_meshes(meshes)))
    return Bodies(own, prototypes, np.broadcast_to(np.eye(4), (len(prototypes), 4, 4)))


def _every(count: int, noun: str) -> Int64Array:
    arguments.require_within_limit(count, MAX_SHAPES, noun)
    return np.arange(count)


class _Version:
    """Is unpickled first, so that it can refuse before anything else is looked up."""

    def __reduce__(self) -> tuple[object, ...]:
        return _require_version, (_own_version(),)


@cache
def _own_version() -> str:
    return source_digest(PICKLED_FOLDERS)


# Other versions look these two up by name, so they stay here.
def _require_version(version: str) -> None:
    if version != _own_version():
        raise ValueError(f"This World {OTHER_VERSION}")


def _unpickled(
    _version: None, made: type[Snapshot], accelerator: Accelerator, owners: Owners | None
) -> Snapshot:
    return made.of(accelerator, owners)
