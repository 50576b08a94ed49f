"""Puts a world's bodies together from the caches of a scene."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from bpy.types import Depsgraph

from ...geometry.arrays import BoolArray, Int64Array, RecordArray
from ...queries.contents.bodies import Bodies, runs
from ...queries.contents.groups import valid_matrices
from ...queries.contents.owners import COLORS, OWNER, Column, Owners, Session, sessions
from ...queries.contents.placed import Instances, Placed, joined, place_instances
from ...queries.contents.prototypes import Prototype, ShapeLabels, ShapePrototype
from ..cache.rows import placers, shapes_of
from ..cache.scene_cache import SceneCache
from ..cache.set_store import Elements
from ..cache.updates import Updates
from ..identity import find_object
from .filters import ObjectFilter, is_among
from .mesh_cache import MeshCache

Passes = Callable[[RecordArray], BoolArray]

THIS_SESSION = uuid4().int
sessions[THIS_SESSION] = Session(
    find_object, lambda rows, *given: ObjectFilter.of(*given).mask(rows)
)


class Caches:
    """Those of one depsgraph, or of only some of its objects."""

    def __init__(self, only: frozenset[int] | None = None, *, is_lazy: bool = True) -> None:
        self.primitives, self.meshes = SceneCache(only), MeshCache(only, is_lazy=is_lazy)
        self._scatters: dict[int, tuple[int, Placed]] = {}  # as the scene cache's

    def note_updates(self, updates: Updates) -> None:
        self.primitives.note_updates(updates)
        self.meshes.roster.note_updates(updates)

    def note_reshaped(self, session_ids: set[int]) -> None:
        self.primitives.note_reshaped(session_ids)
        self.meshes.roster.note_reshaped(session_ids)

    def revisions(self, has_meshes: bool) -> tuple[object, ...]:
        """They change whenever the bodies do."""
        own = self.primitives.revision, frozenset(self.primitives.roster.closed)
        return (
            (*own, self.meshes.revision, frozenset(self.meshes.roster.closed))
            if has_meshes
            else own
        )

    def shapes(self, passes: Passes | None) -> tuple[RecordArray, list[Placed]]:
        """The rows of the single primitives, and then all other shapes."""
        cache = self.primitives
        rows = cache.table[: len(cache.table) - sum(len(own) for _, own in cache.scatters.values())]
        rows = rows[passes(rows)] if passes else rows
        is_set = rows["elements"] != 0
        sets = rows[is_set]
        partitions = [cache.sets.by_key[key].partitions for key in sets["elements"].tolist()]
        sets = sets.repeat(list(map(len, partitions)))
        prototypes: list[Prototype] = [part for own in partitions for part in own]
        parts = [
            Placed.of(prototypes, valid_matrices(sets["matrix"]), sets["instance"], _owners(sets))
        ]
        self._scatters = {uid: self._scatter(uid) for uid in cache.scatters}
        parts += (own.filtered(passes) if passes else own for _, own in self._scatters.values())
        return rows[~is_set] if len(sets) or is_set.any() else rows, parts

    def _scatter(self, uid: int) -> tuple[int, Placed]:
        (revision, rows), (known, before) = (
            self.primitives.scatters[uid],
            self._scatters.get(uid, (0, None)),
        )
        if before and known == revision:
            return known, before
        earlier = iter(before.prototypes if before else ())
        parts: list[Placed] = []
        batches: list[Instances] = []
        for own in _by_owner(rows):
            owner = _owners(own[:1])
            if key := int(own["elements"][0]):
                placed = own["matrix"].copy(), own["instance"].copy()
                partitions = self.primitives.sets.by_key[key].partitions
                batches += (Instances(part, owner, *placed) for part in partitions)
            else:
                whole = np.eye(4)[None], np.zeros(1, np.int64), owner
                parts.append(Placed.of([_prototype_of(own, next(earlier, None))], *whole))
        scatter = joined([*parts, place_instances(batches, before)])
        scatter.owners["instancer"] = uid
        return revision, scatter


class Wanted(NamedTuple):
    """Which of a scene's bodies a world has."""

    has_meshes: bool
    filter: ObjectFilter | None = None
    revealed: frozenset[int] = frozenset()  # objects that count though they are hidden


def scene_bodies(
    sources: list[Caches], wanted: Wanted, before: Bodies | None
) -> tuple[Bodies, RecordArray]:
    """Also each owner's row of OWNER."""
    tables, parts = [], []
    for caches in sources:
        rows, placed = caches.shapes(_passing(wanted, caches.primitives.roster.closed))
        tables.append(rows)
        parts += placed
        if wanted.has_meshes:
            passes = _passing(wanted, caches.meshes.roster.closed)
            parts.append(caches.meshes.placed.filtered(passes) if passes else caches.meshes.placed)
    rows, top = np.concatenate(tables) if len(tables) > 1 else tables[0], joined(parts)
    if (np.diff(top.has_triangles.view(np.int8)) < 0).any():
        top = joined([top.only(~top.has_triangles), top.only(top.has_triangles)])
    bodies = Bodies(_prototype_of(rows, None), top.prototypes, top.matrices, top.keys, before)
    return bodies, np.concatenate([_owners(rows), top.owners, *top.member_owners()])


def table_owners(table: RecordArray, sources: list[tuple[Caches, Depsgraph]]) -> Owners:
    attributes: dict[int, Mapping[str, Column]] = {}
    materials: dict[int, Int64Array] = {}
    keys = set(np.unique(table["elements"]).tolist())
    uids = set(table["object"][table["has_materials"]].tolist())
    for caches, depsgraph in sources:
        cache = caches.primitives
        attributes |= {
            key: _columns(cache.sets.by_key[key]) for key in keys & cache.sets.by_key.keys()
        }
        own = cache.table["object"][cache.table["has_materials"]].tolist() if uids else ()
        materials |= {uid: cache.part_materials(uid, depsgraph) for uid in uids.intersection(own)}
    return Owners(table, attributes, materials, THIS_SESSION)


def _columns(elements: Elements) -> Mapping[str, Column]:
    return {**elements.attributes, **({COLORS: elements.colors} if len(elements.colors) else {})}


def _passing(wanted: Wanted, closed: set[int]) -> Passes | None:
    hidden, chosen = closed - wanted.revealed, wanted.filter
    if not hidden:
        return chosen.mask if chosen else None
    return lambda rows: ~is_among(placers(rows), hidden) & (chosen.mask(rows) if chosen else True)


def _prototype_of(rows: RecordArray, before: Prototype | None) -> ShapePrototype:
    labels = ShapeLabels(None, rows["matrix"].copy(), rows["instance"].copy())
    return ShapePrototype(shapes_of(rows), labels, before)


def _owners(rows: RecordArray) -> RecordArray:
    owners = np.empty(len(rows), OWNER)
    for name in OWNER.names or ():
        owners[name] = rows[name]
    return owners


def _by_owner(rows: RecordArray) -> Iterator[RecordArray]:
    """One instancer's rows, in runs that have the same owner."""
    owners = _owners(rows)
    numbers = np.append(0, (owners[1:] != owners[:-1]).cumsum())
    for _, own in runs(numbers, np.ones(len(rows), bool)):
        yield rows[own[0] : own[-1] + 1]
