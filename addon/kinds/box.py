"""A box about the origin, along the axes. Its extent is its half size."""

from ..kernels.crossing import Crossing
from ..kernels.distance.affine import closest_on_face
from ..kernels.distance.closed_form import (
    ClosestPoint,
    closer,
    closest_on_segment,
    no_closest_point,
    on_side,
)
from ..kernels.shape import PlacedShape
from ..kernels.span import LOW_X, LOW_Y, LOW_Z, Span, flat_normal, overlap, slab_span
from ..kernels.vector import (
    Basis,
    Vec3,
    largest_part,
    multiply,
    point_at,
    scaled,
    subtract,
    to_local,
)
from .kind import RECTANGLE, Kind


def box_span(half_size: Vec3, origin: Vec3, direction: Vec3) -> Span:
    along_x = slab_span(origin.x, direction.x, -half_size.x, half_size.x, LOW_X)
    along_y = slab_span(origin.y, direction.y, -half_size.y, half_size.y, LOW_Y)
    along_z = slab_span(origin.z, direction.z, -half_size.z, half_size.z, LOW_Z)
    return overlap(overlap(along_x, along_y), along_z)


def box_normal(extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    return flat_normal(hit.face)


def closest_on_box(half_size: Vec3, _caps: bool, point: Vec3) -> ClosestPoint:
    signs = Vec3(_sign(point.x), _sign(point.y), _sign(point.z))
    x, y, z = subtract(multiply(point, signs), half_size)
    most = max(x, y, z)
    if most > 0.0:
        offset = multiply(Vec3(max(x, 0.0), max(y, 0.0), max(z, 0.0)), signs)
        return ClosestPoint(offset, offset, False)
    other = Vec3(0.0, signs.y, 0.0) if y == most else Vec3(0.0, 0.0, signs.z)
    normal = Vec3(signs.x, 0.0, 0.0) if x == most else other
    return ClosestPoint(scaled(normal, most), normal, most < 0.0)


def closest_on_affine_box(shape: PlacedShape, axes: Basis, point: Vec3) -> ClosestPoint:
    """The best of the faces that the point is over, and of the twelve edges."""
    closest, extent = no_closest_point(), shape.extent
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        half_edge = scaled(axes[axis], extent[axis])
        for side in (-1.0, 1.0):
            on_face, foot = closest_on_face(shape, axes, point, axis, side)
            if abs(foot[u]) <= extent[u] and abs(foot[v]) <= extent[v]:
                closest = closer(on_face, closest)
            for other in (-1.0, 1.0):
                middle = point_at(scaled(axes[u], side * extent[u]), axes[v], other * extent[v])
                a, b = subtract(middle, half_edge), point_at(middle, half_edge, 1.0)
                on_edge = closest_on_segment(point, a, b, scaled(shape.basis[u], side))
                closest = closer(closest, on_edge)
    x, y, z = to_local(shape.basis, point)
    is_inside = max(abs(x) - extent.x, abs(y) - extent.y, abs(z) - extent.z) < 0
    return on_side(closest, is_inside, largest_part(point))


def _sign(value: float) -> float:
    return -1.0 if value < 0.0 else 1.0


BOX = Kind(
    code=4,
    name="BOX",
    label="Box",
    icon="MESH_CUBE",
    section=RECTANGLE,
    parameters=("size",),
    span=box_span,
    normal=box_normal,
    closest=closest_on_box,
    closest_affine=closest_on_affine_box,
)
