"""The nearest point of a shape that is stretched or sheared out of its kind.

No search here can stop at a false minimum: every place where the distance is level is found as
the root of a polynomial, and the best is taken. Points are measured from the shape's centre.
"""

from math import inf, sqrt

from ...queries.surface import Placed
from ..capsule import tangent_length
from ..precision import EPSILON, FAR
from ..shape import BOX, CAPSULE, INFINITE_CYLINDER, SPHERE
from ..vector import (
    Frame,
    Vec3,
    cross_product,
    dot_product,
    largest_part,
    normal_to_world,
    point_at,
    scaled,
    to_local,
    unit_or,
)
from .closed_form import (
    Gap,
    axes_of,
    is_in_cone,
    length_of,
    on_side,
    plane_gap,
    segment_gap,
    shorter,
)
from .ellipsoid import ellipsoid_normal, principal_axes
from .quartic import AngleQuadratic, cos_and_sin, half_turn_roots


def skewed_gap(shape: Placed, point: Vec3) -> Gap:
    point, axes = point_at(point, shape.center, -1.0), axes_of(shape.frame)
    if shape.kind in (CAPSULE, SPHERE):
        return _capsule_gap(shape, axes, point)
    local, extent = to_local(shape.frame, point), shape.extent
    from_axis = sqrt(local.x * local.x + local.y * local.y)
    if shape.kind == BOX:
        gap = _box_gap(shape, axes, point)
        is_inside = (
            max(abs(local.x) - extent.x, abs(local.y) - extent.y, abs(local.z) - extent.z) < 0
        )
    else:
        is_inside = is_in_cone(from_axis, local.z, extent)
        if shape.kind == INFINITE_CYLINDER:
            # Seen along its axis it is an ellipse: a wall of no length, with the point beside it.
            along, is_inside = unit_or(axes.row_z, axes.row_z), from_axis < extent.x
            point, extent = _across(point, along), Vec3(extent.x, extent.x, 0.0)
            axes = Frame(_across(axes.row_x, along), _across(axes.row_y, along), axes.row_z)
        gap = _wall_gap(shape.frame, axes, extent, point)
        if not shape.caps:
            return gap
        if shape.kind != INFINITE_CYLINDER:
            gap = _nearer_face(gap, shape, axes, point, 2, -1.0)
            gap = _nearer_face(gap, shape, axes, point, 2, 1.0)
    return on_side(gap, is_inside, largest_part(point))


def _across(v: Vec3, along: Vec3) -> Vec3:
    return point_at(v, along, -dot_product(v, along))


def _no_gap() -> Gap:
    return Gap(Vec3(FAR, 0.0, 0.0), Vec3(1.0, 0.0, 0.0), False)


def _nearer_face(gap: Gap, shape: Placed, axes: Frame, point: Vec3, axis: int, side: float) -> Gap:
    """The gap to a cap or a box's face, if the point is over it and it is the shorter."""
    extent, outward = shape.extent, scaled(shape.frame[axis], side)
    face = plane_gap(point, scaled(axes[axis], side * extent[axis]), unit_or(outward, outward))
    foot = to_local(shape.frame, point_at(point, face.offset, -1.0))
    radius = extent.x if side < 0.0 else extent.y
    is_over = foot.x * foot.x + foot.y * foot.y <= radius * radius
    if shape.kind == BOX:
        u, v = (axis + 1) % 3, (axis + 2) % 3
        is_over = abs(foot[u]) <= extent[u] and abs(foot[v]) <= extent[v]
    return shorter(face, gap) if is_over else gap


def _box_gap(shape: Placed, axes: Frame, point: Vec3) -> Gap:
    gap, extent = _no_gap(), shape.extent
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        half_edge = scaled(axes[axis], extent[axis])
        for side in (-1.0, 1.0):
            gap = _nearer_face(gap, shape, axes, point, axis, side)
            for other in (-1.0, 1.0):
                middle = point_at(scaled(axes[u], side * extent[u]), axes[v], other * extent[v])
                a, b = point_at(middle, half_edge, -1.0), point_at(middle, half_edge, 1.0)
                gap = shorter(gap, segment_gap(point, a, b, scaled(shape.frame[u], side)))
    return gap


def _wall_gap(frame: Frame, axes: Frame, extent: Vec3, point: Vec3) -> Gap:
    """A wall is made of straight lines. The nearest is level with the point, or ends nearest it."""
    radius, radius_top, half_length = extent
    taper, gap = radius - radius_top, _no_gap()
    # A ring is tilted by a rounding, which tells which of its lines is under the point.
    height = max(2.0 * half_length, EPSILON * abs(taper))
    slant = unit_or(Vec3(height, 0.0, taper), Vec3(1.0, 0.0, 0.0))
    low, high = scaled(axes.row_z, -half_length), scaled(axes.row_z, half_length)
    for form in (
        _level_planes(frame, point_at(point, low, -1.0), slant, slant.x * radius),
        _level_on_rim(axes, point_at(point, low, -1.0), radius),
        _level_on_rim(axes, point_at(point, high, -1.0), radius_top),
    ):
        for side in (-1.0, 1.0):
            for root in half_turn_roots(form, side):
                cos, sin = cos_and_sin(root, side)
                spoke = normal_to_world(axes, Vec3(cos, sin, 0.0))
                a, b = point_at(low, spoke, radius), point_at(high, spoke, radius_top)
                gap = shorter(gap, segment_gap(point, a, b, _wall_normal(frame, slant, cos, sin)))
    return gap


def _capsule_gap(shape: Placed, axes: Frame, point: Vec3) -> Gap:
    """A convex shape's signed distance is the point's greatest height over a touching plane."""
    radius, radius_top, half_length = shape.extent
    best, principal = (-inf, Vec3(1.0, 0.0, 0.0)), principal_axes(axes)
    from_low = point_at(point, axes.row_z, half_length)
    from_high = point_at(point, axes.row_z, -half_length)
    # The nearest point of a ball may be hidden in the capsule, and that across from it bare.
    for attempt in range(1 if shape.kind == SPHERE else 4):
        offset, ball = (from_low, radius) if attempt % 2 == 0 else (from_high, radius_top)
        normal = ellipsoid_normal(principal, ball, offset, attempt >= 2)
        best = _higher(best, shape.extent, axes, point, normal)
    tangent = tangent_length(radius, radius_top, half_length)
    if tangent > 0.0:
        slant = scaled(Vec3(tangent, 0.0, radius - radius_top), 0.5 / half_length)
        form = _level_planes(shape.frame, from_low, slant, radius)
        for side in (-1.0, 1.0):
            for root in half_turn_roots(form, side):
                cos, sin = cos_and_sin(root, side)
                normal = _wall_normal(shape.frame, slant, cos, sin)
                best = _higher(best, shape.extent, axes, point, normal)
    height, normal = best
    return Gap(scaled(normal, height), normal, height < 0.0)


def _higher(
    best: tuple[float, Vec3], extent: Vec3, axes: Frame, point: Vec3, normal: Vec3
) -> tuple[float, Vec3]:
    """The point's height over the capsule along a normal, and that normal, if it beats `best`."""
    normal = unit_or(normal, Vec3(1.0, 0.0, 0.0))
    local = to_local(axes, normal)
    stretch, rise = length_of(local), extent.z * local.z
    height = dot_product(point, normal) - max(extent.x * stretch - rise, extent.y * stretch + rise)
    return (height, normal) if height > best[0] else best


def _wall_normal(frame: Frame, slant: Vec3, cos: float, sin: float) -> Vec3:
    return normal_to_world(frame, Vec3(slant.x * cos, slant.x * sin, slant.z))


def _level_on_rim(axes: Frame, point: Vec3, radius: float) -> AngleQuadratic:
    """Zero where the rim is square to the line from the point: (point - rim) . rim' = 0."""
    x, y = axes.row_x, axes.row_y
    shear, stretch = radius * dot_product(x, y), radius * (dot_product(x, x) - dot_product(y, y))
    return AngleQuadratic(
        -shear, stretch, shear, dot_product(point, y), -dot_product(point, x), 0.0
    )


def _level_planes(frame: Frame, point: Vec3, slant: Vec3, reach: float) -> AngleQuadratic:
    """Zero where the point's height over the planes that touch a wall is level.

    With w = (cos, sin, 1) the height is l . w / sqrt(w G w), and that is where
    (cos, sin, -1) . (l x G w) = 0. In the shape's frame, the planes are `reach` from the origin.
    """
    normals = Frame(
        scaled(frame.row_x, slant.x), scaled(frame.row_y, slant.x), scaled(frame.row_z, slant.z)
    )
    x, y, z = to_local(normals, point)
    heights = Vec3(x, y, z - reach)
    cos = cross_product(heights, to_local(normals, normals.row_x))
    sin = cross_product(heights, to_local(normals, normals.row_y))
    one = cross_product(heights, to_local(normals, normals.row_z))
    return AngleQuadratic(cos.x, cos.y + sin.x, sin.y, one.x - cos.z, one.y - sin.z, -one.z)
