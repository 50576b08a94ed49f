"""The node groups of sets: two that make elements, and one that shows them."""

from functools import partial

from bpy.types import NodesModifier, NodeTree, Object

from ....kinds.table import KIND_LABELS
from ... import compat
from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.node_groups import add_nodes_modifier, input_of, new_group, unedited_group
from ...objects.node_group import declare_sockets
from ...objects.size_nodes import wanted_segments
from ...typed import present
from .. import layout
from . import emitters, markers
from .inputs import INPUTS
from .parts import instanced_parts

MENUS = {
    layout.SET_GROUP: layout.DISPLAY_LABELS,
    layout.POINTS_GROUP: KIND_LABELS,
    layout.EDGES_GROUP: emitters.EDGE_LABELS,
}


def node_group(name: str) -> NodeTree:
    """This file's "Primitives on Points", "Primitives on Edges" or "Analytic Set" node group.

    It is made if there is none that is unedited.
    """
    if not (isinstance(name, str) and name in layout.GROUPS):
        raise ValueError(f"name must be one of {', '.join(layout.GROUPS)}, not {name!r}")
    return unedited_group(layout.group_marks(name), partial(_build_group, name))


def add_modifier(obj: Object, role: str, **values: object) -> NodesModifier:
    """`values` are inputs by their names in `INPUTS`. A menu takes the index of its item."""
    modifier = add_nodes_modifier(obj, role, node_group(role))
    for name, value in values.items():
        item = INPUTS[role][name]
        menu = MENUS[role] if item.socket == "Menu" else ()
        compat.set_input(*input_of(modifier, item.label), value, menu)
    return modifier


def _build_group(role: str) -> NodeTree:
    group = new_group(role, layout.group_marks(role), layout.GROUPS[role])
    group.color_tag = "GEOMETRY"
    items = INPUTS[role]
    sockets = declare_sockets(present(group.interface), items, as_fields=role != layout.SET_GROUP)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput")
    given = {name: nodes.output(inputs, item.label) for name, item in items.items()}
    build = {
        layout.SET_GROUP: _shown,
        layout.POINTS_GROUP: emitters.on_points,
        layout.EDGES_GROUP: emitters.on_edges,
    }[role]
    nodes.finish(build(nodes, given | {"geometry": nodes.output(inputs)}))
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
    with_markers = markers.with_markers(nodes, mesh, base)
    mesh = nodes.switch("GEOMETRY", markers.ends_in_markers(nodes, mesh), mesh, with_markers)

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
        markers.without_markers(nodes, mesh),
        wanted_segments(nodes, given),
        given["material"],
        markers.slot_carrier(nodes, mesh),
    )
    others = [
        nodes.output(parts, name) for name in ("Curve", "Grease Pencil", "Volume", "Instances")
    ]
    inputs: Inputs = {"Switch": is_exact, "False": instances}
    instances = nodes.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY")
    return nodes.joined(nodes.switch("GEOMETRY", in_viewport, marked, rest), instances, *others)
