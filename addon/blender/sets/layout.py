"""What a .blend file holds of a set. docs/file-format.md describes it."""

from collections.abc import Callable, Iterator
from functools import cache

import bpy
from bpy.types import GeometryNodeGroup, NodesModifier, NodeTree, Object

from ..objects.stored_format import SET_FORMAT_PROPERTY
from ..typed import nodes_modifiers

FORMAT_VERSION = 2

# Our node groups. A custom property repeats the name, which users may change.
ROLE_PROPERTY = "analytic_primitives_role"
SET_GROUP = "Analytic Set"
POINTS_GROUP = "Primitives on Points"
EDGES_GROUP = "Primitives on Edges"
CONVERT_GROUP = "Convert Elements"
EMITTERS = POINTS_GROUP, EDGES_GROUP
GROUPS = {
    POINTS_GROUP: "Puts a primitive on each point, for an Analytic Set to show",
    EDGES_GROUP: "Puts a primitive along each edge or curve segment, for an Analytic Set to show",
    SET_GROUP: "Shows elements as exact shapes, and renders them",
    CONVERT_GROUP: "Makes elements vertices, instances or faces, for the nodes that follow",
}
# Each set has a copy of its own, since the ramp is a node.
RAMP_GROUP = "Color by Attribute"

# An element is a vertex at its centre, with these attributes.
PREFIX = "analytic_"
KIND = "analytic_kind"  # plus OPEN_ENDS
EXTENT = "analytic_extent"
AXES = ("analytic_x", "analytic_y", "analytic_z")
COLOR = "analytic_color"  # Four zeros, which is what Join fills in, stand for DEFAULT_COLOR.
PAINT = "analytic_paint"  # Unless it is four zeros, it overrides a colour that nodes make.
SELECTED = "analytic_selected"
HIDDEN = "analytic_hidden"

DEFAULT_COLOR = (0.8, 0.8, 0.8, 1.0)

# A custom property of a set's object and of its mesh: what the add-on last saw of each.
SEEN_PROPERTY = "analytic_primitives_seen"

# On its way through nodes and modifiers, an element has one of these forms. An instance takes what
# nodes do to transforms. A face, with a corner on each side of the element, takes what Mirror and
# Array do to meshes.
FORM_LABELS = ("Vertices", "Instances", "Faces")
VERTICES, INSTANCES, FACES = range(3)
IS_ELEMENT = ".analytic_is_element"  # on an instance
SIDE = ".analytic_side"  # on a face's vertex: plus or minus one of the unit vectors
REACH = ".analytic_reaches"  # how far out those vertices are, along each axis

# The mesh that Analytic Set returns has a vertex for each element, then a header vertex, then the
# vertices of a stand-in or an outline. ROLE tells them from each other and from other geometry.
ROLE = ".analytic_role"
ELEMENT, BODY, HEADER = 1, 2, 3
# A header's ROLE is HEADER plus what Blender is given to draw.
OUTLINED, MESHED, PREVIEWED, INSTANCED = range(4)
# Where each vertex of the body was made. In the header, X is how many there are.
MADE = ".analytic_made"
# On the meshes that a set instances.
PART = ".analytic_part"
# On those instances, for materials.
IS_PART = "analytic_is_part"

DISPLAY_LABELS = ("Exact", "Instances")

# The values of the hidden input Demand, which is what a viewport needs for now. A positive one is
# the most elements of a large set to give coarse faces.
NO_DEMAND = 0
ALL_INSTANCED = -1
OPAQUE_MESHED = -2

# The values of the hidden input Render Form.
MESH_IF_SMALL, AS_INSTANCES, AS_MESH = range(3)


def group_marks(role: str) -> dict[str, int | str]:
    return {SET_FORMAT_PROPERTY: FORMAT_VERSION, ROLE_PROPERTY: role}


def role_of(group: NodeTree | None) -> str:
    """The first name of a set's node group, or empty for another group."""
    return str(group.get(ROLE_PROPERTY, "")) if group else ""


def format_of(group: NodeTree | None) -> int:
    """0 for a group that is not a set's."""
    return int(group.get(SET_FORMAT_PROPERTY, 0)) if group else 0


def is_newer(group: NodeTree) -> bool:
    return format_of(group) > FORMAT_VERSION


def group_nodes(tree: NodeTree | None) -> Iterator[GeometryNodeGroup]:
    """The group nodes of a user's tree, at any depth, but none within our own groups."""
    for node in tree.nodes if tree and not role_of(tree) else ():
        if isinstance(node, GeometryNodeGroup) and node.node_tree:
            yield node
            yield from group_nodes(node.node_tree)


def holds(tree: NodeTree | None, *roles: str) -> bool:
    """Whether a tree is one of these groups, or has one among its nodes."""
    groups = (group for group in bpy.data.node_groups if role_of(group) in roles)
    return tree is not None and any(map(tree.contains_tree, groups))


def set_test() -> Callable[[Object], bool]:
    """`uses_set_group` for one pass over many objects. It remembers the trees that they share."""
    is_set_tree = cache(lambda tree: holds(tree, SET_GROUP))
    return lambda obj: any(is_set_tree(modifier.node_group) for modifier in nodes_modifiers(obj))


def all_sets() -> list[Object]:
    return list(filter(set_test(), bpy.data.objects))


def uses_set_group(obj: object) -> bool:
    modifiers = nodes_modifiers(obj) if isinstance(obj, Object) else []
    return any(holds(modifier.node_group, SET_GROUP) for modifier in modifiers)


def set_group_users(obj: Object) -> Iterator[NodesModifier | GeometryNodeGroup]:
    """The modifiers of an object, and the nodes in their trees, that are an Analytic Set."""
    for modifier in nodes_modifiers(obj):
        if role_of(modifier.node_group) == SET_GROUP:
            yield modifier
        elif holds(modifier.node_group, SET_GROUP):
            nodes = group_nodes(modifier.node_group)
            yield from (node for node in nodes if role_of(node.node_tree) == SET_GROUP)


def modifier_of(obj: Object, *roles: str) -> NodesModifier | None:
    """The object's first modifier that uses one of these groups, or None."""
    for modifier in obj.modifiers:
        if isinstance(modifier, NodesModifier) and role_of(modifier.node_group) in roles:
            return modifier
    return None
