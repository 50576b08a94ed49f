"""Times Fit, Pick's hover, Slide, Drop, Measure and Scan, in a window.

python dev.py benchmark scene_tools --blender BLENDER [fit] [objects] [meshes] [elements]
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter
from types import SimpleNamespace

import bpy
import numpy as np
from window_driver import EXTENSION, Steps, enable_extension, on_main_thread

on_main_thread(enable_extension())
sys.path += [str(Path(__file__).parent), str(Path(__file__).parent.parent / "tests")]

from scenes import cloud

import analytic_primitives as ap
from analytic_primitives.addon.ui.tools import hover
from support.rigs import add_figure
from support.sets import select_only
from support.surfaces import random_shape, surface_points
from support.tools import add_empty, add_floor

# By the extension's own name, since under another they would be loaded twice.
marker = import_module(f"{EXTENSION}.addon.ui.tools.gestures.marker")
PickHover = import_module(f"{EXTENSION}.addon.ui.tools.gestures.pick").PickHover

OBJECTS, ELEMENTS, MOVES, FRAMES = 5000, 1_000_000, 400, 30
# A job, its seconds, and its target if it has one.
Row = tuple[str, float, float | None]


def seconds(job: Callable[..., object], *arguments: object, **options: object) -> float:
    start = perf_counter()
    job(*arguments, **options)
    return perf_counter() - start


def time_operator(operator: Callable[..., object], **settings: object) -> float:
    ap.ray_cast((0, 0, 0), (0, 0, 1))  # This reads the last change, as a redraw would have.
    return seconds(operator, **settings)


def time_fit(*sources: bpy.types.Object, **settings: object) -> float:
    select_only(*sources)
    taken = time_operator(bpy.ops.analytic.fit, **settings)
    bpy.data.batch_remove(bpy.context.selected_objects)
    return taken


def fit() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for count, target in ((100, None), (100_000, 1.0), (1_000_000, None)):
        names = ("CAPSULE", "CYLINDER", "CONE", "BOX", "SPHERE")
        clouds = [surface_points(random, random_shape(random, name), count) for name in names]
        slowest = max(seconds(ap.fit, points) for points in clouds)
        yield f"`ap.fit`, `BEST`, {count:,} points, the slowest of five shapes", slowest, target
    bpy.ops.mesh.primitive_monkey_add()
    monkey = bpy.context.object
    monkey.modifiers.new("Smooth", "SUBSURF").levels = 4
    yield "Fit, `BEST`, a mesh of 126,290 vertices", time_fit(monkey), 1.0
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.modifiers.new("Row", "ARRAY").count = 1000
    yield "Fit, `BEST`, 1,000 loose parts", time_fit(bpy.context.object, each="PART"), None
    heads = random.normal(size=(60, 3))
    bones = [
        (f"{n}", None, at, at + random.normal(size=3) / 4, 0.08, 0.05) for n, at in enumerate(heads)
    ]
    rig, _ = add_figure(bones, segments=41)
    yield "Fit, 60 bones, 100,860 vertices", time_fit(rig), 5.0


def time_hover(name: str) -> Iterator[Row]:
    """The hover operator's whole answer to a move, along a path across the view."""
    context, times = bpy.context, []
    region = context.region
    operator = SimpleNamespace(_gesture=PickHover(context), _region=region)
    for share in np.tile(np.linspace(0.3, 0.7, MOVES), 2):
        x, y = region.x + share * region.width, region.y + (1 - share) * region.height
        event = SimpleNamespace(type="MOUSEMOVE", mouse_x=int(x), mouse_y=int(y))
        times.append(seconds(hover.ANALYTIC_OT_hover.modal, operator, context, event))
    marker.hide()
    first, times = times[0], times[MOVES:]  # The first pass builds BVHs and compiles.
    yield f"Hover, {name}, median", median(times), 0.002
    yield f"Hover, {name}, 95th percentile", float(np.quantile(times, 0.95)), None
    yield f"Hover, {name}, the first move", first, None


def look_at_cloud(side: float) -> None:
    view = bpy.context.region_data
    view.view_distance = 1.6 * side
    view.update()
    add_floor(20 * side, location=(0, 0, -side / 2 - 1))


def add_objects(as_meshes: bool) -> None:
    scene = cloud(OBJECTS)
    models = {
        kind: ap.add_object(scene.shapes[scene.shapes.kind == kind][0])
        for kind in set(scene.shapes.kind)
    }
    for model in models.values() if as_meshes else ():
        evaluated = model.evaluated_get(bpy.context.evaluated_depsgraph_get())
        model.data = bpy.data.meshes.new_from_object(evaluated)
        model.modifiers.clear()
    for kind, matrix in zip(scene.shapes.kind, scene.shapes.matrix, strict=True):
        obj = models[kind].copy()
        obj.matrix_world = matrix.T
        bpy.context.scene.collection.objects.link(obj)
    bpy.data.batch_remove(list(models.values()))
    look_at_cloud(scene.cube_sides[0])


def objects() -> Iterator[Row]:
    add_objects(as_meshes=False)
    lidar = add_empty("Lidar", (0, 0, 0))
    for frame in (1, FRAMES):
        lidar.location.x = frame
        lidar.keyframe_insert("location", frame=frame)
    bpy.ops.analytic.scan(sensor="Lidar")  # This waits for the compiler.
    yield "Scan, 64 x 2,048, one frame", time_operator(bpy.ops.analytic.scan, sensor="Lidar"), None
    yield "Of that, Blender's cost of any new object", time_operator(bpy.ops.object.empty_add), None
    sweep = time_operator(bpy.ops.analytic.scan, sensor="Lidar", frame_start=1, frame_end=FRAMES)
    yield f"Scan, 64 x 2,048, each of {FRAMES} frames", sweep / FRAMES, 0.2
    yield from time_hover("5,000 primitives")

    ball = ap.add_object(ap.sphere((0, 0, 40), 1))
    select_only(ball)
    world = ap.World.from_scene(meshes=True)
    for query in (world.closest, partial(world.cast_all, (0, 0, 0))):
        query(np.ones((10_000, 3)))  # These wait for the compiler.
    yield "Drop, one object", time_operator(bpy.ops.analytic.drop), None
    select_only(*[ap.add_object(ap.box((n % 10 * 2, n // 10 * 2, 40), 1)) for n in range(100)])
    yield "Drop, 100 objects", time_operator(bpy.ops.analytic.drop), None
    bpy.ops.analytic.measure(start=(-20, 0, 0), end=(20, 0, 0))
    measure, times = bpy.context.scene.analytic_measures[0], []
    for _ in range(5):
        ball.location.x += 1
        bpy.context.view_layer.update()
        times.append(seconds(measure.read))
    yield "Measure, after an object moves", median(times), None


def meshes() -> Iterator[Row]:
    add_objects(as_meshes=True)
    yield from time_hover("5,000 meshes")


def elements() -> Iterator[Row]:
    scene = cloud(ELEMENTS)
    ap.add_set(scene.shapes)
    look_at_cloud(scene.cube_sides[0])
    yield from time_hover("a million elements")


def measure(jobs: list[Callable[[], Iterator[Row]]]) -> Steps:
    rows = []
    for job in jobs:
        bpy.ops.wm.read_homefile(use_empty=True)
        yield
        window = bpy.context.window_manager.windows[0]
        area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
        with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
            rows += job()
    bpy.ops.wm.read_homefile(use_empty=True)
    return rows


JOBS = {job.__name__: job for job in (fit, objects, meshes, elements)}
results = on_main_thread(measure([JOBS[name] for name in sys.argv[1:] or JOBS]))
print("| Job | Milliseconds | Target |\n| --- | ---: | ---: |")
for job, taken, target in results:
    limit = f"under {target * 1000:,.0f}" if target else ""
    print(f"| {job} | {taken * 1000:,.{2 * (taken < 0.01)}f} | {limit} |")
sys.exit(any(target and taken >= target for _, taken, target in results))
