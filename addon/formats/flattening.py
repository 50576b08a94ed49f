"""Gathers nodes into crowds, and takes crowds apart into nodes."""

from typing import Any

import numpy as np

from ..geometry.arguments import Array
from ..geometry.shapes import ColoredShapes, concatenate
from ..geometry.transforms import with_scale_as_size
from .animation import Track
from .scene_graph import IDENTITY, WHITE, Color, Form, Group, Node, as_forms, as_shapes, groups_of


def flattened(nodes: list[Node], time: float, color: Color) -> tuple[ColoredShapes, list[Node]]:
    """The shapes that the nodes show at a time, and the root above each. Colours default."""
    placed: dict[Node | None, tuple[Array, Node]] = {}
    forms, colors, roots, crowds, crowd_roots = [], [], [], [], []
    for node in nodes:
        above, root = placed.get(node.parent, (IDENTITY, node))
        matrix = above @ node.matrix.at(time)
        placed[node] = matrix, root
        if node.is_empty or (node.shown and not node.shown.at(time)):
            continue
        own_color = node.color.at(time) if node.color else color
        if node.shape and isinstance(form := node.shape.at(time), Form):
            forms.append(form._replace(frame=matrix @ form.frame))
            colors.append(own_color)
            roots.append(root)
        elif node.group or node.crowd:
            crowd = node.crowd.at(time) if node.crowd else None
            if node.group:
                crowd = flattened(node.group.nodes, time, own_color)[0]
            assert crowd
            crowds.append(crowd._replace(shapes=crowd.shapes.transformed(matrix)))
            crowd_roots += [root] * len(crowd.shapes)
    crowds.insert(0, ColoredShapes(as_shapes(forms), np.reshape(colors, (-1, 4))))
    return joined(crowds), roots + crowd_roots


def joined(crowds: list[ColoredShapes]) -> ColoredShapes:
    shapes, colors = zip(*crowds, strict=True)
    return ColoredShapes(concatenate(shapes), np.concatenate(colors))


def as_one_crowd(nodes: list[Node], name: str, time: float) -> Node:
    """Every shape that is shown at a time, without its name and its parents."""
    shapes, colors = flattened(nodes, time, WHITE)[0]
    return Node(
        name,
        None,
        Track(IDENTITY),
        crowd=Track(ColoredShapes(with_scale_as_size(shapes)[0], colors)),
    )


def shape_count(nodes: list[Node]) -> int:
    """How many shapes the nodes show, counted without expanding their groups."""
    counts: dict[Group | None, int] = {None: 0}

    def count(members: list[Node]) -> int:
        return sum(
            len(node.crowd.first.shapes) if node.crowd else bool(node.shape) + counts[node.group]
            for node in members
        )

    for group in groups_of(nodes):
        counts[group] = count(group.nodes)
    return count(nodes)


def elements_of(node: Node, crowds: Track[ColoredShapes]) -> list[Node]:
    """A child of `node` for each row of a crowd. A row that comes or goes is shown and hidden."""
    elements: list[Node] = []
    before = start = crowds.times[0]
    for time, (shapes, colors) in zip(crowds.times, crowds.values, strict=True):
        is_shown = node.shown.at(time) if node.shown else True
        for row, (form, color) in enumerate(zip(as_forms(shapes), colors.tolist(), strict=True)):
            values = (form.frame, form._replace(frame=IDENTITY), tuple(color), is_shown)
            if row == len(elements):
                tracks: list[Any] = [Track(value, start) for value in values]
                new = Node(f"{node.name} {row}", node, tracks[0], tracks[1], color=tracks[2])
                new.shown = Track(is_shown and time == start, start)
                elements.append(new)
            element = elements[row]
            tracks = [element.matrix, element.shape, element.color, element.shown]
            for track, value in zip(tracks, values, strict=True) if time > start else ():
                track.add(time, value, before)
        for element in elements[len(shapes) :]:
            assert element.shown
            element.shown.add(time, False, before)
        before = time
    return elements
