"""Times exporting and importing many primitives, as objects and as a set.

python dev.py benchmark exchange [--count 10000] [--kinds capsule ...] [--gltf]
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from checkout import import_checkout

import_checkout()
import analytic_primitives as ap
from analytic_primitives.addon.blender.exchange.building import build
from analytic_primitives.addon.formats.scene_graph import IDENTITY, Node, local_shapes
from analytic_primitives.addon.formats.time_samples import TimeSamples

MOST_SECONDS = 5.0
KINDS = ("capsule", "cylinder", "cone", "box", "sphere")


def cloud(count, kinds):
    """Each shape has a size and a direction of its own."""
    random = np.random.default_rng(0)
    a = random.uniform(-25, 25, (count, 3))
    b, radius = a + random.normal(size=(count, 3)), random.uniform(0.15, 0.35, count)
    made = {
        "capsule": ap.capsule(a, b, radius),
        "cylinder": ap.cylinder(a, b, radius),
        "cone": ap.cone(a, b, radius),
        "box": ap.box(a, np.abs(b - a), ap.cylinder(a, b, radius).axes),
        "sphere": ap.sphere(a, radius),
    }
    return ap.concatenate(made[kind][start :: len(kinds)] for start, kind in enumerate(kinds))


def add_objects(shapes):
    nodes = []
    for row, shape in enumerate(local_shapes(shapes)):
        matrix, shape = shape.transform, shape._replace(transform=IDENTITY)
        nodes.append(Node(f"Shape {row}", None, TimeSamples(matrix), TimeSamples(shape)))
    build(nodes)


def timed(job, **arguments):
    start = perf_counter()
    job(**arguments)
    return perf_counter() - start


def timed_export(add, shapes, export, path):
    """Seconds for Blender to evaluate the new objects, and then to export them."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.analytic_exchange.gltf_colliders = True
    add(shapes)
    return timed(bpy.context.view_layer.update), timed(export, filepath=path)


def timed_import(shapes, import_, path, **options):
    """An operator ends by evaluating the scene, so that is counted."""
    bpy.ops.wm.read_homefile(use_empty=True)
    seconds = timed(import_, filepath=path, **options)
    found = ap.World.from_scene().shapes
    np.testing.assert_allclose(np.sort(found.size, axis=0), np.sort(shapes.size, axis=0), atol=1e-5)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--gltf", action="store_true", help="through Blender's glTF add-on")
    options = parser.parse_args()
    ap.register()
    export, import_, name = bpy.ops.analytic.export_usd, bpy.ops.analytic.import_usd, "scene.usdc"
    if options.gltf:
        export, import_, name = bpy.ops.export_scene.gltf, bpy.ops.import_scene.gltf, "scene.glb"
    shapes, seconds = cloud(options.count, options.kinds), {}
    with TemporaryDirectory() as folder:
        path = str(Path(folder, name))
        evaluating, seconds["Exporting objects"] = timed_export(add_objects, shapes, export, path)
        seconds["Importing objects"] = timed_import(shapes, import_, path)
        if not options.gltf:
            seconds["Importing them as one set"] = timed_import(shapes, import_, path, as_set=True)
        _, seconds["Exporting a set"] = timed_export(ap.add_set, shapes, export, path)
        seconds["Importing a set"] = timed_import(shapes, import_, path)
    print(f"| {options.count:,} primitives | Time |\n| --- | ---: |")
    for job, taken in seconds.items():
        print(f"| {job} | {taken:.2f} s |")
    print(f"Blender takes {evaluating:.2f} s to evaluate the objects' stand-ins.")
    sys.exit(not options.gltf and max(seconds.values()) >= MOST_SECONDS)


if __name__ == "__main__":
    main()
