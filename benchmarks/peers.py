"""The libraries that `World.cast` is timed against. Both trace triangles with Embree.

Each is handed its rays in the float32 layout that suits it best, made before the clock starts.
"""

import sys
from collections.abc import Callable
from typing import Protocol

import numpy as np
import open3d
from tessellation import Mesh

from analytic_primitives.addon.core.arguments import Array

# Casts prepared rays. Gives the distance (infinite for a miss) and the triangle of each.
Cast = Callable[[], tuple[Array, Array]]


class Peer(Protocol):
    def __init__(self, mesh: Mesh, threads: int) -> None:
        """Builds the tree."""

    def prepare(self, origins: Array, directions: Array, coherent: bool) -> Cast: ...


class Open3D:
    def __init__(self, mesh: Mesh, threads: int) -> None:
        self.threads = threads
        self.scene = open3d.t.geometry.RaycastingScene(nthreads=threads)
        tensor = open3d.core.Tensor.from_numpy
        self.scene.add_triangles(tensor(mesh.vertices), tensor(mesh.triangles))
        self.prepare(np.zeros((1, 3)), np.ones((1, 3)), False)()  # The first cast builds the tree.

    def prepare(self, origins: Array, directions: Array, coherent: bool) -> Cast:
        rays = np.hstack([origins, directions]).astype(np.float32)

        def cast() -> tuple[Array, Array]:
            found = self.scene.cast_rays(open3d.core.Tensor.from_numpy(rays), nthreads=self.threads)
            return found["t_hit"].numpy(), found["primitive_ids"].numpy()

        return cast


class Mitsuba:
    """Asked only for the distance and the triangle, which is its fastest query."""

    def __init__(self, mesh: Mesh, threads: int) -> None:
        import drjit
        import mitsuba

        drjit.set_thread_count(threads)
        shape = mitsuba.Mesh("shapes", len(mesh.vertices), len(mesh.triangles))
        buffers = mitsuba.traverse(shape)
        buffers["vertex_positions"] = mitsuba.Float(mesh.vertices.ravel())
        buffers["faces"] = mitsuba.UInt32(mesh.triangles.ravel())
        buffers.update()
        self.scene = mitsuba.load_dict({"type": "scene", "shapes": shape})

    def prepare(self, origins: Array, directions: Array, coherent: bool) -> Cast:
        import drjit
        import mitsuba

        starts, steps = (np.ascontiguousarray(part.T, np.float32) for part in (origins, directions))

        def cast() -> tuple[Array, Array]:
            rays = mitsuba.Ray3f(
                mitsuba.Point3f(*map(mitsuba.Float, starts)),
                mitsuba.Vector3f(*map(mitsuba.Float, steps)),
            )
            found = self.scene.ray_intersect_preliminary(rays, coherent=coherent)
            distance, triangle = found.t, found.prim_index
            drjit.eval(distance, triangle)
            return distance.numpy(), triangle.numpy()

        return cast


def available_peers() -> list[type[Peer]]:
    """Open3D, and Mitsuba if it finds an LLVM library to compile with."""
    try:
        import mitsuba

        mitsuba.set_variant("llvm_ad_rgb")
    except ImportError as error:
        print(f"Leaving Mitsuba out: {error}", file=sys.stderr)
        return [Open3D]
    return [Open3D, Mitsuba]
