"""A sphere about the origin."""

from ..kernels.ball import ball_span
from ..kernels.crossing import Crossing
from ..kernels.distance.closed_form import ClosestPoint, closest_on_plane
from ..kernels.distance.ellipsoid import ellipsoid_normal, principal_axes
from ..kernels.shape import PlacedShape
from ..kernels.span import WALL, Span
from ..kernels.vector import Basis, Vec3, dot_product, length_of, scaled, to_local, unit_or
from .kind import BALL, Kind


def sphere_span(extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    return ball_span(origin, direction, extent.x, WALL)


def sphere_normal(extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    return point


def closest_on_sphere(extent: Vec3, _caps: bool, point: Vec3) -> ClosestPoint:
    normal = unit_or(point, Vec3(1.0, 0.0, 0.0))
    return closest_on_plane(point, scaled(normal, extent.x), normal)


def closest_on_affine_sphere(shape: PlacedShape, axes: Basis, point: Vec3) -> ClosestPoint:
    """The signed distance is the point's height over the ellipsoid's support plane there."""
    radius = shape.extent.x
    outward = ellipsoid_normal(principal_axes(axes), radius, point, False)
    normal = unit_or(outward, Vec3(1.0, 0.0, 0.0))
    height = dot_product(point, normal) - radius * length_of(to_local(axes, normal))
    return ClosestPoint(scaled(normal, height), normal, height < 0.0)


SPHERE = Kind(
    code=5,
    name="SPHERE",
    label="Sphere",
    icon="MESH_UVSPHERE",
    section=BALL,
    parameters=("radius",),
    span=sphere_span,
    normal=sphere_normal,
    closest=closest_on_sphere,
    closest_affine=closest_on_affine_sphere,
)
