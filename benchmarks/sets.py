"""Times sets in the real window: frames beside instances, edits, picks, memory and growth.

python dev.py benchmark sets --blender BLENDER [frames] [million] [growth]
"""

import argparse
import gc
import sys
import tracemalloc
from collections.abc import Callable
from contextlib import AbstractContextManager
from math import log
from pathlib import Path
from statistics import median
from time import perf_counter

import bpy
import gpu
import numpy as np
from mathutils import Euler
from window_driver import Steps, enable_extension, on_main_thread

sys.path.insert(0, str(Path(__file__).parent))
if "--no-numba" in sys.argv:
    sys.modules["numba"] = None  # type: ignore[assignment]
on_main_thread(enable_extension())

from set_scenes import SCENES, Rods

import analytic_primitives as ap
from analytic_primitives.addon.blender.bulk import write_attribute
from analytic_primitives.addon.blender.cache import tracking
from analytic_primitives.addon.blender.nodes.builder import NodeBuilder
from analytic_primitives.addon.blender.nodes.stand_ins import sphere_mesh
from analytic_primitives.addon.blender.objects.node_group import declare_sockets
from analytic_primitives.addon.drawing.appearance import ViewportStyle
from analytic_primitives.addon.drawing.layer_cache import layers_for
from analytic_primitives.addon.drawing.sets.textures import PartitionTextures

FRAME_COUNT, MILLION = 2**17, 2**20
missed: list[str] = []


def report(job: str, measured: float, unit: str, under: float | None = None) -> None:
    target = "" if under is None else f"under {under:g}"
    print(f"| {job} | {measured:.3g} {unit} | {target} |", flush=True)
    if under is not None and not measured < under:
        missed.append(job)


def seconds(job: Callable[[], object]) -> float:
    start = perf_counter()
    job()
    return perf_counter() - start


class Viewport:
    """One that fills the window, in an empty scene."""

    @classmethod
    def fresh(cls, distance: float) -> Steps:
        bpy.ops.wm.read_homefile(use_empty=True)
        yield
        with cls().context():
            bpy.ops.screen.screen_full_area(use_hide_panels=True)
        yield
        made = cls()
        made.space.clip_start, made.space.clip_end = 0.01 * distance, 10 * distance
        made.space.region_3d.view_distance = distance
        made.orbit()
        return made

    def __init__(self) -> None:
        self.window = bpy.context.window_manager.windows[0]
        self.area = next(area for area in self.window.screen.areas if area.type == "VIEW_3D")
        self.region, self.space, self.turn = self.area.regions[-1], self.area.spaces[0], 0.2

    def context(self) -> AbstractContextManager[object]:
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region)

    def orbit(self) -> None:
        self.turn += 0.1
        self.space.region_3d.view_rotation = Euler((1.12, 0, self.turn)).to_quaternion()
        with self.context():
            bpy.ops.wm.redraw_timer(type="DRAW_SWAP", iterations=1)

    def prepare(self) -> list[PartitionTextures]:
        """All that comes before a frame's draw calls: evaluation, reading, packing, uploading."""
        with self.context():
            scene_cache = tracking.scene_cache_of(bpy.context.evaluated_depsgraph_get())
            style = ViewportStyle.of_space(self.space)
            layers = layers_for(scene_cache, self.space, bpy.context.view_layer, style)
        return layers.sets[False][0].partitions

    def finish_bvhs(self) -> None:
        for textures in self.prepare():
            textures.bvh.poll(waits=True)

    def pick(self, random: np.random.Generator) -> float:
        pixel = random.uniform(0.35, 0.65, 2) * (self.region.width, self.region.height)
        with self.context():
            return seconds(lambda: ap.pick(bpy.context, pixel))


def add_rods(rods: Rods) -> bpy.types.Object:
    return ap.add_set(ap.capsule(rods.a, rods.b, rods.radius), rods.color)


def add_instances(rods: Rods) -> bpy.types.Object:
    """One mesh of 32 segments and 16 rings, stretched to each capsule."""
    shapes = ap.capsule(rods.a, rods.b, rods.radius)
    mesh = bpy.data.meshes.new("Instances")
    mesh.vertices.add(len(shapes))
    write_attribute(mesh, "position", "FLOAT_VECTOR", shapes.center)
    write_attribute(mesh, "axis", "FLOAT_VECTOR", shapes.axes[:, :, 2])
    write_attribute(mesh, "scale", "FLOAT_VECTOR", shapes.size / (2, 2, 6))
    group = bpy.data.node_groups.new("Instances", "GeometryNodeTree")
    declare_sockets(group.interface, {})
    nodes = NodeBuilder(group)
    position = nodes.value("GeometryNodeInputPosition")
    lift = nodes.vector(0, 0, (nodes.parts(position)[2] > -1e-3) * 4 - 2)
    inputs = {
        "Points": nodes.value("NodeGroupInput"),
        "Instance": nodes.moved(sphere_mesh(nodes, 1, nodes.math("ADD", 32, 0)), position + lift),
        "Rotation": nodes.value(
            "FunctionNodeAlignRotationToVector", {"Vector": nodes.named("axis", "FLOAT_VECTOR")}
        ),
        "Scale": nodes.named("scale", "FLOAT_VECTOR"),
    }
    nodes.finish(nodes.value("GeometryNodeInstanceOnPoints", inputs))
    obj = bpy.data.objects.new("Instances", mesh)
    obj.modifiers.new("Instances", "NODES").node_group = group
    bpy.context.scene.collection.objects.link(obj)
    return obj


def frames() -> Steps:
    for name in options.scenes:
        rods = SCENES[name](FRAME_COUNT)
        view = yield from Viewport.fresh(rods.distance)
        empty, obj = median(seconds(view.orbit) for _ in range(3)), add_rods(rods)
        view.finish_bvhs()
        view.orbit()
        ours = median(seconds(view.orbit) for _ in range(7))
        bpy.data.objects.remove(obj)
        size = f"{view.region.width} x {view.region.height}"
        report(f"{name}: an empty frame of {size}", empty, "s")
        report(f"{name}: a frame of the set", ours, "s")
        if not options.alone:
            obj = add_instances(rods)
            view.orbit()
            theirs = median(seconds(view.orbit) for _ in range(3))
            bpy.data.objects.remove(obj)
            report(f"{name}: a frame of instances", theirs, "s")
            report(
                f"{name}: the set's share, one in {theirs / ours:.1f}", ours / theirs, "", 1 / 20
            )


def bvh_texture(partition: PartitionTextures) -> gpu.types.GPUTexture:
    return partition.bvh.poll(waits=True).texture


def held_bytes(view: Viewport, obj: bpy.types.Object) -> int:
    """What the add-on keeps of a set once it is drawn and picked: arrays and textures."""
    ap.unregister()
    ap.register()
    gc.collect()
    tracemalloc.start()
    view.finish_bvhs()
    gc.collect()
    arrays = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    textures = [
        texture
        for part in view.prepare()
        for texture in (part.centers, part.axes_extents, part.colors, bvh_texture(part))
    ]
    bpy.data.objects.remove(obj)
    return arrays + sum(16 * texture.width * texture.height for texture in textures)


def million() -> Steps:
    for name in options.scenes:
        rods, random = SCENES[name](MILLION), np.random.default_rng(0)
        view = yield from Viewport.fresh(rods.distance)
        shapes = ap.capsule(rods.a, rods.b, rods.radius)
        start = perf_counter()
        elements = ap.PrimitiveSet(ap.add_set(shapes, rods.color))
        view.prepare()
        report(f"{name}: add_set and the first frame's preparation", perf_counter() - start, "s", 2)

        def edit(
            part: str, value: object, elements: ap.PrimitiveSet = elements, view: Viewport = view
        ) -> float:
            return seconds(lambda: (setattr(elements, part, value), view.prepare()))

        moves = [edit("center", shapes.center + step) for step in (0.1, 0.2, 0.3, 0.4, 0)]
        report(f"{name}: new positions", median(moves), "s", 0.3)
        others = [ap.capsule(rods.a, rods.b + step, rods.radius) for step in (0.1, 0.2, 0)]
        report(f"{name}: new shapes", median(edit("shapes", other) for other in others), "s")
        report(f"{name}: the first pick", view.pick(random), "s", 2)
        report(f"{name}: its BVHs, in the background", seconds(view.finish_bvhs), "s")
        ap.World(shapes[:9]).cast(rods.a[:4096], (0, 0, 1))  # This waits for the compiler.
        warm = median(view.pick(random) for _ in range(101))
        report(f"{name}: a warm pick", 1000 * warm, "ms", None if options.no_numba else 1)
        report(f"{name}: held", held_bytes(view, elements.object) / MILLION, "bytes each", 500)


def growth() -> Steps:
    """Ten million elements take three textures of each kind."""
    rows = {}
    for count in (10**5, 10**6, 10**7):
        rods = SCENES["cloud"](count)
        view = yield from Viewport.fresh(rods.distance)
        start = perf_counter()
        obj = add_rods(rods)
        view.finish_bvhs()
        taken = perf_counter() - start
        view.orbit()
        report(f"{count:,}: made and ready, BVHs too", taken, "s")
        report(f"{count:,}: a frame", frame := seconds(view.orbit), "s")
        report(f"{count:,}: held", (held := held_bytes(view, obj)) / count, "bytes each")
        rows[count] = np.array([taken, frame, held]) / (count * log(count))
    for job, share in zip(
        ("Time to ready", "A frame", "Memory"), rows[10**7] / rows[10**5], strict=True
    ):
        report(f"{job}, growth as a share of n log n's", share, "", 1)


PARTS = {part.__name__: part for part in (frames, million, growth)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
parser.add_argument("--alone", action="store_true", help="leave out the instances")
parser.add_argument("--no-numba", action="store_true", help="as with the plain zip")
options = parser.parse_args()
print("| Job | Measured | Target |\n| --- | ---: | ---: |")
for part in options.parts or PARTS:
    on_main_thread(PARTS[part]())
sys.exit(bool(missed))
