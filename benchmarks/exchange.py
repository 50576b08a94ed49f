"""Times exporting and importing many primitives, as objects and as a set.

python dev.py benchmark exchange [--count 10000] [--gltf]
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
from analytic_primitives.addon.formats.tracks import Track
from analytic_primitives.addon.formats.tree import IDENTITY, Node, as_forms
from analytic_primitives.addon.scene.exchange.building import build

MOST_SECONDS = 5.0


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
    forms = enumerate(as_forms(shapes))
    build(
        [
            Node(f"Shape {row}", None, Track(form.frame), Track(form._replace(frame=IDENTITY)))
            for row, form in forms
        ]
    )


def timed(job, **arguments):
    start = perf_counter()
    job(**arguments)
    return perf_counter() - start


def round_trip(add, shapes, export, import_, path):
    """Seconds to export, to import, and for Blender to evaluate the same objects alone."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.analytic_exchange.gltf_colliders = True
    add(shapes)
    evaluating = timed(bpy.context.view_layer.update)
    exporting = timed(export, filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    importing = timed(import_, filepath=str(path))  # An operator ends by evaluating the scene.
    found = ap.World.from_scene().shapes
    np.testing.assert_allclose(np.sort(found.size, axis=0), np.sort(shapes.size, axis=0), atol=1e-5)
    return exporting, importing, evaluating


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--gltf", action="store_true", help="through Blender's glTF add-on")
    options = parser.parse_args()
    ap.register()
    operators, name = (bpy.ops.analytic.export_usd, bpy.ops.analytic.import_usd), "scene.usdc"
    if options.gltf:
        operators, name = (bpy.ops.export_scene.gltf, bpy.ops.import_scene.gltf), "scene.glb"
    mixed = cloud(options.count, ("capsule", "cylinder", "cone", "box", "sphere"))
    scenes = {
        "Objects of five kinds": (add_objects, mixed),
        "Capsule objects": (add_objects, cloud(options.count, ("capsule",))),
        "A set of five kinds": (ap.add_set, mixed),
    }
    with TemporaryDirectory() as folder:
        seconds = {
            label: round_trip(*scene, *operators, Path(folder, name))
            for label, scene in scenes.items()
        }
    print(f"| {options.count:,} primitives | Export | Import | Of which Blender evaluates |")
    print("| --- | ---: | ---: | ---: |")
    for label, row in seconds.items():
        print(f"| {label} |", " | ".join(f"{taken:.2f} s" for taken in row), "|")
    sys.exit(not options.gltf and max(map(max, seconds.values())) >= MOST_SECONDS)


if __name__ == "__main__":
    main()
