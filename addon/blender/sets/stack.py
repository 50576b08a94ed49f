"""Keeps a set's modifiers in an order in which each treats elements rightly."""

from bpy.types import GeometryNodeGroup, Modifier, Node, NodesModifier, NodeTree, Object

from ..typed import mesh_data, present
from . import layout
from .nodes.groups import add_modifier, read_input

# These copy a mesh under some transform, which an element takes only as a face.
COPYING = {"MIRROR", "ARRAY"}
# These move, merge or drop vertices. After Analytic Set they would bend the stand-in.
MOVING = {
    *("WELD", "MASK", "MESH_CACHE", "ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE"),
    *("MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "SURFACE_DEFORM", "WARP", "WAVE"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY"),
}
# The nodes that transform geometry whole, which an element takes only as an instance. Each has the
# input by which that geometry comes.
TRANSFORMING = {
    "GeometryNodeTransform": 0,
    "GeometryNodeInstanceOnPoints": 2,
    "GeometryNodeGeometryToInstance": 0,
}
# The Convert Elements modifiers that the add-on adds and removes have these names.
CONVERTER_NAMES = tuple(f"Elements as {label}" for label in layout.FORM_LABELS)


def is_stored(obj: Object) -> bool:
    """Whether a set's elements are in its own mesh, rather than made by nodes."""
    modifier = layout.modifier_of(obj, layout.SET_GROUP)
    if obj.type != "MESH" or layout.modifier_of(obj, *layout.EMITTERS):
        return False
    if layout.KIND in mesh_data(obj).attributes:
        return layout.uses_set_group(obj)
    return modifier is not None and modifier == obj.modifiers[0]


def source_domain(obj: Object) -> str | None:
    """Where in an object's own data its elements come from, if that is known."""
    emitter = layout.modifier_of(obj, *layout.EMITTERS)
    if emitter and layout.role_of(emitter.node_group) == layout.EDGES_GROUP:
        return "EDGE"
    return "POINT" if emitter or is_stored(obj) else None


def tidy(obj: Object) -> None:
    """Moves modifiers to where elements are, with Convert Elements before those that need it."""
    own = [item for item in obj.modifiers if not is_converter(item)]
    last = next((item for item in own if layout.holds(_tree(item), layout.SET_GROUP)), None)
    if last is None or (len(obj.modifiers) == 1):
        return
    emitter = layout.modifier_of(obj, *layout.EMITTERS)
    before, later = own[: own.index(last)], own[own.index(last) + 1 :]
    for item in (item for item in later if not item.use_pin_to_last):
        # A live set's source is deformed, so that its rods stay joined.
        if item.type in MOVING and emitter and emitter in before:
            before.insert(before.index(emitter), item)
        elif item.type in MOVING | COPYING:
            before.append(item)
    order = [*before, last, *(item for item in later if item not in before)]

    wanted: list[Modifier | int] = []
    form = layout.VERTICES if is_stored(obj) else None
    for number, item in enumerate(order):
        needed = _form_for(item, form) if form is not None and number <= len(before) else None
        if needed is not None and needed != form:
            wanted.append(form := needed)
        wanted.append(item)
        form = _form_after(item, form)
    _arrange(obj, wanted)


def is_converter(modifier: Modifier) -> bool:
    is_named = modifier.name.startswith(CONVERTER_NAMES)
    return is_named and layout.role_of(_tree(modifier)) == layout.CONVERT_GROUP


def transforms(tree: NodeTree | None) -> bool:
    """Whether a user's tree transforms what comes into it, with no Convert Elements before that."""
    return tree is not None and any(map(is_transforming, reached_nodes(tree, "NodeGroupInput")))


def is_transforming(node: Node) -> bool:
    if node.mute or not (node.bl_idname in TRANSFORMING or transforms(_user_tree(node))):
        return False
    links = node.inputs[TRANSFORMING.get(node.bl_idname, 0)].links or ()
    roles = [layout.role_of(getattr(link.from_node, "node_tree", None)) for link in links]
    return any(role != layout.CONVERT_GROUP for role in roles)


def reached_nodes(tree: NodeTree, *start_types: str) -> list[Node]:
    """The nodes that get geometry from those of a type, up to an Analytic Set or an emitter."""
    targets: dict[Node | None, list[Node]] = {}
    for link in tree.links:
        node, socket = present(link.to_node), present(link.to_socket)
        is_points = node.bl_idname == "GeometryNodeInstanceOnPoints" and socket == node.inputs[0]
        role = layout.role_of(getattr(node, "node_tree", None))
        if (
            socket.type == "GEOMETRY"
            and not is_points
            and role not in (layout.SET_GROUP, *layout.EMITTERS)
        ):
            targets.setdefault(link.from_node, []).append(node)
    reached = [node for node in tree.nodes if _is_start(node, start_types)]
    for node in reached:  # It grows as it is walked.
        reached += [other for other in dict.fromkeys(targets.get(node, ())) if other not in reached]
    return reached


def _is_start(node: Node, start_types: tuple[str, ...]) -> bool:
    if isinstance(node, GeometryNodeGroup) and node.bl_idname in start_types:
        return layout.holds(node.node_tree, *layout.EMITTERS)
    return node.bl_idname in start_types


def _tree(modifier: Modifier) -> NodeTree | None:
    return modifier.node_group if isinstance(modifier, NodesModifier) else None


def _user_tree(node: Node) -> NodeTree | None:
    tree = node.node_tree if isinstance(node, GeometryNodeGroup) else None
    return None if layout.role_of(tree) else tree


def _form_for(modifier: Modifier, form: int) -> int | None:
    """The form that a modifier needs, or None if it takes any."""
    tree = _tree(modifier)
    if modifier.type in COPYING:
        return layout.FACES
    if layout.role_of(tree) in (layout.SET_GROUP, layout.CONVERT_GROUP):
        return None
    if not layout.role_of(tree) and transforms(tree):
        return layout.INSTANCES
    is_users_tree = tree is not None and not layout.role_of(tree)
    return None if is_users_tree and form == layout.INSTANCES else layout.VERTICES


def _form_after(modifier: Modifier, form: int | None) -> int | None:
    """None while there are no elements yet."""
    role = layout.role_of(_tree(modifier))
    if not isinstance(modifier, NodesModifier):
        return form
    if role == layout.CONVERT_GROUP:
        return int(read_input(modifier, "to"))
    if role in layout.EMITTERS:
        return layout.INSTANCES if read_input(modifier, "as_instances") else layout.VERTICES
    return layout.INSTANCES if layout.holds(modifier.node_group, *layout.EMITTERS) else form


def _arrange(obj: Object, wanted: list[Modifier | int]) -> None:
    """A number stands for a converter to that form."""
    spare = list(filter(is_converter, obj.modifiers))
    for place, item in enumerate(wanted):
        if isinstance(item, int):
            name = CONVERTER_NAMES[item]
            converter = next((other for other in spare if other.name.startswith(name)), None)
            if converter:
                spare.remove(converter)
            else:
                active = obj.modifiers.active
                converter = add_modifier(obj, layout.CONVERT_GROUP, to=item)
                converter.name, converter.show_expanded = name, False
                obj.modifiers.active = active
            item = converter
        if obj.modifiers[place] != item:
            obj.modifiers.move(obj.modifiers.find(item.name), place)
    for converter in spare:
        obj.modifiers.remove(converter)
