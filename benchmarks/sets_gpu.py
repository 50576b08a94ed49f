"""Times the add-on's own drawing of a set beside a box impostor, and checks it against CPU rays.

python benchmarks/sets_gpu.py [--count 1048576]

It needs NumPy, moderngl and an EGL driver, but no Blender.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from box_impostor import BoxImpostor
from egl_blender import FrameBuffer, Texture, context
from set_scenes import SCENES, SIZE, Rods

sys.path.insert(0, str(Path(__file__).parent.parent / "tools"))
from checkout import import_checkout

import_checkout()

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache.set_store import Elements
from analytic_primitives.addon.blender.queries.view import View
from analytic_primitives.addon.blender.sets.layout import OUTLINED
from analytic_primitives.addon.drawing.gpu import device, uniforms
from analytic_primitives.addon.drawing.sets import renderer, textures
from analytic_primitives.addon.drawing.sets.accumulation import AccumulationBuffer
from analytic_primitives.addon.drawing.sets.layers import PlacedSet
from analytic_primitives.addon.geometry.arrays import RecordArray
from analytic_primitives.addon.geometry.shapes import ColoredShapes

TARGET = 0.5
CHECKED_PIXELS = 5000
DEPTH_TOLERANCE = 1e-4  # of the depth
# A rod is a few pixels wide, so a rounding of where a ray meets it turns the normal this far.
NORMAL_TOLERANCE = 2e-2
# The share of pixels that may be within a rounding of an edge.
MOST_WRONG = 2e-3


def view_from(distance: float, turn: float) -> View:
    back = np.array([np.sin(turn) * 0.9, -np.cos(turn) * 0.9, 0.19**0.5])
    right = np.array([np.cos(turn), np.sin(turn), 0.0])
    to_world = np.eye(4)
    to_world[:3] = np.column_stack([right, np.cross(back, right), back, back * distance])
    near, far, zoom = 0.01 * distance, 10 * distance, 2 * 50 / 72
    projection = np.diag([zoom, zoom * SIZE[0] / SIZE[1], (near + far) / (near - far), 0.0])
    projection[2, 3], projection[3, 2] = 2 * near * far / (near - far), -1.0
    return View(to_world, projection, SIZE)


def placed_set(rods: Rods) -> PlacedSet:
    shapes, count = ap.capsule(rods.a, rods.b, rods.radius), len(rods.a)
    codes, extents, caps, center, axes = shapes.columns()
    stored = ap.Shapes(codes, extents.astype("f4"), caps, center.astype("f4"), axes.astype("f4"))
    colored = ColoredShapes(stored, np.column_stack([rods.color, np.ones(count)]).astype("f4"))
    none = np.zeros(count, bool)
    elements = Elements(colored, none, none, OUTLINED, (0, 0), None)
    partitions = textures.set_textures(elements, [])
    appearance = np.array([[(1, 1, 1, 1), (0.6, 0, 0, 0)]])
    return PlacedSet(partitions, np.eye(4)[np.newaxis], appearance, np.zeros(1), True)


def lit_block(view: View) -> RecordArray:
    """Four lights with highlights and an outline, as in Solid mode."""
    block = uniforms.view_block(view)
    block["settings"][2:], block["line_colors"][0, 3] = (uniforms.STUDIO, 1), 0.33
    block["light_directions"], block["light_diffuse"] = (0.6, 0, 0.8, 0.3), 0.2
    block["light_specular"] = 0.1
    return block


def frame_time(draw: Callable[[View, FrameBuffer], None], distance: float, frames: int) -> float:
    """The median of a second orbit, in milliseconds. The first lets clocks and driver settle."""
    target = FrameBuffer(color_slots=Texture(SIZE, "RGBA8"), depth_slot=Texture(SIZE, "DEPTH"))
    times = []
    for frame in range(2 * frames):
        view = view_from(distance, 0.3 + 2 * np.pi * frame / frames)
        context.finish()
        start = perf_counter()
        target.own.clear()
        draw(view, target)
        context.finish()
        times.append(perf_counter() - start)
    return 1000 * median(times[frames:])


def wrong_share(placed: PlacedSet, world: ap.World, view: View) -> tuple[float, float]:
    """The shares of some pixels that differ from CPU rays, and that show a capsule."""
    drawing, surface = renderer.SetRenderer(view, lit_block(view)), Texture(SIZE, "RGBA32F")
    drawing.draw_gbuffer([placed])
    surface.clear()
    target = FrameBuffer(color_slots=surface)
    with target.bind():
        drawing.resolve(wants_color=False)
    image = device.download(surface)
    rows, columns = np.nonzero(image[..., 3])
    low, high = (columns.min(), rows.min()), (columns.max() + 1, rows.max() + 1)
    pixels = np.random.default_rng(0).integers(low, high, (CHECKED_PIXELS, 2))
    origins, steps = view.lines(pixels + 0.5)
    hits, found = world.cast(origins, steps), image[pixels[:, 1], pixels[:, 0]]
    depth = np.where(hits.hit, hits.distance / np.linalg.norm(steps, axis=1), 0.0)
    wrong = np.abs(found[:, 3] - depth) > DEPTH_TOLERANCE * depth
    wrong |= np.abs(found[:, :3] - hits.normal).max(axis=1) > NORMAL_TOLERANCE
    return wrong.mean(), hits.hit.mean()


def measure(name: str, count: int, frames: int) -> bool:
    rods = SCENES[name](count)
    placed, impostor, buffer = (
        placed_set(rods),
        BoxImpostor(context, rods),
        AccumulationBuffer(SIZE),
    )
    world = ap.World([item.partition.shapes for item in placed.partitions])

    def draw_ours(view: View, target: FrameBuffer) -> None:
        block = lit_block(view)
        buffer.add_sample(block.tobytes(), [placed], view, block, None, 1)
        with target.bind():
            renderer.SetRenderer(view, block).composite(
                buffer.texture, 1, tests_depth=True, has_stand_ins=False
            )

    def draw_theirs(view: View, target: FrameBuffer) -> None:
        with target.bind():
            impostor.draw(view)

    theirs, view = frame_time(draw_theirs, rods.distance, frames), view_from(rods.distance, 0.3)
    textures.STILL_SECONDS = np.inf
    moving, checks = (
        frame_time(draw_ours, rods.distance, frames),
        [wrong_share(placed, world, view)],
    )
    for item in placed.partitions:
        item.bvh.poll(waits=True)
    still = frame_time(draw_ours, rods.distance, frames)
    wrong, covered = max([*checks, wrong_share(placed, world, view)])
    print(
        f"| {name} | {theirs:.1f} | {still:.2f} | {still / theirs:.2f} | {moving:.1f} "
        f"| {wrong:.2%} | {covered:.0%} |",
        flush=True,
    )
    return still <= TARGET * theirs and wrong <= MOST_WRONG


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2**20)
    parser.add_argument("--frames", type=int, default=60)
    options = parser.parse_args()
    print(f"{context.info['GL_RENDERER']}, {options.count:,} capsules, milliseconds a frame\n")
    print("| Scene | Box impostor | Ours | Share | Ours, no BVH | Pixels off | Pixels hit |")
    print("| --- |" + " ---: |" * 6)
    passed = [measure(name, options.count, options.frames) for name in SCENES]
    sys.exit(not all(passed))
