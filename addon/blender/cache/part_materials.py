"""Which material each part of a primitive has."""

import numpy as np
from bpy.types import Object

from ...geometry.arrays import Int64Array
from ...geometry.shapes import Shapes
from ...geometry.surface_maps import BOX_PARTS, faces_at
from ...kernels.shape import OPEN_ENDS
from ..bulk import read_or_zeros, read_values
from ..objects import stored_format as stored
from ..objects.description import describe_object
from ..typed import mesh_data

# A stand-in's facets lean off the exact wall by up to this angle, at the fewest segments.
FACET_SLACK = 0.02


def part_materials(evaluated: Object) -> Int64Array:
    """For each face that the kernels number, the slot of most of the stand-in's faces on it."""
    slots, description = np.zeros(len(BOX_PARTS), np.int64), describe_object(evaluated)
    if description is None or evaluated.mode == "EDIT":
        return slots
    mesh, first = mesh_data(evaluated), description[0].astype(float)
    count = len(mesh.polygons) // len(description)
    indices = read_or_zeros(mesh, "material_index", "INT", "FACE")[:count].clip(0)
    normals = read_values(mesh.polygon_normals, "vector", np.float32, 3)[:count]
    code = np.array([first[stored.HEADER_ROW, 1]], np.uint8)
    sizes, center, axes = (
        first[stored.EXTENT_ROW],
        first[stored.CENTER_ROW],
        first[stored.AXES_ROWS],
    )
    shape = Shapes(code % OPEN_ENDS, sizes[None], code < OPEN_ENDS, center[None], axes.T[None])
    faces = faces_at(shape[np.zeros(count, int)], normals, FACET_SLACK)
    for face in np.unique(faces):
        slots[face] = np.bincount(indices[faces == face]).argmax()
    return slots
