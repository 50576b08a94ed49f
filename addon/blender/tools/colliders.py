"""Colliders are the objects that show as wire and do not render. Tools pass through them."""

import numpy as np
from bpy.types import Object, ViewLayer


def mark_as_collider(obj: Object) -> None:
    obj.display_type, obj.hide_render = "WIRE", True


def colliders(view_layer: ViewLayer) -> list[Object]:
    objects = view_layer.objects
    is_unrendered = np.empty(len(objects), bool)
    objects.foreach_get("hide_render", is_unrendered)
    listed = objects[:] if is_unrendered.any() else []
    unrendered = (listed[row] for row in np.flatnonzero(is_unrendered))
    return [obj for obj in unrendered if obj.display_type in ("WIRE", "BOUNDS")]
