"""Has Blender's glTF exporter gather a mesh that no object has."""

import bpy
from io_scene_gltf2.blender.exp.nodes import gather_node
from io_scene_gltf2.blender.exp.tree import VExportNode
from io_scene_gltf2.io.com.gltf2_io import Mesh

from .settings import GltfExportSettings


class TemporaryMeshes:
    def __init__(self, settings: GltfExportSettings) -> None:
        self._settings = settings
        self._sources: list[bpy.types.Mesh] = []  # The exporter caches by `id`: they must live on.

    def gathered(self, mesh: bpy.types.Mesh, obj: bpy.types.Object) -> Mesh | None:
        """To the exporter it is geometry that the object's nodes have instanced."""
        self._sources.append(mesh)
        item, vtree = VExportNode(), self._settings["vtree"]
        item.uuid, item.parent_uuid, item.blender_type = "mesh", None, VExportNode.INSTANCE
        item.data, item.original_object, item.matrix_world = mesh, obj, obj.matrix_world
        all_nodes, vtree.nodes = vtree.nodes, {item.uuid: item}
        try:
            gathered: Mesh | None = gather_node(item, self._settings).mesh
        finally:
            vtree.nodes = all_nodes
        if gathered and obj.data:
            gathered.name = obj.data.name
        return gathered
