"""The public `World`: that of the core, with a way to make one from a Blender scene."""

from typing import Any

from .queries.spatial_queries import SpatialQueries


class World(SpatialQueries):
    """A snapshot of shapes with a tree over them. Threads can share one, and it pickles."""

    @classmethod
    def from_scene(
        cls,
        depsgraph: Any = None,
        *,
        include: Any = None,
        exclude: Any = None,
        meshes: bool = False,
        previous: "World | None" = None,
    ) -> "World":
        """The visible primitives of the evaluated scene, instances too. Hits name their objects.

        `include` and `exclude` take objects and collections. `meshes` takes in ordinary meshes.
        The tree of a `previous` snapshot is refitted, if that has the same bodies.
        """
        from .blender.queries.snapshots import scene_snapshot

        if not isinstance(previous, World | None):
            raise ValueError(f"previous must be a World, not {type(previous).__name__}")
        return scene_snapshot(
            cls, depsgraph, include=include, exclude=exclude, meshes=meshes, previous=previous
        )

    def _cast_on_gpu(self, *given: Any) -> None:
        try:
            import bpy  # noqa: F401  # As a module, Blender has `gpu` only after this.
        except ImportError:
            return super()._cast_on_gpu(*given)
        from .drawing.casts import cast_on_gpu

        return cast_on_gpu(self, *given)
