"""Blender's rules for what shows, where it has no call that answers for many objects at once."""

from collections.abc import Callable, Iterator

import bpy
import numpy as np
from bpy.types import Depsgraph, LayerCollection, Object, Scene, ViewLayer

from .typed import present


def objects_where(flag: str, value: bool) -> list[Object]:
    """Those of the file that have this value in a boolean property."""
    objects = bpy.data.objects
    flags = np.empty(len(objects), bool)
    objects.foreach_get(flag, flags)
    rows = np.flatnonzero(flags == value).tolist()
    listed = objects[:] if rows else []
    return [listed[row] for row in rows]


def instancer_flag(depsgraph: Depsgraph) -> str:
    """The property that shows an instancer or an emitter itself."""
    return f"show_instancer_for_{depsgraph.mode.lower()}"


def disabling_flag(depsgraph: Depsgraph) -> str:
    return f"hide_{depsgraph.mode.lower()}"


def shows_itself(evaluated: Object, flag: str) -> bool:
    """With `flag` off, an instancer or an emitter shows only its instances."""
    if getattr(evaluated, flag):
        return True
    if evaluated.is_instancer or len(evaluated.particle_systems):
        return False
    return not (evaluated.modifiers and evaluated.evaluated_geometry().instance_references())


def background_scenes(scene: Scene) -> Iterator[Scene]:
    while scene.background_set:
        scene = scene.background_set
        yield scene


def enabled_objects(scene: Scene, view_layer: ViewLayer, flag: str) -> set[int]:
    """The session ids of the objects that no collection excludes or disables by `flag`."""

    def is_enabled(layer: LayerCollection) -> bool:
        return not getattr(layer.collection, flag)

    return objects_through(scene, view_layer, is_enabled)


def objects_through(
    scene: Scene, view_layer: ViewLayer, is_open: Callable[[LayerCollection], bool]
) -> set[int]:
    """Those of a view layer and its background scenes that open collections lead to."""
    layers = [view_layer, *(other.view_layers[0] for other in background_scenes(scene))]
    pending, uids = [present(layer.layer_collection) for layer in layers], set()
    for layer in pending:  # It grows as it is walked.
        if is_open(layer):
            pending += layer.children
            if not layer.exclude:
                uids |= {obj.session_uid for obj in present(layer.collection).objects}
    return uids
