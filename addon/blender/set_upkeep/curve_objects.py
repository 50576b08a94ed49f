"""Gives a set's curves an object of their own while Cycles renders.

Cycles traces only the curves of a Curves object. Those that a mesh object's nodes make are ignored.
"""

from collections import Counter

import bpy
import numpy as np
from bpy.types import Collection, NodeTree, Object, Scene

from .. import compat
from ..identity import all_collections, collections_by_object
from ..nodes.builder import NodeBuilder
from ..nodes.node_groups import add_nodes_modifier, input_of
from ..objects.inputs import animated_paths
from ..objects.node_group import declare_sockets
from ..objects.parameters import Parameter
from ..objects.validation import is_linked
from ..sets.nodes.curves import SIMILARITY_TOLERANCE
from ..tools.hierarchy import lineage
from ..typed import present
from .material_needs import needs_of

# A custom property of the objects, their data and their node group.
TEMPORARY_PROPERTY = "analytic_primitives_temporary"
SHARED_SETTINGS = (
    "visible_camera visible_diffuse visible_glossy visible_transmission visible_volume_scatter"
    " visible_shadow is_holdout is_shadow_catcher pass_index lightgroup color"
)
# Keys on paths with these words would reach the set but not its curves, or would stretch them.
UNSHARED_PATHS = ("scale", "hide_render", "visible_", "is_", "pass_index")


def may_have_curves(scene: Scene, sets: list[Object]) -> dict[Object, list[Collection]]:
    """Those whose curves would look as they do, materials aside, with the collections of each."""
    if not (sets and compat.HAS_ROUND_CURVES and _suits_curves(scene)):
        return {}
    collections, instanced = collections_by_object(), _instanced_objects()
    # The compositor or the sequencer may render these with another engine.
    elsewhere = {obj for other in bpy.data.scenes if other != scene for obj in other.objects}
    return {
        obj: collections[obj]
        for obj in sets
        if obj in collections and not (obj in instanced or obj in elsewhere) and _keeps_shape(obj)
        # Any other user, such as an Object Info node, would get the curves too.
        if obj.users <= len(collections[obj]) and not any(map(is_linked, collections[obj]))
        if not (obj.hide_render or obj.rigid_body)
    }


def add_curve_objects(sets: dict[Object, list[Collection]]) -> None:
    if not sets:
        return
    group, data = _build_group(), bpy.data.hair_curves.new("Set Curves")
    group[TEMPORARY_PROPERTY] = data[TEMPORARY_PROPERTY] = True
    for obj, collections in sets.items():
        curves = bpy.data.objects.new(f"{obj.name} Curves", data)
        curves[TEMPORARY_PROPERTY], curves.parent, curves.hide_viewport = True, obj, True
        compat.set_input(*input_of(add_nodes_modifier(curves, group.name, group), "Set"), obj)
        for name in SHARED_SETTINGS.split():
            setattr(curves, name, getattr(obj, name))
        for collection in collections:
            collection.objects.link(curves)


def remove_curve_objects() -> None:
    if any(data.get(TEMPORARY_PROPERTY) for data in bpy.data.hair_curves):
        blocks = *bpy.data.objects, *bpy.data.hair_curves, *bpy.data.node_groups
        bpy.data.batch_remove([block for block in blocks if block.get(TEMPORARY_PROPERTY)])


def _build_group() -> NodeTree:
    group = bpy.data.node_groups.new("Set Curves", "GeometryNodeTree")
    declare_sockets(present(group.interface), {"set": Parameter("Set", "Object", None, (), "")})
    nodes = NodeBuilder(group)
    info = nodes.node("GeometryNodeObjectInfo", {0: nodes.output(nodes.node("NodeGroupInput"), 1)})
    nodes.finish(nodes.component(nodes.output(info, "Geometry"), "Curve"))
    return group


def _suits_curves(scene: Scene) -> bool:
    """Cryptomatte would tell a set's curves from its other elements."""
    return (
        str(scene.render.engine) == "CYCLES"
        and not scene.render.use_freestyle
        and all(
            layer.use_strand
            and not layer.use_pass_cryptomatte_object
            and needs_of(layer.material_override).allows_curves
            for layer in scene.view_layers
        )
    )


def _keeps_shape(obj: Object) -> bool:
    """Whether its transform is a similarity in every frame. Cycles cannot stretch a curve."""
    linear = np.array(obj.matrix_world)[:3, :3]
    squares = linear.T @ linear
    error = np.abs(squares - squares[0, 0] * np.eye(3)).max()
    return bool(error < SIMILARITY_TOLERANCE * squares[0, 0]) and not any(
        item.constraints
        or item.parent_type == "BONE"
        or any(
            path.removeprefix("delta_").startswith(UNSHARED_PATHS) for path in animated_paths(item)
        )
        for item in lineage(obj)
    )


def _instanced_objects() -> set[Object]:
    """These may be placed under any transform."""
    collections = {obj.instance_collection for obj in bpy.data.objects}
    collections |= {settings.instance_collection for settings in bpy.data.particles}
    # One with more users than parents is named by a node or a modifier.
    held = Counter(child for holder in all_collections() for child in holder.children)
    collections |= {c for c in bpy.data.collections if c.users - c.use_fake_user > held[c]}
    members = {obj for collection in collections if collection for obj in collection.all_objects}
    return members | {obj for obj in bpy.data.objects if obj.parent and obj.parent.is_instancer}
