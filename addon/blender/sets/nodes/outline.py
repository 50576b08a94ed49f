"""The nodes that give a set with no stand-in its bounds, and enough lines to be seen by."""

from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.subgroups import subgroup
from .. import layout
from .fields import axes_of, furthest, has_trait, is_valid_element
from .forms import UNIT_VECTORS, vertices_of

# About this many elements get a line, and give a first guess of the bounds.
SAMPLE_SIZE = 4096
# The bounds may fall short by this share of their diagonal, or a flat set would be slow.
BOUNDS_SLACK = 1e-3


@subgroup
def thinned(nodes: NodeBuilder, elements: Value, most: Value) -> Value:
    """Every so many of them."""
    stride = nodes.math("CEIL", nodes.point_count(elements) / most)
    index = nodes.value("GeometryNodeInputIndex")
    left = nodes.value("FunctionNodeIntegerMath", {0: index, 1: stride}, operation="MODULO")
    return nodes.without(elements, left)


@subgroup
def outline(nodes: NodeBuilder, elements: Value, has_lines: Value) -> Value:
    """Four corners of the set's AABB, and lines along some elements' axes.

    It always has an edge, as Blender would otherwise draw every loose vertex as a dot.
    """
    center, index = nodes.value("GeometryNodeInputPosition"), nodes.value("GeometryNodeInputIndex")
    some = thinned(nodes, elements, nodes.math("ADD", SAMPLE_SIZE, 0))
    some = nodes.only(some, is_valid_element(nodes))
    outermost = nodes.joined(some, _reaching_past(nodes, elements, *_bounds(nodes, some)))
    low, high = _bounds(nodes, outermost)
    corner = nodes.pick("VECTOR", index, [(0, 0, 0), *UNIT_VECTORS]) * (high - low) + low
    corners = nodes.value("GeometryNodePoints", {"Count": 4, "Position": corner})
    corners = vertices_of(nodes, corners)

    radius, radius_top, half_length = nodes.parts(nodes.named(layout.EXTENT, "FLOAT_VECTOR"))
    has_balls = has_trait(nodes, nodes.named(layout.KIND, "INT"), lambda kind: kind.has_balls)
    below, above = (axes_of(nodes)[2] * (half_length + r * has_balls) for r in (radius, radius_top))
    starts = nodes.only(some, has_lines)
    starts = nodes.stored(starts, layout.MADE, below + above, "FLOAT_VECTOR", "POINT")
    starts = nodes.without_attributes(nodes.moved(starts, center - below), "analytic_*")
    inputs: Inputs = {"Mesh": starts, "Offset": nodes.named(layout.MADE, "FLOAT_VECTOR")}
    lines = nodes.value("GeometryNodeExtrudeMesh", inputs, mode="VERTICES")
    first = nodes.sampled(some, center, "FLOAT_VECTOR", 0)
    edge = nodes.value("GeometryNodeMeshLine", {"Count": 2, "Start Location": first, "Offset": 0})
    return nodes.joined(nodes.without_attributes(corners, "radius"), lines, edge)


def _bounds(nodes: NodeBuilder, elements: Value) -> tuple[Value, Value]:
    def bound(sign: int, name: str) -> Value:
        corner = furthest(nodes, nodes.math("ADD", sign, 0))
        inputs: Inputs = {0: elements, 1: is_valid_element(nodes), 2: corner}
        node = nodes.node("GeometryNodeAttributeStatistic", inputs, data_type="FLOAT_VECTOR")
        return nodes.output(node, name)

    return bound(-1, "Min"), bound(1, "Max")


@subgroup
def _reaching_past(nodes: NodeBuilder, elements: Value, low: Value, high: Value) -> Value:
    """Those that may leave an AABB, by a test that is far quicker than finding their own."""
    x, y, z = (nodes.vector_math("ABSOLUTE", axis) for axis in axes_of(nodes))
    first, second, half_length = nodes.parts(nodes.named(layout.EXTENT, "FLOAT_VECTOR"))
    reach = (x + y + z) * nodes.math("MAXIMUM", first, second) + z * half_length
    offset = nodes.value("GeometryNodeInputPosition") - (low + high) * 0.5
    room = (high - low) * 0.5 + nodes.vector_math("DISTANCE", low, high) * BOUNDS_SLACK
    excess = nodes.vector_math("MAXIMUM", nodes.vector_math("ABSOLUTE", offset) + reach - room, 0)
    return nodes.only(elements, nodes.vector_math("LENGTH", excess))
