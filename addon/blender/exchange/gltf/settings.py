"""The settings that Blender's glTF exporter passes to every hook, as far as we read them."""

from typing import Protocol, TypedDict

from io_scene_gltf2.blender.exp.tree import VExportTree


class GltfLog(Protocol):
    def warning(self, message: str, popup: bool) -> None: ...


class GltfExportSettings(TypedDict):
    gltf_apply: bool  # Apply Modifiers
    gltf_yup: bool
    log: GltfLog
    vtree: VExportTree  # the exporter's scene graph
