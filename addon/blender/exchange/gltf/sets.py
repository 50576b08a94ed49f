"""Gives sets a mesh in glTF. By default Blender's exporter sees only their stored vertices."""

import bpy
from io_scene_gltf2.blender.exp.tree import VExportTree
from io_scene_gltf2.io.com.gltf2_io import Mesh

from ...sets import layout
from ...sets.conversion import mesh_of_set
from ...sets.element_rows import is_set
from ...sets.evaluated import elements_mesh
from ...sets.nodes.groups import set_input_value
from .meshes import TemporaryMeshes
from .settings import GltfExportSettings


class SetMeshes:
    def __init__(self, settings: GltfExportSettings) -> None:
        self._settings, self._meshes = settings, TemporaryMeshes(settings)

    def drop_parts(self, vtree: VExportTree) -> None:
        """The instances that a set shows would double its mesh."""
        for item in list(vtree.nodes.values()):
            if isinstance(item.data, bpy.types.Mesh) and layout.PART in item.data.attributes:
                if layout.uses_set_group(item.original_object):
                    del vtree.nodes[item.uuid]
            elif isinstance(item.data, bpy.types.Mesh) and is_set(item.data):
                self._warn(f"{item.original_object.name!r} instances a set, which is left out")
        for item in vtree.nodes.values():
            item.children = [child for child in item.children if child in vtree.nodes]

    def fill_scene(self, has_colliders: bool) -> None:
        """Call once the nodes of a scene are gathered, while it is the context's."""
        meshes: dict[bpy.types.Object, Mesh | None] = {}
        for item in self._settings["vtree"].nodes.values():
            obj = item.blender_object
            if item.node is None or not layout.uses_set_group(obj):
                continue
            if obj not in meshes:
                meshes[obj] = self._mesh_of(obj)
                if meshes[obj] and not has_colliders:
                    self._warn(f"{obj.name!r} left as one mesh. Colliders would keep its shapes")
            item.node.mesh = meshes[obj]

    def _mesh_of(self, obj: bpy.types.Object) -> Mesh | None:
        try:
            with elements_mesh(obj.evaluated_get(bpy.context.evaluated_depsgraph_get())) as shown:
                mesh = mesh_of_set(obj, shown, set_input_value(obj, "segments"))
        except ValueError as error:
            self._warn(f"{obj.name!r} is left out: {error}")
            return None
        try:
            return self._meshes.gathered(mesh, obj)
        finally:
            bpy.data.meshes.remove(mesh)

    def _warn(self, message: str) -> None:
        self._settings["log"].warning(message, popup=True)
