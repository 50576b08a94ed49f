"""Which objects a depsgraph shows, and which of them have changed."""

from typing import NamedTuple

from bpy.types import Collection, Depsgraph, LayerCollection, Material, Mesh, Object, Scene

from ..tools.hierarchy import lineage
from ..typed import original, present, uid_of
from ..visibility import (
    background_scenes,
    disabling_flag,
    enabled_objects,
    instancer_flag,
    instances_children,
    objects_where,
)
from .updates import Updates


class Changes(NamedTuple):
    objects: dict[int, bool]  # shown or not, with whether the geometry changed too
    gone: set[int]
    meshes: set[int]  # the data-blocks
    is_rescanned: bool  # Selection, visibility or any collection may have changed.

    @property
    def reshaped(self) -> set[int]:
        return {uid for uid, is_reshaped in self.objects.items() if is_reshaped}


class Roster:
    """Objects are named by session id. With `only`, it has those objects, shown or not."""

    def __init__(self, only: frozenset[int] | None = None) -> None:
        self.shown: set[int] = set()  # also those that show only their instances
        # Those in a collection whose eye is closed. One viewport can still show them.
        self.closed: set[int] = set()
        self._only = only
        self._disabled: set[int] = set()
        self._settings: dict[int, tuple[object, ...]] = {}
        self._changed: dict[int, bool] = {}
        self._meshes: set[int] = set()
        self._needs_rescan, self._has_scanned = True, False

    def note_updates(self, updates: Updates) -> None:
        if not self._has_scanned:
            return
        shaded, has_scene, has_material = [], False, False
        for update in updates:
            block = update.id
            if isinstance(block, Object):
                uid, is_reshaped = uid_of(block), update.is_updated_geometry
                if block.hide_viewport != (uid in self._disabled):  # Keys send no other update.
                    self._disabled ^= {uid}
                    self._needs_rescan = is_reshaped = True
                if is_reshaped or update.is_updated_transform:
                    self._note(block, uid, is_reshaped)
                else:
                    shaded.append((block, uid))
            elif isinstance(block, Scene | Collection):
                self._needs_rescan = has_scene = True
            elif isinstance(block, Mesh) and update.is_updated_geometry:
                self._meshes.add(uid_of(block))
            has_material |= isinstance(block, Material)
        # When anything is linked or unlinked, Blender says that every object's shading has changed.
        is_doubtful = has_scene and not has_material
        for block, uid in shaded:
            # Particles and instanced children do come and go with no other sign.
            is_emitter = block.is_instancer and block.instance_type != "COLLECTION"
            if is_emitter or not (is_doubtful and self._settings.get(uid) == _settings_of(block)):
                self._note(block, uid, False)

    def note_reshaped(self, session_ids: set[int]) -> None:
        self._changed.update(dict.fromkeys(session_ids if self._has_scanned else (), True))

    def remember(self, uid: int, evaluated: Object) -> None:
        """For each object that is read, so that a false alarm about it can be told."""
        self._settings[uid] = _settings_of(evaluated)

    def take_changes(self, depsgraph: Depsgraph) -> Changes | None:
        if not (self._changed or self._meshes or self._needs_rescan):
            return None
        gone = self._rescan(depsgraph) if self._needs_rescan else set()
        changes = Changes(self._changed, gone, self._meshes, self._needs_rescan)
        self._changed, self._meshes, self._needs_rescan = {}, set(), False
        for uid in gone:
            self._settings.pop(uid, None)
        return changes

    def _note(self, evaluated: Object, uid: int, is_reshaped: bool) -> None:
        self._changed[uid] = is_reshaped or self._changed.get(uid, False)
        # Nothing else tells that an instancer of its children has a new one.
        for ancestor in filter(instances_children, lineage(evaluated.parent)):
            self._changed.setdefault(uid_of(ancestor), False)

    def _rescan(self, depsgraph: Depsgraph) -> set[int]:
        """Updates name neither deleted objects nor hidden ones. Returns those that are gone."""
        self._disabled = {obj.session_uid for obj in objects_where("hide_viewport", True)}
        shown = self._shown_in(depsgraph) if self._only is None else set(self._only)
        self._changed.update(dict.fromkeys(shown - self.shown, True))
        gone, self.shown, self._has_scanned = self.shown - shown, shown, True
        return gone

    def _shown_in(self, depsgraph: Depsgraph) -> set[int]:
        scene, layer = present(depsgraph.scene), present(depsgraph.view_layer)
        originals, is_viewport = (
            list(map(original, depsgraph.objects)),
            depsgraph.mode == "VIEWPORT",
        )
        shown = {obj.session_uid for obj in originals}
        asked = (
            originals if is_viewport and _has_closed_eye(present(layer.layer_collection)) else []
        )
        unlisted = [
            obj
            for obj in objects_where(instancer_flag(depsgraph), False)
            if obj.session_uid not in shown
        ]
        if unlisted:
            flag = disabling_flag(depsgraph)
            enabled = enabled_objects(scene, layer, flag)
            for obj in unlisted:
                if obj.session_uid in enabled and not getattr(obj.evaluated_get(depsgraph), flag):
                    shown.add(obj.session_uid)
                    asked = [*asked, obj] if is_viewport else asked
        self.closed = {obj.session_uid for obj in asked if not obj.visible_get(view_layer=layer)}
        for other in background_scenes(scene) if self.closed else ():
            self.closed -= {obj.session_uid for obj in other.objects}
        return shown


def _settings_of(obj: Object) -> tuple[object, ...]:
    """All that caches read of an object which can change with no update but of its shading."""
    return obj.color[:], obj.name, obj.show_in_front, obj.hide_render, obj.visible_camera  # type: ignore[index]


def _has_closed_eye(layer_collection: LayerCollection) -> bool:
    return layer_collection.hide_viewport or any(map(_has_closed_eye, layer_collection.children))
