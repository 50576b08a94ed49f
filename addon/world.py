"""The public `World`: the queries, and what they do through Blender."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .bvh.workspace import Results, Tables
from .jit.threads import Progress
from .queries.batches import Batch
from .queries.spatial_queries import SpatialQueries

if TYPE_CHECKING:
    from bpy.types import Depsgraph

    from .blender.queries.filters import Objects


class World(SpatialQueries):
    """A snapshot of shapes with a BVH over them. Threads can share one, and it pickles."""

    @classmethod
    def from_scene(
        cls,
        depsgraph: Depsgraph | None = None,
        *,
        include: Objects | None = None,
        exclude: Objects | None = None,
        meshes: bool = False,
        previous: World | None = None,
    ) -> World:
        """The visible primitives of the evaluated scene, instances too. Hits name their objects.

        `include` and `exclude` take objects and collections. `meshes` takes in ordinary meshes.
        The BVH of a `previous` snapshot is refitted, if that has the same bodies.
        """
        from .blender.queries.snapshots import scene_snapshot

        if not isinstance(previous, World | None):
            raise ValueError(f"previous must be a World, not {type(previous).__name__}")
        return scene_snapshot(
            cls, depsgraph, include=include, exclude=exclude, meshes=meshes, previous=previous
        )

    def _cast_on_gpu(
        self, tables: Tables, batch: Batch, found: Results, progress: Progress
    ) -> None:
        try:
            import bpy  # noqa: F401  # As a module, Blender has `gpu` only after this.
        except ImportError:
            return super()._cast_on_gpu(tables, batch, found, progress)
        from .drawing.ray_cast.cast import cast_on_gpu

        return cast_on_gpu(self, tables, batch, found, progress)
