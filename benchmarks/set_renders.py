"""Times Cycles on a set of capsules, and finds its peak memory, beside an earlier commit.

python dev.py benchmark set_renders [--count 1000000] [--against COMMIT]

Each renders in a process of its own, through the public names alone.
"""

import argparse
import importlib.util
import json
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).resolve().parent.parent

# The last commit that gave Cycles only instances.
FORMAT_1 = "50697bf"
TARGETS = {"Seconds": 1 / 2, "Cycles' own peak, MB": 1 / 5, "The process's growth, MB": 1 / 5}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(root: Path, count: int) -> list[float]:
    import bpy
    from set_scenes import SCENES

    spec = importlib.util.spec_from_file_location("analytic_primitives", root / "__init__.py")
    ap = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(ap)
    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)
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
    return [seconds, max(map(float, peaks)), peak_megabytes() - before]


def in_process(root: Path, count: int) -> list[float]:
    command = [sys.executable, __file__, f"--count={count}", f"--root={root}"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return json.loads(printed.split("FIGURES ")[1].splitlines()[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--against", default=FORMAT_1)
    parser.add_argument("--root", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.root:
        print("FIGURES", json.dumps(measure(options.root, options.count)))
        return 0

    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.against], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
        runs = [in_process(Path(root), options.count) for root in (ROOT, earlier)]
    print(f"| {options.count:,} capsules | Now | {options.against} | Ratio | Target |")
    print("| --- | ---: | ---: | ---: | ---: |")
    missed = False
    for (job, target), now, before in zip(TARGETS.items(), *runs, strict=True):
        missed |= now / before >= target
        print(f"| {job} | {now:,.1f} | {before:,.1f} | {now / before:.2f} | under {target:g} |")
    return missed


if __name__ == "__main__":
    sys.exit(main())
