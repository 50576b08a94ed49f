"""The hooks that Blender's glTF exporter and importer look for by name."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Protocol

import bpy
from bpy.app.handlers import persistent

from ..objects.stored_format import file_has_primitives, file_has_sets
from ..sets.layout import uses_set_group
from ..typed import present
from .option_values import options_of

if TYPE_CHECKING:
    from io_scene_gltf2.blender.exp.tree import VExportTree
    from io_scene_gltf2.blender.imp.vnode import VNode
    from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter

    from ...formats.gltf.document import GltfDocument
    from .gltf.exporting import ColliderExport
    from .gltf.importing import ColliderImport
    from .gltf.primitives import PrimitiveMeshes
    from .gltf.sets import SetMeshes
    from .gltf.settings import GltfExportSettings

PACKAGE = __name__.rpartition(".addon.")[0]


class MeshChoice(Protocol):
    export_mesh: bool


class glTF2ExportUserExtension:
    is_critical = True  # A file without its colliders must not pass for one with them.

    def __init__(self) -> None:
        self.primitives: PrimitiveMeshes | None = None
        self.colliders: ColliderExport | None = None
        self.sets: SetMeshes | None = None

    def pre_export_hook(self, settings: GltfExportSettings) -> None:
        if options_of(bpy.context.scene).gltf_colliders:
            from .gltf.exporting import ColliderExport

            self.colliders = ColliderExport(settings)
        if file_has_primitives() and not settings["gltf_apply"]:
            from .gltf.primitives import PrimitiveMeshes

            self.primitives = PrimitiveMeshes(settings)
        if file_has_sets():
            from .gltf.sets import SetMeshes

            self.sets = SetMeshes(settings)

    def vtree_after_filter_hook(self, vtree: VExportTree, _settings: GltfExportSettings) -> None:
        if self.sets:
            self.sets.drop_parts(vtree)
        if self.primitives:
            self.primitives.bake_scene(vtree)

    def gather_node_mesh_hook(
        self, choice: MeshChoice, obj: bpy.types.Object, _settings: GltfExportSettings
    ) -> None:
        is_replaced = self.primitives and obj in self.primitives.replaced
        if is_replaced or (self.sets and uses_set_group(obj)):
            choice.export_mesh = False

    def gather_scene_hook(
        self, _scene: object, _source: object, _settings: GltfExportSettings
    ) -> None:
        if self.colliders:
            self.colliders.collect_scene()
        if self.primitives:
            self.primitives.fill_scene()
        if self.sets:
            self.sets.fill_scene(has_colliders=bool(self.colliders))

    def gather_gltf_extensions_hook(
        self, document: GltfDocument, _settings: GltfExportSettings
    ) -> None:
        if self.colliders:
            self.colliders.add_to(document)


class glTF2ImportUserExtension:
    is_critical = True

    def __init__(self) -> None:
        self.shapes: ColliderImport | None = None
        is_wanted = options_of(bpy.context.scene).gltf_import
        # The importer refuses a file that requires an extension unless an add-on lists it so.
        names = ("KHR_implicit_shapes", "KHR_physics_rigid_bodies") * is_wanted
        self.extensions = [SimpleNamespace(name=name, required=True) for name in names]

    def gather_import_gltf_before_hook(self, gltf: glTFImporter) -> None:
        self.shapes = None
        if any(item.name in (gltf.data.extensions_used or ()) for item in self.extensions):
            from .gltf.importing import ColliderImport, import_nothing

            try:
                self.shapes = ColliderImport(gltf)
            except ValueError as error:
                import_nothing(gltf, f"{error}. To read the rest, turn off Colliders")

    def gather_import_node_before_hook(self, vnode: VNode, _node: object, _gltf: object) -> None:
        if self.shapes:
            self.shapes.drop_parts(vnode)

    def gather_import_scene_after_nodes_hook(
        self, _source: object, _scene: object, _gltf: object
    ) -> None:
        if self.shapes:
            self.shapes.make_primitives()


@persistent
def _list_as_add_on(*_arguments: object) -> None:
    addons = present(bpy.context.preferences).addons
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
        if entry := present(bpy.context.preferences).addons.get(PACKAGE):
            present(bpy.context.preferences).addons.remove(entry)
