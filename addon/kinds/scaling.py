"""Whether a shape's sizes can absorb a transform's scale, and leave a shape of the same kind."""

from typing import TypeVar

from .kind import BALL, RECTANGLE

# Right angles and scales that agree this closely are the same, after a few products in float32.
SCALE_TOLERANCE = 2e-6

Number = TypeVar("Number")


def absorbs_scale(section, xx, yy, zz, xy, xz, yz):
    """From the dot products of the shape's axes, or of the rows of their inverse.

    It takes numbers or arrays, compiled or not.
    """
    slack = SCALE_TOLERANCE * SCALE_TOLERANCE
    is_square = (xy * xy <= slack * xx * yy) & (xz * xz <= slack * xx * zz)
    is_square &= (yz * yz <= slack * yy * zz) & (xx > 0.0) & (yy > 0.0) & (zz > 0.0)
    is_round = (section == RECTANGLE) | (abs(xx - yy) <= 2.0 * SCALE_TOLERANCE * xx)
    is_even = (section != BALL) | (abs(xx - zz) <= 2.0 * SCALE_TOLERANCE * xx)
    return is_square & is_round & is_even
