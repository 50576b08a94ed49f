"""Writes Geometry Nodes trees as expressions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

import bpy
from bpy.types import GeometryNodeIndexSwitch, GeometryNodeMenuSwitch, Node, NodeSocket, NodeTree

from ...kinds.kind import Kind
from ...kinds.table import KINDS
from ..compat import match_wildcards
from ..typed import present

COLUMN_WIDTH = 220
ROW_HEIGHT = 260

# What feeds an input socket: a link, or a constant.
Input: TypeAlias = "Value | float | str | tuple[float, ...]"
# By the socket's name or position. A list feeds a multi-input.
Inputs: TypeAlias = "dict[str | int, Input | list[Value]]"
NodeType = TypeVar("NodeType", bound=Node)


class Value:
    """An output socket. Arithmetic on it adds Math or Vector Math nodes."""

    def __init__(self, builder: NodeBuilder, socket: NodeSocket) -> None:
        self.builder, self.socket = builder, socket

    def _apply(self, operation: str, *operands: Input) -> Value:
        is_vector = any(isinstance(o, Value) and o.socket.type == "VECTOR" for o in operands)
        return (self.builder.vector_math if is_vector else self.builder.math)(operation, *operands)

    def __add__(self, other: Input) -> Value:
        return self._apply("ADD", self, other)

    def __sub__(self, other: Input) -> Value:
        return self._apply("SUBTRACT", self, other)

    def __rsub__(self, other: Input) -> Value:
        return self._apply("SUBTRACT", other, self)

    def __mul__(self, other: Input) -> Value:
        return self._apply("MULTIPLY", self, other)

    def __truediv__(self, other: Input) -> Value:
        """Division by zero gives zero."""
        return self._apply("DIVIDE", self, other)

    def __lt__(self, other: Input) -> Value:
        return self._apply("LESS_THAN", self, other)

    def __gt__(self, other: Input) -> Value:
        return self._apply("GREATER_THAN", self, other)


class NodeBuilder:
    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self.columns: dict[str, int] = {}
        self.heights: Counter[int] = Counter()
        self.locations: dict[str, tuple[float, float]] = {}
        self.links: list[tuple[NodeSocket, NodeSocket]] = []
        self.subgroups: dict[str, NodeTree] = {}

    def finish(self, result: Value) -> None:
        """Adds the group's output, and links and lays out the nodes.

        Blender goes over the whole tree at each change, which is quicker while it has no links.
        """
        self.node("NodeGroupOutput", {0: result})
        places = [part for node in self.tree.nodes for part in self.locations[node.name]]
        self.tree.nodes.foreach_set("location", places)
        for source, target in self.links:
            self.tree.links.new(source, target)

    def new(self, node_type: type[NodeType], **settings: str) -> NodeType:
        """A node that needs more setting up before `connect`."""
        node = self.tree.nodes.new(node_type.__name__)
        assert isinstance(node, node_type)
        for name, setting in settings.items():
            if getattr(node, name) != setting:
                setattr(node, name, setting)
        return node

    def node(self, node_type: str, inputs: Inputs | None = None, **settings: str) -> Node:
        """A new node, with these inputs and properties."""
        node: Node = self.new(getattr(bpy.types, node_type), **settings)
        self.connect(node, inputs or {})
        return node

    def connect(self, node: Node, inputs: Inputs) -> None:
        column = 0
        for key, given in inputs.items():
            socket = node.inputs[key]
            # The last link to a multi-input comes first.
            for value in reversed(given) if isinstance(given, list) else [given]:
                if isinstance(value, Value):
                    self.links.append((value.socket, socket))
                    column = max(column, self.columns[present(value.socket.node).name] + 1)
                else:
                    is_spread = socket.type == "VECTOR" and not isinstance(value, tuple)
                    socket.default_value = (value,) * 3 if is_spread else value  # type: ignore[attr-defined]
        self.columns[node.name] = column
        self.locations[node.name] = (COLUMN_WIDTH * column, -ROW_HEIGHT * self.heights[column])
        self.heights[column] += 1

    def output(self, node: Node, key: str | int = 0) -> Value:
        return Value(self, node.outputs[key])

    def value(self, node_type: str, inputs: Inputs | None = None, **settings: str) -> Value:
        """The first output of a new node."""
        return self.output(self.node(node_type, inputs, **settings))

    def math(self, operation: str, *operands: Input) -> Value:
        return self.value("ShaderNodeMath", dict(enumerate(operands)), operation=operation)

    def vector_math(self, operation: str, *operands: Input) -> Value:
        node = self.node("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)
        return self.output(
            node, "Value" if operation in ("DOT_PRODUCT", "LENGTH", "DISTANCE") else "Vector"
        )

    def vector(self, *parts: Input) -> Value:
        return self.value("ShaderNodeCombineXYZ", dict(enumerate(parts)))

    def parts(self, vector: Value) -> list[Value]:
        node = self.node("ShaderNodeSeparateXYZ", {0: vector})
        return [self.output(node, axis) for axis in range(3)]

    def switch(self, data_type: str, condition: Value, chosen: Input, otherwise: Input) -> Value:
        inputs: Inputs = {"Switch": condition, "True": chosen, "False": otherwise}
        return self.value("GeometryNodeSwitch", inputs, input_type=data_type)

    def when(self, condition: Value, geometry: Value) -> Value:
        """Otherwise no geometry."""
        inputs: Inputs = {"Switch": condition, "True": geometry}
        return self.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY")

    def pick(self, data_type: str, index: Value, options: Sequence[Input]) -> Value:
        node = self.new(GeometryNodeIndexSwitch, data_type=data_type)
        while len(node.index_switch_items) < len(options):
            node.index_switch_items.new()
        self.connect(node, dict(enumerate([index, *options])))
        return self.output(node)

    def by_kind(self, data_type: str, code: Value, option: Callable[[Kind], Input]) -> Value:
        """Picks the option of the kind of shape that has a code."""
        return self.pick(data_type, code, [option(kind) for kind in KINDS])

    def menu(self, choice: Value, labels: tuple[str, ...]) -> Value:
        """The index of the chosen label."""
        node = self.new(GeometryNodeMenuSwitch, data_type="INT")
        # Renaming the items that it starts with keeps their stored numbers equal to the indices.
        for index, label in enumerate(labels):
            if index < len(node.enum_items):
                node.enum_items[index].name = label
            else:
                node.enum_items.new(label)
        self.connect(node, {0: choice, **{index + 1: index for index in range(len(labels))}})
        return self.output(node)

    def equal(self, whole_number: Value, other: int) -> Value:
        return self.math("COMPARE", whole_number, other, 0.5)

    def named(self, name: str, data_type: str) -> Value:
        return self.value("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)

    def sampled(
        self,
        geometry: Value,
        field: Value,
        data_type: str,
        index: Value | int,
        domain: str = "POINT",
    ) -> Value:
        inputs: Inputs = {"Geometry": geometry, "Value": field, "Index": index}
        return self.value("GeometryNodeSampleIndex", inputs, data_type=data_type, domain=domain)

    def point_count(self, mesh: Value) -> Value:
        return self.value("GeometryNodeAttributeDomainSize", {0: mesh})

    def has_attribute(self, geometry: Value, name: str, domain: str = "POINT") -> Value:
        node = self.node("GeometryNodeInputNamedAttribute", {"Name": name})
        return self.sampled(geometry, self.output(node, "Exists"), "BOOLEAN", 0, domain)

    def component(self, geometry: Value, name: str) -> Value:
        return self.output(self.node("GeometryNodeSeparateComponents", {0: geometry}), name)

    def only(self, geometry: Value, selection: Value, **settings: str) -> Value:
        return self.value("GeometryNodeSeparateGeometry", {0: geometry, 1: selection}, **settings)

    def joined(self, *geometries: Value) -> Value:
        return self.value("GeometryNodeJoinGeometry", {0: list(geometries)})

    def without(self, geometry: Value, selection: Value, **settings: str) -> Value:
        return self.value("GeometryNodeDeleteGeometry", {0: geometry, 1: selection}, **settings)

    def without_attributes(self, geometry: Value, pattern: str) -> Value:
        """The pattern may have one asterisk. What is missing or built in is passed over."""
        inputs: Inputs = {"Geometry": geometry, "Name": pattern}
        node = self.node("GeometryNodeRemoveAttribute", inputs, warning_propagation="NONE")
        match_wildcards(node)
        return self.output(node)

    def on_domain(self, field: Value, data_type: str, domain: str) -> Value:
        return self.value(
            "GeometryNodeFieldOnDomain", {0: field}, data_type=data_type, domain=domain
        )

    def moved(self, geometry: Value, position: Value) -> Value:
        return self.value("GeometryNodeSetPosition", {"Geometry": geometry, "Position": position})

    def stored(
        self, geometry: Value, name: str, value: Input, data_type: str, domain: str
    ) -> Value:
        inputs: Inputs = {"Geometry": geometry, "Name": name, "Value": value}
        return self.value(
            "GeometryNodeStoreNamedAttribute", inputs, data_type=data_type, domain=domain
        )
