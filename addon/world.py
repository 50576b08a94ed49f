"""The public `World`: that of the core, with a way to make one from a Blender scene."""

from typing import Any

from .core import world


class World(world.World):
    """A snapshot of shapes with a tree over them. Threads can share one."""

    @classmethod
    def from_scene(
        cls, depsgraph: Any = None, *, include: Any = None, exclude: Any = None
    ) -> "World":
        """The visible primitives of the evaluated scene, instances too. Hits name their objects.

        `include` and `exclude` take objects and collections.
        """
        from .scene.owners import TableOwners
        from .scene.queries import scene_shapes

        flat = scene_shapes(depsgraph, include, exclude)
        snapshot = cls(flat.shapes)
        snapshot.owners = TableOwners(*flat[1:])
        return snapshot
