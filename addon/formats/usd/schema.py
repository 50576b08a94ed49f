"""Shapes as the attributes of UsdGeom's prims, and back.

USD's tapered capsule gives the height and the end radii of its conical wall. The balls touch the
wall there, so they are larger than those radii and not centred on the ends.
"""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from ...geometry.arguments import Array
from ...kernels.shape import BOX, CAPSULE, CONE, CYLINDER, SPHERE
from ..scene_graph import IDENTITY, Form

SIZES = {
    "Capsule": ("radius", "height"),
    "Capsule_1": ("radiusBottom", "radiusTop", "height"),
    "Cylinder": ("radius", "height"),
    "Cylinder_1": ("radiusBottom", "radiusTop", "height"),
    "Cone": ("radius", "height"),
    "Cube": ("size",),
    "Sphere": ("radius",),
}
# Turns that take Z onto each value of `axis`.
AXIS_FRAMES = {"X": IDENTITY[[2, 0, 1, 3]], "Y": IDENTITY[[1, 2, 0, 3]], "Z": IDENTITY}

# An operation of this name comes last, and places the shape within its object.
SHAPE_OP = "xformOp:transform:shape"
# Where Blender's own exporter puts a name that a prim cannot have.
OBJECT_NAME = "userProperties:blender:object_name"
# On a mesh that left in place of a shape. The checksum tells whether its points are still ours.
KIND, CAPS, EXTENT, CHECKSUM = (
    f"analytic:{name}" for name in ["kind", "caps", "extent", "checksum"]
)
# Only on Blender's own meshes, whose points are in the space of the object.
FRAME = "analytic:frame"


class Prim(NamedTuple):
    sizes: tuple[float, ...]  # in the order of SIZES
    frame: Array
    low: tuple[float, ...]
    high: tuple[float, ...]


def prim_type(forms: Sequence[Form]) -> str:
    """The plainest type that holds every sample of a closed, finite shape."""
    code = forms[0].code
    if code == CAPSULE and any(form.extent[0] != form.extent[1] for form in forms):
        return "Capsule_1"
    if code == CONE and any(form.extent[1] for form in forms):
        return "Cylinder_1"
    names = {CAPSULE: "Capsule", CYLINDER: "Cylinder", CONE: "Cone", BOX: "Cube", SPHERE: "Sphere"}
    return names[code]


def as_prim(form: Form, type_name: str) -> Prim:
    bottom, top, half = form.extent
    frame, width = form.frame, max(bottom, top)
    below = above = half + (bottom if form.code in (CAPSULE, SPHERE) else 0.0)
    sizes: tuple[float, ...] = (bottom, 2 * half)
    match type_name:
        case "Cube" if bottom == top == half:
            sizes = (2 * half,)
        case "Cube":
            sizes, frame = (1.0,), frame * (2 * bottom, 2 * top, 2 * half, 1.0)
            width = below = above = 0.5
        case "Sphere":
            sizes = (bottom,)
        case "Cylinder_1":
            sizes = (bottom, top, 2 * half)
        case "Capsule_1" if abs(bottom - top) >= 2 * half:  # One ball holds the other.
            sizes, frame = (width, width, 0.0), _raised(frame, half if top > bottom else -half)
            below = above = width
        case "Capsule_1":
            sine = (bottom - top) / (2 * half)
            cosine, rise = sqrt(1 - sine * sine), sine * (bottom + top) / 2
            sizes = (bottom * cosine, top * cosine, 2 * half * cosine * cosine)
            frame, below, above = _raised(frame, rise), half + bottom + rise, half + top - rise
    return Prim(sizes, frame, (-width, -width, -below), (width, width, above))


def as_form(type_name: str, sizes: Sequence[float], frame: Array) -> Form:
    """`frame` already turns Z onto the prim's axis."""
    first, half = sizes[0], sizes[-1] / 2
    match type_name:
        case "Cube" if frame is IDENTITY:
            return Form(BOX, (half, half, half))
        case "Cube":
            scale = np.linalg.norm(frame[:3, :3], axis=0)
            frame = frame / (*np.where(scale == 0, 1.0, scale), 1.0) + np.diag([*(scale == 0), 0])
            return Form(BOX, tuple((scale * half).tolist()), frame=frame)
        case "Sphere":
            return Form(SPHERE, (first, first, 0.0), frame=frame)
        case "Cone":
            return Form(CONE, (first, 0.0, half), frame=frame)
        case "Cylinder":
            return Form(CYLINDER, (first, first, half), frame=frame)
        case "Cylinder_1":
            return Form(CYLINDER if first == sizes[1] else CONE, (*sizes[:2], half), frame=frame)
        case "Capsule":
            return Form(CAPSULE, (first, first, half), frame=frame)
    slope = (first - sizes[1]) / (2 * half) if half else 0.0
    secant = hypot(1.0, slope)
    extent = (first * secant, sizes[1] * secant, half * secant * secant)
    frame = _raised(frame, -slope * (first + sizes[1]) / 2)
    # What is left of our own offset after this one is rounding.
    frame[:3, 3] *= np.abs(frame[:3, 3]) > 1e-9 * max(extent)
    return Form(CAPSULE, extent, frame=frame)


def checksum(points: Any) -> int:
    return crc32(np.asarray(points, "<f4").tobytes())


def _raised(frame: Array, rise: float) -> Array:
    raised = frame.copy()
    raised[:, 3] += rise * frame[:, 2]
    return raised
