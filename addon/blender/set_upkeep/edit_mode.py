"""Shows on a set's elements what Edit Mode selects and hides."""

from functools import partial

import bmesh
import bpy
import numpy as np
from bpy.types import Object

from ..identity import find_object
from ..sets import layout, stack
from ..sets.evaluated import evaluated_set_mesh
from ..sets.reading import read_flags
from ..sets.writing import edit_mode_flag
from ..typed import mesh_data, present

_evaluated_again: set[int] = set()  # session ids of objects


def forget() -> None:
    _evaluated_again.clear()


def after_mesh_update(obj: Object) -> None:
    """Selecting reports the mesh as updated, but the modifiers do not run again."""
    is_evaluated = obj.session_uid in _evaluated_again
    _evaluated_again.discard(obj.session_uid)
    if not (bpy.app.background or _is_transforming()):
        bpy.app.timers.register(partial(_catch_up, obj.session_uid, is_evaluated))


def _catch_up(session_uid: int, is_evaluated: bool) -> None:
    obj = find_object(session_uid)
    if obj and obj.mode == "EDIT" and (_copy_hidden_flags(obj) or not is_evaluated):
        _evaluated_again.add(session_uid)
        obj.update_tag(refresh={"DATA"})


def _copy_hidden_flags(obj: Object) -> bool:
    """Nodes may not read Blender's flags, and would give hidden elements a stand-in.

    Returns whether any changed.
    """
    domain = stack.source_domain(obj)
    if domain is None:
        return False
    with evaluated_set_mesh(obj.evaluated_get(bpy.context.evaluated_depsgraph_get())) as mesh:
        if mesh is None or np.array_equal(
            read_flags(mesh, layout.HIDDEN), read_flags(mesh, edit_mode_flag(layout.HIDDEN, domain))
        ):
            return False
    edited = bmesh.from_edit_mesh(mesh_data(obj))
    items = edited.verts if domain == "POINT" else edited.edges
    layer = items.layers.bool.get(layout.HIDDEN) or items.layers.bool.new(layout.HIDDEN)
    stale = [item for item in items if item[layer] != item.hide]
    for item in stale:
        item[layer] = item.hide
    return bool(stale)


def _is_transforming() -> bool:
    windows = present(bpy.context.window_manager).windows
    operators = (item for window in windows for item in window.modal_operators if item)
    return any(item.bl_idname.startswith("TRANSFORM_OT") for item in operators)
