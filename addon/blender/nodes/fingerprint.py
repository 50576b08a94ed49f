"""Tells whether two node groups do the same, whatever their layout and names."""

from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from zlib import crc32

from bpy.types import ID, Node, NodeLink, NodeSocket, NodeTree, bpy_prop_collection, bpy_struct

from ..typed import present

INTERFACE_SETTINGS = (
    "name",
    "identifier",
    "description",
    "in_out",
    "socket_type",
    "subtype",
    "default_value",
    "min_value",
    "max_value",
    "default_input",
    "default_attribute_name",
    "attribute_domain",
    "force_non_field",
    "hide_value",
    "hide_in_modifier",
)
# The starts of the names of properties that hold the editor's state, or repeat another.
IGNORED: tuple[str, ...] = ("rna_type", "active_", "select", "inspection_index", "enum_definition")
# Blender 5 turns this on in the nodes of older files, and off in new ones.
IGNORED += ("realize_to_point_domain",)


def fingerprint(group: NodeTree) -> int:
    """An animated group, or one whose links form a loop, is like no other."""
    links: defaultdict[NodeSocket | None, list[NodeLink]] = defaultdict(list)
    sources: dict[Node | None, list[Node | None]] = {node: [] for node in group.nodes}
    for link in group.links:
        links[link.to_socket].append(link)
        sources[link.to_node].append(link.from_node)
    if group.animation_data:
        return -group.session_uid
    known: dict[Node | None, int] = {}

    def of_input(socket: NodeSocket) -> object:
        ordered = sorted(links.get(socket, ()), key=lambda link: link.multi_input_sort_id)
        ends = [(known[k.from_node], present(k.from_socket).identifier) for k in ordered]
        muted = [link.is_muted for link in ordered]
        return (ends, muted) if ends and not all(muted) else _plain(socket, "default_value")

    try:
        for node in map(present, TopologicalSorter(sources).static_order()):
            inputs = [of_input(s) for s in node.inputs if s in links or _is_constant(s)]
            # The Value node keeps its number in its output.
            value = node.bl_idname == "ShaderNodeValue" and _plain(node.outputs[0], "default_value")
            known[node] = _hashed(node.bl_idname, node.mute, _settings(node), inputs, value)
    except CycleError:
        return -group.session_uid
    items = present(group.interface).items_tree
    interface = [[_plain(item, name) for name in INTERFACE_SETTINGS] for item in items]
    return _hashed(sorted(known.values()), interface)


def _hashed(*parts: object) -> int:
    return crc32(repr(parts).encode())


def _is_constant(socket: NodeSocket) -> bool:
    return socket.enabled and socket.type not in ("CUSTOM", "GEOMETRY")


def _settings(owner: bpy_struct) -> list[tuple[str, object]]:
    """Those that are off are left out, as any that Blender adds will be in an older file."""
    names = _setting_names(type(owner))  # type: ignore[arg-type]
    return [(name, value) for name in names if (value := _plain(owner, name))]


@cache
def _setting_names(owner: type[bpy_struct]) -> list[str]:
    """Without the properties that every node has, which are its name and its looks."""
    common = Node.bl_rna.properties.keys() if issubclass(owner, Node) else []
    names = set(owner.bl_rna.properties.keys()).difference(common)
    return sorted(name for name in names if not name.startswith(IGNORED))


def _plain(owner: bpy_struct, name: str) -> object:
    value = getattr(owner, name, None)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, NodeTree):
        return fingerprint(value)
    if isinstance(value, ID):
        return value.name_full
    if isinstance(value, Node):  # the other end of a zone
        return value.bl_idname
    if isinstance(value, bpy_struct):
        return _settings(value)
    if isinstance(value, bpy_prop_collection):
        return [_settings(item) for item in value]
    return sorted(value) if isinstance(value, set) else tuple(value)
