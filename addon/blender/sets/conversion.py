"""Turns a set into one ordinary mesh."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh, NodeTree, Object

from ...geometry import arguments
from ...geometry.traits import where_kind
from ..bulk import ATTRIBUTE_TYPES, read_attribute, read_or_zeros, write_attribute
from ..identity import collections_by_object
from ..nodes.builder import NodeBuilder
from ..nodes.node_groups import add_nodes_modifier
from ..objects.node_group import declare_sockets
from ..objects.validation import checked_segments
from ..typed import original, present
from . import layout
from .element_rows import element_rows, has_ordinary_geometry
from .evaluated import elements_mesh
from .material import for_ordinary_mesh, material_of
from .nodes.groups import add_modifier, set_input_value
from .reading import read_axes, read_elements
from .rearranging import rearrange
from .scratch import evaluated_copies, scratch_objects
from .writing import activate_colors, write_axes

# About 4 GB of mesh.
MAX_VERTICES = 50_000_000
# A Mesh Limit that no set reaches, and that leaves it all its segments.
NO_LIMIT = 2**31 - 1
# What a new object takes from one whose type it cannot have.
PLACEMENT = (
    "parent parent_type parent_bone matrix_parent_inverse rotation_mode location rotation_euler"
    " rotation_quaternion scale delta_location delta_rotation_euler delta_scale color"
)


def convert_sets(sets: list[Object], segments: int, depsgraph: Depsgraph) -> list[Object]:
    """Puts a mesh object in the place of each set. The sets are hidden, and not deleted."""
    segments = checked_segments("segments", segments)
    for obj in sets:
        with elements_mesh(obj.evaluated_get(depsgraph)) as shown:
            _require_convertible(obj, shown, segments)
    points = []
    for obj in sets:
        with elements_mesh(obj.evaluated_get(depsgraph)) as shown:
            points.append(stored_copy(shown))
    collections, meshes = collections_by_object(), _realized(points, segments)
    made = [_replacement(obj, mesh) for obj, mesh in zip(sets, meshes, strict=True)]
    for obj, copy in zip(sets, made, strict=True):
        for collection in collections[obj]:
            collection.objects.link(copy)
    for obj in sets:
        obj.hide_render = True
    for obj in sets:
        obj.hide_set(True)
    depsgraph.update()
    return made


def mesh_of_set(obj: Object, shown: Mesh, segments: int) -> Mesh:
    """A new mesh of the elements in a set's evaluated mesh, with their attributes."""
    _require_convertible(obj, shown, segments)
    (mesh,) = _realized([stored_copy(shown)], segments)
    _give_material(mesh, obj)
    return mesh


def stored_copy(shown: Mesh) -> Mesh:
    """A new mesh of the elements, as a set stores them, and of any mesh that was joined to them."""
    if has_ordinary_geometry(shown):
        mesh = shown.copy()
        for number, material in enumerate(shown.materials):
            mesh.materials[number] = material and original(material)
        make_stored(mesh)
        return mesh
    found, mesh = element_rows(shown), bpy.data.meshes.new(shown.name)
    mesh.vertices.add(found.total)
    for item in shown.attributes:
        is_wanted = not item.name.startswith(".") and item.data_type in ATTRIBUTE_TYPES
        if is_wanted and item.domain == "POINT":
            write_attribute(mesh, item.name, item.data_type, read_attribute(item)[found.rows])
    write_axes(mesh, element_rows(mesh), read_axes(shown, found))
    return mesh


def make_stored(mesh: Mesh) -> None:
    """Leaves the elements of what Analytic Set returned, and any other geometry."""
    if (found := element_rows(mesh)).transformed:
        write_axes(mesh, found, read_axes(mesh, found))
    is_kept = np.isin(read_or_zeros(mesh, layout.ROLE, "INT"), (0, layout.ELEMENT))
    for name in {layout.ROLE, layout.MADE}.intersection(mesh.attributes.keys()):
        mesh.attributes.remove(mesh.attributes[name])
    mesh.pop(layout.SEEN_PROPERTY, None)
    rearrange(mesh, np.flatnonzero(is_kept), has_groups=True)


def make_ordinary(mesh: Mesh) -> None:
    """Leaves the stand-in of what Analytic Set returned, and any other geometry."""
    is_kept = np.isin(read_or_zeros(mesh, layout.ROLE, "INT"), (0, layout.BODY))
    remove_set_attributes(mesh)
    if not is_kept.all():
        rearrange(mesh, np.flatnonzero(is_kept), has_groups=True)
    activate_colors(mesh)


def remove_set_attributes(mesh: Mesh) -> None:
    for name in mesh.attributes.keys():  # noqa: SIM118
        if name.lstrip(".").startswith(layout.PREFIX) and name != layout.COLOR:
            mesh.attributes.remove(mesh.attributes[name])
    mesh.pop(layout.SEEN_PROPERTY, None)


def _realized(points: list[Mesh], segments: int) -> list[Mesh]:
    """The meshes that are given are removed."""
    for mesh in points:
        if hidden := mesh.attributes.get(layout.HIDDEN):
            mesh.attributes.remove(hidden)
    group = _stand_in_group()
    try:
        with scratch_objects(points) as objects:
            for obj in objects:
                add_modifier(obj, layout.SET_GROUP, segments=segments, mesh_limit=NO_LIMIT)
                add_nodes_modifier(obj, group.name, group)
            meshes = evaluated_copies(objects)
    finally:
        bpy.data.node_groups.remove(group)
    for mesh in meshes:
        remove_set_attributes(mesh)
        activate_colors(mesh)
    return meshes


def _stand_in_group() -> NodeTree:
    group = bpy.data.node_groups.new("Stand-in", "GeometryNodeTree")
    declare_sockets(present(group.interface), {})
    nodes = NodeBuilder(group)
    has_faces = nodes.output(nodes.node("GeometryNodeInputMeshVertexNeighbors"), "Face Count")
    nodes.finish(nodes.only(nodes.value("NodeGroupInput"), has_faces))
    return group


def _replacement(obj: Object, mesh: Mesh) -> Object:
    """A copy keeps the parent, the constraints, the keys and the drivers."""
    mesh.name = f"{obj.name} Mesh"
    _give_material(mesh, obj)
    if obj.type == "MESH":
        copy = obj.copy()
        copy.modifiers.clear()
        copy.data, copy.name = mesh, mesh.name
        copy.pop(layout.SEEN_PROPERTY, None)
        return copy
    copy = bpy.data.objects.new(mesh.name, mesh)
    for name in PLACEMENT.split():
        setattr(copy, name, getattr(obj, name))
    for constraint in obj.constraints:
        copy.constraints.copy(constraint)
    if animation := obj.animation_data:
        own = present(copy.animation_data_create())
        own.action = animation.action
        if animation.action_slot:
            own.action_slot = animation.action_slot
        for driver in animation.drivers:
            own.drivers.from_existing(src_driver=driver)
    return copy


def _give_material(mesh: Mesh, obj: Object) -> None:
    """The elements have the first slot. Any others are those of a mesh that was joined in."""
    material = for_ordinary_mesh(material_of(obj, set_input_value(obj, "material")))
    if mesh.materials:
        mesh.materials[0] = material
    elif material:
        mesh.materials.append(material)


def _require_convertible(obj: Object, shown: Mesh, segments: int) -> None:
    codes = read_elements(shown).shapes.codes
    has_balls = int(where_kind(codes, lambda kind: kind.has_balls).sum())
    vertices = has_balls * segments * (segments // 2 + 3) + (len(codes) - has_balls) * 2 * segments
    noun = f"vertices in the mesh of {obj.name!r} at {segments} segments"
    arguments.require_within_limit(vertices, MAX_VERTICES, noun)
