"""Times every query against its counterpart in Open3D, and the jobs that have none."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial

import timing

# isort: split
import numpy as np
import scenes
from peers import Open3D
from tessellation import tessellate

import analytic_primitives as ap
from analytic_primitives.addon.jit import threads

# Each of ours, and the method of Open3D's `RaycastingScene` that it is timed against.
RAY_QUERIES = {
    "cast": "cast_rays",
    "occluded": "test_occlusions",
    "cast_all": "list_intersections",
    "passages": "list_intersections",
}
POINT_QUERIES = {"contains": "compute_occupancy", "closest": "compute_closest_points"}
STRETCH = np.diag([1.3, 1.0, 0.7, 1.0])
# How many rows a batch has, and how many calls are timed together.
BATCHES = {100: 100, 2000: 10, 200_000: 1}
REPEATS = 3


def repeat(calls: int, query: Callable[..., object], *given: object, **options: object) -> None:
    for _ in range(calls):
        query(*given, **options)


def compare(size: int, form: str) -> Iterator[list[str]]:
    scene = scenes.cloud(size)
    shapes = scene.shapes.transformed(STRETCH) if form == "stretched" else scene.shapes
    mesh = tessellate(shapes)
    world = ap.World([], [mesh[:2]]) if form == "triangles" else ap.World(shapes)
    peer = Open3D(mesh, threads.thread_count())
    rays = scenes.random_rays(scene, max(BATCHES))
    for ours, theirs in (RAY_QUERIES | POINT_QUERIES).items():
        if form == "stretched" and ours != "closest":
            continue
        cells = [f"{size:,}", form, f"`{ours}`"]
        columns = rays if ours in RAY_QUERIES else rays[:1]
        getattr(world, ours)(*columns)
        for count, calls in BATCHES.items():
            given = [column[:count] for column in columns]
            tensor = peer.tensor(*given)
            own, other = timing.best_of(
                REPEATS,
                partial(repeat, calls, getattr(world, ours), *given),
                partial(repeat, calls, getattr(peer.scene, theirs), tensor, nthreads=peer.threads),
            )
            cells += [f"{1e3 * own / calls:#.3g}".rstrip("."), f"{other / own:.1f}"]
        yield cells


def whole_worlds() -> Iterator[list[str]]:
    for size in (100, 10_000, 1_000_000):
        shapes = scenes.cloud(size).shapes
        world, moved = ap.World(shapes), shapes.transformed(STRETCH)
        best = timing.best_of(
            REPEATS,
            partial(ap.World, shapes),
            partial(world.refit, moved),
            lambda world=world: pickle.loads(pickle.dumps(world)),
        )
        yield [f"{size:,}", *(f"{1e3 * time:,.1f}" for time in best)]


def main() -> None:
    print("Milliseconds for a batch, and how many times faster than Open3D:\n")
    cases = [(100, "shapes"), (10_000, "shapes"), (10_000, "stretched"), (100, "triangles")]
    timing.print_table(
        ["Cloud", "As", "Query", *(cell for count in BATCHES for cell in (f"{count:,}", "Lead"))],
        (row for case in cases for row in compare(*case)),
    )
    print("Milliseconds:\n")
    timing.print_table(["Shapes", "Build", "Refit", "Pickle and load"], whole_worlds())


if __name__ == "__main__":
    main()
