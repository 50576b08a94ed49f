"""Makes, finds and applies our node groups, which custom properties mark as ours."""

from collections.abc import Callable, Mapping

import bpy
from bpy.types import GeometryNodeTree, NodesModifier, NodeTree, NodeTreeInterfaceSocket, Object

from ..typed import present
from .fingerprint import fingerprint
from .subgroups import remove_with_subgroups

# The custom properties that say which of our groups one is, and of which format.
Marks = Mapping[str, int | str]

_built: dict[tuple[tuple[str, int | str], ...], int] = {}  # the fingerprint of a new group
_fingerprints: dict[int, tuple[tuple[int, int], int]] = {}  # by session id, with the group's size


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


def unedited_group(marks: Marks, build: Callable[[], NodeTree]) -> NodeTree:
    """A local group with these marks that does what `build` makes, which is made if need be."""
    key, groups = tuple(marks.items()), local_groups(marks)
    if key not in _built:
        group = build()
        _built[key] = _fingerprint(group)
        if not any(_fingerprint(other) == _built[key] for other in groups):
            return group
        remove_with_subgroups(group)
    return next((group for group in groups if _fingerprint(group) == _built[key]), None) or build()


def merge_appended_groups(marks: Marks, appended: set[int]) -> None:
    """Replaces each group whose session id is given with any other that does the same."""
    groups = sorted(local_groups(marks), key=lambda group: group.session_uid in appended)
    kept: dict[int, NodeTree] = {}
    for group in groups if appended.intersection(g.session_uid for g in groups[1:]) else ():
        first = kept.setdefault(fingerprint(group), group)
        if first != group and group.session_uid in appended:
            group.user_remap(first)
            remove_with_subgroups(group)


def forget_edits() -> None:
    """Must be called when a group may have changed."""
    _fingerprints.clear()


def _fingerprint(group: NodeTree) -> int:
    """Remembered, as it takes as long as adding fifty objects."""
    size = len(group.nodes), len(group.links)
    known = _fingerprints.get(group.session_uid)
    # Blender reports no edit of a group that nothing uses.
    if known is None or known[0] != size or not group.users:
        known = _fingerprints[group.session_uid] = size, fingerprint(group)
    return known[1]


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
