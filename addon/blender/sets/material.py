"""The material that renders the colours of a set's elements."""

import bpy
from bpy.types import Material, Node, NodeTree, Object, ShaderNodeAttribute

from ..nodes.builder import NodeBuilder
from ..typed import present
from . import layout

# A custom property that marks our materials, and gives where each reads the colour from.
SOURCE_PROPERTY = "analytic_primitives_colors"
NAMES = {
    "INSTANCER": "Element Colors",  # It reads a stand-in's colours too.
    "GEOMETRY": "Vertex Colors of Elements",
    "OBJECT": "Object Colors",
}


def give_color_material(obj: Object) -> None:
    """Does nothing to an object that has a material in its first slot."""
    if obj.material_slots and obj.material_slots[0].material:
        return
    material = color_material("INSTANCER")
    if not obj.material_slots:
        obj.data.materials.append(material)  # type: ignore[union-attr]
    if obj.type != "MESH":  # Its data's materials do not reach a mesh, but the object's do.
        obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = material


def material_of(obj: Object, chosen: Material | None) -> Material | None:
    """What a set's elements have: that `chosen` as its Material input, or its first slot's."""
    return chosen or next((slot.material for slot in obj.material_slots), None)


def for_ordinary_mesh(material: Material | None, source: str = "GEOMETRY") -> Material | None:
    """A material of the user's own stays. Ours gives way to one that exporters understand."""
    is_ours = material is not None and material.get(SOURCE_PROPERTY) is not None
    return color_material(source) if is_ours else material


def color_material(source: str) -> Material:
    for material in bpy.data.materials:
        if material.get(SOURCE_PROPERTY) == source and not material.library:
            return material
    material = bpy.data.materials.new(NAMES[source])
    material[SOURCE_PROPERTY] = source
    if material.node_tree is None:
        material.use_nodes = True
    tree = present(material.node_tree)
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    is_of_object = source == "OBJECT"
    colors = tree.nodes.new("ShaderNodeObjectInfo") if is_of_object else _attribute(tree, source)
    colors.location = surface.location.x - 250, surface.location.y
    tree.links.new(colors.outputs["Color"], surface.inputs["Base Color"])
    tree.links.new(colors.outputs["Alpha"], surface.inputs["Alpha"])
    if source == "INSTANCER":
        read_geometry_too(material)
    return material


def read_geometry_too(material: Material) -> None:
    """Wherever a material reads an instance's colour, it reads a mesh's if there is no instance."""
    tree = present(material.node_tree)
    readers = {
        (node.attribute_type, node.attribute_name): node
        for node in tree.nodes
        if isinstance(node, ShaderNodeAttribute)
    }
    of_instance: Node | None = readers.get(("INSTANCER", layout.COLOR))
    if of_instance is None or ("GEOMETRY", layout.COLOR) in readers:
        return
    x, y = of_instance.location.x, of_instance.location.y
    is_part, of_mesh = _attribute(tree, "INSTANCER", layout.IS_PART), _attribute(tree, "GEOMETRY")
    for row, node in enumerate((is_part, of_mesh, of_instance)):
        node.location = x - 250, y + 200 - 200 * row
    for row, (name, data_type) in enumerate((("Color", "RGBA"), ("Alpha", "FLOAT"))):
        mix = NodeBuilder(tree).node("ShaderNodeMix", data_type=data_type)
        mix.location = x, y + 100 - 250 * row
        result = next(socket for socket in mix.outputs if socket.enabled)
        for link in of_instance.outputs[name].links or ():
            tree.links.new(result, present(link.to_socket))
        sources = is_part.outputs[2], of_mesh.outputs[name], of_instance.outputs[name]
        for source, target in zip(sources, (s for s in mix.inputs if s.enabled), strict=True):
            tree.links.new(source, target)


def _attribute(tree: NodeTree, source: str, name: str = layout.COLOR) -> Node:
    return NodeBuilder(tree).node("ShaderNodeAttribute", attribute_type=source, attribute_name=name)
