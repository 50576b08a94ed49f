"""Writes Geometry Nodes trees as expressions."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..compat import match_wildcards

COLUMN_WIDTH = 220
ROW_HEIGHT = 260


class Value:
    """An output socket. Arithmetic on it adds Math or Vector Math nodes."""

    def __init__(self, builder: NodeBuilder, socket: Any) -> None:
        self.builder, self.socket = builder, socket

    def _apply(self, operation: str, *operands: Any) -> Value:
        is_vector = any(isinstance(o, Value) and o.socket.type == "VECTOR" for o in operands)
        return (self.builder.vector_math if is_vector else self.builder.math)(operation, *operands)

    def __add__(self, other: Any) -> Value:
        return self._apply("ADD", self, other)

    def __sub__(self, other: Any) -> Value:
        return self._apply("SUBTRACT", self, other)

    def __rsub__(self, other: Any) -> Value:
        return self._apply("SUBTRACT", other, self)

    def __mul__(self, other: Any) -> Value:
        return self._apply("MULTIPLY", self, other)

    def __truediv__(self, other: Any) -> Value:
        """Division by zero gives zero."""
        return self._apply("DIVIDE", self, other)

    def __lt__(self, other: Any) -> Value:
        return self._apply("LESS_THAN", self, other)

    def __gt__(self, other: Any) -> Value:
        return self._apply("GREATER_THAN", self, other)


class NodeBuilder:
    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self.columns: dict[str, int] = {}
        self.heights: Counter[int] = Counter()

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """A node with settings, and inputs by name or position. A list feeds a multi-input."""
        node = self.tree.nodes.new(kind)
        for name, setting in settings.items():
            setattr(node, name, setting)
        self.connect(node, inputs or {})
        return node

    def connect(self, node: Any, inputs: dict[Any, Any]) -> None:
        column = 0
        for key, given in inputs.items():
            socket = node.inputs[key]
            # The last link to a multi-input comes first.
            for value in reversed(given) if isinstance(given, list) else [given]:
                if isinstance(value, Value):
                    self.tree.links.new(value.socket, socket)
                    column = max(column, self.columns[value.socket.node.name] + 1)
                else:
                    is_spread = socket.type == "VECTOR" and not isinstance(value, tuple)
                    socket.default_value = (value,) * 3 if is_spread else value
        self.columns[node.name] = column
        node.location = (COLUMN_WIDTH * column, -ROW_HEIGHT * self.heights[column])
        self.heights[column] += 1

    def output(self, node: Any, key: str | int = 0) -> Value:
        return Value(self, node.outputs[key])

    def value(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Value:
        """The first output of a new node."""
        return self.output(self.node(kind, inputs, **settings))

    def math(self, operation: str, *operands: Any) -> Value:
        return self.value("ShaderNodeMath", dict(enumerate(operands)), operation=operation)

    def vector_math(self, operation: str, *operands: Any) -> Value:
        node = self.node("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)
        return self.output(node, "Value" if operation in ("DOT_PRODUCT", "LENGTH") else "Vector")

    def vector(self, *parts: Any) -> Value:
        return self.value("ShaderNodeCombineXYZ", dict(enumerate(parts)))

    def parts(self, vector: Value) -> list[Value]:
        node = self.node("ShaderNodeSeparateXYZ", {0: vector})
        return [self.output(node, axis) for axis in range(3)]

    def switch(self, kind: str, condition: Value, chosen: Any, otherwise: Any) -> Value:
        inputs = {"Switch": condition, "True": chosen, "False": otherwise}
        return self.value("GeometryNodeSwitch", inputs, input_type=kind)

    def pick(self, kind: str, index: Value, options: list[Any]) -> Value:
        node = self.tree.nodes.new("GeometryNodeIndexSwitch")
        node.data_type = kind
        while len(node.index_switch_items) < len(options):
            node.index_switch_items.new()
        self.connect(node, dict(enumerate([index, *options])))
        return self.output(node)

    def menu(self, choice: Value, labels: tuple[str, ...]) -> Value:
        """The index of the chosen label."""
        node = self.tree.nodes.new("GeometryNodeMenuSwitch")
        node.data_type = "INT"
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

    def named(self, name: str, kind: str) -> Value:
        return self.value("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)

    def sampled(
        self, geometry: Value, field: Value, kind: str, index: Value | int, domain: str = "POINT"
    ) -> Value:
        inputs = {"Geometry": geometry, "Value": field, "Index": index}
        return self.value("GeometryNodeSampleIndex", inputs, data_type=kind, domain=domain)

    def point_count(self, mesh: Value) -> Value:
        return self.value("GeometryNodeAttributeDomainSize", {0: mesh})

    def joined(self, *geometries: Value) -> Value:
        return self.value("GeometryNodeJoinGeometry", {0: list(geometries)})

    def without(self, geometry: Value, selection: Value, **settings: str) -> Value:
        return self.value("GeometryNodeDeleteGeometry", {0: geometry, 1: selection}, **settings)

    def without_attributes(self, geometry: Value, pattern: str) -> Value:
        """The pattern may have one asterisk. What is missing or built in is passed over."""
        inputs = {"Geometry": geometry, "Name": pattern}
        node = self.node("GeometryNodeRemoveAttribute", inputs, warning_propagation="NONE")
        match_wildcards(node)
        return self.output(node)

    def on_domain(self, field: Value, kind: str, domain: str) -> Value:
        return self.value("GeometryNodeFieldOnDomain", {0: field}, data_type=kind, domain=domain)

    def moved(self, geometry: Value, position: Value) -> Value:
        return self.value("GeometryNodeSetPosition", {"Geometry": geometry, "Position": position})

    def stored(self, geometry: Value, name: str, value: Value, kind: str, domain: str) -> Value:
        inputs = {"Geometry": geometry, "Name": name, "Value": value}
        return self.value("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain)
