"""Whether a shape's sizes can absorb a transform's scale, and leave a shape of the same kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from .kind import BALL, RECTANGLE

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Codes = NDArray[np.integer]
    Floats = NDArray[np.floating]
    Flags = NDArray[np.bool_]

# Right angles and scales that agree this closely are the same, after a few products in float32.
SCALE_TOLERANCE = 2e-6


@overload
def absorbs_scale(
    section: int, xx: float, yy: float, zz: float, xy: float, xz: float, yz: float
) -> bool: ...
@overload
def absorbs_scale(
    section: int | Codes, xx: Floats, yy: Floats, zz: Floats, xy: Floats, xz: Floats, yz: Floats
) -> Flags: ...
def absorbs_scale(
    section: int | Codes,
    xx: float | Floats,
    yy: float | Floats,
    zz: float | Floats,
    xy: float | Floats,
    xz: float | Floats,
    yz: float | Floats,
) -> bool | Flags:
    """From the dot products of the shape's axes, or of the rows of their inverse.

    It takes numbers or arrays, compiled or not.
    """
    slack = SCALE_TOLERANCE * SCALE_TOLERANCE
    is_square = (xy * xy <= slack * xx * yy) & (xz * xz <= slack * xx * zz)
    is_square &= (yz * yz <= slack * yy * zz) & (xx > 0.0) & (yy > 0.0) & (zz > 0.0)
    low, high = (1.0 - 2.0 * SCALE_TOLERANCE) * xx, (1.0 + 2.0 * SCALE_TOLERANCE) * xx
    is_round = (section == RECTANGLE) | ((low <= yy) & (yy <= high))
    is_even = (section != BALL) | ((low <= zz) & (zz <= high))
    return is_square & is_round & is_even
