"""Finds the 3D cursor and origin dots, so that painting the overlay can leave them be."""

from itertools import islice
from typing import Any

import numpy as np

from ..blender.queries.view import View
from ..geometry.arguments import Array
from .uniforms import MARKER_COUNT

# The inner and outer radius of the cursor's ring, in pixels at a UI scale of one.
CURSOR_RING = (8.5, 11.5)


def set_markers(block: Array, view: View, context: Any) -> None:
    overlay, preferences = context.space_data.overlay, context.preferences
    if not overlay.show_overlays:
        return
    scale, markers = preferences.system.ui_scale, []
    if overlay.show_cursor:
        markers.append((context.scene.cursor.location, *np.multiply(CURSOR_RING, scale)))
    if overlay.show_object_origins:
        objects = context.view_layer.objects
        radius = scale * (preferences.themes[0].view_3d.object_origin_size + 2) / 2
        for obj in filter(None, [objects.active, *islice(objects.selected, MARKER_COUNT - 2)]):
            markers.append((obj.matrix_world.translation, 0.0, radius))
    to_clip = view.projection @ np.linalg.inv(view.to_world)
    count = 0
    for point, inner, outer in markers:
        x, y, _, w = to_clip @ (*point, 1.0)
        if w > 0:
            block["markers"][count] = *((np.array([x, y]) / w + 1) / 2 * view.size), inner, outer
            count += 1
    block["marker_count"][0] = count
