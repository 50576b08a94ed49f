"""What a kind of shape declares about itself."""

from typing import NamedTuple

# Every shape is the convex hull of two sections, centred on z = -half_length and +half_length.
BALL = 0
DISC = 1
RECTANGLE = 2


class Kind(NamedTuple):
    code: int  # its place in the table, which files store
    name: str
    label: str
    icon: str
    section: int
    parameters: tuple[str, ...]  # the inputs that give it its size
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
