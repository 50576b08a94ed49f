"""The Geometry Nodes group that every primitive's modifier uses."""

from typing import Any

from bpy.types import NodeTree, NodeTreeInterface

from ...geometry.limits import MAX_MAGNITUDE
from ...kinds.table import DEFAULT_KIND
from ..nodes.builder import NodeBuilder
from ..nodes.node_groups import new_group, unedited_group
from ..typed import present
from . import stored_format as stored
from .parameters import INPUTS, MAX_SEGMENTS, MIN_SEGMENTS, Parameter
from .rebuild_nodes import rebuilt


def node_group() -> NodeTree:
    """This file's unedited group of the current format, made if there is none."""
    return unedited_group(stored.GROUP_MARKS, _build_group)


def _build_group() -> NodeTree:
    description = "The mesh that stands in for an exact shape"
    group = new_group(stored.GROUP_NAME, stored.GROUP_MARKS, description)
    sockets = declare_sockets(present(group.interface), INPUTS)
    nodes = NodeBuilder(group)
    inputs = nodes.node("NodeGroupInput")
    given = {name: nodes.output(inputs, item.label) for name, item in INPUTS.items()}
    result = rebuilt(nodes, nodes.output(inputs, "Geometry"), given)
    nodes.finish(result)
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
        is_hidden = item.socket.startswith("Hidden")
        socket_type = item.socket.removeprefix("Hidden")
        socket_type = {"Factor": "Float", "Number": "Float", "Count": "Int"}.get(
            socket_type, socket_type
        )
        sockets[name] = interface.new_socket(
            item.label,
            description=item.description,
            socket_type=f"NodeSocket{socket_type}",  # type: ignore[arg-type]
        )
        socket = sockets[name]
        socket.force_non_field = not as_fields or item.socket in ("Menu", "String")
        socket.hide_value = socket.hide_in_modifier = name == "selection" or is_hidden
        if item.socket != "Menu":
            socket.default_value = item.default
        if item.socket == "Int":
            socket.min_value, socket.max_value = MIN_SEGMENTS, MAX_SEGMENTS
        elif item.socket in ("Factor", "Count"):
            socket.min_value = 0
        elif item.socket in ("Float", "Vector"):
            socket.min_value, socket.max_value = 0.0, MAX_MAGNITUDE
            socket.subtype = "DISTANCE" if item.socket == "Float" else "TRANSLATION"
    return sockets
