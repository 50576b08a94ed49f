"""A triangle in world space. Rays cannot slip between triangles that share corners.

Each corner is projected along the ray by itself, so two triangles get the same number, but for
its sign, for the edge that they share (after Woop, Benthin and Wald).
"""

from .crossing import Crossing
from .precision import FAR
from .span import quotient
from .vector import Vec3, cross_product, dot_product, subtract

# A record's code for a triangle: the last below OPEN_ENDS. The kinds of shape have those before it.
TRIANGLE = 7

# The faces of a crossing. Of the triangles that meet a ray on one edge or corner, all but one
# call it borrowed, so that it can be counted once.
OWNED = 0
BORROWED = 1


def along_ray(corner: Vec3, origin: Vec3, direction: Vec3) -> Vec3:
    """The corner in a right-handed basis whose Z is the ray."""
    is_steep = abs(direction.z) > abs(direction.x)
    across = (
        Vec3(0.0, -direction.z, direction.y) if is_steep else Vec3(-direction.y, direction.x, 0.0)
    )
    offset = subtract(corner, origin)
    return Vec3(
        dot_product(offset, across),
        dot_product(offset, cross_product(direction, across)),
        dot_product(offset, direction),
    )


def edge_side(a: Vec3, b: Vec3) -> float:
    """Positive if the ray passes to the left of the edge from `a` to `b`."""
    left = a.x * b.y
    right = a.y * b.x
    # Comparing, and not subtracting, leaves a GPU nothing to fuse into a lopsided multiply-add.
    return (1.0 if left > right else 0.0) - (1.0 if left < right else 0.0)


def nudged_side(side: float, a: Vec3, b: Vec3) -> float:
    """A ray on the edge is taken to be a hair along X from it, and far less along Y."""
    nudged = b.x - a.x if a.y == b.y else a.y - b.y
    return nudged if side == 0.0 else side


def triangle_crossing(
    first: Vec3,
    second: Vec3,
    third: Vec3,
    normal: Vec3,
    origin: Vec3,
    direction: Vec3,
    start: float,
) -> Crossing:
    """For a unit direction. The corners run anticlockwise about the normal."""
    a = along_ray(first, origin, direction)
    b = along_ray(second, origin, direction)
    c = along_ray(third, origin, direction)
    u = edge_side(b, c)
    v = edge_side(c, a)
    w = edge_side(a, b)
    turn = u + v + w
    is_within = turn != 0.0 and abs(turn) == abs(u) + abs(v) + abs(w)
    least = min(
        turn * nudged_side(u, b, c), min(turn * nudged_side(v, c, a), turn * nudged_side(w, a, b))
    )
    height = dot_product(subtract(first, origin), normal)
    to_plane = quotient(height, dot_product(direction, normal))
    # A ray that nearly lies in the plane must still meet it among the corners.
    t = max(min(a.z, min(b.z, c.z)), min(to_plane, max(a.z, max(b.z, c.z))))
    is_met = is_within and t >= start
    return Crossing(t if is_met else FAR, OWNED if least > 0.0 else BORROWED, is_met and turn > 0.0)
