"""Culls a shape that a packet frustum misses though it hits its AABB. Runs compiled or not."""

from math import sqrt
from typing import NamedTuple

from ..kernels.shape import PlacedShape, local_point
from ..kernels.vector import Vec3, dot_product, to_local
from ..kinds.table import BOUNDED_CODES, ROUND_CODES

# A share of every length in play: far more than the errors of this test, and of the kernels.
SLACK = 1e-6


class BoundingCone(NamedTuple):
    """At parameter t, each ray of a packet is within radius + t * spread of this one."""

    origin: Vec3
    direction: Vec3
    radius: float
    spread: float


def misses_shape(shape: PlacedShape, cone: BoundingCone, radius: float) -> bool:
    """Whether a tube of this radius about the cone's axis misses the shape's bounding capsule."""
    if shape.kind not in BOUNDED_CODES:
        return False
    x, y, z = shape.basis
    # No length grows by more than this in the shape's local space (Gershgorin).
    longest = max(dot_product(x, x), dot_product(y, y), dot_product(z, z))
    stretch = sqrt(
        longest + abs(dot_product(x, y)) + abs(dot_product(x, z)) + abs(dot_product(y, z))
    )
    a, b, half_length = shape.extent
    width = max(a, b) if shape.kind in ROUND_CODES else sqrt(a * a + b * b)
    reach = width + stretch * radius + SLACK * (width + half_length)

    # Seen along the cone, the capsule's axis is a short line and the cone's is a point.
    origin, heading = local_point(shape, cone.origin), to_local(shape.basis, cone.direction)
    sideways, square = heading.x * heading.x + heading.y * heading.y, dot_product(heading, heading)
    if sideways <= SLACK * square:
        return False
    across = origin.x * heading.y - origin.y * heading.x
    along = origin.z * sideways - heading.z * (origin.x * heading.x + origin.y * heading.y)
    past_end = max(abs(along) - half_length * sideways, 0.0)
    return across * across + past_end * past_end / square > reach * reach * sideways
