"""Keeps the primitives of an evaluated scene in one table, which drawing and queries share."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Depsgraph, LayerCollection, Object, Scene
from numpy.typing import ArrayLike

from ...geometry.arguments import require_within_limit
from ...geometry.arrays import BoolArray, Int64Array, IntArray, RecordArray
from ...geometry.limits import MAX_SHAPES
from ...geometry.shapes import Shapes, concatenate
from ...queries.results import Hit
from ...queries.spatial_queries import SpatialQueries
from ..identity import evaluated_object, find_object
from ..objects.stored_format import evaluates_primitives
from ..typed import original, present, uid_of
from .instances import may_instance_primitives, read_instances
from .row_content import content_of_object
from .rows import ROW, as_table, placers, read_row, read_rows, shapes_of
from .set_placements import Element, Placements
from .set_store import SetStore
from .updates import Updates

_revisions = count(1)


class Flattened(NamedTuple):
    """Shapes in world space, and what each is in the scene."""

    shapes: Shapes
    objects: Int64Array
    instancers: Int64Array
    elements: Int64Array


class SceneCache:
    """`note_updates` only records what changed. `refresh` reads it, when the table is needed."""

    def __init__(self) -> None:
        self.table = np.empty(0, ROW)  # objects, their further copies, then instances
        self.sets = SetStore()
        # No revision is ever reused, by any scene cache, so it can be a key on its own.
        self.revision = next(_revisions)
        self.scene_revision = next(_revisions)  # of selection and per-viewport visibility
        # Rows in a collection whose eye is closed are kept, as one viewport can still show them.
        self.visible = np.empty(0, bool)
        self._closed: set[int] = set()
        self._disabled: set[int] = set()
        self._is_awake = False  # Nothing is tracked until the view layer has a primitive.
        self._row_of: dict[int, int] = {}
        self._copies: dict[int, RecordArray] = {}  # what Array and Mirror add to an object's row
        self._copy_count = 0
        self._have_copies_changed = False
        self._shown: set[int] = set()
        self._instancers: set[int] = set()
        self._watched: set[int] = set()  # the instancers, and what they instance
        self._changed: dict[int, bool] = {}  # whether the geometry changed too
        self._scene_changed = True
        self._collections_changed = False
        self._world: SpatialQueries | None = None
        self._placements: Placements | None = None

    def note_updates(self, updates: Updates) -> None:
        if not self._is_awake:
            return
        for update in updates:
            block = update.id
            if isinstance(block, Object):
                uid = uid_of(block)
                if block.hide_viewport != (uid in self._disabled):  # Keys send no other update.
                    self._disabled ^= {uid}
                    self._collections_changed = True
                if update.is_updated_geometry:
                    self._changed[uid] = True
                elif uid in self._row_of or uid in self._watched or block.is_instancer:
                    self._changed.setdefault(uid, False)
            elif isinstance(block, Scene):
                self._scene_changed = True
            elif isinstance(block, Collection):
                self._collections_changed = True

    def note_reshaped(self, session_ids: set[int]) -> None:
        if self._is_awake:
            self._changed.update(dict.fromkeys(session_ids, True))

    def refresh(self, depsgraph: Depsgraph) -> None:
        self._is_awake = self._is_awake or evaluates_primitives(depsgraph)
        is_rescanned = self._scene_changed or self._collections_changed
        if not (self._is_awake and (self._changed or is_rescanned)):
            return
        gone = self._rescan(depsgraph) if is_rescanned else set()
        changed, revision = self._changed, self.revision
        self.sets.note_changes({uid for uid, is_reshaped in changed.items() if is_reshaped})
        rows = {
            uid: self._read(uid, depsgraph, changed[uid]) for uid in changed.keys() & self._shown
        }
        self._instancers -= gone
        for uid in gone & self._copies.keys():
            self._set_copies(uid, None)

        instances = None
        watched = self._watched | self._instancers
        if watched and (self._collections_changed or not watched.isdisjoint([*changed, *gone])):
            instancers = [evaluated_object(uid, depsgraph) for uid in self._instancers]
            instances = read_instances(depsgraph, instancers, self.sets)
            self._watched = self._instancers | set(np.unique(instances["object"]).tolist())
        self._store(rows | dict.fromkeys(gone), instances)
        if self.sets.by_key:
            self.sets.keep_only(np.unique(self.table["elements"]).tolist())
        if is_rescanned or self.revision != revision:
            self.visible = ~np.isin(placers(self.table), list(self._closed))
        self._changed, self._scene_changed, self._collections_changed = {}, False, False

    def closest_hit(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        interval: tuple[float, float],
        rows: BoolArray,
        skipped: Sequence[Element] = (),
    ) -> Hit | None:
        """Among the rows of a mask, but for `skipped` elements. The hit's index is its row."""
        if self._world is None:
            self._world = SpatialQueries(shapes_of(self.table))
        hit = self._world.first_hit(origin, direction, *interval, rows)
        if self.sets.by_key:
            left = float(interval[0]), hit.distance if hit else float(interval[1])
            hit = self.placements().closest_hit(origin, direction, left, rows, skipped) or hit
        if hit:
            hit.object = find_object(self.table["object"].item(hit.index))
            instancer = self.table["instancer"].item(hit.index)
            hit.instancer = find_object(instancer) if instancer else None
        return hit

    def exact_objects(self) -> set[int]:
        """The session ids of the objects that are themselves a primitive or a set."""
        return set(self._row_of)

    def primitive_objects(self) -> set[int]:
        """Those of `exact_objects` that are not sets."""
        rows = self.table[: len(self._row_of)]
        return set(rows["object"][rows["elements"] == 0].tolist())

    def placements(self) -> Placements:
        if self._placements is None:
            self._placements = Placements(self.table, self.sets.by_key)
        return self._placements

    def flattened(self, rows: BoolArray | IntArray | slice) -> Flattened:
        """Every shape of some rows: the single primitives, and then the elements of each set."""
        is_wanted = np.zeros(len(self.table), bool)
        is_wanted[rows] = True
        singles = np.flatnonzero(is_wanted & (self.table["elements"] == 0))
        placed = self.placements()
        places = np.flatnonzero(is_wanted[placed.rows]).tolist()
        sets = [placed.elements[place].partitions.shapes for place in places]
        counts = [len(shapes) for shapes in sets]
        require_within_limit(len(singles) + sum(counts), MAX_SHAPES, "shapes")
        shapes = shapes_of(self.table[singles])
        if sets:
            shapes = concatenate([shapes, *map(Shapes.transformed, sets, placed.matrix[places])])
        owners = np.concatenate([singles, placed.rows[places].repeat(counts)])
        elements = np.concatenate([np.full(len(singles), -1), *map(np.arange, counts)])
        objects, instancers = self.table["object"][owners], self.table["instancer"][owners]
        return Flattened(shapes, objects, instancers, elements)

    def _rescan(self, depsgraph: Depsgraph) -> set[int]:
        """Updates name neither deleted objects nor hidden ones. Returns those that are gone."""
        originals, layer = list(map(original, depsgraph.objects)), present(depsgraph.view_layer)
        shown = {obj.session_uid for obj in originals}
        asked = originals if _has_closed_eye(present(layer.layer_collection)) else ()
        self._closed = {obj.session_uid for obj in asked if not obj.visible_get(view_layer=layer)}
        self._changed.update(dict.fromkeys(shown - self._shown, True))
        gone, self._shown = self._shown - shown, shown
        self.scene_revision = next(_revisions)
        return gone

    def _read(self, uid: int, depsgraph: Depsgraph, geometry_changed: bool) -> bytes | None:
        evaluated = evaluated_object(uid, depsgraph)
        row = self._row_of.get(uid)
        content = None
        if geometry_changed:
            content = content_of_object(evaluated, self.sets)
        elif row is not None:
            content = int(self.table["elements"][row]) or self.table["description"][row, None]
            if uid in self._copies:
                content = np.concatenate([content, self._copies[uid]["description"]])
        if geometry_changed or evaluated.is_instancer:
            _put(self._instancers, uid, may_instance_primitives(evaluated))
        if content is None or isinstance(content, int):
            self._set_copies(uid, None)
            return None if content is None else read_row(evaluated, content)
        self._set_copies(uid, read_rows(evaluated, content[1:]) if len(content) > 1 else None)
        return read_row(evaluated, content[0])

    def _set_copies(self, uid: int, rows: RecordArray | None) -> None:
        self._have_copies_changed |= self._copies.pop(uid, None) is not None or rows is not None
        if rows is not None:
            self._copies[uid] = rows

    def _store(self, rows: dict[int, bytes | None], instances: RecordArray | None) -> None:
        """Takes the new row of each object, or None if it has none, and any new instances."""
        row_of = self._row_of
        if instances is None and not any(row or uid in row_of for uid, row in rows.items()):
            return
        removed = [row_of[uid] for uid, row in rows.items() if row is None and uid in row_of]
        added = as_table(row for uid, row in rows.items() if row and uid not in row_of)
        edited = {row_of[uid]: row for uid, row in rows.items() if row and uid in row_of}
        places, edits = list(edited), as_table(edited.values())
        is_edited = self.table[places].tobytes() != edits.tobytes()
        self.table[places] = edits
        is_resized = bool(removed) or len(added) > 0 or instances is not None
        is_resized, self._have_copies_changed = is_resized or self._have_copies_changed, False
        if is_resized:
            objects = np.concatenate([np.delete(self.table[: len(row_of)], removed), added])
            rest = self.table[len(row_of) + self._copy_count :] if instances is None else instances
            self.table = np.concatenate([objects, *self._copies.values(), rest])
            self._copy_count = len(self.table) - len(objects) - len(rest)
            self._row_of = {uid: row for row, uid in enumerate(objects["object"].tolist())}
        if is_edited or is_resized:
            self.revision, self._world, self._placements = next(_revisions), None, None


def _has_closed_eye(layer_collection: LayerCollection) -> bool:
    return layer_collection.hide_viewport or any(map(_has_closed_eye, layer_collection.children))


def _put(members: set[int], uid: int, belongs: bool) -> None:
    (members.add if belongs else members.discard)(uid)
