"""The Geometry Nodes group that every primitive's modifier uses."""

from typing import Any

from bpy.types import NodeTree, NodeTreeInterface

from ...geometry.limits import MAX_MAGNITUDE
from ...kernels.shape import OPEN_ENDS
from ...kinds.kind import Kind
from ...kinds.table import DEFAULT_KIND, KIND_LABELS
from ..nodes.builder import Inputs, NodeBuilder, Value
from ..nodes.node_groups import local_groups, new_group
from ..nodes.stand_ins import StandInSizes, stand_in_mesh, with_normals
from ..typed import present
from . import stored_format as stored
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS, Parameter

# Seen through, an open shape's facets narrow the far opening, and nothing drawn on top can show
# what they hide. A tube has few faces, so it can afford to make them too fine to matter.
OPEN_REFINEMENT = 4
# Greater-than against this is "not negative", and false for NaN.
JUST_BELOW_ZERO = -1e-37


def node_group() -> NodeTree:
    """This file's group of the current format, made if there is none."""
    return next(iter(local_groups(stored.GROUP_MARKS)), None) or _build_group()


def _build_group() -> NodeTree:
    description = "The mesh that stands in for an exact shape"
    group = new_group(stored.GROUP_NAME, stored.GROUP_MARKS, description)
    sockets = declare_sockets(present(group.interface), PARAMETERS)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput")
    given = {name: nodes.output(inputs, item.label) for name, item in PARAMETERS.items()}
    result = _stand_in(nodes, nodes.output(inputs, "Geometry"), given)
    nodes.node("NodeGroupOutput", {0: result})
    sockets["kind"].default_value = DEFAULT_KIND.label
    return group


def declare_sockets(
    interface: NodeTreeInterface, inputs: dict[str, Parameter], *, as_fields: bool = False
) -> dict[str, Any]:
    """A menu has no items until it is linked, so its default is left to the caller.

    The sockets' classes, and so their properties, depend on `Parameter.socket`.
    """
    for side in ("OUTPUT", "INPUT"):
        interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")  # type: ignore[arg-type]
    sockets: dict[str, Any] = {}
    for name, item in inputs.items():
        socket_type = "Float" if item.socket == "Factor" else item.socket
        sockets[name] = interface.new_socket(
            item.label,
            description=item.description,
            socket_type=f"NodeSocket{socket_type}",  # type: ignore[arg-type]
        )
        socket = sockets[name]
        socket.force_non_field = not as_fields or item.socket in ("Menu", "String")
        socket.hide_value = socket.hide_in_modifier = name == "selection"
        if item.socket != "Menu":
            socket.default_value = item.default
        if item.socket == "Int":
            socket.min_value, socket.max_value = MIN_SEGMENTS, MAX_SEGMENTS
        elif item.socket == "Factor":
            socket.min_value = 0.0
        elif item.socket in ("Float", "Vector"):
            socket.min_value, socket.max_value = 0.0, MAX_MAGNITUDE
            socket.subtype = "DISTANCE" if item.socket == "Float" else "TRANSLATION"
    return sockets


def form_of(nodes: NodeBuilder, code: Value, given: dict[str, Value]) -> tuple[Value, Value]:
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


def wanted_segments(nodes: NodeBuilder, given: dict[str, Value]) -> Value:
    wanted = nodes.switch(
        "INT", nodes.value("GeometryNodeIsViewport"), given["segments"], given["render_segments"]
    )
    return nodes.value("ShaderNodeClamp", {0: wanted, 1: MIN_SEGMENTS, 2: MAX_SEGMENTS})


def _stand_in(nodes: NodeBuilder, base: Value, given: dict[str, Value]) -> Value:
    code = nodes.menu(given["kind"], KIND_LABELS)
    extent, is_open = form_of(nodes, code, given)
    radius, radius_top, half_length = nodes.parts(extent)
    segments = wanted_segments(nodes, given) * (is_open * (OPEN_REFINEMENT - 1) + 1)

    is_tube = nodes.by_kind("FLOAT", code, lambda kind: is_open if kind.is_bounded else 1)
    sizes = StandInSizes(radius, radius_top, half_length, given["size"], segments, is_tube)
    marked = nodes.named(stored.MARKER_ATTRIBUTE, "BOOLEAN")
    is_marker = marked * (nodes.value("GeometryNodeInputIndex") < len(stored.MARKER_VERTICES))
    center, axes = _marked_transform(nodes, base, is_marker)
    mesh = _placed(nodes, stand_in_mesh(nodes, code, sizes), center, axes)
    mesh = with_normals(nodes, code, mesh)

    counts = nodes.node("GeometryNodeAttributeDomainSize", {0: mesh})
    description = [
        nodes.vector(stored.FORMAT_VERSION, is_open * OPEN_ENDS + code, segments),
        extent,
        center,
        *axes,
        nodes.vector(
            nodes.output(counts, "Point Count"), nodes.output(counts, "Face Corner Count"), 0
        ),
    ]
    is_valid = is_valid_extent(nodes, extent)
    inputs: Inputs = {"Switch": is_valid, "True": mesh}
    mesh = _joined(
        nodes, base, is_marker, nodes.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY")
    )
    rows = nodes.pick("VECTOR", nodes.value("GeometryNodeInputIndex"), description)
    described = nodes.stored(mesh, stored.DESCRIPTION_ATTRIBUTE, rows, "FLOAT_VECTOR", "POINT")
    position = nodes.value("GeometryNodeInputPosition")
    described = nodes.stored(
        described, stored.POSITION_ATTRIBUTE, position, "FLOAT_VECTOR", "POINT"
    )
    return nodes.switch("GEOMETRY", is_valid, described, mesh)


def is_valid_extent(nodes: NodeBuilder, extent: Value) -> Value:
    x, y, z = (
        (part > JUST_BELOW_ZERO) * (part < 2 * MAX_MAGNITUDE) for part in nodes.parts(extent)
    )
    return x * y * z


def _marked_transform(
    nodes: NodeBuilder, base: Value, is_marker: Value
) -> tuple[Value, list[Value]]:
    """The shape's centre and axes in the object. The object's own, if a marker vertex is lost."""
    is_whole = nodes.sampled(base, is_marker, "BOOLEAN", len(stored.MARKER_VERTICES) - 1)
    position = nodes.value("GeometryNodeInputPosition")
    ends = [
        nodes.switch(
            "VECTOR", is_whole, nodes.sampled(base, position, "FLOAT_VECTOR", index), default
        )
        for index, default in enumerate(stored.MARKER_VERTICES)
    ]
    return (ends[0] + ends[1]) * 0.5, [(ends[i] - ends[i + 1]) * 0.5 for i in (0, 2, 4)]


def _placed(nodes: NodeBuilder, mesh: Value, center: Value, axes: list[Value]) -> Value:
    position = center
    for axis, part in zip(axes, nodes.parts(nodes.value("GeometryNodeInputPosition")), strict=True):
        position = nodes.vector_math("MULTIPLY_ADD", axis, part, position)
    mesh = nodes.moved(mesh, position)
    volume = nodes.vector_math(
        "DOT_PRODUCT", nodes.vector_math("CROSS_PRODUCT", *axes[:2]), axes[2]
    )
    return nodes.switch(
        "GEOMETRY", volume < 0, nodes.value("GeometryNodeFlipFaces", {0: mesh}), mesh
    )


def _joined(nodes: NodeBuilder, base: Value, is_marker: Value, mesh: Value) -> Value:
    """The stand-in with the base mesh's material slots, and any geometry added to the base."""
    joined = nodes.joined(base, mesh)
    added_faces = nodes.output(
        nodes.node("GeometryNodeAttributeDomainSize", {0: base}), "Face Count"
    )
    is_ours = nodes.value("GeometryNodeInputIndex") > added_faces - 0.5
    inputs: Inputs = {"Geometry": joined, "Selection": is_ours, "Material Index": 0}
    joined = nodes.value("GeometryNodeSetMaterialIndex", inputs)
    return nodes.without(joined, is_marker)
