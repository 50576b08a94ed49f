"""Names what a world's owners are in its scene. It unpickles where there is no Blender."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...geometry.arrays import BoolArray, Int32Array, Int64Array, ObjectArray, RecordArray
from .bodies import runs

Column = NDArray[np.generic]

OWNER = np.dtype(
    [
        ("object", "i8"),  # session ids, with 0 for no instancer
        ("instancer", "i8"),
        ("elements", "i8"),  # the key of a set's elements, or 0
        ("has_materials", "?"),  # It is a primitive with several.
        ("is_rendered", "?"),  # False for an instance that its source keeps out of renders
    ]
)
# Among a set's attributes, where no user's can be.
COLORS = ".colors"


class Session(NamedTuple):
    """What only the Blender that made a world can do for it."""

    find_object: Callable[[int], object]
    passed: Callable[[RecordArray, object, object], BoolArray]  # from `include` and `exclude`


# By number, for the layer above to fill in. Session ids mean nothing to another Blender.
sessions: dict[int, Session] = {}


class Names(NamedTuple):
    """The objects of some owners, numbered in the order of their names."""

    names: tuple[str, ...]
    uids: Int64Array
    ids: dict[str, Int32Array]  # by role and owner. The last is the -1 of a miss.


@dataclass(eq=False)
class Owners:
    table: RecordArray  # of OWNER
    set_attributes: dict[int, Mapping[str, Column]]  # by the key of the elements
    part_materials: dict[int, Int64Array]  # by session id
    session: int
    numbering: Names | None = None  # Single rays do without.

    @property
    def names(self) -> tuple[str, ...]:
        return self.numbering.names if self.numbering else ()

    @property
    def attribute_names(self) -> list[str]:
        return sorted({name for own in self.set_attributes.values() for name in own} - {COLORS})

    def objects_of(self, owner: int) -> tuple[object, object]:
        """The object and its instancer."""
        uid, instancer, *_ = self.table.item(owner)
        return self._find(uid), self._find(instancer)

    def column(self, name: str, owners: Int64Array) -> Column:
        """One of the properties of `Rows`, for owners or -1."""
        assert self.numbering
        names, uids, ids = self.numbering
        role, _, form = name.partition("_")
        numbers = ids[role][owners].astype(np.int64)
        if form == "id":
            return numbers
        if form == "name":
            return np.array([*names, ""], object).take(numbers)
        objects = np.full(len(uids) + 1, None)
        for place in np.flatnonzero(np.bincount(numbers + 1)[1:]).tolist():
            objects[place] = self._find(int(uids[place]))
        return objects.take(numbers)

    def attribute(self, name: str, owners: Int64Array, elements: Int64Array) -> Column:
        columns = {key: own[name] for key, own in self.set_attributes.items() if name in own}
        forms = {(column.shape[1:], column.dtype.kind == "U") for column in columns.values()}
        if len(forms) > 1:
            raise ValueError(f"attribute {name!r} has different types in different sets")
        values = np.zeros((len(owners), *forms.pop()[0]), np.result_type(*columns.values()))
        keys = np.append(self.table["elements"], 0)[owners]
        for key, rows in runs(keys, np.isin(keys, list(columns))):
            values[rows] = columns[key][elements[rows]]
        return values

    def attributes_of(self, owner: int, element: int) -> dict[str, Column]:
        own = self.set_attributes.get(self.table["elements"].item(owner), {})
        return {name: column[element].copy() for name, column in own.items() if name != COLORS}

    def has_materials(self, owners: Int64Array) -> BoolArray:
        return np.asarray(np.append(self.table["has_materials"], False)[owners])

    def material_indices(self, owners: Int64Array, faces: Int64Array) -> Int64Array:
        """For the faces of primitives, as the kernels number them."""
        indices = np.zeros(len(owners), np.int64)
        for uid, rows in runs(self.table["object"][owners], self.has_materials(owners)):
            indices[rows] = self.part_materials[uid][faces[rows]]
        return indices

    def passed(self, include: object, exclude: object) -> BoolArray:
        """A flag for each owner."""
        if self.session not in sessions:
            raise ValueError("include and exclude need the Blender that made the World; use mask")
        return sessions[self.session].passed(self.table, include, exclude)

    def taken(self, owners: Int64Array) -> Owners:
        assert self.numbering
        ids = {role: own[np.append(owners, -1)] for role, own in self.numbering.ids.items()}
        return replace(self, table=self.table[owners], numbering=self.numbering._replace(ids=ids))

    def _find(self, session_uid: int) -> object:
        session = sessions.get(self.session)
        return session.find_object(session_uid) if session and session_uid else None


def number_objects(table: RecordArray, every_uid: Int32Array, every_name: ObjectArray) -> Names:
    """From the session ids and the names of all the file's objects."""
    both = np.concatenate([table["object"], [0], table["instancer"], [0]])
    uids = np.setdiff1d(both, 0)
    sorter = np.argsort(every_uid)
    names = every_name[sorter[every_uid.searchsorted(uids, sorter=sorter)]]
    order = np.argsort(names)
    ids = np.append(-1, np.argsort(order)).astype(np.int32)[uids.searchsorted(both, "right")]
    roles = dict(zip(("object", "instancer"), np.split(ids, 2), strict=True))
    return Names(tuple(names[order]), uids[order], roles)
