"""Finds objects by session id, so that tables need hold no reference into Blender's data."""

from contextlib import suppress
from typing import Any

import bpy

from ..core.arguments import Array
from ..core.hits import Owner

_objects: dict[int, Any] = {}


def find_object(session_uid: int) -> Any:
    """The object with this id, or None if it is gone."""
    with suppress(KeyError, ReferenceError):
        if _objects[session_uid].session_uid == session_uid:
            return _objects[session_uid]
    _objects.clear()
    _objects.update((obj.session_uid, obj) for obj in bpy.data.objects)
    return _objects.get(session_uid)


def forget_objects() -> None:
    """Must be called whenever Blender replaces its data: on undo, redo and load."""
    _objects.clear()


class TableOwners:
    """Names the objects behind the shapes of a `World` that was made from the mirror's rows."""

    def __init__(self, table: Array) -> None:
        self.objects, self.instancers = table["object"].copy(), table["instancer"].copy()

    def owner(self, index: int) -> Owner:
        instancer = int(self.instancers[index])
        return Owner(
            find_object(int(self.objects[index])), find_object(instancer) if instancer else None
        )
