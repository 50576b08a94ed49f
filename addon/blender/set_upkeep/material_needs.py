"""Tells which forms of a set give the right picture with its material."""

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Material, Node, NodeSocket, NodeTree, Object, ShaderNodeAttribute

from ..sets import layout
from ..sets.material import SOURCE_PROPERTY, material_of
from ..sets.nodes.groups import set_input_value
from ..typed import present

# The nodes that give the same on a curve as on a mesh, if the surface is opaque.
CURVE_NODES = {
    *("OUTPUT_MATERIAL", "BSDF_PRINCIPLED", "BSDF_DIFFUSE", "BSDF_GLOSSY", "BSDF_METALLIC"),
    *("MIX_SHADER", "ADD_SHADER", "ATTRIBUTE", "RGB", "VALUE", "MIX", "MATH", "VECT_MATH"),
    *("VALTORGB", "MAP_RANGE", "CLAMP", "HUE_SAT", "GAMMA", "INVERT", "BRIGHTCONTRAST"),
    *("CURVE_RGB", "CURVE_FLOAT", "RGBTOBW", "SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ"),
    *("COMBXYZ", "BLACKBODY", "FRESNEL", "LAYER_WEIGHT", "FRAME", "REROUTE", "GROUP"),
    *("GROUP_INPUT", "GROUP_OUTPUT"),
}
# The inputs that need the inside, a mesh or a tangent, each with the value that turns it off.
MESH_INPUTS = {
    "Transmission Weight": 0,
    "Subsurface Weight": 0,
    "Alpha": 1,
    "Anisotropic": 0,
    "Anisotropy": 0,
    "Emission Strength": 0,
}


class Needs(NamedTuple):
    instances: bool = False  # It reads an attribute of the instancer.
    mesh: bool = False  # It reads one of the geometry.
    allows_curves: bool = True


def shown_material(obj: Object) -> Material | None:
    return material_of(obj, set_input_value(obj, "material"))


def needs_of(material: Material | None) -> Needs:
    if material is None or material.node_tree is None:
        return Needs()
    nodes = list(_nodes_in(material.node_tree))
    readers = [node for node in nodes if isinstance(node, ShaderNodeAttribute)]
    of_instancer, of_geometry = (
        {node.attribute_name for node in readers if node.attribute_type == source}
        for source in ("INSTANCER", "GEOMETRY")
    )
    needs_instances = bool(of_instancer - of_geometry - {layout.IS_PART})
    needs_mesh = bool(of_geometry - of_instancer) or any(n.type == "VERTEX_COLOR" for n in nodes)
    is_ours = material.get(SOURCE_PROPERTY) is not None
    is_opaque = all(_suits_curves(node, is_ours) for node in nodes)
    reads_uvs = "UVMap" in of_geometry
    return Needs(needs_instances, needs_mesh, is_opaque and not (needs_instances or reads_uvs))


def _nodes_in(tree: NodeTree) -> Iterator[Node]:
    for node in tree.nodes:
        if node.type == "OUTPUT_MATERIAL" or any(socket.is_linked for socket in node.outputs):
            yield node
            if inner := getattr(node, "node_tree", None):
                yield from _nodes_in(inner)


def _suits_curves(node: Node, is_ours: bool) -> bool:
    if node.type == "OUTPUT_MATERIAL":
        return not (node.inputs["Volume"].is_linked or node.inputs["Displacement"].is_linked)
    if node.type not in CURVE_NODES or present(node.id_data).animation_data:  # type: ignore[attr-defined]
        return False
    sockets = [socket for socket in node.inputs if socket.name in MESH_INPUTS]
    return not node.type.startswith("BSDF") or all(_is_off(socket, is_ours) for socket in sockets)


def _is_off(socket: NodeSocket, is_ours: bool) -> bool:
    if socket.is_linked:  # Our material's alpha is each element's, which the nodes look at.
        sources = [present(link.from_node).type for link in socket.links or ()]
        return is_ours and socket.name == "Alpha" and sources == ["MIX"]
    return bool(socket.default_value == MESH_INPUTS[socket.name])  # type: ignore[attr-defined]
