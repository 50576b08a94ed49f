"""Finds the 3D cursor and origin dots, which are cut out of what we draw into the overlay."""

from itertools import islice

import numpy as np
from bpy.types import Context

from ..blender.queries.view import View
from ..blender.typed import present
from ..geometry.arrays import RecordArray
from .gpu.uniforms import CUTOUT_COUNT
from .settings import preferences, space_of, theme

# The inner and outer radius of the cursor's ring, in pixels at a UI scale of one.
CURSOR_RING = (8.5, 11.5)


def set_cutouts(block: RecordArray, view: View, context: Context) -> None:
    overlay = space_of(context).overlay
    if not overlay.show_overlays:
        return
    scale, rings = preferences().system.ui_scale, []
    if overlay.show_cursor:
        rings.append((present(context.scene).cursor.location, *np.multiply(CURSOR_RING, scale)))
    if overlay.show_object_origins:
        objects = present(context.view_layer).objects
        radius = scale * (theme().object_origin_size + 2) / 2
        for obj in filter(None, [objects.active, *islice(objects.selected, CUTOUT_COUNT - 2)]):
            rings.append((obj.matrix_world.translation, 0.0, radius))
    to_clip = view.projection @ np.linalg.inv(view.to_world)
    count = 0
    for point, inner, outer in rings:
        x, y, _, w = to_clip @ np.array([*point[:], 1.0])
        if w > 0:
            block["cutouts"][count] = *((np.array([x, y]) / w + 1) / 2 * view.size), inner, outer
            count += 1
    block["cutout_count"][0] = count
