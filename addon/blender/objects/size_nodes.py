"""The nodes that turn parameters into sizes, for primitives and for sets."""

from ...geometry.limits import MAX_MAGNITUDE
from ...kinds.kind import Kind
from ..nodes.builder import NodeBuilder, Value
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS

# Greater-than against this is "not negative", and false for NaN.
JUST_BELOW_ZERO = -1e-37


def extent_of(nodes: NodeBuilder, code: Value, given: dict[str, Value]) -> tuple[Value, Value]:
    """The extent that the parameters give the kind with a code, and whether its ends are open."""
    radius, no_caps = given["radius"], 1 - given["caps"]
    length, half_size = given["length"] * 0.5, given["size"] * 0.5
    tapered = nodes.switch("FLOAT", given["taper"], given["radius_top"], radius)

    def top_of(kind: Kind) -> Value:
        if not kind.can_taper:
            return radius
        return tapered if kind.has_taper_switch else given["radius_top"]

    radius_top = nodes.by_kind("FLOAT", code, top_of)
    half_length = nodes.by_kind("FLOAT", code, lambda k: length if "length" in k.parameters else 0)
    radii = nodes.vector(radius, radius_top, half_length)
    extent = nodes.by_kind("VECTOR", code, lambda kind: radii if kind.is_round else half_size)
    return extent, nodes.by_kind("FLOAT", code, lambda kind: no_caps if kind.can_open else 0)


def wanted_segments(
    nodes: NodeBuilder, given: dict[str, Value], is_kept: Value | None = None
) -> Value:
    """Segments in the viewport, or where the mesh `is_kept`. Otherwise Render Segments."""
    is_coarse = nodes.value("GeometryNodeIsViewport")
    if is_kept:
        is_coarse = is_coarse + is_kept
    wanted = nodes.switch("INT", is_coarse, given["segments"], given["render_segments"])
    return nodes.value("ShaderNodeClamp", {0: wanted, 1: MIN_SEGMENTS, 2: MAX_SEGMENTS})


def is_valid_extent(nodes: NodeBuilder, extent: Value) -> Value:
    x, y, z = (
        (part > JUST_BELOW_ZERO) * (part < 2 * MAX_MAGNITUDE) for part in nodes.parts(extent)
    )
    return x * y * z
