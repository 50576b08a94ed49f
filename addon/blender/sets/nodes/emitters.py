"""The nodes that make elements from points, and from edges."""

from collections.abc import Callable
from typing import NamedTuple

from bpy.types import Node

from ....kernels.shape import OPEN_ENDS
from ....kinds.capsule import CAPSULE
from ....kinds.cone import CONE
from ....kinds.cylinder import CYLINDER
from ....kinds.table import KIND_LABELS
from ...nodes.builder import Input, NodeBuilder, Value
from ...objects.size_nodes import extent_of
from .. import layout
from .forms import UNIT_VECTORS, as_instances, points_of, vertices_of
from .slots import slot_carrier, with_slots

# The edge group's menu, whose order files store. A kind that is not here cannot go on edges.
EDGE_KINDS = (CAPSULE, CYLINDER, CONE)
EDGE_LABELS = tuple(kind.label for kind in EDGE_KINDS)
# Where a curve's values wait while it becomes a mesh, which would drop its radius.
CARRIED = ".analytic_carried_"

# A group's inputs, by their names in `INPUTS`.
Given = dict[str, Value]


class Fields(NamedTuple):
    code: Value
    extent: Value
    rotation: Value
    color: Value


def on_points(nodes: NodeBuilder, given: Given) -> Value:
    parts = nodes.node("GeometryNodeSeparateComponents", {0: given["geometry"]})
    kind = nodes.menu(given["kind"], KIND_LABELS)
    name = given["radius_attribute"]
    sizes = {
        "radius": _attribute_or(nodes, name, "FLOAT", given["radius"]),
        "size": _attribute_or(nodes, name, "FLOAT_VECTOR", given["size"] * 0.5) * 2,
    }
    extent, is_open = extent_of(nodes, kind, given | sizes)
    code = kind + is_open * OPEN_ENDS
    fields = Fields(code, extent * given["scale"], given["rotation"], _color(nodes, given))

    def chosen(component: str) -> Value:
        geometry = _with_fields(nodes, nodes.output(parts, component), fields, "POINT")
        return nodes.without(geometry, 1 - given["selection"])

    of_curves = nodes.value("GeometryNodeCurveToMesh", {0: chosen("Curve")})
    meshes = (points_of(nodes, mesh, "POINT") for mesh in (chosen("Mesh"), of_curves))
    return _finished(nodes, given, parts, *meshes, vertices_of(nodes, chosen("Point Cloud")))


def on_edges(nodes: NodeBuilder, given: Given) -> Value:
    parts = nodes.node("GeometryNodeSeparateComponents", {0: given["geometry"]})
    kind = nodes.pick("INT", nodes.menu(given["kind"], EDGE_LABELS), [k.code for k in EDGE_KINDS])
    radius = (
        _attribute_or(nodes, given["radius_attribute"], "FLOAT", given["radius"]) * given["scale"]
    )
    values = {"FLOAT": radius, "FLOAT_COLOR": _color(nodes, given), "BOOLEAN": given["selection"]}
    of_mesh = _edge_points(nodes, nodes.output(parts, "Mesh"), kind, given, values.__getitem__)

    curves = nodes.output(parts, "Curve")
    for data_type, value in values.items():
        curves = nodes.stored(curves, CARRIED + data_type, value, data_type, "POINT")
    lines = nodes.value("GeometryNodeCurveToMesh", {0: curves})
    of_curves = _edge_points(nodes, lines, kind, given, lambda of: nodes.named(CARRIED + of, of))
    of_curves = nodes.without_attributes(of_curves, CARRIED + "*")
    return _finished(nodes, given, parts, of_mesh, of_curves)


def _edge_points(
    nodes: NodeBuilder, mesh: Value, kind: Value, given: Given, value_of: Callable[[str], Value]
) -> Value:
    """`value_of` gives the radius, the colour and the selection by their types."""
    ends = nodes.node("GeometryNodeInputMeshEdgeVertices")
    along = nodes.output(ends, "Position 2") - nodes.output(ends, "Position 1")
    radius, taper = value_of("FLOAT"), given["taper"]
    at_first, at_second = (
        nodes.value("GeometryNodeFieldAtIndex", {"Value": radius, "Index": nodes.output(ends, end)})
        for end in ("Vertex Index 1", "Vertex Index 2")
    )
    extent = nodes.vector(
        nodes.switch("FLOAT", taper, at_first, radius),
        nodes.switch("FLOAT", taper, at_second, radius * (1 - nodes.equal(kind, CONE.code))),
        nodes.vector_math("LENGTH", along) * 0.5,
    )
    code = nodes.switch("INT", taper, CONE.code, kind) + (1 - given["caps"]) * OPEN_ENDS
    code = nodes.switch("INT", nodes.equal(kind, CAPSULE.code), CAPSULE.code, code)
    x, y, z = nodes.parts(along)
    tilt = nodes.math("ARCTAN2", nodes.vector_math("LENGTH", along * (1, 1, 0)), z)
    rotation = nodes.vector(0, tilt, nodes.math("ARCTAN2", y, x))
    fields = Fields(code, extent, rotation, value_of("FLOAT_COLOR"))
    return points_of(nodes, _with_fields(nodes, mesh, fields, "EDGE"), "EDGE", value_of("BOOLEAN"))


def _with_fields(nodes: NodeBuilder, geometry: Value, fields: Fields, domain: str) -> Value:
    geometry = nodes.stored(geometry, layout.COLOR, fields.color, "FLOAT_COLOR", domain)
    geometry = nodes.stored(geometry, layout.KIND, fields.code, "INT", domain)
    geometry = nodes.stored(geometry, layout.EXTENT, fields.extent, "FLOAT_VECTOR", domain)
    for name, unit in zip(layout.AXES, UNIT_VECTORS, strict=True):
        axis = nodes.value("FunctionNodeRotateVector", {0: unit, 1: fields.rotation})
        geometry = nodes.stored(geometry, name, axis, "FLOAT_VECTOR", domain)
    return geometry


def _finished(nodes: NodeBuilder, given: Given, parts: Node, *meshes: Value) -> Value:
    elements, slots = nodes.joined(*meshes), slot_carrier(nodes, nodes.output(parts, "Mesh"))
    instances, vertices = as_instances(nodes, elements, slots), with_slots(nodes, elements, slots)
    return nodes.switch("GEOMETRY", given["as_instances"], instances, vertices)


def _color(nodes: NodeBuilder, given: Given) -> Value:
    return _attribute_or(nodes, given["color_attribute"], "FLOAT_COLOR", given["color"])


def _attribute_or(nodes: NodeBuilder, name: Value, data_type: str, otherwise: Input) -> Value:
    node = nodes.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)
    socket_type = {"FLOAT_COLOR": "RGBA", "FLOAT_VECTOR": "VECTOR"}.get(data_type, data_type)
    return nodes.switch(socket_type, nodes.output(node, "Exists"), nodes.output(node), otherwise)
