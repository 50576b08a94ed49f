"""Has the glTF exporter, which skips modifiers by default, take a primitive's stand-in."""

from typing import Any

from .stored_format import our_modifier


class StandInExport:
    """A hook of Blender's exporter. It turns Apply Modifiers on for one node at a time."""

    def __init__(self) -> None:
        self.users_choice: bool | None = None

    def gather_node_mesh_hook(self, _choice: Any, obj: Any, settings: dict[str, Any]) -> None:
        if hasattr(obj, "modifiers") and our_modifier(obj):
            self.users_choice, settings["gltf_apply"] = settings["gltf_apply"], True

    def gather_node_hook(self, _node: Any, _obj: Any, settings: dict[str, Any]) -> None:
        if self.users_choice is not None:
            settings["gltf_apply"], self.users_choice = self.users_choice, None
