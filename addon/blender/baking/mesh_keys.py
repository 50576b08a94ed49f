"""Keys tie a base mesh to the modifiers whose inputs it was baked from.

With the same key, a difference means that the inputs have changed. With another, the mesh has come
from elsewhere, by Separate or Link Object Data. A bake keeps the key, since it follows the
operator's undo step: undo can bring back the old inputs and leave the new mesh.
"""

from random import Random

import bpy
from bpy.types import Mesh

# Float32 holds these exactly.
KEY_COUNT = 2**24

_random = Random()  # Scripts seed the shared one.
_issued: dict[int, int] = {}  # the session id of the mesh that each key was made for
_last_loaded = 0


def note_loaded_meshes() -> None:
    global _last_loaded
    _last_loaded = max((mesh.session_uid for mesh in bpy.data.meshes), default=0)
    _issued.clear()


def is_loaded(mesh: Mesh) -> bool:
    return mesh.session_uid <= _last_loaded


def is_copied(mesh: Mesh, key: int) -> bool:
    """Whether the key may be another mesh's too."""
    return not is_loaded(mesh) and _issued.get(key) != mesh.session_uid


def new_key(mesh: Mesh) -> int:
    key = _random.randrange(1, KEY_COUNT)
    _issued[key] = mesh.session_uid
    return key
