"""Keeps the primitives of an evaluated scene in one table, which drawing and queries share."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from bpy.types import ID, Depsgraph, Mesh, Object

from ...geometry.arguments import require_within_limit
from ...geometry.arrays import Int64Array, RecordArray
from ...geometry.limits import MAX_SHAPES
from ..identity import evaluated_object
from ..objects.stored_format import evaluates_primitives
from ..visibility import instancer_flag, shows_itself
from .instances import Instanced, InstanceStore
from .part_materials import part_materials
from .roster import Roster
from .row_content import content_of_mesh, content_of_object
from .rows import DISPLAY_TYPES, ROW, as_table, placers, read_row, read_rows
from .set_placements import Placements
from .set_store import SetStore
from .updates import Updates

# An instancer with this many rows has them at the table's end, and gets a BVH of its own.
MANY_ROWS = 1024

_revisions = count(1)


class SceneCache:
    """`note_updates` only records what changed. `refresh` reads it, when the table is needed."""

    def __init__(self, only: frozenset[int] | None = None) -> None:
        self.table = np.empty(0, ROW)  # objects, their further copies, then instances
        self.sets, self.roster = SetStore(), Roster(only)
        # No revision is ever reused, by any scene cache, so it can be a key on its own.
        self.revision = next(_revisions)
        self.scene_revision = next(_revisions)  # of selection and per-viewport visibility
        self.visible = np.empty(0, bool)  # False for the rows that the roster calls closed
        # The instancers of MANY_ROWS: the revision in which each last changed, and its rows.
        self.scatters: dict[int, tuple[int, RecordArray]] = {}
        self._is_awake = False  # Nothing is tracked until the view layer has a primitive.
        self._row_of: dict[int, int] = {}
        self._copies: dict[int, RecordArray] = {}  # what Array and Mirror add to an object's row
        self._have_copies_changed = False
        self._instances: InstanceStore[RecordArray] = InstanceStore(self, self.roster)
        self._instance_rows: dict[int, RecordArray] = {}  # views of the table
        self._part_materials: dict[int, Int64Array] = {}
        self._placements: Placements | None = None

    def note_updates(self, updates: Updates) -> None:
        self.roster.note_updates(updates)

    def note_reshaped(self, session_ids: set[int]) -> None:
        self.roster.note_reshaped(session_ids)

    def refresh(self, depsgraph: Depsgraph) -> None:
        self._is_awake = self._is_awake or evaluates_primitives(depsgraph)
        if not (self._is_awake and (changes := self.roster.take_changes(depsgraph))):
            return
        changed, gone, revision = changes.objects, changes.gone, self.revision
        self.sets.note_changes(reshaped := changes.reshaped)
        for uid in self._part_materials.keys() & (reshaped | gone):
            del self._part_materials[uid]
        touched, flag = {*changed, *gone}, instancer_flag(depsgraph)
        stale = self._instances.forget(depsgraph, touched, touched, changes.is_rescanned)
        uids = sorted((stale | changed) & self.roster.shown)
        objects = {uid: evaluated_object(uid, depsgraph) for uid in uids}
        rows = {uid: self._read(uid, obj, uid in reshaped, flag) for uid, obj in objects.items()}
        for uid in gone:
            self._set_copies(uid, None)
            self._instances.by_instancer.pop(uid, None)

        self._instances.read(depsgraph, objects, reshaped)
        instanced = self._instances.by_instancer
        instances = {
            uid: _instance_rows(uid, objects.get(uid), instanced.get(uid))
            for uid in (*objects, *gone)
            if uid in instanced or uid in self._instance_rows
        }
        self._store(rows | dict.fromkeys(gone), instances)
        if self.sets.by_key and (self.revision != revision or reshaped):
            self.sets.keep_only(np.unique(self.table["elements"]).tolist())
        if changes.is_rescanned:
            self.scene_revision = next(_revisions)
        if changes.is_rescanned or self.revision != revision:
            closed = list(self.roster.closed)
            is_closed = np.isin(placers(self.table), closed) if closed else False
            self.visible = np.ones(len(self.table), bool) ^ is_closed

    def read_object(self, evaluated: Object) -> Iterator[RecordArray]:
        if (content := content_of_object(evaluated, self.sets)) is not None:
            yield read_rows(evaluated, content)

    def read_data(self, data: ID, source: Object) -> Iterator[RecordArray]:
        content = content_of_mesh(data, source, self.sets) if isinstance(data, Mesh) else None
        if content is not None:
            yield read_rows(source, content, data)  # type: ignore[arg-type]

    def is_primitive(self, uid: int) -> bool:
        return uid in self._row_of and not self.table["elements"][self._row_of[uid]]

    def part_materials(self, uid: int, depsgraph: Depsgraph) -> Int64Array:
        if uid not in self._part_materials:
            self._part_materials[uid] = part_materials(evaluated_object(uid, depsgraph))
        return self._part_materials[uid]

    def placements(self) -> Placements:
        if self._placements is None:
            self._placements = Placements(self.table, self.sets.by_key)
        return self._placements

    def _read(self, uid: int, obj: Object, is_reshaped: bool, flag: str) -> bytes | None:
        self.roster.remember(uid, obj)
        row, content = self._row_of.get(uid), None
        if not shows_itself(obj, flag):
            pass
        elif is_reshaped or (row is None and not getattr(obj, flag)):
            content = content_of_object(obj, self.sets)
        elif row is not None:
            content = int(self.table["elements"][row]) or self.table["description"][row, None]
            if uid in self._copies:
                content = np.concatenate([content, self._copies[uid]["description"]])
        if content is None or isinstance(content, int):
            self._set_copies(uid, None)
            return None if content is None else read_row(obj, content)
        self._set_copies(uid, read_rows(obj, content[1:]) if len(content) > 1 else None)
        return read_row(obj, content[0])

    def _set_copies(self, uid: int, rows: RecordArray | None) -> None:
        self._have_copies_changed |= self._copies.pop(uid, None) is not None or rows is not None
        if rows is not None:
            self._copies[uid] = rows

    def _store(self, rows: dict[int, bytes | None], instances: dict[int, RecordArray]) -> None:
        """Takes the new row of each object, or None if it has none, and its instances' rows."""
        row_of, held = self._row_of, self._instance_rows
        removed = [row_of[uid] for uid, row in rows.items() if row is None and uid in row_of]
        added = as_table(row for uid, row in rows.items() if row and uid not in row_of)
        edited = {row_of[uid]: row for uid, row in rows.items() if row and uid in row_of}
        places, edits = list(edited), as_table(edited.values())
        is_edited = self.table[places].tobytes() != edits.tobytes()
        self.table[places] = edits
        is_resized = bool(removed) or len(added) > 0 or self._have_copies_changed
        revision, self._have_copies_changed = next(_revisions), False
        stamps = {uid: stamp for uid, (stamp, _) in self.scatters.items()}
        for uid, new in instances.items():
            old = held.get(uid, new[:0])
            if len(old) != len(new):
                held[uid], is_resized, stamps[uid] = new, True, revision
            elif not np.array_equal(old.view(np.uint32), new.view(np.uint32)):
                old[...], is_edited, stamps[uid] = new, True, revision
        if is_resized:
            self._lay_out(np.concatenate([np.delete(self.table[: len(row_of)], removed), added]))
        if is_edited or is_resized:
            many = ((uid, own) for uid, own in self._instance_rows.items() if len(own) >= MANY_ROWS)
            self.scatters = {uid: (stamps[uid], own) for uid, own in many}
            self.revision, self._placements = revision, None

    def _lay_out(self, objects: RecordArray) -> None:
        self._row_of = {uid: row for row, uid in enumerate(objects["object"].tolist())}
        held = sorted(self._instance_rows.items(), key=lambda item: len(item[1]) >= MANY_ROWS)
        self.table = np.concatenate([objects, *self._copies.values(), *(own for _, own in held)])
        start, self._instance_rows = len(self.table) - sum(len(own) for _, own in held), {}
        for uid, own in held:
            if len(own):
                self._instance_rows[uid] = self.table[start : (start := start + len(own))]


def _instance_rows(
    uid: int, instancer: Object | None, instanced: Instanced[RecordArray] | None
) -> RecordArray:
    if not (instancer and instanced and instanced.pieces):
        return np.empty(0, ROW)
    total = sum(len(piece.content) * len(piece.matrices) for piece in instanced.pieces)
    require_within_limit(total, MAX_SHAPES, "instanced shapes")
    table, start = np.empty(total, ROW), 0
    for content, _, matrices, keys, is_rendered in instanced.pieces:
        part = table[start : (start := start + len(content) * len(matrices))]
        part = part.reshape(len(matrices), len(content))
        part[...] = content
        part["matrix"], part["instance"] = matrices[:, None], keys[:, None]
        part["is_rendered"] = is_rendered
    if not instanced.is_walked:
        with np.errstate(invalid="ignore", over="ignore"):
            table["matrix"] = np.array(instancer.matrix_world, np.float32) @ table["matrix"]
    table["instancer"], table["color"] = uid, instancer.color[:]  # type: ignore[index]
    table["display"] = table["display"].clip(max=DISPLAY_TYPES.index(instancer.display_type))
    return table
