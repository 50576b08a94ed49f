"""Times `ray_cast` among 5,000 objects, against the release that had three ray casters.

Exits with an error if a ray at a scene that keeps still is slower than it was.
"""

import sys
from statistics import median
from time import perf_counter
from types import ModuleType

import numpy as np
from releases import Figures, side_by_side

RELEASE = "86bd0a9"
RAYS, REPEATS = 300, 15
STILL = ("Primitives", "Primitives, with `exclude`", "Primitives, `meshes=True`", "Meshes", "A set")


def measure(ap: ModuleType, count: int) -> Figures:
    import bpy

    random, figures = np.random.default_rng(0), {}
    side = (14 * count) ** (1 / 3)
    centers = random.uniform(0, side, (count, 3))
    shapes = ap.capsule(centers, centers + random.normal(size=(count, 3)) / 2, 0.3)
    rays = random.uniform(0, side, (RAYS, 3)).tolist(), random.normal(size=(RAYS, 3)).tolist()
    ap.World(shapes).cast(np.zeros((9999, 3)), (0, 0, 1))  # This waits for the compiler.

    def cast(number: int, **options: object) -> float:
        bpy.context.view_layer.update()
        start = perf_counter()
        for origin, direction in zip(rays[0][:number], rays[1], strict=False):
            ap.ray_cast(origin, direction, **options)
        return (perf_counter() - start) / number

    def time_scene(name: str, **options: object) -> None:
        figures[f"{name}: the first ray"] = cast(1, **options)
        figures[name] = min(cast(RAYS, **options) for _ in range(REPEATS))
        moves = []
        for _ in range(REPEATS):
            bpy.data.objects[0].location.x += 0.1
            moves.append(cast(1, **options))
        figures[f"{name}: after a move"] = median(moves)

    for shape in shapes:
        ap.add_object(shape)
    time_scene("Primitives")
    others = {"with `exclude`": {"exclude": bpy.data.objects[0]}, "`meshes=True`": {"meshes": True}}
    for name, options in others.items():
        figures[f"Primitives, {name}"] = min(cast(RAYS, **options) for _ in range(REPEATS))

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.5)
    model = bpy.context.object.data
    for center in centers:
        obj = bpy.data.objects.new("Mesh", model.copy())
        obj.location = center
        bpy.context.collection.objects.link(obj)
    time_scene("Meshes", meshes=True)

    bpy.ops.wm.read_homefile(use_empty=True)
    ap.add_set(shapes)
    time_scene("A set")
    return figures


def main() -> None:
    runs, against = side_by_side(measure, __doc__, 5000, 3, RELEASE)
    print(f"| `ray_cast` | µs | µs at {against} | Ratio |\n| --- | ---: | ---: | ---: |")
    slower = []
    for name in runs[0][0]:
        now, before = (1e6 * min(run[side][name] for run in runs) for side in range(2))
        print(f"| {name} | {now:,.0f} | {before:,.0f} | {now / before:.2f} |")
        slower += [name] * (name in STILL and now > before)
    if slower:
        sys.exit(f"Slower: {'; '.join(slower)}")


if __name__ == "__main__":
    main()
