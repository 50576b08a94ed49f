"""Has the glTF exporter, which skips modifiers by default, take a primitive's stand-in."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from .stored_format import our_modifier

PACKAGE = __name__.removesuffix(".addon.scene.gltf")


class glTF2ExportUserExtension:
    """The exporter looks for this name. It turns Apply Modifiers on for one node at a time."""

    def __init__(self) -> None:
        self.users_choice: bool | None = None

    def gather_node_mesh_hook(self, _choice: Any, obj: Any, settings: dict[str, Any]) -> None:
        if hasattr(obj, "modifiers") and our_modifier(obj):
            self.users_choice, settings["gltf_apply"] = settings["gltf_apply"], True

    def gather_node_hook(self, _node: Any, _obj: Any, settings: dict[str, Any]) -> None:
        if self.users_choice is not None:
            settings["gltf_apply"], self.users_choice = self.users_choice, None


@persistent
def _list_as_add_on(*_arguments: Any) -> None:
    addons = bpy.context.preferences.addons
    if PACKAGE not in addons:
        addons.new().module = PACKAGE


def register() -> None:
    """The exporter only looks in what the preferences list, which a pip package is not."""
    if bpy.app.background and not PACKAGE.startswith("bl_ext."):
        _list_as_add_on()
        bpy.app.handlers.load_post.append(_list_as_add_on)  # Factory settings clear the list.


def unregister() -> None:
    if _list_as_add_on in bpy.app.handlers.load_post:
        bpy.app.handlers.load_post.remove(_list_as_add_on)
        if entry := bpy.context.preferences.addons.get(PACKAGE):
            bpy.context.preferences.addons.remove(entry)
