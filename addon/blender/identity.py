"""Finds objects by session id, so that tables need hold no reference into Blender's data."""

from contextlib import suppress

import bpy
from bpy.types import Collection, Depsgraph, Object

from .typed import present

_objects: dict[int, Object] = {}


def find_object(session_uid: int) -> Object | None:
    """The object with this id, or None if it is gone."""
    with suppress(KeyError, ReferenceError):
        if _objects[session_uid].session_uid == session_uid:
            return _objects[session_uid]
    _objects.clear()
    _objects.update((obj.session_uid, obj) for obj in bpy.data.objects)
    return _objects.get(session_uid)


def evaluated_object(session_uid: int, depsgraph: Depsgraph) -> Object:
    """For the id of an object that is in the depsgraph."""
    return present(find_object(session_uid)).evaluated_get(depsgraph)


def forget_objects() -> None:
    """Must be called whenever Blender replaces its data: on undo, redo and load."""
    _objects.clear()


def all_collections() -> list[Collection]:
    """`bpy.data.collections` lacks those of the scenes."""
    return [*bpy.data.collections, *(present(scene.collection) for scene in bpy.data.scenes)]


def collections_by_object() -> dict[Object, list[Collection]]:
    """`users_collection` would search the whole file for each object."""
    collections: dict[Object, list[Collection]] = {}
    for collection in all_collections():
        for obj in collection.objects:
            collections.setdefault(obj, []).append(collection)
    return collections
