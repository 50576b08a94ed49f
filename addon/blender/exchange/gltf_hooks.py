"""The hooks that Blender's glTF exporter and importer look for by name."""

from types import SimpleNamespace
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..objects.stored_format import file_has_sets, our_modifier
from ..sets.layout import uses_set_group

PACKAGE = __name__.rpartition(".addon.")[0]


class glTF2ExportUserExtension:
    """The exporter skips modifiers by default, so this turns them on for one node at a time."""

    is_critical = True  # A file without its colliders must not pass for one with them.

    def __init__(self) -> None:
        self.users_choice: bool | None = None
        self.colliders: Any = None
        self.sets: Any = None

    def pre_export_hook(self, settings: dict[str, Any]) -> None:
        if bpy.context.scene.analytic_exchange.gltf_colliders:
            from .gltf_export import Colliders

            self.colliders = Colliders(settings)
        if file_has_sets():
            from .gltf_sets import SetMeshes

            self.sets = SetMeshes(settings)

    def vtree_after_filter_hook(self, tree: Any, _settings: dict[str, Any]) -> None:
        if self.sets:
            self.sets.drop_parts(tree)

    def gather_node_mesh_hook(self, choice: Any, obj: Any, settings: dict[str, Any]) -> None:
        if self.sets and uses_set_group(obj):
            choice.export_mesh = False
        elif hasattr(obj, "modifiers") and our_modifier(obj):
            self.users_choice, settings["gltf_apply"] = settings["gltf_apply"], True

    def gather_node_hook(self, _node: Any, _obj: Any, settings: dict[str, Any]) -> None:
        if self.users_choice is not None:
            settings["gltf_apply"], self.users_choice = self.users_choice, None

    def gather_scene_hook(self, _scene: Any, _source: Any, _settings: dict[str, Any]) -> None:
        if self.colliders:
            self.colliders.note_scene()
        if self.sets:
            self.sets.fill_scene(has_colliders=bool(self.colliders))

    def gather_gltf_extensions_hook(self, document: Any, _settings: dict[str, Any]) -> None:
        if self.colliders:
            self.colliders.add_to(document)


class glTF2ImportUserExtension:
    is_critical = True

    def __init__(self) -> None:
        self.shapes: Any = None
        is_wanted = bpy.context.scene.analytic_exchange.gltf_import
        # The importer refuses a file that requires an extension unless an add-on lists it so.
        names = ("KHR_implicit_shapes", "KHR_physics_rigid_bodies") * is_wanted
        self.extensions = [SimpleNamespace(name=name, required=True) for name in names]

    def gather_import_gltf_before_hook(self, gltf: Any) -> None:
        self.shapes = None
        if any(item.name in (gltf.data.extensions_used or ()) for item in self.extensions):
            from .gltf_import import ColliderImport, import_nothing

            try:
                self.shapes = ColliderImport(gltf)
            except ValueError as error:
                import_nothing(gltf, f"{error}. To read the rest, turn off Colliders")

    def gather_import_node_before_hook(self, vnode: Any, _node: Any, _gltf: Any) -> None:
        if self.shapes:
            self.shapes.drop_parts(vnode)

    def gather_import_scene_after_nodes_hook(self, _source: Any, _scene: Any, _gltf: Any) -> None:
        if self.shapes:
            self.shapes.make_primitives()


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
