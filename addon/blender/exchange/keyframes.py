"""Keys many frames of a property at once."""

from collections.abc import Sequence

import bpy
import numpy as np
from numpy.typing import NDArray

from ..typed import present

CONSTANT, LINEAR = 0, 1  # of Keyframe.interpolation


def insert_keys(
    obj: bpy.types.Object, path: str, times: Sequence[float], values: NDArray[np.generic]
) -> None:
    """The object must have an action. Numbers change linearly, and flags and choices at once."""
    interpolation = LINEAR if values.dtype.kind == "f" else CONSTANT
    action = present(present(obj.animation_data).action)
    for index, column in enumerate(values.reshape(len(times), -1).T):
        curve = action.fcurve_ensure_for_datablock(obj, path, index=index)
        keys = curve.keyframe_points
        keys.add(len(times))
        keys.foreach_set("co", np.column_stack([times, column]).astype("f4").ravel())
        keys.foreach_set("interpolation", [interpolation] * len(times))
        curve.update()
