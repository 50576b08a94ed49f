"""Times orbiting and moving among thousands of primitive objects, beside plain meshes.

python dev.py benchmark many_objects --blender BLENDER [--count 5000]
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from statistics import median
from time import perf_counter
from types import FrameType

import bpy
import numpy as np
from mathutils import Euler
from window_driver import Steps, enable_extension, on_main_thread

on_main_thread(enable_extension())

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache import tracking
from analytic_primitives.addon.drawing.appearance import ViewportStyle
from analytic_primitives.addon.drawing.layer_cache import layers_for
from analytic_primitives.addon.kinds.table import KINDS as ALL_KINDS

KINDS = [kind.name for kind in ALL_KINDS if kind.is_bounded]
ROUNDS = 6
FRAMES = 3


def make_scenes(count: int) -> dict[str, bpy.types.Scene]:
    """The same random cloud as primitives, as coarser primitives, and as plain meshes."""
    random, side = np.random.default_rng(0), (14 * count) ** (1 / 3)
    places = random.uniform(-side / 2, side / 2, (count, 3)), random.uniform(0, 6.3, (count, 3))
    scenes = {}
    for name, segments in (("primitives", 32), ("8 segments", 8), ("meshes", 32)):
        models = [ap.add_object(ap.sphere((0, 0, 0), 0.3)) for _ in KINDS]
        for model, kind in zip(models, KINDS, strict=True):
            ap.Primitive(model).update(kind=kind, size=(0.5, 0.5, 1), segments=segments)
            if name == "meshes":
                evaluated = model.evaluated_get(bpy.context.evaluated_depsgraph_get())
                model.data = bpy.data.meshes.new_from_object(evaluated)
                model.modifiers.clear()
        scene = scenes[name] = bpy.data.scenes.new(name)
        for number, (location, rotation) in enumerate(zip(*places, strict=True)):
            obj = models[number % len(KINDS)].copy()
            obj.data, obj.location, obj.rotation_euler = obj.data.copy(), location, rotation
            scene.collection.objects.link(obj)
        bpy.data.batch_remove(models)
    return scenes


class Bench:
    def __init__(self, count: int) -> None:
        self.window = bpy.context.window_manager.windows[0]
        self.area = next(area for area in self.window.screen.areas if area.type == "VIEW_3D")
        self.view = self.area.spaces[0].region_3d
        self.view.view_distance, self.turn = 1.6 * (14 * count) ** (1 / 3), 0.0

    def context(self) -> AbstractContextManager[object]:
        return bpy.context.temp_override(
            window=self.window, area=self.area, region=self.area.regions[-1]
        )

    def orbit(self) -> None:
        self.turn += 0.05
        self.view.view_rotation = Euler((1.1, 0, self.turn)).to_quaternion()
        with self.context():
            bpy.ops.wm.redraw_timer(type="DRAW_SWAP", iterations=1)

    def time_moves(self) -> list[float]:
        """Seconds for one object's move: Blender's, our handler's, and ours before a frame."""
        handlers, times = bpy.app.handlers.depsgraph_update_post, []
        ours = list(handlers)
        handlers[:] = [lambda *_: times.append(perf_counter()), *ours]
        handlers.append(handlers[0])
        moved, samples = self.window.scene.objects[0], []
        with self.context():
            for _ in range(51):
                moved.location.x += 0.01
                update = seconds(self.window.view_layer.update)
                noting = times[-1] - times[-2]
                samples.append((update - noting, noting, seconds(catch_up)))
        handlers[:] = ours
        return [median(column) for column in zip(*samples, strict=True)]


def catch_up() -> None:
    scene_cache = tracking.scene_cache_of(bpy.context.view_layer.depsgraph)
    if len(scene_cache.table):
        space = bpy.context.space_data
        layers_for(scene_cache, space, bpy.context.view_layer, ViewportStyle.of_space(space))


def seconds(job: Callable[[], None]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


def add_on_share(job: Callable[[], None]) -> tuple[int, float]:
    """The Python calls made from the add-on's code during a job, and the seconds spent in it."""
    calls, spent, entered = 0, 0.0, None

    def watch(frame: FrameType, event: str, _result: object) -> None:
        nonlocal calls, spent, entered
        calls += entered is not None and event in ("call", "c_call")
        if (
            entered is None
            and event == "call"
            and "analytic_primitives" in frame.f_code.co_filename
        ):
            entered = frame, perf_counter()
        elif entered and event == "return" and frame is entered[0]:
            spent, entered = spent + perf_counter() - entered[1], None

    sys.setprofile(watch)
    try:
        job()
    finally:
        sys.setprofile(None)
    return calls, spent


def measure(count: int) -> Steps:
    bpy.ops.wm.read_homefile(use_empty=True)
    yield
    bench, scenes, few = Bench(count), make_scenes(count), make_scenes(10)["primitives"]
    frames: dict[str, list[float]] = {name: [] for name in scenes}
    for _ in range(ROUNDS):
        for name, scene in scenes.items():
            bench.window.scene = scene
            yield
            bench.orbit()
            frames[name] += [seconds(bench.orbit) for _ in range(FRAMES)]
    frame = {name: median(times) for name, times in frames.items()}
    print(*(f"A frame of {name}: {taken * 1000:.0f} ms" for name, taken in frame.items()), sep="\n")

    calls = []
    for scene in (few, scenes["primitives"]):
        bench.window.scene = scene
        yield
        bench.orbit()
        calls.append(add_on_share(bench.orbit)[0])
    update, *parts = bench.time_moves()
    ours = sum(parts)
    print(f"Moving one: Blender {update * 1000:.1f} ms, the add-on {ours * 1000:.2f} ms")

    bench.window.scene = scenes["meshes"]
    yield
    bench.orbit()
    idle_update, idle_ours, _ = bench.time_moves()
    print(f"With none: Blender {idle_update * 1000:.1f} ms, the add-on {idle_ours * 1000:.3f} ms")
    idle_frame = median(add_on_share(bench.orbit)[1] for _ in range(3)) / frame["meshes"]
    return {
        "Orbiting, as a share of plain meshes' time": (frame["primitives"] / frame["meshes"], 1.2),
        "The same at 8 segments": (frame["8 segments"] / frame["meshes"], 1.0),
        "Python calls a frame, as a share of those with 10 objects": (calls[1] / calls[0], 1.01),
        "Moving one, as a share of Blender's update": (ours / update, 0.3),
        "With no primitive, as a share of a frame": (idle_frame, 0.02),
        "With no primitive, as a share of an update": (idle_ours / idle_update, 0.02),
    }


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--count", type=int, default=5000)
results = on_main_thread(measure(parser.parse_args().count))
print("| Job | Measured | Target |\n| --- | ---: | ---: |")
for job, (measured, target) in results.items():
    print(f"| {job} | {measured:.3g} | under {target} |")
sys.exit(any(measured >= target for measured, target in results.values()))
