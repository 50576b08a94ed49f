"""What operators do to the selection."""

from collections.abc import Sequence

from bpy.types import Object, SpaceView3D

from ..blender.tools.context import Context


def select_only(context: Context, objects: Sequence[Object]) -> None:
    for obj in context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    if objects:
        context.view_layer.objects.active = objects[-1]


def show_added(context: Context, added: Sequence[Object]) -> None:
    """Shows new objects in a local view, and in Object Mode makes them the selection."""
    space = context.space_data
    if isinstance(space, SpaceView3D) and space.local_view:
        for obj in added:
            obj.local_view_set(space, True)
    if context.mode == "OBJECT":
        select_only(context, added)
