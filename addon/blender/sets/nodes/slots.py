"""The nodes that carry material slots to a generated mesh, which only a join can do."""

from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.subgroups import subgroup


@subgroup
def slot_carrier(nodes: NodeBuilder, mesh: Value) -> Value:
    """At most one vertex, with the mesh's material slots and none of its attributes."""
    vertex = nodes.without(mesh, nodes.value("GeometryNodeInputIndex") > 0)
    return nodes.without_attributes(vertex, "*")


@subgroup
def with_slots(nodes: NodeBuilder, mesh: Value, carrier: Value) -> Value:
    """Its faces get the first."""
    inputs: Inputs = {"Geometry": nodes.joined(carrier, mesh), "Material Index": 0}
    joined = nodes.value("GeometryNodeSetMaterialIndex", inputs)
    return nodes.without(joined, nodes.value("GeometryNodeInputIndex") < nodes.point_count(carrier))
