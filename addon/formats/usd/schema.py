"""The properties that we add to UsdGeom's, or read from Blender's own exporter."""

from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

# An xformOp of this name comes last, and places the shape within its object.
SHAPE_OP = "xformOp:transform:shape"
# Where Blender's own exporter puts a name that a prim cannot have.
OBJECT_NAME = "userProperties:blender:object_name"
# On a mesh that left in place of a shape. The checksum tells whether its points are still ours.
KIND, CAPS, EXTENT, CHECKSUM = (
    f"analytic:{name}" for name in ["kind", "caps", "extent", "checksum"]
)
# The shape's transform. Only on Blender's own meshes, whose points are in the object's space.
SHAPE_TRANSFORM = "analytic:frame"


def checksum(points: ArrayLike) -> int:
    return crc32(np.asarray(points, "<f4").tobytes())
