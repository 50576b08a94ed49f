"""Writes point sets as point instancers.

An instance is a scaled and rotated prototype. So boxes share one, and so do spheres and cylinders,
but capsules and cones need one for each proportion, and a sheared shape needs its own.
"""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from pxr import Sdf, Vt

from ...geometry import records
from ...geometry.arguments import require_within_limit
from ...geometry.arrays import Float32Array, Int32Array
from ...geometry.shapes import ColoredShapes, Shapes
from ...geometry.tessellation import unbounded_half_lengths
from ...geometry.traits import where_kind
from ...geometry.transforms import decomposed, quaternions
from ..scene_graph import IDENTITY, WHITE, LocalShape
from ..time_samples import TimeSamples
from . import schema
from .authoring import TYPES, author_attribute, author_colors, author_transforms, extent_of
from .primvars import author_primvars
from .writing_shapes import author_shape

MAX_PRIMS = 1_000_000
# Proportions that agree to this share of the largest size are one, as float32 blurs them as much.
PROPORTION_STEP = 2.0**-21


class InstanceArrays(NamedTuple):
    proto_indices: Int32Array
    positions: Float32Array
    orientations: Float32Array  # X, Y, Z, W
    scales: Float32Array
    extent: Float32Array


def author_instancer(spec: Sdf.PrimSpec, point_sets: TimeSamples[ColoredShapes]) -> list[str]:
    """Makes a prim a point instancer. Returns why some of its prototypes are meshes."""
    spec.typeName = "PointInstancer"
    prototypes: dict[bytes, tuple[int, LocalShape]] = {}
    instances = point_sets.map(lambda point_set: _instances(point_set.shapes, prototypes))
    for name, value_type, array, field in (
        ("protoIndices", TYPES.IntArray, Vt.IntArray, "proto_indices"),
        ("positions", TYPES.Point3fArray, Vt.Vec3fArray, "positions"),
        ("orientationsf", TYPES.QuatfArray, Vt.QuatfArray, "orientations"),
        ("scales", TYPES.Float3Array, Vt.Vec3fArray, "scales"),
        ("extent", TYPES.Float3Array, Vt.Vec3fArray, "extent"),
    ):
        author_attribute(spec, name, value_type, instances.map(attrgetter(field)), array.FromNumpy)
    # Readers from before USD 24.03 know only these, which are good to a thousandth.
    halves = instances.map(lambda made: made.orientations.astype("f2"))
    author_attribute(spec, "orientations", TYPES.QuathArray, halves, Vt.QuathArray.FromNumpy)
    if any((point_set.colors != WHITE).any() for point_set in point_sets.values):
        author_colors(spec, point_sets.map(lambda point_set: point_set.colors), "vertex")
    author_primvars(spec, point_sets.map(lambda point_set: point_set.attributes))

    scope = Sdf.PrimSpec(spec, "Prototypes", Sdf.SpecifierDef, "Scope")
    paths, reasons = [], []
    for number, shape in prototypes.values():
        prototype = Sdf.PrimSpec(scope, f"Shape_{number}", Sdf.SpecifierDef, "Xform")
        gprim = Sdf.PrimSpec(prototype, "Shape", Sdf.SpecifierDef)
        transform, why = author_shape(gprim, TimeSamples(shape))
        author_transforms(gprim, {schema.SHAPE_OP: transform})
        paths.append(prototype.path)
        reasons.append(why)
    Sdf.RelationshipSpec(spec, "prototypes", custom=False).targetPathList.explicitItems = paths
    return list(dict.fromkeys(filter(None, reasons)))


def _instances(shapes: Shapes, prototypes: dict[bytes, tuple[int, LocalShape]]) -> InstanceArrays:
    """Adds the prototypes that are new."""
    codes, extents = shapes.codes, shapes.extents.astype(float)
    is_unbounded = where_kind(codes, lambda kind: not kind.is_bounded)
    is_round = where_kind(codes, lambda kind: kind.is_round)
    has_balls = where_kind(codes, lambda kind: kind.has_balls)
    extents[is_unbounded, 2] = unbounded_half_lengths(extents[is_unbounded])
    sizes = extents.copy()  # what each instance scales its prototype by
    sizes[is_round, :2] = extents[is_round, :2].max(axis=1, keepdims=True)
    sizes[has_balls] = extents[has_balls].max(axis=1, keepdims=True)
    sizes[sizes == 0] = 1.0
    unit = extents / sizes

    rotation, scale, is_exact = decomposed(shapes.axes)
    rotation[~is_exact], scales = np.eye(3), np.where(is_exact[:, None], np.abs(scale) * sizes, 1.0)
    shear = np.where(is_exact[:, None, None], 0.0, shapes.axes * sizes[:, None]).reshape(-1, 9)
    columns = [codes, shapes.caps, np.ceil(unit / PROPORTION_STEP - 0.25) + 0.0]
    keys = np.column_stack(columns if is_exact.all() else [*columns, shear])
    rows = keys.view(f"V{keys.shape[1] * keys.itemsize}").ravel()
    distinct, firsts, proto_indices = np.unique(rows, return_index=True, return_inverse=True)
    require_within_limit(len(prototypes) + len(distinct), MAX_PRIMS, "prototypes")
    numbers = np.empty(len(distinct), np.int32)
    for place, (key, row) in enumerate(zip(distinct.tolist(), firsts.tolist(), strict=True)):
        transform = IDENTITY
        if not is_exact[row]:
            transform = IDENTITY.copy()
            transform[:3, :3] = shear[row].reshape(3, 3)
        shape = LocalShape(
            int(codes[row]), tuple(unit[row].tolist()), bool(shapes.caps[row]), transform
        )
        numbers[place] = prototypes.setdefault(key, (len(prototypes), shape))[0]

    low, high = (corners.T for corners in records.bounds(shapes))
    # An unbounded shape counts as the box about its mesh.
    reach = np.einsum("nij,nj->ni", np.abs(shapes.axes[is_unbounded]), extents[is_unbounded])
    center = shapes.center[is_unbounded]
    low[is_unbounded], high[is_unbounded] = center - reach, center + reach
    return InstanceArrays(
        numbers[proto_indices],
        np.ascontiguousarray(shapes.center, "f4"),
        np.roll(quaternions(rotation), -1, axis=1).astype("f4"),
        scales.astype("f4"),
        extent_of(np.concatenate([low, high])),
    )
