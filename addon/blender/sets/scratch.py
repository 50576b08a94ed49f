"""Evaluates modifiers on meshes, apart from the user's scene, however large that is."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Mesh, Object, Scene

from ..typed import present

# A custom property of the scene, by which handlers know to pass it over.
SCRATCH_PROPERTY = "analytic_primitives_scratch"


@contextmanager
def scratch_scene() -> Iterator[Scene]:
    scene = bpy.data.scenes.new("Scratch")
    scene[SCRATCH_PROPERTY] = True
    try:
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


@contextmanager
def scratch_objects(meshes: list[Mesh]) -> Iterator[list[Object]]:
    """Objects in a scene of their own. All are removed at the end, with the meshes."""
    objects = [bpy.data.objects.new(f"Scratch {row:09}", mesh) for row, mesh in enumerate(meshes)]
    try:
        with scratch_scene() as scene:
            for obj in objects:
                present(scene.collection).objects.link(obj)
            yield objects
    finally:
        bpy.data.batch_remove([*objects, *meshes])


def evaluated_copies(objects: list[Object]) -> list[Mesh]:
    """A new mesh of what each scratch object's modifiers make."""
    view_layer = objects[0].users_scene[0].view_layers[0]
    view_layer.update()
    depsgraph = present(view_layer.depsgraph)
    return [bpy.data.meshes.new_from_object(obj.evaluated_get(depsgraph)) for obj in objects]
