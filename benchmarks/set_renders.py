"""Times Cycles on a set of capsules, and finds its peak memory, beside an earlier commit.

python dev.py benchmark set_renders [--count 1000000] [--against COMMIT]

Each renders in a process of its own, through the public names alone.
"""

import re
import resource
import sys
from time import perf_counter
from types import ModuleType

from releases import Figures, side_by_side

TARGETS = {"Seconds": 1 / 2, "Cycles' own peak, MB": 1 / 5, "The process's growth, MB": 1 / 5}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(ap: ModuleType, count: int) -> Figures:
    import bpy
    from set_scenes import SCENES

    scene, rods = bpy.context.scene, SCENES["cloud"](count)
    ap.add_set(ap.capsule(rods.a, rods.b, rods.radius), rods.color)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.data.clip_end = (0, 0, rods.distance), 3 * rods.distance
    scene.world = bpy.data.worlds.new("World")
    scene.render.engine, scene.render.resolution_percentage = "CYCLES", 25
    scene.cycles.samples, scene.cycles.use_denoising = 4, False
    bpy.context.view_layer.update()

    reports: list[str] = []
    bpy.app.handlers.render_stats.append(lambda text, *_: reports.append(text))
    before, start = peak_megabytes(), perf_counter()
    bpy.ops.render.render()
    seconds, peaks = perf_counter() - start, re.findall(r"Mem: ?([\d.]+)M", " ".join(reports))
    figures = seconds, max(map(float, peaks)), peak_megabytes() - before
    return dict(zip(TARGETS, figures, strict=True))


def main() -> int:
    runs, against = side_by_side(measure, __doc__, 1_000_000, rounds=1)
    print(f"| Cycles | Now | {against} | Ratio | Target |")
    print("| --- | ---: | ---: | ---: | ---: |")
    missed = False
    for job, target in TARGETS.items():
        now, before = (figures[job] for figures in runs[0])
        missed |= now / before >= target
        print(f"| {job} | {now:,.1f} | {before:,.1f} | {now / before:.2f} | under {target:g} |")
    return missed


if __name__ == "__main__":
    sys.exit(main())
