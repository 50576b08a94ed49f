"""Times what a scene's queries cost as it changes: beside a million instances, and in a long scan.

Exits with an error if a target is missed.
"""

import gc
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from statistics import median

import timing

# isort: split
import bpy
import numpy as np

import analytic_primitives as ap

INSTANCES = 1_000_000
FIELD = 1000.0
SWEEP = (64, 2048)
TERRAIN_SIDE = 1000  # quads, so two million triangles
FRAMES = 30

# A name, a figure, its unit, and the most that it may be.
Row = tuple[str, float, str, float | None]


def add_forest(as_instance: bool) -> None:
    bpy.ops.mesh.primitive_torus_add(
        major_segments=25, minor_segments=20, major_radius=0.3, minor_radius=0.1
    )
    source, random = bpy.context.object, np.random.default_rng(0)
    source.hide_set(True)
    mesh = bpy.data.meshes.new("Forest")
    mesh.vertices.add(INSTANCES)
    places = random.uniform(-0.5, 0.5, (INSTANCES, 3)) * (FIELD, FIELD, 4)
    mesh.attributes["position"].data.foreach_set("vector", places.astype("f4").ravel())
    forest = bpy.data.objects.new("Forest", mesh)
    bpy.context.collection.objects.link(forest)

    group = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    names = (
        "NodeGroupInput",
        "GeometryNodeObjectInfo",
        "GeometryNodeInstanceOnPoints",
        "NodeGroupOutput",
    )
    start, info, scatter, end = map(group.nodes.new, names)
    info.inputs["Object"].default_value = source
    info.inputs["As Instance"].default_value = as_instance
    for output, socket in (
        (start.outputs[0], scatter.inputs["Points"]),
        (info.outputs["Geometry"], scatter.inputs["Instance"]),
        (group.nodes.new("GeometryNodeInputPosition").outputs[0], scatter.inputs["Rotation"]),
        (scatter.outputs[0], end.inputs[0]),
    ):
        group.links.new(output, socket)
    forest.modifiers.new("Scatter", "NODES").node_group = group


def after(edit: Callable[[], object], job: Callable[[], object]) -> float:
    """The median time of a job that follows an edit, which Blender has evaluated."""

    def once() -> float:
        edit()
        bpy.context.view_layer.update()
        return timing.seconds(job)

    return median(once() for _ in range(9))


def snapshot() -> ap.World:
    return ap.World.from_scene(meshes=True)


def forest_rows() -> list[Row]:
    rows: list[Row] = []
    for as_instance, name in ((False, "geometry"), (True, "an object")):
        bpy.ops.wm.read_homefile(use_empty=True)
        add_forest(as_instance)
        bpy.context.view_layer.update()
        rows.append((f"First `from_scene`, instances of {name}", timing.seconds(snapshot), "s", 2))

    bpy.ops.wm.read_homefile(use_empty=True)
    add_forest(True)
    ball, empty = ap.add_object(ap.sphere((5, 0, 0), 1)), bpy.data.objects.new("Empty", None)
    bpy.context.collection.objects.link(empty)
    bpy.context.view_layer.update()
    tracemalloc.start()
    world = snapshot()
    gc.collect()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(world) == 1000 * INSTANCES + 1
    rows.append(("Memory of each instance", held / INSTANCES, "bytes", 500))
    rows.append(("The same, at its peak", peak / INSTANCES, "bytes", None))

    rise, turn = np.meshgrid(
        np.linspace(-0.4, 0.2, SWEEP[0]), np.linspace(0, 2 * np.pi, SWEEP[1]), indexing="ij"
    )
    sweep = np.stack([np.cos(turn), np.sin(turn), np.tan(rise)], axis=-1).reshape(-1, 3)
    (sweep_time,) = 1e3 * timing.best_of(5, lambda: world.cast((0, 0, 3), sweep))
    rows.append(("A sweep of 64 x 2,048 rays", sweep_time, "ms", None))

    def again() -> None:
        ap.World.from_scene(meshes=True, previous=world)

    def ray() -> None:
        ap.ray_cast((0, 0, 9), (0, 0.1, -1), meshes=True)

    def mover(obj: bpy.types.Object) -> Callable[[], None]:
        return lambda: setattr(obj.location, "x", obj.location.x + 0.1)

    def link() -> None:
        bpy.context.collection.objects.link(bpy.data.objects.new("New", None))

    for name, edit, job, most in (
        ("`from_scene(previous=)`, nothing changed", lambda: None, again, 1),
        ("The same, a ball moved", mover(ball), again, sweep_time),
        ("The same, the instancer moved", mover(bpy.data.objects["Forest"]), again, sweep_time),
        ("`ray_cast` after an empty moved", mover(empty), ray, None),
        ("`ray_cast` after a selection", lambda: ball.select_set(not ball.select_get()), ray, None),
        ("`ray_cast` after an object was linked", link, ray, None),
    ):
        rows.append((name, 1e3 * after(edit, job), "ms", most))
    return rows


def scan_rows() -> list[Row]:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=TERRAIN_SIDE, y_subdivisions=TERRAIN_SIDE, size=200
    )
    points = bpy.context.object.data.attributes["position"].data
    places = np.empty((len(points), 3), "f4")
    points.foreach_get("vector", places.ravel())
    places[:, 2] = np.sin(places[:, 0] / 3) * np.cos(places[:, 1] / 4) + (places[:, 1] / 25) ** 2
    points.foreach_set("vector", places.ravel())
    bpy.context.object.data.update()
    lidar = bpy.data.objects.new("Lidar", None)
    bpy.context.collection.objects.link(lidar)
    for obj, y in ((lidar, 0), (ap.add_object(ap.sphere((0, 0, 0), 1)), 5)):
        for frame, x in ((1, -20), (FRAMES, 20)):
            obj.location = x, y, 3
            obj.keyframe_insert("location", frame=frame)
    bpy.context.view_layer.update()

    def scan(**options: object) -> float:
        return timing.seconds(
            lambda: bpy.ops.analytic.scan(sensor="Lidar", frame_start=1, **options)
        )

    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/####.ply"
        return [
            ("Scan over 2 million triangles: the first frame", scan(filepath=path), "s", None),
            (
                f"Each of {FRAMES} more, to PLY",
                scan(filepath=path, frame_end=FRAMES) / FRAMES,
                "s",
                0.1,
            ),
            (f"Each of {FRAMES} more, to an object", scan(frame_end=FRAMES) / FRAMES, "s", 0.1),
        ]


def main() -> None:
    ap.register()
    ap.World(ap.sphere((0, 0, 0), 1)).cast(
        np.zeros((9999, 3)), (0, 0, 1)
    )  # Waits for the compiler.
    rows = forest_rows() + scan_rows()
    timing.print_table(
        ["Job", "Measured", "Target"],
        (
            [name, f"{value:.3g} {unit}", f"{most:.3g}" if most else ""]
            for name, value, unit, most in rows
        ),
    )
    ap.unregister()
    if missed := [name for name, value, _, most in rows if most and value >= most]:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
