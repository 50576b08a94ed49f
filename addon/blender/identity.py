"""Finds objects by session id, so that tables need hold no reference into Blender's data."""

from contextlib import suppress
from typing import Any

import bpy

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
