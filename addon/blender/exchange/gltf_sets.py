"""Gives sets a mesh in glTF. Blender's exporter would see only their loose points."""

from typing import Any

import bpy
from io_scene_gltf2.blender.exp.nodes import gather_node
from io_scene_gltf2.blender.exp.tree import VExportNode

from .. import compat
from ..cache.set_store import is_set
from ..sets import layout
from ..sets.conversion import mesh_of_set
from ..sets.nodes.groups import input_of
from ..sets.nodes.inputs import INPUTS


class SetMeshes:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._sources: list[Any] = []  # The exporter caches by `id`, so these must stay alive.

    def drop_parts(self, tree: Any) -> None:
        """The instances that a set shows would double its mesh."""
        for item in list(tree.nodes.values()):
            if isinstance(item.data, bpy.types.Mesh) and layout.PART in item.data.attributes:
                if layout.uses_set_group(item.original_object):
                    del tree.nodes[item.uuid]
            elif isinstance(item.data, bpy.types.Mesh) and is_set(item.data):
                self._warn(f"{item.original_object.name!r} instances a set, which is left out")
        for item in tree.nodes.values():
            item.children = [child for child in item.children if child in tree.nodes]

    def fill_scene(self, has_colliders: bool) -> None:
        """Call once the nodes of a scene are gathered, while it is the context's."""
        meshes: dict[Any, Any] = {}
        for item in self._settings["vtree"].nodes.values():
            obj = item.blender_object
            if item.node is None or not layout.uses_set_group(obj):
                continue
            if obj not in meshes:
                meshes[obj] = self._mesh_of(obj)
                if meshes[obj] and not has_colliders:
                    self._warn(f"{obj.name!r} left as one mesh. Colliders would keep its shapes")
            item.node.mesh = meshes[obj]

    def _mesh_of(self, obj: Any) -> Any:
        modifier, segments = (
            layout.modifier_of(obj, layout.SET_GROUP),
            INPUTS[layout.SET_GROUP]["segments"],
        )
        count = (
            compat.get_input(*input_of(modifier, segments.label)) if modifier else segments.default
        )
        try:
            mesh = mesh_of_set(obj, count, bpy.context.evaluated_depsgraph_get())
        except ValueError as error:
            self._warn(f"{obj.name!r} is left out: {error}")
            return None
        self._sources.append(mesh)
        # To the exporter it is geometry that nodes have instanced.
        item, tree = VExportNode(), self._settings["vtree"]
        item.uuid, item.parent_uuid, item.blender_type = "set", None, VExportNode.INSTANCE
        item.data, item.original_object, item.matrix_world = mesh, obj, obj.matrix_world
        all_nodes, tree.nodes = tree.nodes, {item.uuid: item}
        try:
            return gather_node(item, self._settings).mesh
        finally:
            tree.nodes = all_nodes
            bpy.data.meshes.remove(mesh)

    def _warn(self, message: str) -> None:
        self._settings["log"].warning(message, popup=True)
