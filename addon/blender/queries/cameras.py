"""The rays that a camera sees along."""

from numbers import Integral, Real
from typing import cast

import numpy as np
from bpy.types import Camera, Object

from ...geometry.arrays import Float64Array
from ..cache.tracking import current_depsgraph
from .view import View

MAX_SIDE = 16_384


def camera_rays(
    camera: Object, width: int, height: int, *, pixel_aspect: float = 1.0
) -> tuple[Float64Array, Float64Array]:
    """Origins and unit directions through the centres of the pixels, bottom row first.

    Each is (height * width, 3). Rays start at the eye, or in an orthographic camera's own plane.
    `pixel_aspect` is a pixel's height over its width.
    """
    check_picture(camera, width, height)
    if not (isinstance(pixel_aspect, Real) and 0 < pixel_aspect < np.inf):
        raise ValueError(f"pixel_aspect must be a number above zero, not {pixel_aspect!r}")
    lens = cast(Camera, camera.data)
    if lens.type not in ("PERSP", "ORTHO"):
        raise ValueError(f"camera must be perspective or orthographic, not {lens.type}")
    view = View.of_camera(camera, current_depsgraph(), (width, height), pixel_aspect)
    if not abs(np.linalg.det(view.to_world[:3, :3])) > 0:
        raise ValueError(f"camera must not have a scale of zero, but {camera.name} does")
    # Lines change evenly across the picture, so one row and one column give them all.
    along_row = view.lines(np.outer(np.arange(width), (1, 0)) + 0.5)
    along_column = view.lines(np.outer(np.arange(height), (0, 1)) + 0.5)
    origins, directions = (
        ((column - column[0])[:, np.newaxis] + row).reshape(-1, 3)
        for row, column in zip(along_row, along_column, strict=True)
    )
    directions /= np.sqrt(np.einsum("ni,ni->n", directions, directions))[:, np.newaxis]
    return origins, directions


def check_picture(camera: object, width: int, height: int) -> None:
    if getattr(camera, "type", None) != "CAMERA":
        raise ValueError(f"camera must be a camera object, not {camera!r}")
    for name, side in (("width", width), ("height", height)):
        if not (isinstance(side, Integral) and 1 <= side <= MAX_SIDE):
            raise ValueError(f"{name} must be a whole number from 1 to {MAX_SIDE}, not {side!r}")
