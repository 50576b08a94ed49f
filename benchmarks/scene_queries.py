"""Times rays in a Blender scene of 5,000 objects: one a call, and a LiDAR sweep.

Exits with an error if `ap.ray_cast` is under 20 times as fast as `scene.ray_cast`.
"""

import sys
from collections.abc import Callable

import timing

# isort: split
import bpy
import numpy as np
import scenes
from mathutils.bvhtree import BVHTree
from tessellation import tessellate

import analytic_primitives as ap

OBJECTS = 5000
CALLS = 300
SWEEP = (64, 2048)
LEAST_LEAD = 20


def time_calls(cloud: scenes.Scene) -> float:
    """Returns the lead over `scene.ray_cast`, which meets the same objects' stand-ins."""
    world, mesh = ap.World.from_scene(), tessellate(cloud.shapes)
    world.cast(*scenes.random_rays(cloud, 10_000))  # This waits for the compiler.
    depsgraph = bpy.context.evaluated_depsgraph_get()
    bvh = BVHTree.FromPolygons(mesh.vertices.tolist(), mesh.triangles.tolist(), all_triangles=True)
    rays = [part.tolist() for part in scenes.random_rays(cloud, CALLS)]
    casts: dict[str, Callable[..., object]] = {
        "`scene.ray_cast`": lambda *ray: depsgraph.scene.ray_cast(depsgraph, *ray),
        "`ap.ray_cast`": ap.ray_cast,
        "`ap.ray_cast(meshes=True)`": lambda *ray: ap.ray_cast(*ray, meshes=True),
        "`BVHTree.ray_cast`, on one prebuilt mesh": bvh.ray_cast,
    }
    best = timing.best_of(4, *(lambda cast=cast: list(map(cast, *rays)) for cast in casts.values()))
    timing.print_table(
        ["One ray a call", "µs", "Times `scene.ray_cast`"],
        (
            [name, f"{1e6 * time / CALLS:,.0f}", f"{best[0] / time:.1f}"]
            for name, time in zip(casts, best, strict=True)
        ),
    )
    return float(best[0] / best[1])


def time_snapshots(cloud: scenes.Scene) -> None:
    side = float(cloud.cube_sides[0])
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=100, y_subdivisions=100, size=4 * side, location=(0, 0, -0.5 * side)
    )
    bpy.ops.object.camera_add()
    rise, turn = np.meshgrid(
        np.linspace(-0.4, 0.2, SWEEP[0]), np.linspace(0, 2 * np.pi, SWEEP[1]), indexing="ij"
    )
    sweep = np.stack([np.cos(turn), np.sin(turn), np.tan(rise)], axis=-1).reshape(-1, 3)
    world = ap.World.from_scene(meshes=True)
    moved = bpy.data.objects[0]

    def after_a_move() -> float:
        moved.location.x += 0.1
        bpy.context.view_layer.update()
        return timing.seconds(lambda: ap.World.from_scene(meshes=True))

    jobs: dict[str, Callable[[], object]] = {
        "`from_scene(meshes=True)`, nothing changed": lambda: ap.World.from_scene(meshes=True),
        "A sweep of 64 x 2,048 rays, with `object_id`": lambda: (
            world.cast((0, 0, 0), sweep).object_id
        ),
        "`camera_rays`, 1920 x 1080": lambda: ap.camera_rays(bpy.context.object, 1920, 1080),
    }
    best = dict(zip(jobs, timing.best_of(5, *jobs.values()), strict=True))
    best["`from_scene(meshes=True)`, one object moved"] = min(after_a_move() for _ in range(5))
    timing.print_table(
        ["With a floor of 20,000 triangles", "ms"],
        ([name, f"{1e3 * time:.3g}"] for name, time in best.items()),
    )


def main() -> None:
    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    cloud = scenes.cloud(OBJECTS)
    for shape in cloud.shapes:
        ap.add_object(shape)
    lead = time_calls(cloud)
    time_snapshots(cloud)
    ap.unregister()
    if lead < LEAST_LEAD:
        sys.exit(f"ap.ray_cast is under {LEAST_LEAD} times as fast as scene.ray_cast")


if __name__ == "__main__":
    main()
