"""The nodes that give elements their marker vertices, and that read them."""

from ...nodes.builder import Inputs, NodeBuilder, Value
from .. import layout
from ..writing import LEAST_REACH


def is_marker(nodes: NodeBuilder) -> Value:
    return nodes.named(layout.REACH, "FLOAT") > 0


def with_markers(nodes: NodeBuilder, elements: Value, materials_from: Value) -> Value:
    """The mesh, followed by marker vertices that bring the material slots of another mesh."""
    box = nodes.node("GeometryNodeBoundBox", {"Geometry": elements})
    low, high = nodes.output(box, "Min"), nodes.output(box, "Max")
    middle = (low + high) * 0.5
    size, distance = (nodes.vector_math("LENGTH", vector) for vector in (high - low, middle))
    wanted = nodes.math("MAXIMUM", size / 32, distance * LEAST_REACH)
    reach = nodes.math("POWER", 2, nodes.math("CEIL", nodes.math("LOGARITHM", wanted, 2)))
    center = nodes.vector_math("SNAP", middle, reach * layout.MARKER_GRID)

    index = nodes.value("GeometryNodeInputIndex")
    line = nodes.value("GeometryNodeMeshLine", {"Count": layout.MARKER_COUNT})
    markers = nodes.without(line, index < layout.MARKER_COUNT - 2, domain="EDGE", mode="EDGE_FACE")
    markers = nodes.moved(
        markers, nodes.pick("VECTOR", index, [*layout.MARKER_OFFSETS]) * reach + center
    )
    markers = nodes.stored(markers, layout.REACH, reach, "FLOAT", "POINT")
    return nodes.joined(elements, with_slots(nodes, markers, slot_carrier(nodes, materials_from)))


def ends_in_markers(nodes: NodeBuilder, mesh: Value) -> Value:
    return nodes.sampled(mesh, is_marker(nodes), "BOOLEAN", nodes.point_count(mesh) - 1)


def without_markers(nodes: NodeBuilder, mesh: Value) -> Value:
    """The elements alone, with their markers' transforms applied, as `reading.py` does."""
    marked = is_marker(nodes)
    markers = nodes.without(mesh, 1 - marked)
    before = nodes.value("GeometryNodeAccumulateField", {"Value": marked}, data_type="INT")
    count = nodes.point_count(markers)
    has_markers = (nodes.math("MODULO", count, layout.MARKER_COUNT) < 0.5) * (before < count)
    position = nodes.value("GeometryNodeInputPosition")
    unit_position = position / (nodes.named(layout.REACH, "FLOAT") * 2)

    def marker_vertex(number: int) -> Value:
        return nodes.sampled(markers, unit_position, "FLOAT_VECTOR", before + number)

    images = [marker_vertex(number) - marker_vertex(number + 1) for number in (0, 2, 4)]
    for name in layout.AXES:
        axis = nodes.named(name, "FLOAT_VECTOR")
        x, y, z = (image * part for image, part in zip(images, nodes.parts(axis), strict=True))
        turned = nodes.switch("VECTOR", has_markers, x + y + z, axis)
        mesh = nodes.stored(mesh, name, turned, "FLOAT_VECTOR", "POINT")
    return nodes.without(mesh, marked)


def slot_carrier(nodes: NodeBuilder, mesh: Value) -> Value:
    """At most one vertex, with the mesh's material slots and none of its attributes."""
    vertex = nodes.without(mesh, nodes.value("GeometryNodeInputIndex") > 0)
    return nodes.without_attributes(vertex, "*")


def with_slots(nodes: NodeBuilder, mesh: Value, carrier: Value) -> Value:
    """Slots reach a generated mesh only through a join. Its faces get the first."""
    inputs: Inputs = {"Geometry": nodes.joined(carrier, mesh), "Material Index": 0}
    joined = nodes.value("GeometryNodeSetMaterialIndex", inputs)
    return nodes.without(joined, nodes.value("GeometryNodeInputIndex") < nodes.point_count(carrier))
