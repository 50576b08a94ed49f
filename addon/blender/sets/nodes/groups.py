"""Makes the node groups of sets, and their modifiers."""

from functools import partial
from typing import Any

from bpy.types import GeometryNodeGroup, NodesModifier, NodeTree, Object, ShaderNodeValToRGB

from ....kinds.table import KIND_LABELS
from ... import compat
from ...nodes.builder import NodeBuilder, Value
from ...nodes.node_groups import add_nodes_modifier, input_of, new_group, unedited_group
from ...objects.node_group import declare_sockets
from ...typed import present
from .. import layout
from . import emitters, forms
from .inputs import INPUTS
from .shown import shown

MENUS = {
    layout.SET_GROUP: layout.DISPLAY_LABELS,
    layout.POINTS_GROUP: KIND_LABELS,
    layout.EDGES_GROUP: emitters.EDGE_LABELS,
    layout.CONVERT_GROUP: layout.FORM_LABELS,
}
# Five even steps of the viridis colour map, in linear RGB.
RAMP_COLORS = (
    (0.058, 0.0, 0.089),
    (0.044, 0.084, 0.258),
    (0.015, 0.283, 0.262),
    (0.112, 0.584, 0.122),
    (0.982, 0.799, 0.019),
)


def node_group(name: str) -> NodeTree:
    """This file's node group of a name that Add > Analytic Primitives lists in the node editor.

    It is made if there is none that is unedited.
    """
    if not (isinstance(name, str) and name in layout.GROUPS):
        raise ValueError(f"name must be one of {', '.join(layout.GROUPS)}, not {name!r}")
    return unedited_group(layout.group_marks(name), partial(_build_group, name))


def add_modifier(obj: Object, role: str, **values: object) -> NodesModifier:
    """`values` are inputs by their names in `INPUTS`. A menu takes the index of its item."""
    group = _build_group(role) if role == layout.RAMP_GROUP else node_group(role)
    modifier = add_nodes_modifier(obj, role, group)
    write_inputs(modifier, **values)
    return modifier


def read_input(modifier: NodesModifier, name: str) -> Any:
    return compat.get_input(*_socket(modifier, name))


def set_input_value(obj: Object, name: str) -> Any:
    """An input of a set's Analytic Set, whether that is a modifier or a node. Not a menu."""
    item = INPUTS[layout.SET_GROUP][name]
    for owner in layout.set_group_users(obj):
        if isinstance(owner, NodesModifier):
            if item.label in present(present(owner.node_group).interface).items_tree:
                return read_input(owner, name)
        elif item.label in owner.inputs:
            return owner.inputs[item.label].default_value  # type: ignore[attr-defined]
    return item.default


def write_inputs(modifier: NodesModifier, **values: object) -> None:
    for name, value in values.items():
        _, identifier, menu = _socket(modifier, name)
        compat.set_input(modifier, identifier, value, menu)


def write_user_input(
    user: NodesModifier | GeometryNodeGroup, name: str, value: object, *, is_quiet: bool = False
) -> bool:
    """An input of Analytic Set as a modifier or a node. Returns whether that changed it.

    A group of format 1, or an edited one, may lack the input. A quiet write to a modifier leaves
    the viewport as it is.
    """
    label = INPUTS[layout.SET_GROUP][name].label
    if isinstance(user, NodesModifier):
        if label not in present(present(user.node_group).interface).items_tree:
            return False
        is_new = bool(read_input(user, name) != value)
        if is_new:
            (compat.set_input_quietly if is_quiet else compat.set_input)(
                *input_of(user, label), value
            )
        return is_new
    socket: Any = user.inputs.get(label)
    if is_new := socket is not None and socket.default_value != value:
        socket.default_value = value
    return is_new


def _socket(modifier: NodesModifier, name: str) -> tuple[NodesModifier, str, tuple[str, ...]]:
    role = layout.role_of(modifier.node_group)
    item = INPUTS[role][name]
    return *input_of(modifier, item.label), MENUS[role] if item.socket == "Menu" else ()


def _build_group(role: str) -> NodeTree:
    description = layout.GROUPS.get(role, "Colors elements by an attribute, through a ramp")
    group = new_group(role, layout.group_marks(role), description)
    group.color_tag = "GEOMETRY"
    items = INPUTS[role]
    sockets = declare_sockets(present(group.interface), items, as_fields=role in layout.EMITTERS)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput")
    given = {name: nodes.output(inputs, item.label) for name, item in items.items()}
    build = {
        layout.SET_GROUP: shown,
        layout.POINTS_GROUP: emitters.on_points,
        layout.EDGES_GROUP: emitters.on_edges,
        layout.CONVERT_GROUP: forms.converted,
        layout.RAMP_GROUP: _ramped,
    }[role]
    nodes.finish(build(nodes, given | {"geometry": nodes.output(inputs)}))
    for name, item in items.items():
        if item.socket == "Menu":
            sockets[name].default_value = item.default
    return group


def _ramped(nodes: NodeBuilder, given: dict[str, Value]) -> Value:
    value = nodes.value("GeometryNodeInputNamedAttribute", {"Name": given["attribute"]})
    ramp = nodes.new(ShaderNodeValToRGB)
    nodes.connect(ramp, {0: (value - given["minimum"]) / (given["maximum"] - given["minimum"])})
    stops = present(ramp.color_ramp).elements
    for number in range(1, len(RAMP_COLORS) - 1):
        stops.new(number / (len(RAMP_COLORS) - 1))
    for stop, color in zip(stops, RAMP_COLORS, strict=True):
        stop.color = (*color, 1)  # type: ignore[assignment]
    return nodes.stored(given["geometry"], layout.COLOR, nodes.output(ramp), "FLOAT_COLOR", "POINT")
