"""Times `World.cast(device="GPU")` on camera rays, and checks it against the CPU.

python benchmarks/casts_gpu.py [--count 1048576]

It needs NumPy, Numba, moderngl and an EGL driver, but no Blender.
"""

import argparse
import sys
from statistics import median
from time import perf_counter

import numpy as np
from egl_blender import Texture, context
from set_scenes import SCENES, SIZE
from sets_gpu import view_from

import analytic_primitives as ap
from analytic_primitives.addon.bvh.workspace import Rays
from analytic_primitives.addon.drawing.gpu import device
from analytic_primitives.addon.drawing.gpu.texels import blank_image
from analytic_primitives.addon.drawing.ray_cast import cast, packing
from analytic_primitives.addon.geometry.arrays import Float64Array

TARGET = 1e9
TOLERANCE = 1e-4  # of the distance
# The share of rays that may pass within a rounding of an edge.
MOST_WRONG = 2e-3
DISPATCHES = 10


def shader_rate(
    world: ap.World, origins: Float64Array, directions: Float64Array, runs: int
) -> float:
    """Rays a second, with the rays already on the GPU and the hits left there."""
    count, textures = len(origins), cast._worlds[world]
    rays = Rays(origins.ravel(), directions.ravel(), np.zeros(count), np.full(count, np.inf))
    width = packing.scanline_length(rays)
    image, texels = blank_image(count, packing.RAY_TEXELS, width)
    packing.pack_rays(rays, textures.origin, texels)
    given, times = device.upload(image), []
    hits = Texture((packing.HIT_TEXELS * width, len(image)), "RGBA32F")
    for _ in range(2 * runs):
        context.finish()
        start = perf_counter()
        for _ in range(DISPATCHES):
            textures.trace(given, hits, None)
        context.finish()
        times.append(perf_counter() - start)
    return DISPATCHES * count / median(times[runs:])


def measure(name: str, count: int, runs: int) -> bool:
    rods = SCENES[name](count)
    world = ap.World(ap.capsule(rods.a, rods.b, rods.radius))
    pixels = np.stack(np.meshgrid(*map(np.arange, SIZE)), axis=-1).reshape(-1, 2) + 0.5
    origins, directions = view_from(rods.distance, 0.3).lines(pixels)
    rates, hits = {}, {}
    for processor in ("CPU", "GPU"):
        times = []
        for _ in range(4):
            start = perf_counter()
            hits[processor] = world.cast(origins, directions, device=processor)
            times.append(perf_counter() - start)
        rates[processor] = len(origins) / median(times[1:])
    rate, (cpu, gpu) = shader_rate(world, origins, directions, runs), hits.values()
    wrong = (cpu.index != gpu.index) | ~np.isclose(gpu.distance, cpu.distance, TOLERANCE, 0)
    figures = [f"{value / 1e6:.0f}" for value in (rate, rates["GPU"], rates["CPU"])]
    print(f"| {name} | {' | '.join(figures)} | {wrong.mean():.3%} | {cpu.hit.mean():.0%} |")
    return rate >= TARGET and wrong.mean() <= MOST_WRONG


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--count", type=int, default=2**20)
parser.add_argument("--runs", type=int, default=15)
options = parser.parse_args()
print(f"{context.info['GL_RENDERER']}, {options.count:,} capsules, million rays a second\n")
print("| Scene | Shader | With transfers | CPU | Rays off | Rays hit |\n| --- |" + " ---: |" * 5)
passed = [measure(name, options.count, options.runs) for name in SCENES]
sys.exit(not all(passed))
