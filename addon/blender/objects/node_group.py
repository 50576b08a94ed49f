"""The Geometry Nodes group that every primitive's modifier uses."""

from functools import partial
from typing import Any

import bpy

from ...geometry.limits import MAX_MAGNITUDE
from ...kernels.shape import OPEN_ENDS
from ...kinds.table import KIND_LABELS, KIND_NAMES
from ..nodes.builder import NodeBuilder, Value
from ..nodes.stand_ins import box_mesh, capsule_mesh, cone_mesh, sphere_mesh, with_smooth_tip
from . import stored_format as stored
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS, Parameter

# Seen through, an open shape's facets narrow the far opening, and nothing drawn on top can show
# what they hide. A tube has few faces, so it can afford to make them too fine to matter.
OPEN_REFINEMENT = 4
# Greater-than against this is "not negative", and false for NaN.
JUST_BELOW_ZERO = -1e-37


def node_group() -> Any:
    """This file's group of the current format, made if there is none."""
    return next(iter(local_groups()), None) or _build_group()


def local_groups() -> list[Any]:
    return [
        group
        for group in bpy.data.node_groups
        if stored.group_format(group) == stored.FORMAT_VERSION
        and not (group.library or group.override_library)
    ]


def merge_appended_groups(groups: list[Any], appended: set[int]) -> None:
    """Replaces the copies of a group whose session ids are given with one that was here."""
    groups = sorted(groups, key=lambda group: group.session_uid in appended)
    for copy in groups[1:]:
        if copy.session_uid in appended:
            copy.user_remap(groups[0])
            bpy.data.node_groups.remove(copy)


def _build_group() -> Any:
    group = bpy.data.node_groups.new(stored.GROUP_NAME, "GeometryNodeTree")
    group[stored.FORMAT_PROPERTY] = stored.FORMAT_VERSION
    group.is_modifier = True
    group.description = "The mesh that stands in for an exact shape"
    sockets = declare_sockets(group.interface, PARAMETERS)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput")
    given = {name: nodes.output(inputs, item.label) for name, item in PARAMETERS.items()}
    result = _stand_in(nodes, nodes.output(inputs, "Geometry"), given)
    nodes.node("NodeGroupOutput", {0: result})
    sockets["kind"].default_value = KIND_LABELS[0]
    return group


def declare_sockets(
    interface: Any, inputs: dict[str, Parameter], *, as_fields: bool = False
) -> dict[str, Any]:
    """A menu has no items until it is linked, so its default is left to the caller."""
    for side in ("OUTPUT", "INPUT"):
        interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    sockets = {}
    for name, item in inputs.items():
        kind = "Float" if item.socket == "Factor" else item.socket
        socket = sockets[name] = interface.new_socket(
            item.label, description=item.description, socket_type=f"NodeSocket{kind}"
        )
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


def form_of(nodes: NodeBuilder, kind: Value, given: dict[str, Value]) -> tuple[Value, Value]:
    """The extent that the parameters give a kind, and whether its ends are open."""
    by_kind = partial(_by_kind, nodes, kind)
    radius, no_caps = given["radius"], 1 - given["caps"]
    tapered = nodes.switch("FLOAT", given["taper"], given["radius_top"], radius)
    radius_top = by_kind("FLOAT", radius, CAPSULE=tapered, CONE=given["radius_top"])
    half_length = by_kind("FLOAT", given["length"] * 0.5, SPHERE=0)
    extent = by_kind(
        "VECTOR", nodes.vector(radius, radius_top, half_length), BOX=given["size"] * 0.5
    )
    return extent, by_kind("FLOAT", 0, CYLINDER=no_caps, CONE=no_caps)


def wanted_segments(nodes: NodeBuilder, given: dict[str, Value]) -> Value:
    wanted = nodes.switch(
        "INT", nodes.value("GeometryNodeIsViewport"), given["segments"], given["render_segments"]
    )
    return nodes.value("ShaderNodeClamp", {0: wanted, 1: MIN_SEGMENTS, 2: MAX_SEGMENTS})


def _by_kind(
    nodes: NodeBuilder, kind: Value, data_type: str, default: Any, **special: Any
) -> Value:
    return nodes.pick(data_type, kind, [special.get(name, default) for name in KIND_NAMES])


def _stand_in(nodes: NodeBuilder, base: Value, given: dict[str, Value]) -> Value:
    kind = nodes.menu(given["kind"], KIND_LABELS)
    by_kind = partial(_by_kind, nodes, kind)
    extent, is_open = form_of(nodes, kind, given)
    radius, radius_top, half_length = nodes.parts(extent)
    segments = wanted_segments(nodes, given) * (is_open * (OPEN_REFINEMENT - 1) + 1)

    is_tube = by_kind("FLOAT", is_open, INFINITE_CYLINDER=1)
    mesh = by_kind(
        "GEOMETRY",
        cone_mesh(nodes, radius, radius_top, half_length, segments, is_tube),
        CAPSULE=capsule_mesh(nodes, radius, radius_top, half_length, segments),
        BOX=box_mesh(nodes, given["size"]),
        SPHERE=sphere_mesh(nodes, radius, segments),
    )
    marked = nodes.named(stored.FRAME_ATTRIBUTE, "BOOLEAN")
    is_frame = marked * (nodes.value("GeometryNodeInputIndex") < len(stored.FRAME_VERTICES))
    center, axes = _frame(nodes, base, is_frame)
    mesh = _placed(nodes, mesh, center, axes)
    mesh = by_kind("GEOMETRY", mesh, CONE=with_smooth_tip(nodes, mesh))

    counts = nodes.node("GeometryNodeAttributeDomainSize", {0: mesh})
    description = [
        nodes.vector(stored.FORMAT_VERSION, is_open * OPEN_ENDS + kind, segments),
        extent,
        center,
        *axes,
        nodes.vector(
            nodes.output(counts, "Point Count"), nodes.output(counts, "Face Corner Count"), 0
        ),
    ]
    is_valid = is_valid_extent(nodes, extent)
    inputs = {"Switch": is_valid, "True": mesh}
    mesh = _joined(
        nodes, base, is_frame, nodes.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY")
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


def _frame(nodes: NodeBuilder, base: Value, is_frame: Value) -> tuple[Value, list[Value]]:
    """The shape's centre and axes in the object. The object's own, if the frame was deleted."""
    is_whole = nodes.sampled(base, is_frame, "BOOLEAN", len(stored.FRAME_VERTICES) - 1)
    position = nodes.value("GeometryNodeInputPosition")
    ends = [
        nodes.switch(
            "VECTOR", is_whole, nodes.sampled(base, position, "FLOAT_VECTOR", index), default
        )
        for index, default in enumerate(stored.FRAME_VERTICES)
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


def _joined(nodes: NodeBuilder, base: Value, is_frame: Value, mesh: Value) -> Value:
    """The stand-in with the base mesh's material slots, and any geometry added to the base."""
    joined = nodes.joined(base, mesh)
    added_faces = nodes.output(
        nodes.node("GeometryNodeAttributeDomainSize", {0: base}), "Face Count"
    )
    is_ours = nodes.value("GeometryNodeInputIndex") > added_faces - 0.5
    inputs = {"Geometry": joined, "Selection": is_ours, "Material Index": 0}
    joined = nodes.value("GeometryNodeSetMaterialIndex", inputs)
    return nodes.without(joined, is_frame)
