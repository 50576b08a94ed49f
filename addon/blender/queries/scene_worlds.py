"""Keeps the worlds of a scene. Every query of the scene is put to one of them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Depsgraph

from ...bvh.pool import Pool
from ...geometry.arrays import BoolArray, Int32Array, ObjectArray
from ...queries.contents.accelerators import Accelerator, accelerate
from ...queries.contents.owners import Owners, number_objects
from ...queries.spatial_queries import SpatialQueries
from ..cache.roster import Roster
from ..cache.tracking import current_depsgraph, kept, scene_cache_of
from ..cache.updates import Updates
from ..visibility import objects_where
from .filters import EVERYTHING, ObjectFilter, is_among
from .hidden_objects import Hidden, evaluated_apart, sort_hidden
from .scene_bodies import Caches, Wanted, scene_bodies, table_owners

# Worlds of other filters, and caches of other hidden objects, make way after this many.
MOST_KEPT = 6

Made = TypeVar("Made", bound=SpatialQueries)
Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(eq=False)
class SceneWorld:
    """It builds its prototypes' BVHs as single rays come to them."""

    queries: SpatialQueries
    owners: Owners
    revisions: object
    stamp: int  # that of the last update that it has caught up with
    snapshots: dict[type, SpatialQueries] = field(default_factory=dict)
    named: tuple[Int32Array, ObjectArray] | None = None  # the file's objects, when it was numbered
    _in_front: BoolArray | None = None
    _passed: tuple[ObjectFilter, BoolArray] | None = None

    def passed(self, chosen: ObjectFilter) -> BoolArray:
        """A flag for each owner. Scripts tend to give ray after ray the same filter."""
        if self._passed is None or self._passed[0] != chosen:
            self._passed = chosen, chosen.mask(self.owners.table)
        return self._passed[1]

    def in_front(self) -> BoolArray:
        """A flag for each owner."""
        if self._in_front is None:
            uids = {obj.session_uid for obj in objects_where("show_in_front", True)}
            self._in_front = is_among(self.owners.table["object"], uids)
        return self._in_front


class SceneWorlds:
    def __init__(self) -> None:
        self._stamp, self._pool = 0, Pool()
        self._shown, self._roster = Caches(), Roster()
        self._hidden: dict[frozenset[int], Caches] = {}
        self._sorted: dict[frozenset[int], Hidden] = {}
        self._worlds: dict[Wanted, SceneWorld] = {}

    def note_updates(self, updates: Updates) -> None:
        if any(updates):
            self._stamp, self._sorted = self._stamp + 1, {}
            for listener in self._listeners():
                listener.note_updates(updates)

    def note_reshaped(self, session_ids: set[int]) -> None:
        self._stamp += 1
        for listener in self._listeners():
            listener.note_reshaped(session_ids)

    def refresh(self, depsgraph: Depsgraph) -> None:
        self._depsgraph = depsgraph

    def hidden_among(self, uids: frozenset[int] | None) -> frozenset[int]:
        if not uids:
            return frozenset()
        self._roster.take_changes(self._depsgraph)
        return frozenset((uids - self._roster.shown) | (uids & self._roster.closed))

    def closed(self) -> frozenset[int]:
        """The objects that only a viewport with its own collections can show."""
        self._roster.take_changes(self._depsgraph)
        return frozenset(self._roster.closed)

    def world(self, wanted: Wanted, previous: Accelerator | None = None) -> SceneWorld:
        """The BVH of `previous` is refitted if no world of the same sort is kept."""
        known = self._worlds.get(wanted)
        if known and known.stamp == self._stamp:
            return known
        with self._sources(wanted) as sources:
            revisions = [caches.revisions(wanted.has_meshes) for caches, _ in sources]
            if known and known.revisions == revisions:
                accelerator, table = known.queries.accelerator, known.owners.table
            else:
                before = known.queries.accelerator if known else previous
                bodies, table = scene_bodies(
                    [c for c, _ in sources], wanted, before.bodies if before else None
                )
                accelerator = accelerate(bodies, self._pool, before)
            owners = table_owners(table, sources)
        world = SceneWorld(SpatialQueries.of(accelerator, owners), owners, revisions, self._stamp)
        if known and np.array_equal(known.owners.table, table):
            owners.numbering, world.named = known.owners.numbering, known.named
        if sources[-1][1] is not self._depsgraph:
            world.stamp = -1  # Blender tells of no change to what is disabled.
        # A tool's filter seldom comes again, and its world would keep old geometry alive.
        self._worlds = {
            k: w for k, w in self._worlds.items() if not k.filter or w.stamp == self._stamp
        }
        _keep(self._worlds, wanted, world)
        return world

    def snapshot(self, made: type[Made], wanted: Wanted, previous: Accelerator | None) -> Made:
        """It is complete and named, and so needs the scene no more."""
        world = self.world(wanted, previous)
        if made not in world.snapshots:
            accelerator, owners, named = world.queries.accelerator, world.owners, _every_object()
            accelerator.complete()
            if not (world.named and all(map(np.array_equal, named, world.named))):
                owners.numbering, world.named = number_objects(owners.table, *named), named
            world.snapshots[made] = made.of(accelerator, replace(owners))
        return world.snapshots[made]  # type: ignore[return-value]

    def _listeners(self) -> list[Roster | Caches]:
        return [self._shown.meshes.roster, self._roster, *self._hidden.values()]

    @contextmanager
    def _sources(self, wanted: Wanted) -> Iterator[list[tuple[Caches, Depsgraph]]]:
        """The caches that have some bodies, up to date."""
        depsgraph = self._depsgraph
        self._shown.primitives = scene_cache_of(depsgraph)
        sources = [(self._shown, depsgraph)]
        with ExitStack() as stack:
            if missing := wanted.revealed - self._roster.shown:
                if missing not in self._sorted:
                    self._sorted[missing] = sort_hidden(missing, depsgraph)
                evaluated, disabled = self._sorted[missing]
                if evaluated:
                    _keep(self._hidden, evaluated, self._hidden.get(evaluated) or Caches(evaluated))
                    sources.append((self._hidden[evaluated], depsgraph))
                if disabled:
                    apart = stack.enter_context(evaluated_apart(disabled, depsgraph))
                    sources.append((Caches(disabled, is_lazy=False), apart))
            for caches, own in sources:
                caches.primitives.refresh(own)
                if wanted.has_meshes:
                    caches.meshes.refresh(own, caches.primitives)
            yield sources


def scene_worlds(depsgraph: Depsgraph | None) -> SceneWorlds:
    if not (depsgraph is None or isinstance(depsgraph, Depsgraph)):
        raise ValueError(f"depsgraph must be a Depsgraph, not {type(depsgraph).__name__}")
    return kept(SceneWorlds, depsgraph or current_depsgraph())


def scene_snapshot(
    made: type[Made],
    depsgraph: Depsgraph | None,
    chosen: ObjectFilter = EVERYTHING,
    *,
    meshes: bool = True,
    reveals: bool = False,
    previous: SpatialQueries | None = None,
) -> Made:
    """`World.from_scene`, as an instance of `made`. Unless it `reveals`, it has only what shows."""
    worlds = scene_worlds(depsgraph)
    revealed = worlds.hidden_among(chosen.include if reveals else None)
    wanted = Wanted(meshes, None if chosen is EVERYTHING else chosen, revealed)
    return worlds.snapshot(made, wanted, previous.accelerator if previous is not None else None)


def _every_object() -> tuple[Int32Array, ObjectArray]:
    objects = bpy.data.objects
    uids = np.empty(len(objects), np.int32)
    objects.foreach_get("session_uid", uids)
    # Only a linked object's full name, which tells it from a local one, needs asking for.
    names = [obj.name_full for obj in objects] if bpy.data.libraries else objects.keys()
    return uids, np.array(names, object)


def _keep(held: dict[Key, Value], key: Key, value: Value) -> None:
    held.pop(key, None)
    held[key] = value
    if len(held) > MOST_KEPT:
        del held[next(iter(held))]
