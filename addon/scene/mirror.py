"""Keeps the primitives of an evaluated scene in one table, which drawing and queries share."""

from itertools import count
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array
from ..core.hits import Hit
from ..core.shapes import Shapes
from ..core.world import World
from .identity import find_object
from .instances import may_instance_primitives, read_instances
from .owners import TableOwners
from .rows import ROW, placers, read_row, shapes_of
from .stand_in import describe_object
from .stored_format import evaluates_primitives

_revisions = count(1)


class Flattened(NamedTuple):
    """Shapes in world space, and what each is in the scene."""

    shapes: Shapes
    objects: Array
    instancers: Array
    elements: Array


class Mirror:
    """`note_updates` only records what changed. `refresh` reads it, when the table is needed."""

    def __init__(self) -> None:
        self.table = np.empty(0, ROW)  # objects, then instances
        # Revisions are never reused, also between mirrors, so caches can be keyed on them alone.
        self.revision = next(_revisions)
        self.scene_revision = next(_revisions)  # of selection and per-viewport visibility
        # Rows in a collection whose eye is closed are kept, as one viewport can still show them.
        self.visible = np.empty(0, bool)
        self._closed: set[int] = set()
        self._is_awake = False  # Nothing is tracked until the view layer has a primitive.
        self._row_of: dict[int, int] = {}
        self._shown: set[int] = set()
        self._instancers: set[int] = set()
        self._watched: set[int] = set()  # the instancers, and what they instance
        self._changed: dict[int, bool] = {}  # whether the geometry changed too
        self._scene_changed = True
        self._collections_changed = False
        self._world: World | None = None

    def note_updates(self, depsgraph: Any) -> None:
        if not self._is_awake:
            return
        for update in depsgraph.updates:
            block = update.id
            if isinstance(block, bpy.types.Object):
                uid = block.original.session_uid
                if update.is_updated_geometry:
                    self._changed[uid] = True
                elif uid in self._row_of or uid in self._watched or block.is_instancer:
                    self._changed.setdefault(uid, False)
            elif isinstance(block, bpy.types.Scene):
                self._scene_changed = True
            elif isinstance(block, bpy.types.Collection):
                self._collections_changed = True

    def refresh(self, depsgraph: Any) -> None:
        self._is_awake = self._is_awake or evaluates_primitives(depsgraph)
        is_rescanned = self._scene_changed or self._collections_changed
        if not (self._is_awake and (self._changed or is_rescanned)):
            return
        gone = self._rescan(depsgraph) if is_rescanned else set()
        changed, revision = self._changed, self.revision
        rows = {
            uid: self._read(uid, depsgraph, changed[uid]) for uid in changed.keys() & self._shown
        }
        self._instancers -= gone

        instances = None
        watched = self._watched | self._instancers
        if watched and (self._collections_changed or not watched.isdisjoint([*changed, *gone])):
            instancers = [find_object(uid).evaluated_get(depsgraph) for uid in self._instancers]
            instances = read_instances(depsgraph, instancers) if instancers else np.empty(0, ROW)
            self._watched = self._instancers | set(np.unique(instances["object"]).tolist())
        self._store(rows | dict.fromkeys(gone), instances)
        if is_rescanned or self.revision != revision:
            self.visible = ~np.isin(placers(self.table), list(self._closed))
        self._changed, self._scene_changed, self._collections_changed = {}, False, False

    def first_hit(
        self, origin: ArrayLike, direction: ArrayLike, reach: tuple[float, float], rows: Array
    ) -> Hit | None:
        """The first hit on the rows of a mask. Its index is the row."""
        if self._world is None:
            flat = self.flattened(slice(None))
            self._world = World(flat.shapes)
            self._world.owners = TableOwners(*flat[1:])
        return self._world.first_hit(origin, direction, *reach, rows)

    def flattened(self, rows: Array | slice) -> Flattened:
        table = self.table[rows]
        objects, instancers = table["object"].copy(), table["instancer"].copy()
        return Flattened(shapes_of(table), objects, instancers, np.full(len(table), -1))

    def _rescan(self, depsgraph: Any) -> set[int]:
        """Updates name neither deleted objects nor hidden ones. Returns those that are gone."""
        originals, layer = [obj.original for obj in depsgraph.objects], depsgraph.view_layer
        shown = {obj.session_uid for obj in originals}
        asked = originals if _has_closed_eye(layer.layer_collection) else ()
        self._closed = {obj.session_uid for obj in asked if not obj.visible_get(view_layer=layer)}
        self._changed.update(dict.fromkeys(shown - self._shown, True))
        gone, self._shown = self._shown - shown, shown
        self.scene_revision = next(_revisions)
        return gone

    def _read(self, uid: int, depsgraph: Any, geometry_changed: bool) -> tuple[Any, ...] | None:
        evaluated = find_object(uid).evaluated_get(depsgraph)
        row = self._row_of.get(uid)
        description = None if row is None else self.table["description"][row]
        if geometry_changed:
            description = describe_object(evaluated)
        if geometry_changed or evaluated.is_instancer:
            _put(self._instancers, uid, may_instance_primitives(evaluated))
        return None if description is None else read_row(evaluated, description)

    def _store(self, rows: dict[int, tuple[Any, ...] | None], instances: Array | None) -> None:
        """Takes the new row of each object, or None if it has none, and any new instances."""
        row_of = self._row_of
        if instances is None and not any(row or uid in row_of for uid, row in rows.items()):
            return
        removed = [row_of[uid] for uid, row in rows.items() if row is None and uid in row_of]
        added = np.array([row for uid, row in rows.items() if row and uid not in row_of], ROW)
        edited = {row_of[uid]: row for uid, row in rows.items() if row and uid in row_of}
        places, edits = list(edited), np.array(list(edited.values()), ROW)
        is_edited = self.table[places].tobytes() != edits.tobytes()
        self.table[places] = edits
        is_resized = bool(removed) or len(added) > 0 or instances is not None
        if is_resized:
            objects = np.concatenate([np.delete(self.table[: len(row_of)], removed), added])
            rest = self.table[len(row_of) :] if instances is None else instances
            self.table = np.concatenate([objects, rest])
            self._row_of = {uid: row for row, uid in enumerate(objects["object"].tolist())}
        if is_edited or is_resized:
            self.revision, self._world = next(_revisions), None


def _has_closed_eye(layer_collection: Any) -> bool:
    return layer_collection.hide_viewport or any(map(_has_closed_eye, layer_collection.children))


def _put(members: set[int], uid: int, belongs: bool) -> None:
    (members.add if belongs else members.discard)(uid)
