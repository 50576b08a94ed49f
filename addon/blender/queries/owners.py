"""Names what the bodies of a `World` are in the scene. It unpickles where there is no Blender."""

from __future__ import annotations

from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np

from ...geometry.arrays import BoolArray, Int64Array, IntArray, ObjectArray
from ...queries.results import Owner

if TYPE_CHECKING:
    from bpy.types import Object

# Session ids mean nothing to another Blender.
THIS_SESSION = uuid4().int
# Up to this many are looked up one by one. Listing the names walks the whole file.
FEW_OBJECTS = 100


class TableOwners:
    """For each body: session ids, with 0 for no instancer, and the row in a set or -1.

    Objects are also numbered, in the order of their names.
    """

    def __init__(self, objects: Int64Array, instancers: Int64Array, elements: Int64Array) -> None:
        self.objects, self.instancers, self.elements = objects, instancers, elements
        self.session = THIS_SESSION
        every = np.concatenate([objects, instancers])
        uids = np.setdiff1d(every[np.diff(every, prepend=0) != 0], 0)  # Sets make long runs.
        names = _names_of(uids)
        order = np.argsort(names)
        self.names: tuple[str, ...] = tuple(names[order])
        self.uids = uids[order]
        ids = np.append(-1, np.argsort(order)).astype(np.int32)[uids.searchsorted(every, "right")]
        self.ids = dict(zip(("object", "instancer"), np.split(ids, 2), strict=True))

    def owner(self, body: int) -> Owner:
        element = int(self.elements[body])
        return Owner(
            self._find(int(self.objects[body])),
            self._find(int(self.instancers[body])),
            element if element >= 0 else None,
        )

    def matches(self, other: object) -> bool:
        return isinstance(other, TableOwners) and np.array_equal(self.objects, other.objects)

    def column(self, name: str, bodies: IntArray) -> Int64Array | ObjectArray:
        role, _, form = name.partition("_")
        table = self.elements if role == "element" else self.ids[role]
        numbers = np.full(len(bodies), -1)
        numbers[bodies >= 0] = table[bodies[bodies >= 0]]
        if role == "element" or form == "id":
            return numbers
        if form == "name":
            return np.array([*self.names, ""], object).take(numbers)
        objects = np.full(len(self.uids) + 1, None)
        for place in np.flatnonzero(np.bincount(numbers + 1)[1:]).tolist():
            objects[place] = self._find(int(self.uids[place]))
        return objects.take(numbers)

    def passed(self, include: object, exclude: object) -> BoolArray:
        if self.session != THIS_SESSION:
            raise ValueError("include and exclude need the Blender that made the World; use mask")
        from .filters import ObjectFilter

        return ObjectFilter(include, exclude).mask(self.objects, self.instancers)

    def _find(self, session_uid: int) -> Object | None:
        if not session_uid or self.session != THIS_SESSION:
            return None
        from ..identity import find_object

        return find_object(session_uid)


def _names_of(uids: Int64Array) -> ObjectArray:
    import bpy

    from ..identity import find_object
    from ..typed import present

    if len(uids) <= FEW_OBJECTS:
        return np.array([present(find_object(uid)).name_full for uid in uids.tolist()], object)
    objects = bpy.data.objects
    every = np.empty(len(objects), np.int32)
    objects.foreach_get("session_uid", every)
    # Only a linked object's full name, which tells it from a local one, needs asking for.
    names = [obj.name_full for obj in objects] if bpy.data.libraries else objects.keys()
    order = np.argsort(every)
    return np.array(names, object)[order[every.searchsorted(uids, sorter=order)]]
