"""Flattens nodes into point sets, and expands point sets into nodes."""

import numpy as np

from ..geometry.shapes import ColoredShapes, concatenate
from ..geometry.transforms import with_scale_as_size
from .scene_graph import (
    IDENTITY,
    WHITE,
    Color,
    LocalShape,
    Matrix4,
    Node,
    PrototypeGraph,
    local_shapes,
    prototypes_of,
    stacked_shapes,
)
from .time_samples import TimeSamples


def flattened(nodes: list[Node], time: float, color: Color) -> tuple[ColoredShapes, list[Node]]:
    """The shapes that are visible at a time, and the root above each. `color` is the default."""
    placed: dict[Node | None, tuple[Matrix4, Node]] = {}
    shapes, colors, roots, point_sets, point_roots = [], [], [], [], []
    for node in nodes:
        above, root = placed.get(node.parent, (IDENTITY, node))
        matrix = above @ node.matrix.at(time)
        placed[node] = matrix, root
        if node.is_empty or (node.visible and not node.visible.at(time)):
            continue
        own_color = node.color.at(time) if node.color else color
        if node.shape and isinstance(shape := node.shape.at(time), LocalShape):
            shapes.append(shape.transformed(matrix))
            colors.append(own_color)
            roots.append(root)
        elif held := _point_set_at(node, time, own_color):
            point_sets.append(held._replace(shapes=held.shapes.transformed(matrix)))
            point_roots += [root] * len(held.shapes)
    singles = ColoredShapes(stacked_shapes(shapes), np.reshape(colors, (-1, 4)))
    return joined([singles, *point_sets]), roots + point_roots


def joined(point_sets: list[ColoredShapes]) -> ColoredShapes:
    shapes, colors, _ = zip(*point_sets, strict=True)
    return ColoredShapes(concatenate(shapes), np.concatenate(colors))


def as_one_point_set(nodes: list[Node], name: str, time: float) -> Node:
    """Every shape that is visible at a time, without its name and its parents."""
    shapes, colors, _ = flattened(nodes, time, WHITE)[0]
    point_set = ColoredShapes(with_scale_as_size(shapes)[0], colors)
    return Node(name, None, TimeSamples(IDENTITY), point_set=TimeSamples(point_set))


def shape_count(nodes: list[Node]) -> int:
    """How many shapes the nodes show, counted without expanding their prototypes."""
    counts: dict[PrototypeGraph | None, int] = {None: 0}

    def count(node: Node) -> int:
        if node.point_set:
            return len(node.point_set.first.shapes)
        return bool(node.shape) + counts[node.prototype]

    for prototype in prototypes_of(nodes):
        counts[prototype] = sum(map(count, prototype.nodes))
    return sum(map(count, nodes))


def elements_of(node: Node, point_sets: TimeSamples[ColoredShapes]) -> list[Node]:
    """A child of `node` for each element. One that comes or goes is shown and hidden."""
    elements: list[Node] = []
    before = start = point_sets.times[0]
    for time, (shapes, colors, _) in zip(point_sets.times, point_sets.values, strict=True):
        is_visible = node.visible.at(time) if node.visible else True
        rows = zip(local_shapes(shapes), map(tuple, colors.tolist()), strict=True)
        for row, (shape, color) in enumerate(rows):
            matrix, shape = shape.transform, shape._replace(transform=IDENTITY)
            if row == len(elements):
                new = Node(f"{node.name} {row}", node, TimeSamples(matrix, start))
                new.shape, new.color = TimeSamples(shape, start), TimeSamples(color, start)
                new.visible = TimeSamples(is_visible and time == start, start)
                elements.append(new)
            if time > start:
                values = {"matrix": matrix, "shape": shape, "color": color, "visible": is_visible}
                for name, value in values.items():
                    getattr(elements[row], name).add(time, value, before)
        for element in elements[len(shapes) :]:
            assert element.visible
            element.visible.add(time, False, before)
        before = time
    return elements


def _point_set_at(node: Node, time: float, color: Color) -> ColoredShapes | None:
    if node.prototype:
        return flattened(node.prototype.nodes, time, color)[0]
    return node.point_set.at(time) if node.point_set else None
