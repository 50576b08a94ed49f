"""The nodes that give Cycles capsules as curves and spheres as points, which it traces exactly."""

from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.subgroups import subgroup
from .. import layout
from .fields import alpha_of, axes_of, has_trait, is_valid_element, shown_color
from .forms import placed, realized, without_shape_attributes

# Axes whose lengths and angles agree to this are those of a similarity.
SIMILARITY_TOLERANCE = 1e-4
# Where a capsule's two radii wait while it becomes a curve.
RADII = ".analytic_radii"


@subgroup
def suits_cycles(nodes: NodeBuilder, eye: Value) -> Value:
    """Only the outside of a curve or a point is hit, so it must be opaque and not hold the eye."""
    x, y, z = axes_of(nodes)
    square = nodes.vector_math("DOT_PRODUCT", z, z)
    angles = nodes.vector(*(nodes.vector_math("DOT_PRODUCT", *p) for p in ((x, y), (y, z), (z, x))))
    lengths = nodes.vector(*(nodes.vector_math("DOT_PRODUCT", v, v) - square for v in (x, y)))
    error = nodes.vector_math("LENGTH", angles) + nodes.vector_math("LENGTH", lengths)
    is_similar = error < square * SIMILARITY_TOLERANCE

    radius, radius_top, half_length = nodes.parts(nodes.named(layout.EXTENT, "FLOAT_VECTOR"))
    offset = eye - nodes.value("GeometryNodeInputPosition")
    height = nodes.vector_math("DOT_PRODUCT", offset, z) / square
    height = nodes.value("ShaderNodeClamp", {0: height, 1: 0 - half_length, 2: half_length})
    wide = nodes.math("MAXIMUM", radius, radius_top) * nodes.math("SQRT", square)
    is_outside = nodes.vector_math("DISTANCE", offset, z * height) > wide

    has_balls = has_trait(nodes, nodes.named(layout.KIND, "INT"), lambda kind: kind.has_balls)
    is_opaque = 1 - (alpha_of(nodes, shown_color(nodes)) < 1)
    return has_balls * is_similar * is_outside * is_opaque * is_valid_element(nodes)


@subgroup
def curves_and_points(nodes: NodeBuilder, elements: Value, material: Value) -> Value:
    center, z = nodes.value("GeometryNodeInputPosition"), axes_of(nodes)[2]
    radius, radius_top, half_length = nodes.parts(nodes.named(layout.EXTENT, "FLOAT_VECTOR"))
    has_ends = has_trait(nodes, nodes.named(layout.KIND, "INT"), lambda kind: kind.has_ends)
    half_length, scale = half_length * has_ends, nodes.vector_math("LENGTH", z)
    radius_top = nodes.switch("FLOAT", has_ends, radius_top, radius)
    # Otherwise one ball holds the other.
    has_wall = half_length * 2 > nodes.math("ABSOLUTE", radius - radius_top)

    inputs: Inputs = {
        0: elements,
        "Selection": 1 - has_wall,
        "Position": center + z * (half_length * nodes.math("SIGN", radius_top - radius)),
        "Radius": nodes.math("MAXIMUM", radius, radius_top) * scale,
    }
    points = without_shape_attributes(nodes, nodes.value("GeometryNodeMeshToPoints", inputs))

    line = nodes.value("GeometryNodeCurvePrimitiveLine", {"Start": (0, 0, -1), "End": (0, 0, 1)})
    inputs = {"Points": elements, "Selection": has_wall, "Instance": line}
    lines = nodes.value("GeometryNodeInstanceOnPoints", inputs)
    radii = nodes.vector(radius, radius_top, 0) * scale
    lines = nodes.stored(lines, RADII, radii, "FLOAT2", "INSTANCE")
    lines = placed(nodes, lines, *axes_of(nodes)[:2], z * half_length, center)
    curves = realized(nodes, without_shape_attributes(nodes, lines))
    low, high, _ = nodes.parts(nodes.named(RADII, "FLOAT_VECTOR"))
    is_top = nodes.output(nodes.node("GeometryNodeSplineParameter"), "Index")
    inputs = {0: curves, "Radius": nodes.switch("FLOAT", is_top, high, low)}
    curves = nodes.without_attributes(nodes.value("GeometryNodeSetCurveRadius", inputs), RADII)
    inputs = {0: nodes.joined(points, curves), "Material": material}
    return nodes.value("GeometryNodeSetMaterial", inputs)
