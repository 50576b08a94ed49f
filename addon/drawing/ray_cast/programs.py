"""The shader program for ray casts."""

from ..gpu.sources import Program
from . import packing

CAST = Program(
    compute="kernels common/shape ray_cast/leaf_test common/bvh_traversal ray_cast/cast.comp",
    samplers=("FLOAT_2D u_bvh", "FLOAT_2D u_leaves", "FLOAT_2D u_rays", "FLOAT_2D u_mask"),
    images=("FLOAT_2D u_hits",),
    constants=("INT u_has_mask",),
    has_view=False,
).defining(
    LEAF_TEXELS=packing.LEAF_TEXELS,
    LEAVES_PER_SCANLINE=packing.LEAVES_PER_SCANLINE,
    RAY_TEXELS=packing.RAY_TEXELS,
)
