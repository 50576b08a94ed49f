"""A box about the origin, along the axes."""

from .span import HIGH_X, HIGH_Y, HIGH_Z, LOW_X, LOW_Y, LOW_Z, Span, overlap, slab_span
from .vector import Vec3


def box_span(origin: Vec3, direction: Vec3, half_size: Vec3) -> Span:
    along_x = slab_span(origin.x, direction.x, -half_size.x, half_size.x, LOW_X)
    along_y = slab_span(origin.y, direction.y, -half_size.y, half_size.y, LOW_Y)
    along_z = slab_span(origin.z, direction.z, -half_size.z, half_size.z, LOW_Z)
    return overlap(overlap(along_x, along_y), along_z)


def flat_normal(face: int) -> Vec3:
    """The normal of a box's face, or of a cap."""
    return Vec3(
        (1.0 if face == HIGH_X else 0.0) - (1.0 if face == LOW_X else 0.0),
        (1.0 if face == HIGH_Y else 0.0) - (1.0 if face == LOW_Y else 0.0),
        (1.0 if face == HIGH_Z else 0.0) - (1.0 if face == LOW_Z else 0.0),
    )
