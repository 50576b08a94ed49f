"""The material that renders the colours of a set's elements."""

import bpy
from bpy.types import Material, Object

from ..nodes.builder import NodeBuilder
from ..typed import present
from . import layout

# A custom property that marks our materials, and gives where each reads the colour from.
SOURCE_PROPERTY = "analytic_primitives_colors"
NAMES = {"INSTANCER": "Element Colors", "GEOMETRY": "Vertex Colors of Elements"}


def give_color_material(obj: Object) -> None:
    """Does nothing to an object that has a material slot."""
    if obj.material_slots:
        return
    material = color_material("INSTANCER")
    obj.data.materials.append(material)  # type: ignore[union-attr]
    if obj.type != "MESH":  # Its data's materials do not reach a mesh, but the object's do.
        obj.material_slots[0].link = "OBJECT"
        obj.material_slots[0].material = material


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
    colors = NodeBuilder(tree).node(
        "ShaderNodeAttribute", attribute_type=source, attribute_name=layout.COLOR
    )
    colors.location = surface.location.x - 250, surface.location.y
    tree.links.new(colors.outputs["Color"], surface.inputs["Base Color"])
    tree.links.new(colors.outputs["Alpha"], surface.inputs["Alpha"])
    return material
