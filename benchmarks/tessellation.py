"""Triangle meshes of the benchmarks' shapes, for the libraries that only trace triangles."""

import analytic_primitives as ap
from analytic_primitives.addon.geometry.tessellation import Triangulation, triangulate

SEGMENTS = 32

Mesh = Triangulation


def tessellate(shapes: ap.Shapes) -> Mesh:
    return triangulate(shapes, SEGMENTS)
