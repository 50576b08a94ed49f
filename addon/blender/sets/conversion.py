"""Turns a set into one ordinary mesh."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Depsgraph, Material, Mesh, NodeTree, Object

from ...geometry import arguments
from ...geometry.traits import where_kind
from .. import compat
from ..cache.set_store import evaluated_set_mesh
from ..nodes.builder import NodeBuilder
from ..nodes.node_groups import add_nodes_modifier, input_of
from ..objects.node_group import declare_sockets
from ..objects.validation import checked_segments
from ..typed import present
from . import layout
from .material import SOURCE_PROPERTY, color_material
from .nodes.groups import add_modifier
from .reading import read_elements

# About 4 GB of mesh.
MAX_VERTICES = 50_000_000


@contextmanager
def elements_mesh(evaluated: Object) -> Iterator[Mesh]:
    with evaluated_set_mesh(evaluated) as mesh:
        if mesh is None:
            raise ValueError(f"{evaluated.name!r} is not shown as a set, so it has no elements")
        yield mesh


def convert_sets(sets: list[Object], segments: int, depsgraph: Depsgraph) -> list[Object]:
    """Puts a mesh object in the place of each set. The sets are hidden, and not deleted."""
    segments = checked_segments("segments", segments)
    for obj in sets:
        _require_convertible(obj.evaluated_get(depsgraph), segments)
    made = []
    for obj in sets:
        copy = bpy.data.objects.new(f"{obj.name} Mesh", mesh_of_set(obj, segments, depsgraph))
        copy.parent, copy.color = obj.parent, obj.color
        copy.matrix_world = obj.matrix_world
        for collection in obj.users_collection:
            collection.objects.link(copy)
        made.append(copy)
    for obj in sets:
        obj.hide_render = True
        obj.hide_set(True)
    depsgraph.update()
    return made


def mesh_of_set(obj: Object, segments: int, depsgraph: Depsgraph) -> Mesh:
    """A new mesh of the evaluated elements in the object's space, with their attributes."""
    evaluated = obj.evaluated_get(depsgraph)
    _require_convertible(evaluated, segments)
    with elements_mesh(evaluated) as elements:
        points = elements.copy()
    points.materials.clear()
    copy, group = bpy.data.objects.new(obj.name, points), _realizing_group()
    try:
        add_modifier(copy, layout.SET_GROUP, display=1, segments=segments)
        add_nodes_modifier(copy, group.name, group)
        present(depsgraph.scene).collection.objects.link(copy)
        depsgraph.update()
        mesh = bpy.data.meshes.new_from_object(copy.evaluated_get(depsgraph))
    finally:
        bpy.data.batch_remove([copy, points, group])
    mesh.materials.clear()
    if material := _material_of(obj):
        is_ours = material.get(SOURCE_PROPERTY) is not None
        mesh.materials.append(color_material("GEOMETRY") if is_ours else material)
    if layout.COLOR in mesh.color_attributes:
        mesh.color_attributes.active_color_name = layout.COLOR
        mesh.color_attributes.default_color_name = layout.COLOR
    return mesh


def _require_convertible(evaluated: Object, segments: int) -> None:
    with elements_mesh(evaluated) as mesh:
        codes = read_elements(mesh).shapes.codes
    has_balls = int(where_kind(codes, lambda kind: kind.has_balls).sum())
    vertices = has_balls * segments * (segments // 2 + 3) + (len(codes) - has_balls) * 2 * segments
    noun = f"vertices in the mesh of {evaluated.name!r} at {segments} segments"
    arguments.require_within_limit(vertices, MAX_VERTICES, noun)


def _material_of(obj: Object) -> Material | None:
    modifier = layout.modifier_of(obj, layout.SET_GROUP)
    chosen = modifier and compat.get_input(*input_of(modifier, "Material"))
    return chosen or next((slot.material for slot in obj.material_slots), None)


def _realizing_group() -> NodeTree:
    group = bpy.data.node_groups.new("Realize", "GeometryNodeTree")
    declare_sockets(present(group.interface), {})
    nodes = NodeBuilder(group)
    parts = nodes.node("GeometryNodeSeparateComponents", {0: nodes.value("NodeGroupInput")})
    mesh = nodes.value("GeometryNodeRealizeInstances", {0: nodes.output(parts, "Instances")})
    nodes.finish(nodes.without_attributes(mesh, ".analytic_*"))
    return group
