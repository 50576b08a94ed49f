"""Makes a scene with every kind, draws it through the GLSL, casts rays at it, and saves it."""

import sys
from math import radians
from pathlib import Path

import bpy
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tools"))

from checkout import import_checkout  # noqa: E402

import_checkout()  # Not needed after `pip install .`

import analytic_primitives as ap  # noqa: E402

SHAPES = {
    "Capsule": (ap.capsule((-3, 0, 0.5), (-3, 0, 1.6), 0.5), (0.8, 0.25, 0.15)),
    "Tapered Capsule": (ap.capsule((-1.6, 0, 0.6), (-1.3, 0.2, 1.8), 0.6, 0.25), (0.9, 0.5, 0.1)),
    "Cylinder": (ap.cylinder((0, 0, 0), (0, 0, 1.6), 0.55), (0.8, 0.7, 0.15)),
    "Cone": (ap.cone((1.5, 0, 0), (1.5, 0, 2), 0.7), (0.25, 0.6, 0.2)),
    "Truncated Cone": (ap.cone((3, 0, 0), (3, 0, 1.4), 0.7, 0.35), (0.1, 0.55, 0.55)),
    "Tube": (ap.cylinder((-1.6, -2.7, 0.5), (-2.6, -1.6, 0.5), 0.5, caps=False), (0.15, 0.4, 0.8)),
    "Box": (
        ap.box((0.1, -2.2, 0.4), (1.2, 0.8, 0.8), [(0.8, -0.6, 0), (0.6, 0.8, 0), (0, 0, 1)]),
        (0.4, 0.25, 0.75),
    ),
    "Sphere": (ap.sphere((2.1, -2.1, 0.6), 0.6), (0.8, 0.25, 0.5)),
    "Infinite Cylinder": (ap.infinite_cylinder((0, 2, 1.9), (1, 0.5, 0), 0.25), (0.6, 0.6, 0.6)),
}
BACKGROUND = 0.04


def make_scene() -> bpy.types.Object:
    """Returns the camera."""
    for name, (shape, color) in SHAPES.items():
        material = bpy.data.materials.new(name)
        material.diffuse_color = (*color, 1.0)
        ap.add_object(shape, name).data.materials.append(material)
    bpy.ops.object.camera_add(location=(0, -11.5, 6), rotation=(radians(63), 0, 0))
    bpy.context.scene.camera = bpy.context.object
    return bpy.context.object


def save_picture(camera: bpy.types.Object, path: Path) -> None:
    color = ap.draw_image(camera, 1280, 720).color
    color += (1 - color[..., 3:]) * np.float32([BACKGROUND] * 3 + [1])
    image = bpy.data.images.new(path.name, 1280, 720, float_buffer=True)
    image.pixels.foreach_set(color.ravel())
    bpy.context.scene.view_settings.view_transform = "Standard"
    image.save_render(str(path))
    bpy.data.images.remove(image)


def print_hits(camera: bpy.types.Object) -> None:
    for name in SHAPES:
        toward = bpy.data.objects[name].location - camera.location
        bpy.ops.analytic.ray_cast(origin=camera.location, direction=toward)
        hit = bpy.context.window_manager.analytic_hit
        print(f"  position {np.round(hit.position, 3)}, normal {np.round(hit.normal, 3)}")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    ap.register()
    camera = make_scene()
    save_picture(camera, folder / "demo.png")
    print_hits(camera)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    print(f"Wrote demo.png and demo.blend in {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "out")
