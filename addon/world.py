"""The public `World`: the queries, and what they do through Blender."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .bvh.workspace import Results
from .jit.threads import Progress
from .queries.batches import Batch
from .queries.snapshot import Filters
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
        meshes: bool | None = None,
        previous: World | None = None,
    ) -> World:
        """The visible primitives of the evaluated scene, instances too. Hits name their objects.

        `include`, `exclude` and `meshes` are those of `ray_cast`. What has not changed is shared
        with the last snapshot. Where there is none, the BVH of `previous` may be refitted.
        """
        from .blender.queries.filters import ObjectFilter
        from .blender.queries.scene_worlds import scene_snapshot

        if not isinstance(previous, World | None):
            raise ValueError(f"previous must be a World, not {type(previous).__name__}")
        chosen = ObjectFilter.of(include, exclude)
        meshes = chosen.wants_meshes(meshes)
        return scene_snapshot(
            cls, depsgraph, chosen, meshes=meshes, reveals=True, previous=previous
        )

    def _cast_on_gpu(
        self, filters: Filters, batch: Batch, found: Results, progress: Progress
    ) -> None:
        try:
            import bpy  # noqa: F401  # As a module, Blender has `gpu` only after this.
        except ImportError:
            return super()._cast_on_gpu(filters, batch, found, progress)
        from .drawing.ray_cast.cast import cast_on_gpu

        return cast_on_gpu(self, filters, batch, found, progress)
