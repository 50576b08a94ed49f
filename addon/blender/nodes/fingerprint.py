"""Tells whether two node groups do the same, whatever their layout and names."""

from collections import defaultdict
from zlib import crc32

from bpy.types import ID, Node, NodeSocket, NodeTree, bpy_struct

from ..typed import present

# Blender turns settings into sockets from one version to the next. These have stayed as they are.
NODE_SETTINGS = [
    "bl_idname",
    "mute",
    "operation",
    "data_type",
    "input_type",
    "domain",
    "fill_type",
    "use_clamp",
    "clamp",
    "clamp_type",
    "node_tree",
    "vector",
    "integer",
    "boolean",
    "string",
]
SOCKET_SETTINGS = ("name", "in_out", "socket_type", "default_value", "min_value", "max_value")


def fingerprint(group: NodeTree) -> int:
    sources = defaultdict(list)
    for link in group.links:
        sources[link.to_socket].append(link)
    known: dict[Node, int] = {}

    def of_input(socket: NodeSocket) -> object:
        if links := sources.get(socket):
            ends = ((present(link.from_node), present(link.from_socket), link) for link in links)
            return sorted(
                (of_node(node), end.identifier, link.is_muted) for node, end, link in ends
            )
        return _plain(socket, "default_value")

    def of_node(node: Node) -> int:
        if node not in known:
            known[node] = 0  # A user's links may form a loop.
            inputs = [of_input(s) for s in node.inputs if s in sources or _is_constant(s)]
            settings = [_plain(node, name) for name in NODE_SETTINGS]
            known[node] = crc32(repr([settings, inputs]).encode())
        return known[node]

    items = present(group.interface).items_tree
    interface = [[_plain(item, name) for name in SOCKET_SETTINGS] for item in items]
    is_animated = group.animation_data is not None
    return crc32(repr([sorted(map(of_node, group.nodes)), interface, is_animated]).encode())


def _is_constant(socket: NodeSocket) -> bool:
    return socket.enabled and socket.type not in ("MENU", "CUSTOM", "GEOMETRY")


def _plain(owner: bpy_struct, name: str) -> object:
    value = getattr(owner, name, None)
    if isinstance(value, ID):
        return value.name_full
    return value if isinstance(value, str | int | float | None) else tuple(value)
