"""The nodes that give elements a frame, and that read it."""

from typing import Any

from ...nodes.builder import NodeBuilder, Value
from .. import layout
from ..writing import LEAST_REACH


def is_marker(nodes: NodeBuilder) -> Value:
    return nodes.named(layout.REACH, "FLOAT") > 0


def with_frame(nodes: NodeBuilder, elements: Value, materials_from: Value) -> Value:
    """The mesh, followed by a frame that brings the material slots of another mesh."""
    box = nodes.node("GeometryNodeBoundBox", {"Geometry": elements})
    low, high = nodes.output(box, "Min"), nodes.output(box, "Max")
    middle = (low + high) * 0.5
    size, distance = (nodes.vector_math("LENGTH", vector) for vector in (high - low, middle))
    wanted = nodes.math("MAXIMUM", size / 32, distance * LEAST_REACH)
    reach = nodes.math("POWER", 2, nodes.math("CEIL", nodes.math("LOGARITHM", wanted, 2)))
    center = nodes.vector_math("SNAP", middle, reach * layout.FRAME_GRID)

    index = nodes.value("GeometryNodeInputIndex")
    line = nodes.value("GeometryNodeMeshLine", {"Count": layout.FRAME_SIZE})
    frame = nodes.without(line, index < layout.FRAME_SIZE - 2, domain="EDGE", mode="EDGE_FACE")
    frame = nodes.moved(
        frame, nodes.pick("VECTOR", index, [*layout.FRAME_OFFSETS]) * reach + center
    )
    frame = nodes.stored(frame, layout.REACH, reach, "FLOAT", "POINT")
    return nodes.joined(elements, with_slots(nodes, frame, slot_carrier(nodes, materials_from)))


def ends_in_frame(nodes: NodeBuilder, mesh: Value) -> Value:
    return nodes.sampled(mesh, is_marker(nodes), "BOOLEAN", nodes.point_count(mesh) - 1)


def without_frames(nodes: NodeBuilder, mesh: Value) -> Value:
    """The elements alone, with their frames applied to their axes, as `columns.py` does."""
    marked = is_marker(nodes)
    frames = nodes.without(mesh, 1 - marked)
    before = nodes.value("GeometryNodeAccumulateField", {"Value": marked}, data_type="INT")
    count = nodes.point_count(frames)
    is_framed = (nodes.math("MODULO", count, layout.FRAME_SIZE) < 0.5) * (before < count)
    position = nodes.value("GeometryNodeInputPosition")
    unit_position = position / (nodes.named(layout.REACH, "FLOAT") * 2)

    def frame_vertex(number: int) -> Value:
        return nodes.sampled(frames, unit_position, "FLOAT_VECTOR", before + number)

    images = [frame_vertex(number) - frame_vertex(number + 1) for number in (0, 2, 4)]
    for name in layout.AXES:
        axis = nodes.named(name, "FLOAT_VECTOR")
        x, y, z = (image * part for image, part in zip(images, nodes.parts(axis), strict=True))
        turned = nodes.switch("VECTOR", is_framed, x + y + z, axis)
        mesh = nodes.stored(mesh, name, turned, "FLOAT_VECTOR", "POINT")
    return nodes.without(mesh, marked)


def slot_carrier(nodes: NodeBuilder, mesh: Value) -> Value:
    """At most one vertex, with the mesh's material slots and none of its attributes."""
    vertex = nodes.without(mesh, nodes.value("GeometryNodeInputIndex") > 0)
    return nodes.without_attributes(vertex, "*")


def with_slots(nodes: NodeBuilder, mesh: Value, carrier: Value) -> Value:
    """Slots reach a generated mesh only through a join. Its faces get the first."""
    inputs: dict[str, Any] = {"Geometry": nodes.joined(carrier, mesh), "Material Index": 0}
    joined = nodes.value("GeometryNodeSetMaterialIndex", inputs)
    return nodes.without(joined, nodes.value("GeometryNodeInputIndex") < nodes.point_count(carrier))
