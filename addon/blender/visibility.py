"""Blender's rules for what shows, where it has no call that answers for many objects at once."""

from collections.abc import Callable, Iterator

import bpy
import numpy as np
from bpy.types import Depsgraph, LayerCollection, Object, Scene, ViewLayer

from .typed import present

# The types of object that can evaluate to a mesh, to points or to hair.
GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "VOLUME")
# Blender shows the mesh of one of these as an instance, and hides it as it would hide instances.
INSTANCED_TYPES = ("CURVE", "SURFACE", "FONT")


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
    has_geometry = evaluated.type in GEOMETRY_TYPES and has_its_geometry(evaluated)
    return not (has_geometry and evaluated.evaluated_geometry().instance_references())


def has_its_geometry(evaluated: Object) -> bool:
    """A depsgraph also holds objects that it does not evaluate, as nothing visible needs them."""
    if evaluated.is_evaluated and evaluated.type in GEOMETRY_TYPES:
        try:
            evaluated.evaluated_geometry()
        except TypeError:
            return False
    return evaluated.is_evaluated


def instances_children(obj: Object) -> bool:
    return obj.instance_type in ("VERTS", "FACES")


def is_only_instanced(obj: Object) -> bool:
    """Whether its parent instances it. A render then leaves it out, as do other instancers."""
    return obj.parent is not None and instances_children(obj.parent)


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
