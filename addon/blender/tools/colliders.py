"""Colliders are the objects that show as wire and do not render. Tools pass through them."""

from typing import Any

import numpy as np


def mark_as_collider(obj: Any) -> None:
    obj.display_type, obj.hide_render = "WIRE", True


def colliders(view_layer: Any) -> list[Any]:
    objects = view_layer.objects
    is_unrendered = np.empty(len(objects), bool)
    objects.foreach_get("hide_render", is_unrendered)
    listed = objects[:] if is_unrendered.any() else []
    unrendered = (listed[row] for row in np.flatnonzero(is_unrendered))
    return [obj for obj in unrendered if obj.display_type in ("WIRE", "BOUNDS")]
