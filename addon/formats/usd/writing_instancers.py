"""Writes crowds as point instancers.

An instance is a scaled and turned prototype. So boxes share one, and so do spheres and cylinders,
but capsules and cones need one for each proportion, and a sheared shape needs its own.
"""

from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Vt

from ...geometry import records
from ...geometry.arguments import Array, require_within_limit
from ...geometry.shapes import ColoredShapes, Shapes
from ...geometry.transforms import decomposed, quaternions
from ...kernels.shape import BOX, CAPSULE, INFINITE_CYLINDER, SPHERE
from ..animation import Track
from ..scene_graph import IDENTITY, WHITE, Form
from . import schema
from .specs import TYPES, bounds_of, put, put_colors, put_shape, put_transforms

MOST_PRIMS = 1_000_000
# Proportions that agree to this share of the largest size are one, as float32 blurs them as much.
PROPORTION_STEP = 2.0**-21


class Instances(NamedTuple):
    choices: Array
    positions: Array
    orientations: Array  # X, Y, Z, W
    scales: Array
    bounds: Array


def put_instancer(spec: Any, crowds: Track[ColoredShapes]) -> list[str]:
    """Makes a prim a point instancer. Returns why some of its prototypes are meshes."""
    spec.typeName = "PointInstancer"
    prototypes: dict[bytes, tuple[int, Form]] = {}
    instances = crowds.map(lambda crowd: _instances(crowd.shapes, prototypes))
    for name, kind, array, field in (
        ("protoIndices", TYPES.IntArray, Vt.IntArray, 0),
        ("positions", TYPES.Point3fArray, Vt.Vec3fArray, 1),
        ("orientationsf", TYPES.QuatfArray, Vt.QuatfArray, 2),
        ("scales", TYPES.Float3Array, Vt.Vec3fArray, 3),
        ("extent", TYPES.Float3Array, Vt.Vec3fArray, 4),
    ):
        put(spec, name, kind, instances.map(lambda made, i=field: made[i]), array.FromNumpy)  # type: ignore[misc]
    # Readers from before USD 24.03 know only these, which are good to a thousandth.
    halves = instances.map(lambda made: made.orientations.astype("f2"))
    put(spec, "orientations", TYPES.QuathArray, halves, Vt.QuathArray.FromNumpy)
    if any((crowd.colors != WHITE).any() for crowd in crowds.values):
        put_colors(spec, crowds.map(lambda crowd: crowd.colors), "vertex")

    scope = Sdf.PrimSpec(spec, "Prototypes", Sdf.SpecifierDef, "Scope")
    paths, reasons = [], []
    for number, form in prototypes.values():
        prototype = Sdf.PrimSpec(scope, f"Shape_{number}", Sdf.SpecifierDef, "Xform")
        shape = Sdf.PrimSpec(prototype, "Shape", Sdf.SpecifierDef)
        frame, why = put_shape(shape, Track(form))
        put_transforms(shape, {schema.SHAPE_OP: frame})
        paths.append(prototype.path)
        reasons.append(why)
    Sdf.RelationshipSpec(spec, "prototypes", custom=False).targetPathList.explicitItems = paths
    return list(dict.fromkeys(filter(None, reasons)))


def _instances(shapes: Shapes, prototypes: dict[bytes, tuple[int, Form]]) -> Instances:
    """Adds the prototypes that are new."""
    codes, extents = shapes.codes, shapes.extents.astype(float)
    is_endless = codes == INFINITE_CYLINDER
    extents[:, 2] = np.where(is_endless & (extents[:, 2] == 0), 2 * extents[:, 0], extents[:, 2])
    sizes = extents.copy()  # what each instance scales its prototype by
    sizes[codes != BOX, :2] = extents[codes != BOX, :2].max(axis=1, keepdims=True)
    has_balls = np.isin(codes, (CAPSULE, SPHERE))
    sizes[has_balls] = extents[has_balls].max(axis=1, keepdims=True)
    sizes[sizes == 0] = 1.0
    unit = extents / sizes

    rotation, scale, is_exact = decomposed(shapes.axes)
    rotation[~is_exact], scales = np.eye(3), np.where(is_exact[:, None], np.abs(scale) * sizes, 1.0)
    shear = np.where(is_exact[:, None, None], 0.0, shapes.axes * sizes[:, None]).reshape(-1, 9)
    columns = [codes, shapes.caps, np.ceil(unit / PROPORTION_STEP - 0.25) + 0.0]
    keys = np.column_stack(columns if is_exact.all() else [*columns, shear])
    rows = keys.view(f"V{keys.shape[1] * keys.itemsize}").ravel()
    distinct, firsts, choices = np.unique(rows, return_index=True, return_inverse=True)
    require_within_limit(len(prototypes) + len(distinct), MOST_PRIMS, "prototypes")
    numbers = np.empty(len(distinct), np.int32)
    for place, (key, row) in enumerate(zip(distinct.tolist(), firsts.tolist(), strict=True)):
        frame = IDENTITY
        if not is_exact[row]:
            frame = IDENTITY.copy()
            frame[:3, :3] = shear[row].reshape(3, 3)
        form = Form(int(codes[row]), tuple(unit[row].tolist()), bool(shapes.caps[row]), frame)
        numbers[place] = prototypes.setdefault(key, (len(prototypes), form))[0]

    finite = Shapes(np.where(is_endless, BOX, codes), extents, *shapes.columns()[2:])
    return Instances(
        numbers[choices],
        np.ascontiguousarray(shapes.center, "f4"),
        np.roll(quaternions(rotation), -1, axis=1).astype("f4"),
        scales.astype("f4"),
        bounds_of(np.concatenate(records.bounds(finite), axis=1).T),
    )
