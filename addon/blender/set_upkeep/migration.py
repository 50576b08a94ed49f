"""Migrates sets of format 1, whose meshes had marker vertices among their elements."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import GeometryNodeGroup, Mesh, NodesModifier, NodeSocket, NodeTree, Object

from .. import compat
from ..nodes.fingerprint import fingerprint
from ..nodes.node_groups import input_of
from ..objects.validation import is_linked
from ..sets import format_1, layout, stack
from ..sets.element_rows import element_rows
from ..sets.material import SOURCE_PROPERTY, read_geometry_too
from ..sets.nodes.groups import MENUS, node_group, write_inputs
from ..sets.nodes.inputs import INPUTS
from ..sets.reading import read_axes
from ..sets.rearranging import rearrange
from ..sets.writing import activate_colors, share_with_edit_mode, write_axes
from ..typed import mesh_data, nodes_modifiers, present

# Of the three node groups as 0.1 and 0.2 made them.
RELEASED_FINGERPRINTS = (
    *(3299341874, 1403880480, 671079474),  # as 4.5 reads them
    *(2536888993, 3871987913, 2810670334),  # 5.2
    *(2536888993, 1943824074, 402646632),  # 5.3
)


def is_old(obj: Object) -> bool:
    old = _old_groups()
    return any(_uses(modifier.node_group, old) for modifier in nodes_modifiers(obj))


def migrate() -> set[int]:
    """Returns the session ids of the objects that it changed."""
    old = _old_groups()
    if not old:
        return set()
    objects = [
        o for o in bpy.data.objects if any(_uses(m.node_group, old) for m in nodes_modifiers(o))
    ]
    trees = {tree for tree in bpy.data.node_groups if not layout.role_of(tree) and _uses(tree, old)}
    held_objects, held_trees = _held(objects, trees, old)
    free = [obj for obj in objects if obj not in held_objects]

    for tree in trees - held_trees:
        _convert_around_transforms(tree, "GeometryNodeGroup")
    for tree in {tree for obj in free for tree in _trees_that_get_elements(obj)}:
        _convert_around_transforms(tree, "NodeGroupInput")
    for node in [node for tree in trees - held_trees for node in tree.nodes]:
        if isinstance(node, GeometryNodeGroup) and node.node_tree in old:
            _switch_node(node)
    for modifier in (modifier for obj in free for modifier in nodes_modifiers(obj)):
        if modifier.node_group in old:
            _switch_modifier(modifier)

    # An old Analytic Set adds the markers that a mesh lacks, so alone it can take a new mesh.
    needs_markers = {
        obj.data
        for obj in held_objects
        if len(obj.modifiers) > 1 or not layout.modifier_of(obj, layout.SET_GROUP)
    }
    changed = set(free)
    for obj in objects:
        if _has_markers(obj) and not (
            obj.data in needs_markers or is_linked(mesh_data(obj)) or mesh_data(obj).is_editmode
        ):
            _drop_markers(mesh_data(obj), bool(obj.vertex_groups))
            changed.add(obj)
    for material in bpy.data.materials if free else ():
        if material.get(SOURCE_PROPERTY) == "INSTANCER" and not is_linked(material):
            read_geometry_too(material)
    bpy.data.batch_remove([group for group in old if not (group.users or group.library)])
    for group in bpy.data.node_groups if changed else ():
        role = layout.role_of(group)
        if (
            group.name.startswith(f"{role}.")
            and role not in bpy.data.node_groups
            and not group.library
        ):
            group.name = role
    return {obj.session_uid for obj in changed}


def _old_groups() -> set[NodeTree]:
    return {group for group in bpy.data.node_groups if layout.format_of(group) == 1}


def _uses(tree: NodeTree | None, groups: Iterable[NodeTree]) -> bool:
    return tree is not None and any(map(tree.contains_tree, groups))


def _has_markers(obj: Object) -> bool:
    return obj.type == "MESH" and format_1.has_markers(mesh_data(obj))


def _held(
    objects: list[Object], trees: set[NodeTree], old: set[NodeTree]
) -> tuple[set[Object], set[NodeTree]]:
    """What stays old: what cannot be changed, and what shares a tree or a mesh with it."""
    held_trees = {tree for tree in trees | old if is_linked(tree)}
    held_trees |= {
        group for group in old - held_trees if fingerprint(group) not in RELEASED_FINGERPRINTS
    }
    held = {obj for obj in objects if is_linked(obj)}
    held |= {
        o
        for o in objects
        if _has_markers(o) and (is_linked(mesh_data(o)) or mesh_data(o).is_editmode)
    }
    size = -1
    while size != (size := len(held) + len(held_trees)):
        users = [modifier.node_group for obj in held for modifier in nodes_modifiers(obj)]
        users += [tree for tree in held_trees if tree in trees]
        held_trees |= {
            t for t in trees if _uses(t, held_trees) or any(_uses(u, [t]) for u in users)
        }
        meshes = {obj.data for obj in held if _has_markers(obj)}
        held |= {
            obj
            for obj in objects
            if obj.data in meshes
            or any(_uses(m.node_group, held_trees) for m in nodes_modifiers(obj))
        }
    return held, held_trees


def _trees_that_get_elements(obj: Object) -> Iterable[NodeTree]:
    has_elements = obj.type == "MESH" and layout.KIND in mesh_data(obj).attributes
    for tree in (modifier.node_group for modifier in nodes_modifiers(obj)):
        if has_elements and tree and not (layout.role_of(tree) or is_linked(tree)):
            yield tree
        has_elements = has_elements or layout.holds(tree, *layout.EMITTERS)
        has_elements = has_elements and not layout.holds(tree, layout.SET_GROUP)


def _convert_around_transforms(tree: NodeTree, start_type: str) -> None:
    """The user's other nodes go on getting vertices, so only a transform sees instances."""
    for node in stack.reached_nodes(tree, start_type):
        is_transforming = stack.is_transforming(node)
        if is_transforming:
            socket = node.inputs[stack.TRANSFORMING.get(node.bl_idname, 0)]
            for link in socket.links or ():
                converter, source = (
                    _converter(tree, socket, layout.INSTANCES),
                    present(link.from_socket),
                )
                tree.links.remove(link)
                tree.links.new(source, converter.inputs[0])
                tree.links.new(converter.outputs[0], socket)
        makes_instances = "Instance" in node.bl_idname and node.type != "REALIZE_INSTANCES"
        if (is_transforming and not makes_instances) or node.type == "REALIZE_INSTANCES":
            _convert_after(tree, node.outputs[0])


def _convert_after(tree: NodeTree, output: NodeSocket) -> None:
    links = list(output.links or ())
    roles = {layout.role_of(getattr(link.to_node, "node_tree", None)) for link in links}
    if output.type != "GEOMETRY" or roles <= {layout.CONVERT_GROUP, layout.SET_GROUP}:
        return
    converter = _converter(tree, output, layout.VERTICES)
    for link in links:
        target, order = present(link.to_socket), link.multi_input_sort_id
        others = sorted(target.links or (), key=lambda other: other.multi_input_sort_id)
        sources = [present(other.from_socket) for other in others]
        sources[order if target.is_multi_input else 0] = converter.outputs[0]
        for other in others:  # The order of a Join's links is that of the elements.
            tree.links.remove(other)
        for source in sources:
            tree.links.new(source, target)
    tree.links.new(output, converter.inputs[0])


def _converter(tree: NodeTree, beside: NodeSocket, form: int) -> GeometryNodeGroup:
    node, neighbor = tree.nodes.new("GeometryNodeGroup"), present(beside.node)
    assert isinstance(node, GeometryNodeGroup)
    node.node_tree = node_group(layout.CONVERT_GROUP)  # type: ignore[assignment]
    node.parent, node.hide, node.select = neighbor.parent, True, False
    node.inputs["To"].default_value = layout.FORM_LABELS[form]  # type: ignore[attr-defined]
    node.label = stack.CONVERTER_NAMES[form]
    node.location = (
        neighbor.location.x + (80 if beside.is_output else -80),
        neighbor.location.y + 50,
    )
    return node


def _switch_node(node: GeometryNodeGroup) -> None:
    """Inputs have the same identifiers in every format, and so keep links, keys and drivers."""
    role = layout.role_of(node.node_tree)
    values = {
        s.identifier: _plain(s.default_value) for s in node.inputs if hasattr(s, "default_value")
    }
    node.node_tree = node_group(role)  # type: ignore[assignment]
    for socket in node.inputs:
        if socket.identifier in values:
            socket.default_value = values[socket.identifier]  # type: ignore[attr-defined]
        socket.hide = socket.hide or (
            socket.hide_value and socket.identifier not in values and socket.type != "GEOMETRY"
        )
    if role in layout.EMITTERS:
        node.inputs[INPUTS[role]["as_instances"].label].default_value = False  # type: ignore[attr-defined]


def _switch_modifier(modifier: NodesModifier) -> None:
    role = layout.role_of(modifier.node_group)
    menus = {name: item.label for name, item in INPUTS[role].items() if item.socket == "Menu"}
    values = {
        n: compat.get_input(*input_of(modifier, label), MENUS[role]) for n, label in menus.items()
    }
    modifier.node_group = node_group(role)
    write_inputs(modifier, **values, **({"as_instances": False} if role in layout.EMITTERS else {}))


def _plain(value: object) -> object:
    return value if isinstance(value, str) or not hasattr(value, "__len__") else tuple(value)  # type: ignore[arg-type]


def _drop_markers(mesh: Mesh, has_groups: bool) -> None:
    found = element_rows(mesh)
    if found.transformed:
        write_axes(mesh, found, read_axes(mesh, found))
    mesh.attributes.remove(mesh.attributes[format_1.REACH])
    rearrange(mesh, np.arange(len(mesh.vertices))[found.rows], has_groups)
    share_with_edit_mode(mesh, layout.SELECTED, "POINT")
    activate_colors(mesh)
