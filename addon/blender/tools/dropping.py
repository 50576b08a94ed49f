"""Drops objects onto what is below them."""

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ...geometry.arrays import Float64Array
from ...queries.spatial_queries import SpatialQueries
from ..queries.filters import ObjectFilter
from ..queries.scene_worlds import scene_snapshot
from . import vectors
from .context import Context
from .falling import Fall
from .sliding import Moved


def drop(
    context: Context, direction: ArrayLike, align: bool, with_colliders: bool
) -> tuple[list[Object], int]:
    """The objects that came to rest, and how many had nothing below them and stayed.

    The lowest falls first, so that the others can land on it.
    """
    down, moved = vectors.unit("direction", direction), Moved(context, with_colliders)
    others = ObjectFilter.of(None, moved.carried + moved.passed)
    scene = scene_snapshot(SpatialQueries, context.evaluated_depsgraph_get(), others)
    falls = {obj: Fall(body, down) for obj, body in moved.bodies.items()}
    landed: list[Fall] = []
    changes = {}

    def contact(fall: Fall) -> tuple[float, Float64Array] | None:
        return fall.contact([scene, *(other.own for other in landed if fall.overlaps(other))])

    for obj, fall in sorted(falls.items(), key=lambda item: -item[1].high[2]):
        change, body, found = np.eye(4), fall.body, contact(fall)
        if found and align:
            middle = moved.middle([obj], fall.axes)
            change[:3, :3] = moved.upright(obj, found[1])
            change[:3, 3] = middle - change[:3, :3] @ middle
            found = contact(Fall(body.transformed(change), down))
        if found:
            change[:3, 3] += found[0] * down
            changes[obj], fall = change, Fall(body.transformed(change), down)
        landed.append(fall)
    for obj, change in changes.items():
        moved.move(obj, change)
    context.view_layer.update()
    return list(changes), len(falls) - len(changes)
