"""Which objects a depsgraph shows, and which of them have changed."""

from typing import NamedTuple

import bpy
from bpy.types import Depsgraph, LayerCollection, Object

from ..typed import original, present
from ..visibility import (
    background_scenes,
    disabling_flag,
    enabled_objects,
    instancer_flag,
    objects_where,
)
from .updates import Updates


class Changes(NamedTuple):
    objects: set[int]  # shown or not
    reshaped: set[int]  # those of them whose geometry changed
    gone: set[int]
    meshes: set[int]  # the data-blocks
    is_rescanned: bool  # Selection, visibility or any collection may have changed.


class Roster:
    """Objects are named by session id. With `only`, it has those objects, shown or not."""

    def __init__(self, only: frozenset[int] | None = None) -> None:
        self.shown: set[int] = set()  # also those that show only their instances
        # Those in a collection whose eye is closed. One viewport can still show them.
        self.closed: set[int] = set()
        self._only = only
        self._disabled: set[int] = set()
        self._settings: dict[int, tuple[object, ...]] = {}
        self._changed: set[int] = set()
        self._reshaped: set[int] = set()
        self._meshes: set[int] = set()
        self._needs_rescan, self._has_scanned = True, False

    def note_updates(self, updates: Updates) -> None:
        if not self._has_scanned:
            return
        found = updates.summary
        same = {
            uid
            for uid, obj in found.doubtful.items()
            if self._settings.get(uid) == _settings_of(obj)
        }
        # A keyed or driven Disable in Viewports sends no other update.
        toggled = found.disabled ^ (found.objects & self._disabled)
        self._disabled ^= toggled
        self._changed |= found.objects - same | found.holders | toggled
        self._reshaped |= found.reshaped | toggled
        self._meshes |= found.meshes
        self._needs_rescan |= found.has_scene or bool(toggled)

    def note_reshaped(self, session_ids: set[int]) -> None:
        if self._has_scanned:
            self._changed |= session_ids
            self._reshaped |= session_ids

    def remember(self, uid: int, evaluated: Object) -> None:
        """For each object that is read, so that a false alarm about it can be told."""
        self._settings[uid] = _settings_of(evaluated)

    def take_changes(self, depsgraph: Depsgraph) -> Changes | None:
        if not (self._changed or self._meshes or self._needs_rescan):
            return None
        gone = self._rescan(depsgraph) if self._needs_rescan else set()
        changes = Changes(self._changed, self._reshaped, gone, self._meshes, self._needs_rescan)
        self._changed, self._reshaped, self._meshes, self._needs_rescan = set(), set(), set(), False
        if changes.is_rescanned and len(self._settings) > len(bpy.data.objects):
            alive = {obj.session_uid for obj in bpy.data.objects}
            self._settings = {uid: self._settings[uid] for uid in alive & self._settings.keys()}
        return changes

    def _rescan(self, depsgraph: Depsgraph) -> set[int]:
        """Updates name neither deleted objects nor hidden ones. Returns those that are gone."""
        self._disabled = {obj.session_uid for obj in objects_where("hide_viewport", True)}
        shown = self._shown_in(depsgraph) if self._only is None else set(self._only)
        self._has_scanned = True
        self.note_reshaped(shown - self.shown)
        gone, self.shown = self.shown - shown, shown
        return gone

    def _shown_in(self, depsgraph: Depsgraph) -> set[int]:
        scene, layer = present(depsgraph.scene), present(depsgraph.view_layer)
        listed = list(map(original, depsgraph.objects))
        shown, unlisted = {obj.session_uid for obj in listed}, []
        if hiding_themselves := objects_where(instancer_flag(depsgraph), False):
            flag = disabling_flag(depsgraph)
            enabled = enabled_objects(scene, layer, flag) - shown
            candidates = (obj for obj in hiding_themselves if obj.session_uid in enabled)
            unlisted = [o for o in candidates if not getattr(o.evaluated_get(depsgraph), flag)]
            shown.update(obj.session_uid for obj in unlisted)
        asked = unlisted + listed if _has_closed_eye(present(layer.layer_collection)) else unlisted
        if depsgraph.mode == "VIEWPORT":
            self.closed = {o.session_uid for o in asked if not o.visible_get(view_layer=layer)}
        for other in background_scenes(scene) if self.closed else ():
            self.closed -= {obj.session_uid for obj in other.objects}
        return shown


def _settings_of(obj: Object) -> tuple[object, ...]:
    """All that caches read of an object which can change with no update but of its shading."""
    return obj.color[:], obj.name, obj.show_in_front, obj.hide_render  # type: ignore[index]


def _has_closed_eye(layer_collection: LayerCollection) -> bool:
    return layer_collection.hide_viewport or any(map(_has_closed_eye, layer_collection.children))
