"""Makes a function's nodes a hidden group of their own.

Blender goes over a whole tree for each new link, so small trees are far quicker to build.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Concatenate, ParamSpec, cast

import bpy
from bpy.types import GeometryNodeGroup, NodeTree

from ..typed import present
from .builder import NodeBuilder, Value

Arguments = ParamSpec("Arguments")

SUBGROUP_PROPERTY = "analytic_primitives_subgroup"
SOCKET_TYPES = {"VALUE": "Float", "BOOLEAN": "Bool", "RGBA": "Color"}


def subgroup(
    build: Callable[Concatenate[NodeBuilder, Arguments], Value],
) -> Callable[Concatenate[NodeBuilder, Arguments], Value]:
    """Every argument must be a `Value`, given by position."""
    name = f".Analytic {build.__name__.strip('_').replace('_', ' ').title()}"

    @wraps(build)
    def call(nodes: NodeBuilder, /, *given: Arguments.args, **_none: Arguments.kwargs) -> Value:
        values = cast(tuple[Value, ...], given)
        if name not in nodes.subgroups:
            nodes.subgroups[name] = _built(name, build, values, nodes)
        node = nodes.new(GeometryNodeGroup)
        node.node_tree = nodes.subgroups[name]  # type: ignore[assignment]
        nodes.connect(node, dict(enumerate(values)))
        return nodes.output(node)

    return call


def subgroups_of(group: NodeTree) -> set[NodeTree]:
    trees = {node.node_tree for node in group.nodes if isinstance(node, GeometryNodeGroup)}
    own = {tree for tree in trees if tree and tree.get(SUBGROUP_PROPERTY)}
    return own.union(*map(subgroups_of, own))


def remove_with_subgroups(group: NodeTree) -> None:
    """Subgroups that another group uses stay."""
    left, unused = subgroups_of(group), {group}
    while unused:
        bpy.data.batch_remove(unused)
        left -= unused
        unused = {tree for tree in left if not (tree.users or tree.library)}


def _built(
    name: str, build: Callable[..., Value], values: tuple[Value, ...], outer: NodeBuilder
) -> NodeTree:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree[SUBGROUP_PROPERTY] = True
    for label, value in zip(list(signature(build).parameters)[1:], values, strict=True):
        _add_socket(tree, label, "INPUT", value)
    nodes = NodeBuilder(tree)
    nodes.subgroups = outer.subgroups
    inputs = nodes.node("NodeGroupInput")
    result = build(nodes, *(nodes.output(inputs, number) for number in range(len(values))))
    _add_socket(tree, "result", "OUTPUT", result)
    nodes.finish(result)
    return tree


def _add_socket(tree: NodeTree, name: str, side: str, like: Value) -> None:
    socket_type = SOCKET_TYPES.get(like.socket.type, like.socket.type.title())
    label = name.replace("_", " ").title()
    present(tree.interface).new_socket(label, in_out=side, socket_type=f"NodeSocket{socket_type}")  # type: ignore[arg-type]
