"""Why a shape leaves as a mesh, where the reason is the same in every format."""

from .scene_graph import Geometry, LocalShape

CHANGED = "its geometry is not that of its parameters"
FLAT = "it has a size of zero"
OPEN = "its ends are open"
STRETCHED = "a collider cannot be stretched or sheared like this"
UNBOUNDED = "it is infinite"


def is_flat(shape: LocalShape) -> bool:
    """Whether the shape has no volume."""
    kind, (radius, radius_top, half_length) = shape.kind, shape.extent
    if not kind.is_round:
        return min(shape.extent) == 0
    return max(radius, radius_top) == 0 or (half_length == 0 and not kind.has_balls)


def is_convex_solid(geometry: Geometry) -> bool:
    """Whether the convex hull of its mesh can be its collider."""
    return isinstance(geometry, LocalShape) and geometry.caps and not is_flat(geometry)
