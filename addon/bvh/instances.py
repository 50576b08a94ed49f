"""Takes a ray or a point into an instance's BVH. Runs compiled or not.

Only the AABBs are tested in the instance's own space. Unlike in Embree, a leaf's record is brought
out to world space, so every kernel and every error bound is as it is without instances.
"""

from math import sqrt
from typing import NamedTuple

from ..geometry.arrays import Float64Array
from ..geometry.limits import MAX_INDICES
from ..geometry.records import (
    RECORD_SIZE,
    SHORTEST_AXIS,
    affine_at,
    put_affine,
    put_vector,
    vector_at,
)
from ..kernels.vector import (
    Basis,
    Vec3,
    cross_product,
    dot_product,
    largest_part,
    length_of,
    normal_to_world,
    point_at,
    scaled,
    subtract,
    to_local,
    unit_or,
)
from .build import PADDING, WORLD_PADDING
from .traversal import LEAST_PART, init_coordinate, init_slab
from .workspace import (
    FIRST_INSTANCE,
    FIRST_RECORD,
    MAX_LEVELS,
    SPACE_SIZE,
    Tables,
    TraversalState,
)

# A row of `Tables.references` goes on with: the first reference of a group's members, how many
# indices an instance has, how far its bodies reach from its origin, and its BVH's origin.
MEMBERS, INDEX_COUNT, RADIUS, ORIGIN = range(FIRST_INSTANCE + 1, FIRST_INSTANCE + 5)
REFERENCE_SIZE = ORIGIN + 3
# In place of a reference's root.
UNBUILT, EMPTY = -1, 0

# A space starts as an instance's record does, but in world terms. It goes on with: the row in
# `Tables.records` of its BVH's first record, the outer BVH's floor, the inverse matrix's rows, how
# much their errors grow from shear, and whether the matrix has an inverse.
REFERENCE, FIRST_INDEX, RECORDS, OUTER_FLOOR, INVERSE = range(12, 17)
SKEW, IS_REGULAR = INVERSE + 9, INVERSE + 10

# Axes that span less of the volume that their lengths allow have no inverse worth the name.
LEAST_SPREAD = 1e-14
# With more padding than this, float32 would overflow. The axis then lets every AABB pass, by
# getting a padding that is wider than any but an unused place's.
MOST_PADDING, ALL_PASS = 1e12, 1e16


class LocalSpace(NamedTuple):
    inverse: Basis  # A row is zero for an axis that the matrix flattens.
    translation: Vec3
    bvh_origin: Vec3
    reach: float  # the size of the world coordinates in play
    skew: float
    first_index: int
    stop_index: int


def space_start(slot: int, level: int) -> int:
    return (MAX_LEVELS * slot + level - 1) * SPACE_SIZE


def first_record(tables: Tables, spaces: Float64Array, slot: int, level: int) -> int:
    if level == 0:
        return tables.top[FIRST_RECORD]  # type: ignore[no-any-return]
    return int(spaces[space_start(slot, level) + RECORDS])


def first_index(spaces: Float64Array, slot: int, level: int) -> int:
    return 0 if level == 0 else int(spaces[space_start(slot, level) + FIRST_INDEX])


def reference_start(spaces: Float64Array, slot: int, level: int) -> int:
    return REFERENCE_SIZE * int(spaces[space_start(slot, level) + REFERENCE])


def reference_of(tables: Tables, spaces: Float64Array, slot: int, level: int, row: int) -> int:
    """That of the instance in a row of the records, which a ray meets at this level."""
    own = int(tables.records[RECORD_SIZE * row + REFERENCE])
    if level == 0:
        return own
    return own + int(tables.references[reference_start(spaces, slot, level) + MEMBERS])


def open_space(tables: Tables, spaces: Float64Array, slot: int, level: int, row: int) -> None:
    """Fills in the space of the next level, for the instance in a row of the records."""
    start, reference = space_start(slot, level + 1), reference_of(tables, spaces, slot, level, row)
    linear, translation = affine_at(tables.records, RECORD_SIZE * row)
    if level > 0:
        outer, shift = affine_at(spaces, space_start(slot, level))
        linear, translation = _product(outer, linear), _moved(outer, shift, translation)
    put_affine(spaces, start, linear, translation)
    offset = tables.records[RECORD_SIZE * row + FIRST_INDEX]
    spaces[start + REFERENCE] = reference
    spaces[start + FIRST_INDEX] = first_index(spaces, slot, level) + offset
    spaces[start + RECORDS] = tables.references[REFERENCE_SIZE * reference + FIRST_RECORD]
    _put_inverse(spaces, start, linear)


def local_space(tables: Tables, spaces: Float64Array, slot: int, level: int) -> LocalSpace:
    if level == 0:
        identity = Basis(Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0))
        origin = vector_at(tables.origin, 0)
        return LocalSpace(identity, Vec3(0.0, 0.0, 0.0), origin, 0.0, 1.0, 0, MAX_INDICES)
    start, reference = space_start(slot, level), reference_start(spaces, slot, level)
    linear, translation = affine_at(spaces, start)
    stretch = max(_sum_of_sizes(linear[0]), _sum_of_sizes(linear[1]), _sum_of_sizes(linear[2]))
    first = first_index(spaces, slot, level)
    return LocalSpace(
        _inverse_at(spaces, start),
        translation,
        vector_at(tables.references, reference + ORIGIN),
        largest_part(translation) + stretch * tables.references[reference + RADIUS],
        spaces[start + SKEW],
        first,
        first + int(tables.references[reference + INDEX_COUNT]),
    )


def aim_ray(
    state: TraversalState, slot: int, space: LocalSpace, origin: Vec3, direction: Vec3
) -> None:
    """The direction is not made a unit again, so distances stay the world's."""
    for axis in range(3):
        value, padding, is_usable = _coordinate(space, axis, origin)
        part = dot_product(space.inverse[axis], direction) if is_usable else 0.0
        init_slab(state, slot, axis, value, part, padding)


def aim_point(state: TraversalState, slot: int, space: LocalSpace, point: Vec3) -> None:
    """Weighs the axes so that no distance to an AABB exceeds the world's (Gershgorin)."""
    rows = space.inverse
    x, y, z = unit_or(rows[0], rows[0]), unit_or(rows[1], rows[1]), unit_or(rows[2], rows[2])
    slant = abs(dot_product(x, y)) + abs(dot_product(x, z)) + abs(dot_product(y, z))
    share = (1.0 - PADDING) / sqrt(1.0 + slant)
    for axis in range(3):
        value, padding, is_usable = _coordinate(space, axis, point)
        weight = share / length_of(rows[axis]) if is_usable else 0.0
        init_coordinate(state, slot, axis, value, weight, padding)


def place_shape(
    records: Float64Array, row: int, spaces: Float64Array, start: int, placed: Float64Array, at: int
) -> None:
    """Writes a shape's record at `placed[at]`, out of the space at `spaces[start]`."""
    linear, translation = affine_at(spaces, start)
    basis, center = affine_at(records, RECORD_SIZE * row)
    inverse = _inverse_at(spaces, start)
    put_affine(placed, at, _product(basis, inverse), _moved(linear, translation, center))
    for number in range(12, RECORD_SIZE):
        placed[at + number] = records[RECORD_SIZE * row + number]


def place_triangle(
    records: Float64Array, row: int, spaces: Float64Array, start: int, placed: Float64Array, at: int
) -> None:
    """A vertex is placed alike for each of its triangles, so the mesh stays watertight.

    The numbers are those of `pack_triangles`, to the last bit.
    """
    linear, translation = affine_at(spaces, start)
    corners, zeros = affine_at(records, RECORD_SIZE * row)
    a, b = _moved(linear, translation, corners[0]), _moved(linear, translation, corners[1])
    c = _moved(linear, translation, corners[2])
    if spaces[start + SKEW] < 0.0:
        a, c = c, a
    put_affine(placed, at, Basis(a, b, c), zeros)
    normal = cross_product(subtract(b, a), subtract(c, a))
    length = length_of(normal)
    length = length if length > 0.0 else 1.0
    put_vector(placed, at + 12, Vec3(normal.x / length, normal.y / length, normal.z / length))
    placed[at + 15] = records[RECORD_SIZE * row + 15]


def _put_inverse(spaces: Float64Array, start: int, linear: Basis) -> None:
    """With one axis flattened, the other two still tell where on the flat a point is.

    The skew is negative for a mirror.
    """
    x, y, z = linear
    a, b, c = Vec3(x.x, y.x, z.x), Vec3(x.y, y.y, z.y), Vec3(x.z, y.z, z.z)
    has_a, has_b = largest_part(a) >= SHORTEST_AXIS, largest_part(b) >= SHORTEST_AXIS
    has_c = largest_part(c) >= SHORTEST_AXIS
    a = a if has_a else cross_product(b, c)
    b = b if has_b else cross_product(c, a)
    c = c if has_c else cross_product(a, b)
    volume = dot_product(a, cross_product(b, c))
    most = sqrt(dot_product(a, a) * dot_product(b, b) * dot_product(c, c))
    is_usable = abs(volume) > LEAST_SPREAD * most > 0.0
    per_volume = 1.0 / volume if is_usable else 0.0
    put_vector(spaces, start + INVERSE, scaled(cross_product(b, c), per_volume * has_a))
    put_vector(spaces, start + INVERSE + 3, scaled(cross_product(c, a), per_volume * has_b))
    put_vector(spaces, start + INVERSE + 6, scaled(cross_product(a, b), per_volume * has_c))
    spaces[start + SKEW] = most * per_volume
    spaces[start + IS_REGULAR] = 1.0 if is_usable and has_a and has_b and has_c else 0.0


def _coordinate(space: LocalSpace, axis: int, point: Vec3) -> tuple[float, float, bool]:
    """One coordinate of a point as the AABBs see it, its padding, and whether it can cull."""
    row = space.inverse[axis]
    value = dot_product(row, subtract(point, space.translation)) - space.bvh_origin[axis]
    share = WORLD_PADDING * abs(space.skew) * _sum_of_sizes(row) + 4.0 * LEAST_PART
    padding = PADDING * abs(value) + share * (largest_part(point) + space.reach)
    is_usable = largest_part(row) > 0.0 and padding < MOST_PADDING
    return value if is_usable else 0.0, padding if is_usable else ALL_PASS, is_usable


def _inverse_at(spaces: Float64Array, start: int) -> Basis:
    at = start + INVERSE
    return Basis(vector_at(spaces, at), vector_at(spaces, at + 3), vector_at(spaces, at + 6))


def _product(left: Basis, right: Basis) -> Basis:
    return Basis(
        normal_to_world(right, left.row_x),
        normal_to_world(right, left.row_y),
        normal_to_world(right, left.row_z),
    )


def _moved(linear: Basis, translation: Vec3, point: Vec3) -> Vec3:
    return point_at(to_local(linear, point), translation, 1.0)


def _sum_of_sizes(v: Vec3) -> float:
    return abs(v.x) + abs(v.y) + abs(v.z)
