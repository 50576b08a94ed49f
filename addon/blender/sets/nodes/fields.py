"""Fields that say something of each element, where elements are vertices."""

from collections.abc import Callable
from functools import reduce

from ....kinds.kind import Kind
from ...kind_codes import KNOWN_CODES, codes_where
from ...nodes.builder import NodeBuilder, Value
from ...nodes.subgroups import subgroup
from ...objects.size_nodes import is_valid_extent
from .. import layout


def axes_of(nodes: NodeBuilder) -> list[Value]:
    return [nodes.named(name, "FLOAT_VECTOR") for name in layout.AXES]


def has_trait(nodes: NodeBuilder, code: Value, has_it: Callable[[Kind], bool]) -> Value:
    return reduce(Value.__add__, (nodes.equal(code, other) for other in codes_where(has_it)))


@subgroup
def has_axes(nodes: NodeBuilder) -> Value:
    x, y, z = (nodes.vector_math("LENGTH", axis) for axis in axes_of(nodes))
    return x + y + z > 0


@subgroup
def is_valid_element(nodes: NodeBuilder) -> Value:
    x, y, z = axes_of(nodes)
    volume = nodes.vector_math("DOT_PRODUCT", nodes.vector_math("CROSS_PRODUCT", x, y), z)
    known = [code in KNOWN_CODES for code in range(max(KNOWN_CODES) + 1)]
    is_known = nodes.pick("BOOLEAN", nodes.named(layout.KIND, "INT"), known)
    is_sized = is_valid_extent(nodes, nodes.named(layout.EXTENT, "FLOAT_VECTOR"))
    return is_sized * is_known * (nodes.math("ABSOLUTE", volume) > 0)


@subgroup
def half_size(nodes: NodeBuilder) -> Value:
    """Half of the element's size along each of its own axes, or a little more if it tapers."""
    code, extent = nodes.named(layout.KIND, "INT"), nodes.named(layout.EXTENT, "FLOAT_VECTOR")
    radius, radius_top, half_length = nodes.parts(extent)
    wide = nodes.math("MAXIMUM", radius, radius_top)
    height = half_length + wide * has_trait(nodes, code, lambda kind: kind.has_balls)
    is_box = has_trait(nodes, code, lambda kind: not kind.is_round)
    return nodes.switch("VECTOR", is_box, extent, nodes.vector(wide, wide, height))


@subgroup
def furthest(nodes: NodeBuilder, sign: Value) -> Value:
    """The low corner of the element's AABB for a sign of -1, and the high one for 1."""
    code, (x, y, z) = nodes.named(layout.KIND, "INT"), axes_of(nodes)
    first, second, half_length = nodes.parts(nodes.named(layout.EXTENT, "FLOAT_VECTOR"))
    squares = x * x + y * y + z * z * has_trait(nodes, code, lambda kind: kind.has_balls)
    across = nodes.vector(*(nodes.math("SQRT", part) for part in nodes.parts(squares)))
    along = z * (half_length * sign)
    of_round = nodes.vector_math("MAXIMUM", across * first - along, across * second + along)
    wide, deep, high = (nodes.vector_math("ABSOLUTE", v) for v in (x * first, y * second, along))
    is_box = has_trait(nodes, code, lambda kind: not kind.is_round)
    reach = nodes.switch("VECTOR", is_box, wide + deep + high, of_round)
    return nodes.value("GeometryNodeInputPosition") + reach * sign


def alpha_of(nodes: NodeBuilder, color: Value) -> Value:
    return nodes.output(nodes.node("FunctionNodeSeparateColor", {0: color}), "Alpha")


@subgroup
def shown_color(nodes: NodeBuilder) -> Value:
    """As `reading.read_colors` finds it."""
    color = nodes.value("FunctionNodeCombineColor", dict(enumerate(layout.DEFAULT_COLOR)))
    for name in (layout.COLOR, layout.PAINT):
        own = nodes.named(name, "FLOAT_COLOR")
        channels = nodes.node("FunctionNodeSeparateColor", {0: own})
        total = reduce(Value.__add__, (nodes.output(channels, number) for number in range(4)))
        color = nodes.switch("RGBA", total > 0, own, color)
    return color
