"""The scenes that the files in `tests/data` hold. A new format adds a file saved by 4.5."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

import analytic_primitives as ap

from .scenes import add_cube, add_gallery, placement
from .sets import mixed_shapes, select_only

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


def make_set_sample():
    """A stored set with an applied transform, and a live one of each kind."""
    shapes = mixed_shapes(20)
    stored = ap.add_set(shapes, np.linspace(0, 1, 80).reshape(20, 4), "Stored")
    stored.matrix_world = placement((1, 2, 3), (0.3, 0.2, 0.1), (1, 2, 1))
    select_only(stored)
    bpy.ops.object.transform_apply()
    ap.PrimitiveSet(stored).selected = np.arange(20) % 3 == 0
    for x, operator in ((-9, "set_from_edges"), (9, "set_from_points")):
        select_only(add_cube((x, 0, 0), name=operator))
        getattr(bpy.ops.analytic, operator)(radius=0.2)
