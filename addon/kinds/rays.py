"""A ray against a shape of any kind, in its local space. The shaders call these too."""

from ..kernels.crossing import Crossing, facing_normal
from ..kernels.vector import Vec3, largest_part
from .switch import switch_on_kind

# Each takes a kind's code, and then the arguments that `Kind` lists.
to_local_direction = switch_on_kind(lambda kind: kind.local_direction)
shape_span = switch_on_kind(lambda kind: kind.span)
shape_normal = switch_on_kind(lambda kind: kind.normal)


def normal_at_hit(kind: int, extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    """The outward normal, of any length but zero. A shape of no width faces the ray."""
    normal = shape_normal(kind, extent, point, direction, hit)
    return normal if largest_part(normal) > 0.0 else facing_normal(direction, hit)
