"""The public names that are more than a re-export. Importing this needs no Blender."""

from importlib import import_module
from typing import Any

from .core import world

# Where the names that need Blender are. They are imported when first asked for.
BLENDER_NAMES = {
    "Primitive": ".scene.primitive",
    "add_object": ".scene.objects",
    "draw_image": ".drawing.image",
    "pick": ".scene.picking",
    "ray_cast": ".scene.queries",
}


class World(world.World):
    """A snapshot of shapes with a tree over them. Threads can share one."""

    @classmethod
    def from_scene(cls, depsgraph: Any = None, *, include: Any = None, exclude: Any = None) -> "World":
        """The visible primitives of the evaluated scene, instances too. Hits name their objects.

        `include` and `exclude` take objects and collections.
        """
        from .scene.queries import scene_rows
        from .scene.mirror import world_of

        return world_of(scene_rows(depsgraph, include, exclude), cls)


def blender_name(name: str) -> Any:
    if name not in BLENDER_NAMES:
        raise AttributeError(f"module 'analytic_primitives' has no attribute {name!r}")
    import bpy  # noqa: F401  (Blender's other modules exist only after this one)

    return getattr(import_module(BLENDER_NAMES[name], __package__), name)


def register() -> None:
    """Turns the add-on on. Blender calls this for the extension; a script, for the bpy module."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
