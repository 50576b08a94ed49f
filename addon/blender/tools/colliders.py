"""Colliders are the objects that show as wire and do not render. Tools pass through them."""

from bpy.types import Object

from ..visibility import objects_where


def mark_as_collider(obj: Object) -> None:
    obj.display_type, obj.hide_render = "WIRE", True


def colliders() -> list[Object]:
    unrendered = objects_where("hide_render", True)
    return [obj for obj in unrendered if obj.display_type in ("WIRE", "BOUNDS")]
