"""The public names that are more than a re-export. Importing this needs no Blender."""

from functools import cache
from importlib import import_module
from typing import Any

from .core import world

# Where the names that need Blender are. They are imported when first asked for.
BLENDER_NAMES = {
    "Primitive": (".scene.primitive", "Primitive"),
    "add_object": (".scene.objects", "add_object"),
    "draw_image": (".drawing.image", "draw_image"),
    "pick": (".scene.picking", "pick"),
    "ray_cast": (".scene.queries", "ray_cast"),
    "glTF2ExportUserExtension": (".scene.gltf", "StandInExport"),  # The exporter looks for this.
}


class World(world.World):
    """A snapshot of shapes with a tree over them. Threads can share one."""

    @classmethod
    def from_scene(
        cls, depsgraph: Any = None, *, include: Any = None, exclude: Any = None
    ) -> "World":
        """The visible primitives of the evaluated scene, instances too. Hits name their objects.

        `include` and `exclude` take objects and collections.
        """
        from .scene.mirror import world_of
        from .scene.queries import scene_rows

        return world_of(scene_rows(depsgraph, include, exclude), cls)


@cache
def blender_name(name: str) -> Any:
    if name not in BLENDER_NAMES:
        raise AttributeError(f"module 'analytic_primitives' has no attribute {name!r}")
    import bpy  # noqa: F401  (Blender's other modules exist only after this one)

    module, member = BLENDER_NAMES[name]
    return getattr(import_module(module, __package__), member)


def register() -> None:
    """Turns the add-on on. Blender calls this for the extension; a script, for the bpy module."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
