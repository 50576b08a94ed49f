"""The scene that each `tests/data/format_N.blend` holds. A new format adds a file saved by 4.5."""

from pathlib import Path

import bpy
from mathutils import Matrix

import analytic_primitives as ap

from .scenes import add_gallery

SAMPLES = Path(__file__).parent.parent / "data"


def make_sample():
    add_gallery()
    objects = bpy.data.objects
    sphere, cone = ap.Primitive(objects["sphere"]), ap.Primitive(objects["cone"])
    for frame, radius in ((1, 0.7), (10, 0.4)):
        sphere.radius = radius
        sphere.keyframe_insert("radius", frame=frame)
    cone.object.driver_add(cone.data_path("length")).driver.expression = "1 + frame / 10"
    objects["box"].data.transform(Matrix.Shear("XY", 4, (0.3, 0.1)))
