"""Gives primitives their present shape in glTF, whose exporter reads base meshes by default."""

import bpy
from bpy.types import Depsgraph, Mesh, Object
from io_scene_gltf2.blender.exp.tree import VExportTree

from ...baking.base_mesh import Baked, read_base
from ...baking.sync import Sync
from ...baking.user_data import user_data_of
from ...baking.writing import bake
from ...objects import stored_format as stored
from ...objects.inputs import ModifierInputs
from ...objects.validation import is_linked
from ...typed import mesh_data, present
from .meshes import TemporaryMeshes
from .settings import GltfExportSettings


class PrimitiveMeshes:
    def __init__(self, settings: GltfExportSettings) -> None:
        self._settings, self._meshes = settings, TemporaryMeshes(settings)
        # Those whose base mesh will not do, with the shape to bake or None for the evaluated mesh.
        self.replaced: dict[Object, Baked | None] = {}

    def bake_scene(self, vtree: VExportTree) -> None:
        """Call before the nodes of a scene are gathered, at the frame that is exported."""
        listed = dict.fromkeys(item.blender_object for item in vtree.nodes.values())
        objects = [o for o in listed if isinstance(o, Object) and o.type == "MESH"]
        Sync(bakes_animated=True).run(objects)
        self.replaced, depsgraph = {}, bpy.context.evaluated_depsgraph_get()
        for obj in objects:
            if has_marker_mesh(obj) or _lacks_normals(obj, depsgraph):
                self.replaced[obj] = None
            elif is_linked(obj) and (wanted := _unbaked_shape(obj)):
                if obj.find_armature() or mesh_data(obj).shape_keys:
                    self._settings["log"].warning(
                        f"{obj.name!r} has the sizes of its linked mesh. Turn on Apply Modifiers",
                        popup=True,
                    )
                else:
                    self.replaced[obj] = wanted

    def fill_scene(self) -> None:
        """Call once they are gathered, while the scene is the context's."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        made = {obj: _new_mesh(obj, baked, depsgraph) for obj, baked in self.replaced.items()}
        try:
            meshes = {obj: self._meshes.gathered(mesh, obj) for obj, mesh in made.items()}
        finally:
            bpy.data.batch_remove(list(made.values()))
        for item in self._settings["vtree"].nodes.values():
            if item.node and item.blender_object in meshes and not item.force_as_empty:
                item.node.mesh = meshes[item.blender_object]


def has_marker_mesh(obj: Object) -> bool:
    modifier = stored.our_modifier(obj)
    return modifier is not None and stored.group_format(modifier.node_group) == 1


def _lacks_normals(obj: Object, depsgraph: Depsgraph) -> bool:
    """Only the modifier makes the normals that keep a cone's tip smooth."""
    mesh = mesh_data(obj)
    if len(obj.modifiers) > 1 or not stored.our_modifier(obj) or mesh.shape_keys:
        return False
    return mesh_data(obj.evaluated_get(depsgraph)).has_custom_normals > mesh.has_custom_normals


def _unbaked_shape(obj: Object) -> Baked | None:
    """None unless it is a primitive whose inputs differ from its base mesh."""
    wanted = wanted_shape(obj)
    is_stale = wanted and wanted.spec != present(read_base(mesh_data(obj))).baked.spec
    return wanted if is_stale else None


def wanted_shape(obj: Object) -> Baked | None:
    """From a primitive's inputs and base mesh, with no evaluation. None for any other mesh."""
    modifier = stored.our_modifier(obj)
    if modifier is None or stored.group_format(modifier.node_group) != stored.FORMAT_VERSION:
        return None
    inputs, base = ModifierInputs(obj, modifier), read_base(mesh_data(obj))
    if base is None or inputs.read("mesh_key") != base.baked.key:
        return None
    spec = inputs.spec()
    return base.now._replace(spec=spec) if spec else None


def _new_mesh(obj: Object, baked: Baked | None, depsgraph: Depsgraph) -> Mesh:
    if baked is None:
        mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(depsgraph))
    else:
        mesh = mesh_data(obj).copy()
        bake(mesh, baked, user_data_of(obj, mesh, present(read_base(mesh)).now))
    for number, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
        mesh.materials[number] = slot.material
    return mesh
