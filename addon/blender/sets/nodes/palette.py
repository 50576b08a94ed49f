"""The nodes that give each face of a stand-in the palette's material that is nearest in colour."""

from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.subgroups import subgroup
from .. import layout
from .slots import with_slots

# The steps of each channel, which are even in its square root. Blue varies quickest.
LEVELS = 6


@subgroup
def in_palette_colors(nodes: NodeBuilder, mesh: Value, palette: Value) -> Value:
    """With no palette, or no colours, the mesh stays as it is."""
    slots = nodes.output(nodes.node("GeometryNodeObjectInfo", {0: palette}), "Geometry")
    red, green, blue = (
        nodes.math(
            "ROUND", nodes.math("SQRT", nodes.value("ShaderNodeClamp", {0: part})) * (LEVELS - 1)
        )
        for part in nodes.parts(nodes.named(layout.COLOR, "FLOAT_VECTOR"))
    )
    index = (red * LEVELS + green) * LEVELS + blue
    inputs: Inputs = {0: with_slots(nodes, mesh, slots), "Material Index": index}
    colored = nodes.value("GeometryNodeSetMaterialIndex", inputs)
    is_wanted = nodes.switch(
        "BOOLEAN", nodes.point_count(slots), nodes.has_attribute(mesh, layout.COLOR), False
    )
    return nodes.switch("GEOMETRY", is_wanted, colored, mesh)
