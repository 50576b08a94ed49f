"""Makes, finds and applies our node groups, which custom properties mark as ours."""

from collections.abc import Mapping

import bpy
from bpy.types import GeometryNodeTree, NodesModifier, NodeTree, NodeTreeInterfaceSocket, Object

from ..typed import present

# The custom properties that say which of our groups one is, and of which format.
Marks = Mapping[str, int | str]


def new_group(name: str, marks: Marks, description: str) -> GeometryNodeTree:
    group = bpy.data.node_groups.new(name, "GeometryNodeTree")
    assert isinstance(group, GeometryNodeTree)
    for key, value in marks.items():
        group[key] = value
    group.is_modifier, group.description = True, description
    return group


def local_groups(marks: Marks) -> list[NodeTree]:
    """The groups with these marks that are not linked from another file."""
    return [
        group
        for group in bpy.data.node_groups
        if all(group.get(key) == value for key, value in marks.items())
        and not (group.library or group.override_library)
    ]


def merge_appended_groups(marks: Marks, appended: set[int]) -> None:
    """Replaces the copies of a group whose session ids are given with one that was here."""
    groups = sorted(local_groups(marks), key=lambda group: group.session_uid in appended)
    for copy in groups[1:]:
        if copy.session_uid in appended:
            copy.user_remap(groups[0])
            bpy.data.node_groups.remove(copy)


def add_nodes_modifier(obj: Object, name: str, group: NodeTree) -> NodesModifier:
    modifier = obj.modifiers.new(name, "NODES")
    assert isinstance(modifier, NodesModifier)
    modifier.node_group, modifier.show_group_selector = group, False
    return modifier


def input_of(
    modifier: NodesModifier, label: str, user: Object | None = None
) -> tuple[NodesModifier, str]:
    """The modifier and its input's identifier. An error names the `user`, or else the group."""
    group = present(modifier.node_group)
    socket = present(group.interface).items_tree.get(label)
    if not isinstance(socket, NodeTreeInterfaceSocket):
        whose = f"of {user.name!r}" if user else repr(group.name)
        raise ValueError(f"the node group {whose} has lost its {label} input")
    return modifier, socket.identifier
