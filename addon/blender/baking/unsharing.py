"""Gives objects a mesh of their own after their operator's undo step was pushed.

Undo keeps an object that is the same in two steps as it is in memory, but frees a mesh that the
step lacks, and Blender then crashes on the stale pointer. So during an undo or redo such an object
has its old mesh again.
"""

import bpy
from bpy.types import Mesh, Object

from ..typed import mesh_data

# By the session id of an object, those of the mesh that it had and of the one that it was given.
_replaced: dict[int, tuple[int, int]] = {}
_swapped: set[int] = set()


def unshare(objects: list[Object]) -> Mesh:
    shared = mesh_data(objects[0])
    own = shared.copy()
    for obj in objects:
        obj.data = own
        _replaced[obj.session_uid] = shared.session_uid, own.session_uid
    return own


def own_mesh(obj: Object) -> Mesh:
    """A mesh that can be changed without changing another object."""
    mesh = mesh_data(obj)
    return unshare([obj]) if user_count(mesh) > 1 or not mesh.is_editable else mesh


def user_count(mesh: Mesh) -> int:
    return mesh.users - mesh.use_fake_user


def before_undo() -> None:
    _swapped.clear()
    _swapped.update(_swap(set(_replaced), 1, 0))


def after_undo() -> None:
    _swap(_swapped, 0, 1)


def forget() -> None:
    _replaced.clear()


def _swap(uids: set[int], source: int, target: int) -> list[int]:
    if not uids:
        return []
    meshes, swapped = {mesh.session_uid: mesh for mesh in bpy.data.meshes}, []
    for obj in bpy.data.objects:
        if obj.session_uid in uids and obj.mode == "OBJECT":
            pair = [meshes.get(uid) for uid in _replaced[obj.session_uid]]
            old, new = pair[source], pair[target]
            # Another number of slots would drop materials, and was pushed by its own operator.
            if old and new and obj.data == old and len(old.materials) == len(new.materials):
                obj.data = new
                swapped.append(obj.session_uid)
    return swapped
