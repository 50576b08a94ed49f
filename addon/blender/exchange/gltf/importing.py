"""Makes primitives of the colliders in what Blender's glTF importer reads."""

import bpy
import numpy as np
from io_scene_gltf2.blender.imp.vnode import VNode
from io_scene_gltf2.io.imp.gltf2_io_gltf import glTFImporter
from mathutils import Matrix

from ....formats.gltf.reading import find_shapes, share_stand_ins
from ....formats.scene_graph import IDENTITY, LocalShape, Node, stacked_shapes
from ....formats.time_samples import TimeSamples
from ....geometry.shapes import ColoredShapes
from ...identity import collections_by_object
from ...typed import mesh_data, present
from ..building import ObjectBuilder


class ColliderImport:
    """`gltf` is the importer. Its virtual nodes are to become objects and bones."""

    def __init__(self, gltf: glTFImporter) -> None:
        self._gltf = gltf
        self._found, notes = find_shapes(gltf.data)
        for note in notes:
            gltf.log.warning(note, popup=True)
        share_stand_ins(gltf.data, self._found)
        self._part_matrices: dict[int, Matrix] = {}
        self._parts = {part for found in self._found.values() for part in found.parts}
        for index, found in self._found.items():
            node = gltf.data.nodes[index]
            if found.parts:  # One that is in no scene would get a collection of its own.
                node.children = list(dict.fromkeys([*(node.children or ()), *found.parts]))

    def drop_parts(self, vnode: VNode) -> None:
        """Call before each object is made. Its children that only held colliders get none."""
        for part in self._parts.intersection(vnode.children):
            self._part_matrices[part] = Matrix.LocRotScale(*self._gltf.vnodes.pop(part).trs())
        vnode.children = [child for child in vnode.children if child not in self._parts]

    def make_primitives(self) -> None:
        """Call once the objects are made, and before they are animated."""
        vnodes = self._gltf.vnodes
        # Deleting objects takes Blender quadratic time, so a stand-in's object is kept.
        stand_ins = {
            index: vnodes[index].blender_object
            for index, found in self._found.items()
            if found.replaces_mesh and _object_type(vnodes[index]) == "MESH"
        }
        others = [index for index in self._found if index not in stand_ins]
        meshes = {obj.data for obj in stand_ins.values()}
        with ObjectBuilder() as builder:
            made = builder.new_objects([self._node(index) for index in others])
            for index, obj in sorted(stand_ins.items(), key=lambda pair: pair[1].name.lower()):
                materials, node = [slot.material for slot in obj.material_slots], self._node(index)
                node.name = obj.name
                builder.refill(obj, node)
                _keep_materials(obj, materials)
        self._link(dict(zip(others, made, strict=True)))
        bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])

    def _link(self, made: dict[int, bpy.types.Object]) -> None:
        """Each takes the place of its node's empty, or else becomes its child."""
        replaced, collections = [], collections_by_object()
        for index, new in made.items():
            vnode, replaces_mesh = self._gltf.vnodes[index], self._found[index].replaces_mesh
            if _object_type(vnode) == "EMPTY":
                beside = vnode.blender_object
                replaced.append((beside, beside.name, new))
                self._replace(vnode, new)
            else:
                new.display_type = "WIRE"  # It must not hide what it belongs to.
                self._attach(vnode, new)
                beside = new.parent
            for collection in collections.get(beside, ()):
                collection.objects.link(new)
            new.hide_render = not replaces_mesh
        bpy.data.batch_remove([old for old, _, _ in replaced])
        for _, name, new in replaced:
            new.name = mesh_data(new).name = name

    def _placed(self, part: int, shape: LocalShape, vnode: VNode) -> LocalShape:
        """In the space of the object, which the importer rotates for cameras, lights and bones."""
        shape = shape.rescaled(1 / present(bpy.context.scene).unit_settings.scale_length)
        matrix = vnode.rotation_before.inverted().to_matrix().to_4x4()
        return shape.transformed(np.array(self._part_matrices.get(part, matrix)))

    def _node(self, index: int) -> Node:
        vnode, found = self._gltf.vnodes[index], self._found[index]
        node = Node(f"{vnode.name or vnode.default_name} Collider", None, TimeSamples(IDENTITY))
        shapes = [self._placed(part, shape, vnode) for part, shape in found.shapes]
        if found.colors is None:
            node.shape = TimeSamples(shapes[0])
        else:
            node.point_set = TimeSamples(ColoredShapes(stacked_shapes(shapes), found.colors))
        return node

    def _replace(self, vnode: VNode, new: bpy.types.Object) -> None:
        old, vnode.blender_object = vnode.blender_object, new
        names = "parent parent_type parent_bone location rotation_mode rotation_quaternion scale"
        for name in names.split():
            setattr(new, name, getattr(old, name))
        for name, value in old.items():
            new[name] = value
        for child in map(self._gltf.vnodes.get, vnode.children):
            child.blender_object.parent = new

    def _attach(self, vnode: VNode, new: bpy.types.Object) -> None:
        is_bone = vnode.type == VNode.Bone
        parent = (self._gltf.vnodes[vnode.bone_arma] if is_bone else vnode).blender_object
        new.parent = parent
        if is_bone:
            new.parent_type, new.parent_bone = "BONE", vnode.blender_bone_name
            new.location.y = -parent.data.bones[new.parent_bone].length  # from its tail


def _object_type(vnode: VNode) -> str:
    return str(vnode.blender_object.type) if vnode.type == VNode.Object else ""


def _keep_materials(obj: bpy.types.Object, materials: list[bpy.types.Material | None]) -> None:
    for material in () if obj.material_slots else materials:  # A set may have its own.
        mesh_data(obj).materials.append(material)


def import_nothing(gltf: glTFImporter, message: str) -> None:
    """The importer carries on after a hook fails, so it is left an empty document."""
    gltf.log.error(message, popup=True)
    document = gltf.data
    document.scene = document.scenes = document.animations = document.skins = None
    document.nodes, document.materials, document.images = [], [], []
    gltf.import_settings = gltf.import_settings | {"import_select_created_objects": False}
