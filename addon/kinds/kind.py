"""What a kind of shape declares about itself: its traits and its kernels.

A shape's local space is centred on it, with its axis along Z. Its `extent` is (radius, radius_top,
half_length), or a half size if it is not round. Local directions need not have unit length, so a
ray keeps its world parameter.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..kernels.crossing import Crossing
from ..kernels.distance.closed_form import ClosestPoint
from ..kernels.shape import PlacedShape
from ..kernels.span import Span
from ..kernels.vector import Basis, Vec3, to_local

# Every shape is the convex hull of two sections, centred on z = -half_length and +half_length.
BALL = 0
DISC = 1
RECTANGLE = 2


class Kind(NamedTuple):
    """`span`, `normal` and `local_direction` also become GLSL, so keep to the emitter's subset.

    Bounds, support points and sizes need no kernel: they follow from `section` and `is_bounded`.
    """

    code: int  # its place in the table, which files store
    name: str
    label: str
    icon: str
    section: int
    parameters: tuple[str, ...]  # the inputs that give it its size
    # (extent, origin, direction), in local space.
    span: Callable[[Vec3, Vec3, Vec3], Span]
    # (extent, point, direction, hit), in local space. Outward, of any length, or zero if unknown.
    normal: Callable[[Vec3, Vec3, Vec3, Crossing], Vec3]
    # (extent, caps, point), in local space at the world's scale.
    closest: Callable[[Vec3, bool, Vec3], ClosestPoint]
    # (shape, its axes, point), in world space from its centre, under any stretch or shear.
    closest_affine: Callable[[PlacedShape, Basis, Vec3], ClosestPoint]
    # (basis, direction), from world space into local space.
    local_direction: Callable[[Basis, Vec3], Vec3] = to_local
    is_bounded: bool = True

    @property
    def has_balls(self) -> bool:
        return self.section == BALL

    @property
    def is_round(self) -> bool:
        """Whether it is a surface of revolution about Z. If not, its extent is a half size."""
        return self.section != RECTANGLE

    @property
    def has_ends(self) -> bool:
        """Whether it runs between two points."""
        return "length" in self.parameters and self.is_bounded

    @property
    def can_taper(self) -> bool:
        return "radius_top" in self.parameters

    @property
    def has_taper_switch(self) -> bool:
        """Whether its top radius follows the radius until Taper is on."""
        return "taper" in self.parameters

    @property
    def can_open(self) -> bool:
        """Whether its caps can be left off."""
        return "caps" in self.parameters
