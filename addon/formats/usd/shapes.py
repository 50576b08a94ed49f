"""Each kind of shape as a UsdGeom gprim, and back. A new kind needs a row in `USD_KINDS`."""

from collections.abc import Callable, Sequence
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np

from ...kinds.box import BOX
from ...kinds.capsule import CAPSULE
from ...kinds.cone import CONE
from ...kinds.cylinder import CYLINDER
from ...kinds.infinite_cylinder import INFINITE_CYLINDER
from ...kinds.sphere import SPHERE
from ..fallback import UNBOUNDED
from ..scene_graph import IDENTITY, LocalShape, Matrix4

Sizes = Sequence[float]


class Gprim(NamedTuple):
    """The values of a gprim's attributes at one time."""

    sizes: Sizes  # in the order of its type's `size_names`
    transform: Matrix4  # to its node's space
    extent: tuple[Sizes, Sizes]  # USD's word for the AABB in its own space


class GprimType(NamedTuple):
    name: str
    size_names: tuple[str, ...]
    write: Callable[[LocalShape], Gprim]
    read: Callable[[Sizes, Matrix4], LocalShape]  # The matrix already takes Z to the `axis`.
    holds: Callable[[LocalShape], bool] = lambda _shape: True


class UsdKind(NamedTuple):
    types: tuple[GprimType, ...] = ()  # the plainest first
    why_mesh: str = ""  # if it has none
    can_be_flat: bool = True


def _write_capsule(shape: LocalShape) -> Gprim:
    radius, _, half = shape.extent
    return Gprim((radius, 2 * half), shape.transform, _extent(radius, half + radius, half + radius))


def _read_capsule(sizes: Sizes, transform: Matrix4) -> LocalShape:
    return LocalShape(CAPSULE.code, (sizes[0], sizes[0], sizes[1] / 2), transform=transform)


def _write_tapered_capsule(shape: LocalShape) -> Gprim:
    """USD gives the height and the end radii of the conical wall.

    The balls touch the wall there, so they are larger than those radii and not centred on the ends.
    """
    bottom, top, half = shape.extent
    width = max(bottom, top)
    if abs(bottom - top) >= 2 * half:  # One ball holds the other.
        transform = _raised(shape.transform, half if top > bottom else -half)
        return Gprim((width, width, 0.0), transform, _extent(width, width, width))
    sine = (bottom - top) / (2 * half)
    cosine, rise = sqrt(1 - sine * sine), sine * (bottom + top) / 2
    sizes = (bottom * cosine, top * cosine, 2 * half * cosine * cosine)
    extent = _extent(width, half + bottom + rise, half + top - rise)
    return Gprim(sizes, _raised(shape.transform, rise), extent)


def _read_tapered_capsule(sizes: Sizes, transform: Matrix4) -> LocalShape:
    bottom, top, half = sizes[0], sizes[1], sizes[2] / 2
    slope = (bottom - top) / (2 * half) if half else 0.0
    secant = hypot(1.0, slope)
    extent = (bottom * secant, top * secant, half * secant * secant)
    transform = _raised(transform, -slope * (bottom + top) / 2)
    # What is left of our own offset after this one is rounding.
    transform[:3, 3] *= np.abs(transform[:3, 3]) > 1e-9 * max(extent)
    return LocalShape(CAPSULE.code, extent, transform=transform)


def _write_radius_and_height(shape: LocalShape) -> Gprim:
    radius, _, half = shape.extent
    return Gprim((radius, 2 * half), shape.transform, _extent(radius, half, half))


def _read_cylinder(sizes: Sizes, transform: Matrix4) -> LocalShape:
    return LocalShape(CYLINDER.code, (sizes[0], sizes[0], sizes[1] / 2), transform=transform)


def _read_cone(sizes: Sizes, transform: Matrix4) -> LocalShape:
    return LocalShape(CONE.code, (sizes[0], 0.0, sizes[1] / 2), transform=transform)


def _write_tapered_cylinder(shape: LocalShape) -> Gprim:
    bottom, top, half = shape.extent
    return Gprim((bottom, top, 2 * half), shape.transform, _extent(max(bottom, top), half, half))


def _read_tapered_cylinder(sizes: Sizes, transform: Matrix4) -> LocalShape:
    bottom, top, height = sizes
    kind = CYLINDER if bottom == top else CONE
    return LocalShape(kind.code, (bottom, top, height / 2), transform=transform)


def _write_cube(shape: LocalShape) -> Gprim:
    x, y, z = shape.extent
    if x == y == z:
        return Gprim((2 * z,), shape.transform, _extent(z, z, z))
    return Gprim((1.0,), shape.transform * (2 * x, 2 * y, 2 * z, 1.0), _extent(0.5, 0.5, 0.5))


def _read_cube(sizes: Sizes, transform: Matrix4) -> LocalShape:
    half = sizes[0] / 2
    if transform is IDENTITY:
        return LocalShape(BOX.code, (half, half, half))
    scale = np.linalg.norm(transform[:3, :3], axis=0)
    transform = transform / (*np.where(scale == 0, 1.0, scale), 1.0) + np.diag([*(scale == 0), 0])
    return LocalShape(BOX.code, tuple((scale * half).tolist()), transform=transform)


def _write_sphere(shape: LocalShape) -> Gprim:
    radius = shape.extent[0]
    return Gprim((radius,), shape.transform, _extent(radius, radius, radius))


def _read_sphere(sizes: Sizes, transform: Matrix4) -> LocalShape:
    return LocalShape(SPHERE.code, (sizes[0], sizes[0], 0.0), transform=transform)


def _is_untapered(shape: LocalShape) -> bool:
    return shape.extent[0] == shape.extent[1]


def _has_apex(shape: LocalShape) -> bool:
    return shape.extent[1] == 0


def _extent(width: float, below: float, above: float) -> tuple[Sizes, Sizes]:
    return (-width, -width, -below), (width, width, above)


def _raised(transform: Matrix4, rise: float) -> Matrix4:
    raised = transform.copy()
    raised[:, 3] += rise * transform[:, 2]
    return raised


_ONE_RADIUS, _TWO_RADII = ("radius", "height"), ("radiusBottom", "radiusTop", "height")
_CAPSULES = (
    GprimType("Capsule", _ONE_RADIUS, _write_capsule, _read_capsule, _is_untapered),
    GprimType("Capsule_1", _TWO_RADII, _write_tapered_capsule, _read_tapered_capsule),
)
_CYLINDERS = (GprimType("Cylinder", _ONE_RADIUS, _write_radius_and_height, _read_cylinder),)
_CONES = (
    GprimType("Cone", _ONE_RADIUS, _write_radius_and_height, _read_cone, _has_apex),
    GprimType("Cylinder_1", _TWO_RADII, _write_tapered_cylinder, _read_tapered_cylinder),
)
_CUBES = (GprimType("Cube", ("size",), _write_cube, _read_cube),)
_SPHERES = (GprimType("Sphere", ("radius",), _write_sphere, _read_sphere),)

USD_KINDS = {
    CAPSULE: UsdKind(_CAPSULES),
    CYLINDER: UsdKind(_CYLINDERS),
    INFINITE_CYLINDER: UsdKind(why_mesh=UNBOUNDED),
    CONE: UsdKind(_CONES),
    BOX: UsdKind(_CUBES, can_be_flat=False),  # It would be a Cube under a singular matrix.
    SPHERE: UsdKind(_SPHERES),
}
# By its name, each type and the kind that holds every shape that it can be.
GPRIM_TYPES = {type_.name: (type_, kind) for kind, row in USD_KINDS.items() for type_ in row.types}


def plainest_type(shapes: Sequence[LocalShape]) -> GprimType:
    """The first type that holds every sample of a closed shape, whose kind must have some."""
    return next(type_ for type_ in USD_KINDS[shapes[0].kind].types if all(map(type_.holds, shapes)))
