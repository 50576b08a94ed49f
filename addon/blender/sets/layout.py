"""What a .blend file holds of a set. docs/file-format.md describes it."""

import bpy
from bpy.types import NodesModifier, NodeTree, Object

from ..objects.stored_format import SET_FORMAT_PROPERTY
from ..typed import nodes_modifiers

FORMAT_VERSION = 1

# Our node groups. A custom property repeats the name, which users may change.
ROLE_PROPERTY = "analytic_primitives_role"
SET_GROUP = "Analytic Set"
POINTS_GROUP = "Primitives on Points"
EDGES_GROUP = "Primitives on Edges"
GROUPS = {
    POINTS_GROUP: "Puts a primitive on each point, for an Analytic Set to show",
    EDGES_GROUP: "Puts a primitive along each edge or curve segment, for an Analytic Set to show",
    SET_GROUP: "Shows points that carry primitives as exact shapes, and renders them",
}

# An element is a vertex at its centre, with these attributes.
KIND = "analytic_kind"  # plus OPEN_ENDS
EXTENT = "analytic_extent"
AXES = ("analytic_x", "analytic_y", "analytic_z")
COLOR = "analytic_color"
SELECTED = "analytic_selected"

# Each run of elements is followed by a group of marker vertices. They take what Apply Transforms,
# Join and Transform Geometry do to positions, so that it can be done to the elements' axes too.
# An edge joins the last two: Blender draws loose points only in a mesh with no edge.
MARKER_OFFSETS = (
    (1, 0, 0),
    (-1, 0, 0),
    (0, 1, 0),
    (0, -1, 0),
    (0, 0, 1),
    (0, 0, -1),
    (0, 0, 0),
    (0, 0, 0),
)
MARKER_COUNT = len(MARKER_OFFSETS)
# On marker vertices, how far they were from their group's centre. Zero on elements.
REACH = ".analytic_reach"
# The reach is a power of two and the centre a multiple of this share of it, so that a group
# that nothing has moved is exactly the identity.
MARKER_GRID = 1 / 64

# On the edges of what the set's group returns: one of the displays.
DISPLAY = ".analytic_display"
DISPLAY_LABELS = ("Exact", "Instances")
EXACT, INSTANCES = 1, 2
# On the meshes that a set instances.
PART = ".analytic_part"

DEFAULT_COLOR = (0.8, 0.8, 0.8, 1.0)


def group_marks(role: str) -> dict[str, int | str]:
    return {SET_FORMAT_PROPERTY: FORMAT_VERSION, ROLE_PROPERTY: role}


def role_of(group: NodeTree | None) -> str:
    """The first name of a set's node group, or empty for another group."""
    return str(group.get(ROLE_PROPERTY, "")) if group else ""


def is_newer(group: NodeTree) -> bool:
    return bool(group.get(SET_FORMAT_PROPERTY, 0) > FORMAT_VERSION)


def uses_set_group(obj: object) -> bool:
    """Whether one of an object's modifiers is the set's group, or has it among its nodes."""
    trees = [item.node_group for item in nodes_modifiers(obj)] if isinstance(obj, Object) else []
    groups = (
        [group for group in bpy.data.node_groups if role_of(group) == SET_GROUP] if trees else []
    )
    return any(tree.contains_tree(group) for tree in filter(None, trees) for group in groups)


def modifier_of(obj: Object, *roles: str) -> NodesModifier | None:
    """The object's first modifier that uses one of these groups, or None."""
    for modifier in obj.modifiers:
        if isinstance(modifier, NodesModifier) and role_of(modifier.node_group) in roles:
            return modifier
    return None
