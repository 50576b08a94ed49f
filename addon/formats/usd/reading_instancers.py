"""Reads the instances of a point instancer."""

import numpy as np
from pxr import UsdGeom

from ...geometry.arguments import require_within_limit
from ...geometry.arrays import IntArray
from ...geometry.shapes import ColoredShapes
from ...geometry.transforms import with_scale_as_size
from .attributes import TimeCode, checked_matrices
from .primvars import read_primvars

# Nested instances let a small file stand for more shapes than any machine can hold.
MAX_INSTANCED_SHAPES = 20_000_000


def read_instances(
    instancer: UsdGeom.PointInstancer,
    time: TimeCode,
    parts: ColoredShapes,
    owners: IntArray,
    prototype_count: int,
) -> ColoredShapes:
    """Every instance of the prototypes' shapes. `owners` has the prototype of each of those."""
    proto_indices = np.array(instancer.GetProtoIndicesAttr().Get(time) or (), int)
    if ((proto_indices < 0) | (proto_indices >= prototype_count)).any():
        raise ValueError(f"protoIndices must be below its {prototype_count} prototypes")
    given = instancer.ComputeInstanceTransformsAtTime(
        time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask
    )
    if len(given) != len(proto_indices):
        raise ValueError("positions, orientations and scales must be as long as protoIndices")
    matrices = checked_matrices(np.reshape(given, (-1, 4, 4)))
    order, sizes = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=prototype_count)
    counts = sizes[proto_indices] * np.array(instancer.ComputeMaskAtTime(time) or True)
    require_within_limit(int(counts.sum()), MAX_INSTANCED_SHAPES, "shapes")
    instance = np.repeat(np.arange(len(proto_indices)), counts)
    within = np.arange(len(instance)) - (np.cumsum(counts) - counts)[instance]
    part = order[(np.cumsum(sizes) - sizes)[proto_indices[instance]] + within]

    colors = parts.colors[part].astype(float)
    primvars = UsdGeom.PrimvarsAPI(instancer)
    for name, columns in (("displayColor", colors[:, :3]), ("displayOpacity", colors[:, 3:])):
        primvar = primvars.GetPrimvar(name)
        if primvar and primvar.GetInterpolation() != "constant":
            given = np.array(primvar.ComputeFlattened(time) or ())
            if given.size != len(proto_indices) * columns.shape[1]:
                raise ValueError(f"{name} must be as long as protoIndices")
            columns[:] = given.reshape(-1, columns.shape[1])[instance]
    shapes = parts.shapes[part].transformed(matrices[instance])
    own = read_primvars(instancer.GetPrim(), time, len(proto_indices))
    attributes = {name: values[instance] for name, values in own.items()}
    return ColoredShapes(with_scale_as_size(shapes)[0], colors, attributes)
