"""From a point to the nearest point of one record's surface, where a formula gives it."""

from math import sqrt
from typing import NamedTuple

from ...queries.surface import Placed, local_point
from ..capsule import tangent_length
from ..precision import RESOLUTION
from ..shape import BOX, CAPSULE, INFINITE_CYLINDER, SPHERE
from ..vector import (
    Frame,
    Vec3,
    cross_product,
    dot_product,
    largest_part,
    lowered,
    normal_to_world,
    point_at,
    scaled,
    unit_or,
)

# Axes this nearly square and equal count as such. Blender's float32 rotations are no better.
# The nearest point found is still on the true surface, so the distance is off by its square.
SQUARE_ENOUGH = 1e-6


class Gap(NamedTuple):
    offset: Vec3  # from the surface to the point
    normal: Vec3  # outward, of any length
    is_behind: bool  # the point is on the inner side


def length_of(v: Vec3) -> float:
    return sqrt(dot_product(v, v))


def axes_of(frame: Frame) -> Frame:
    """The shape's X, Y and Z in world space."""
    x, y, z = frame
    per_volume = 1.0 / dot_product(x, cross_product(y, z))
    return Frame(
        scaled(cross_product(y, z), per_volume),
        scaled(cross_product(z, x), per_volume),
        scaled(cross_product(x, y), per_volume),
    )


def shorter(a: Gap, b: Gap) -> Gap:
    return b if dot_product(b.offset, b.offset) < dot_product(a.offset, a.offset) else a


def on_side(gap: Gap, is_inside: bool, size: float) -> Gap:
    """For a closed shape, whose nearest face may face away at an edge or where it has no depth."""
    is_turned = (gap.is_behind != is_inside) & (largest_part(gap.offset) > RESOLUTION * size)
    return Gap(gap.offset, scaled(gap.normal, -1.0 if is_turned else 1.0), is_inside)


def segment_gap(point: Vec3, a: Vec3, b: Vec3, outward: Vec3) -> Gap:
    """To a line from `a` to `b` on a face with this normal."""
    edge, from_a = point_at(b, a, -1.0), point_at(point, a, -1.0)
    square = dot_product(edge, edge)
    share = min(max(dot_product(from_a, edge) / square, 0.0), 1.0) if square > 0.0 else 0.0
    offset = point_at(from_a, edge, -share)
    is_behind = dot_product(offset, outward) < 0.0
    # So near the surface, the offset's direction is only roundings.
    is_on = largest_part(offset) <= RESOLUTION * max(largest_part(edge), largest_part(from_a))
    return Gap(offset, outward if is_on else scaled(offset, -1.0 if is_behind else 1.0), is_behind)


def plane_gap(point: Vec3, on_plane: Vec3, normal: Vec3) -> Gap:
    height = dot_product(point_at(point, on_plane, -1.0), normal)
    return Gap(scaled(normal, height), normal, height < 0.0)


def triangle_gap(point: Vec3, corners: Frame, normal: Vec3) -> Gap:
    """`normal` is of unit length, or zero if the triangle has no area."""
    a, b, c = corners
    inward = min(_inward(point, a, b, normal), _inward(point, b, c, normal))
    if min(inward, _inward(point, c, a, normal)) > 0.0:
        return plane_gap(point, a, normal)
    gap = shorter(segment_gap(point, a, b, normal), segment_gap(point, b, c, normal))
    return shorter(gap, segment_gap(point, c, a, normal))


def has_formula(shape: Placed) -> bool:
    """Whether the transform leaves a shape of the same kind."""
    x, y, z = shape.frame
    across, other, along = length_of(x), length_of(y), length_of(z)
    is_square = (
        (abs(dot_product(x, y)) <= SQUARE_ENOUGH * across * other)
        & (abs(dot_product(x, z)) <= SQUARE_ENOUGH * across * along)
        & (abs(dot_product(y, z)) <= SQUARE_ENOUGH * other * along)
    )
    is_round = (shape.kind == BOX) | (abs(across - other) <= SQUARE_ENOUGH * across)
    has_balls = (shape.kind == CAPSULE) | (shape.kind == SPHERE)
    return is_square & is_round & ((not has_balls) | (abs(across - along) <= SQUARE_ENOUGH * along))


def shape_gap(shape: Placed, point: Vec3) -> Gap:
    """For a shape that `has_formula`. It is solved in its own frame, scaled to world units."""
    frame, kind = shape.frame, shape.kind
    has_balls = (kind == CAPSULE) | (kind == SPHERE)
    x = 1.0 / length_of(frame.row_x)
    y = 1.0 / length_of(frame.row_y) if kind == BOX else x
    scale = Vec3(x, y, x if has_balls else 1.0 / length_of(frame.row_z))
    local, extent = _times(local_point(shape, point), scale), _times(shape.extent, scale)
    if kind == BOX:
        gap = _box_gap(local, extent)
    else:
        # A round shape is solved in the half plane through its axis and the point.
        sideways = unit_or(Vec3(local.x, local.y, 0.0), Vec3(1.0, 0.0, 0.0))
        flat = Vec3(dot_product(local, sideways), 0.0, local.z)
        if has_balls:
            gap = _capsule_gap(flat, extent)
        elif kind == INFINITE_CYLINDER:
            gap = plane_gap(flat, Vec3(extent.x, 0.0, 0.0), Vec3(1.0, 0.0, 0.0))
        else:
            gap = _cone_gap(flat, extent, shape.caps)
        gap = Gap(_turned(gap.offset, sideways), _turned(gap.normal, sideways), gap.is_behind)
    offset = Vec3(gap.offset.x / scale.x, gap.offset.y / scale.y, gap.offset.z / scale.z)
    normal = normal_to_world(frame, _times(gap.normal, scale))
    return Gap(normal_to_world(axes_of(frame), offset), normal, gap.is_behind)


def is_in_cone(from_axis: float, height: float, extent: Vec3) -> bool:
    radius, radius_top, half_length = extent
    reach = radius * (half_length - height) + radius_top * (half_length + height)
    return (abs(height) < half_length) & (2.0 * half_length * from_axis < reach)


def _box_gap(point: Vec3, half_size: Vec3) -> Gap:
    signs = Vec3(_sign(point.x), _sign(point.y), _sign(point.z))
    x, y, z = point_at(_times(point, signs), half_size, -1.0)
    most = max(x, y, z)
    if most > 0.0:
        offset = _times(Vec3(max(x, 0.0), max(y, 0.0), max(z, 0.0)), signs)
        return Gap(offset, offset, False)
    other = Vec3(0.0, signs.y, 0.0) if y == most else Vec3(0.0, 0.0, signs.z)
    normal = Vec3(signs.x, 0.0, 0.0) if x == most else other
    return Gap(scaled(normal, most), normal, most < 0.0)


def _capsule_gap(point: Vec3, extent: Vec3) -> Gap:
    radius, radius_top, half_length = extent
    tangent, taper = tangent_length(radius, radius_top, half_length), radius - radius_top
    wall = unit_or(Vec3(tangent, 0.0, taper), Vec3(1.0, 0.0, 0.0))
    along = wall.x * (point.z + half_length) - wall.z * point.x
    is_low = along <= 0.0 if tangent > 0.0 else taper > 0.0
    center = Vec3(0.0, 0.0, -half_length if is_low else half_length)
    is_on_wall = (along > 0.0) & (along < tangent)
    normal = wall if is_on_wall else unit_or(lowered(point, center.z), wall)
    return plane_gap(point, point_at(center, normal, radius if is_low else radius_top), normal)


def _cone_gap(point: Vec3, extent: Vec3, caps: bool) -> Gap:
    radius, radius_top, half_length = extent
    low, high = Vec3(radius, 0.0, -half_length), Vec3(radius_top, 0.0, half_length)
    outward = unit_or(Vec3(2.0 * half_length, 0.0, radius - radius_top), Vec3(1.0, 0.0, 0.0))
    gap = segment_gap(point, low, high, outward)
    if not caps:
        return gap
    gap = shorter(gap, segment_gap(point, Vec3(0.0, 0.0, low.z), low, Vec3(0.0, 0.0, -1.0)))
    gap = shorter(gap, segment_gap(point, Vec3(0.0, 0.0, high.z), high, Vec3(0.0, 0.0, 1.0)))
    return on_side(gap, is_in_cone(point.x, point.z, extent), largest_part(extent))


def _inward(point: Vec3, a: Vec3, b: Vec3, normal: Vec3) -> float:
    return dot_product(cross_product(point_at(b, a, -1.0), point_at(point, a, -1.0)), normal)


def _times(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


def _turned(flat: Vec3, sideways: Vec3) -> Vec3:
    return Vec3(flat.x * sideways.x, flat.x * sideways.y, flat.z)


def _sign(value: float) -> float:
    return -1.0 if value < 0.0 else 1.0
