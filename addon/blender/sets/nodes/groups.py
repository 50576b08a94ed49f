"""The node groups of sets: two that make elements, and one that shows them."""

from typing import Any

import bpy

from ....kinds.table import KIND_LABELS
from ... import compat
from ...nodes.builder import NodeBuilder, Value
from ...objects.node_group import declare_sockets, wanted_segments
from ...objects.stored_format import SET_FORMAT_PROPERTY
from .. import layout
from . import emitters, markers
from .inputs import INPUTS
from .parts import instanced_parts

MENUS = {
    layout.SET_GROUP: layout.DISPLAY_LABELS,
    layout.POINTS_GROUP: KIND_LABELS,
    layout.EDGES_GROUP: emitters.EDGE_LABELS,
}


def node_group(name: str) -> Any:
    """This file's "Primitives on Points", "Primitives on Edges" or "Analytic Set" node group.

    It is made if there is none.
    """
    if not (isinstance(name, str) and name in layout.GROUPS):
        raise ValueError(f"name must be one of {', '.join(layout.GROUPS)}, not {name!r}")
    return next(iter(local_groups(name)), None) or _build_group(name)


def local_groups(role: str) -> list[Any]:
    return [
        group
        for group in bpy.data.node_groups
        if layout.role_of(group) == role
        and group.get(SET_FORMAT_PROPERTY) == layout.FORMAT_VERSION
        and not (group.library or group.override_library)
    ]


def add_modifier(obj: Any, role: str, **values: Any) -> Any:
    """`values` are inputs by their names in `INPUTS`. A menu takes the index of its item."""
    modifier = obj.modifiers.new(role, "NODES")
    modifier.node_group, modifier.show_group_selector = node_group(role), False
    for name, value in values.items():
        item = INPUTS[role][name]
        menu = MENUS[role] if item.socket == "Menu" else ()
        compat.set_input(*input_of(modifier, item.label), value, menu)
    return modifier


def input_of(modifier: Any, label: str) -> tuple[Any, str]:
    socket = modifier.node_group.interface.items_tree.get(label)
    if socket is None:
        raise ValueError(f"the node group {modifier.node_group.name!r} has lost its {label} input")
    return modifier, socket.identifier


def _build_group(role: str) -> Any:
    group = bpy.data.node_groups.new(role, "GeometryNodeTree")
    group[SET_FORMAT_PROPERTY], group[layout.ROLE_PROPERTY] = layout.FORMAT_VERSION, role
    group.is_modifier, group.description, group.color_tag = True, layout.GROUPS[role], "GEOMETRY"
    items = INPUTS[role]
    sockets = declare_sockets(group.interface, items, as_fields=role != layout.SET_GROUP)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput")
    given = {name: nodes.output(inputs, item.label) for name, item in items.items()}
    build = {
        layout.SET_GROUP: _shown,
        layout.POINTS_GROUP: emitters.on_points,
        layout.EDGES_GROUP: emitters.on_edges,
    }[role]
    nodes.node("NodeGroupOutput", {0: build(nodes, given | {"geometry": nodes.output(inputs)})})
    for name, item in items.items():
        if item.socket == "Menu":
            sockets[name].default_value = item.default
    return group


def _shown(nodes: NodeBuilder, given: dict[str, Value]) -> Value:
    """In the viewport the elements pass through uncopied, for rays and for the exact display."""
    parts = nodes.node("GeometryNodeSeparateComponents", {0: given["geometry"]})
    base = nodes.output(parts, "Mesh")
    cloud = nodes.value("GeometryNodePointsToVertices", {0: nodes.output(parts, "Point Cloud")})
    mesh = nodes.joined(base, cloud)
    framed = markers.with_frame(nodes, mesh, base)
    mesh = nodes.switch("GEOMETRY", markers.ends_in_frame(nodes, mesh), mesh, framed)

    in_viewport = nodes.value("GeometryNodeIsViewport")
    is_exact = in_viewport * (1 - nodes.menu(given["display"], layout.DISPLAY_LABELS))
    display = nodes.switch("INT", is_exact, layout.EXACT, layout.INSTANCES)
    marked = nodes.stored(mesh, layout.DISPLAY, display, "INT", "EDGE")
    # The USD and Alembic exporters write an object's own mesh again for each of its instances,
    # so for them and for renders the elements go into an instance of their own.
    has_axes = nodes.vector_math("LENGTH", nodes.named(layout.AXES[0], "FLOAT_VECTOR")) > 0
    is_ours = has_axes + markers.is_marker(nodes)
    packed = nodes.value("GeometryNodeGeometryToInstance", {0: nodes.without(marked, 1 - is_ours)})
    rest = nodes.joined(nodes.without(mesh, is_ours), packed)
    instances = instanced_parts(
        nodes,
        markers.without_frames(nodes, mesh),
        wanted_segments(nodes, given),
        given["material"],
        markers.slot_carrier(nodes, mesh),
    )
    others = [
        nodes.output(parts, name) for name in ("Curve", "Grease Pencil", "Volume", "Instances")
    ]
    inputs = {"Switch": is_exact, "False": instances}
    instances = nodes.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY")
    return nodes.joined(nodes.switch("GEOMETRY", in_viewport, marked, rest), instances, *others)
