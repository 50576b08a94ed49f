"""A scene on its way to or from a file: a list of nodes, each after its parent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.arguments import Array
from ..core.constants import MAX_MAGNITUDE
from ..core.shapes import Shapes, concatenate
from .tracks import Track
from .transforms import with_scale_as_size

IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False
# Both formats' Y up from Blender's Z up.
Z_TO_Y = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
WHITE = (1.0, 1.0, 1.0, 1.0)

Color = tuple[float, ...]  # linear RGBA


class Form(NamedTuple):
    """One shape. Plain numbers are several times quicker to work with than a `Shapes` of one."""

    code: int
    extent: tuple[float, ...]  # as in `Shapes`, but an infinite cylinder has its mesh's length
    caps: bool = True
    frame: Array = IDENTITY  # from the shape's own space to its node's
    segments: int = 32  # of its mesh


class Mesh(NamedTuple):
    points: Array
    face_sizes: Array
    corners: Array


class Crowd(NamedTuple):
    """The shapes of a set or of a point instancer, and their (N, 4) colours."""

    shapes: Shapes
    colors: Array


@dataclass(eq=False, slots=True)
class Node:
    """It holds at most one of `shape`, `crowd` and `group`."""

    name: str
    parent: Node | None
    matrix: Track[Array]  # to the parent's space
    shape: Track[Form | Mesh] | None = None
    crowd: Track[Crowd] | None = None
    group: Group | None = None
    color: Track[Color] | None = None
    shown: Track[bool] | None = None  # of what it holds, and not of its children

    @property
    def is_empty(self) -> bool:
        return not (self.shape or self.crowd or self.group)


@dataclass(eq=False)
class Group:
    """Nodes that other nodes instance."""

    name: str
    nodes: list[Node]


def size(name: str, value: Any) -> float:
    """A length from a file, or a ValueError that names it."""
    if not (isinstance(value, int | float) and 0 <= value <= MAX_MAGNITUDE):
        raise ValueError(
            f"{name} must be finite, not negative and at most {MAX_MAGNITUDE:g}, not {value!r}"
        )
    return float(value)


def groups_of(nodes: list[Node], found: dict[Group, None] | None = None) -> list[Group]:
    """Every group that the nodes reach, each after those that it instances."""
    found = {} if found is None else found
    for node in nodes:
        if node.group and node.group not in found:
            groups_of(node.group.nodes, found)
            found[node.group] = None
    return list(found)


def without_bare_branches(nodes: list[Node]) -> list[Node]:
    needed: set[Node | None] = set()
    for node in reversed(nodes):
        if node in needed or not node.is_empty:
            needed.update((node, node.parent))
    return [node for node in nodes if node in needed]


def change_space(nodes: list[Node], turn: Array, scale: float) -> None:
    """Turns the scene, and multiplies its lengths while every node keeps its own scale."""
    if turn is not IDENTITY:
        for node in nodes:
            if node.parent is None:
                node.matrix = node.matrix.map(turn.__matmul__)
    if scale == 1:
        return
    for node in (*nodes, *(node for group in groups_of(nodes) for node in group.nodes)):
        node.matrix = node.matrix.map(lambda matrix: rescaled(matrix, scale))
        node.shape = node.shape and node.shape.map(lambda shape: rescaled(shape, scale))
        node.crowd = node.crowd and node.crowd.map(lambda crowd: rescaled(crowd, scale))


def rescaled(value: Any, scale: float) -> Any:
    """A form, a mesh, a crowd or a matrix in another unit of length."""
    match value:
        case Form(extent=extent, frame=frame):
            extent = tuple(part * scale for part in extent)
            return value._replace(extent=extent, frame=rescaled(frame, scale))
        case Mesh(points=points):
            return value._replace(points=points * scale)
        case Crowd(shapes=shapes):
            codes, extents, caps, center, axes = shapes.columns()
            return value._replace(shapes=Shapes(codes, extents * scale, caps, center * scale, axes))
    if value is IDENTITY:
        return value
    matrix = value.copy()
    matrix[:3, 3] *= scale
    return matrix


def as_shapes(forms: Sequence[Form]) -> Shapes:
    frames = np.array([form.frame for form in forms]).reshape(-1, 4, 4)
    return Shapes(
        np.array([form.code for form in forms], np.uint8),
        np.array([form.extent for form in forms], float).reshape(-1, 3),
        np.array([form.caps for form in forms], bool),
        frames[:, :3, 3],
        frames[:, :3, :3],
    )


def as_forms(shapes: Shapes) -> Iterator[Form]:
    extents = map(tuple, shapes.extents.tolist())
    return map(Form, shapes.codes.tolist(), extents, shapes.caps.tolist(), shapes.matrix)


def flattened(nodes: list[Node], time: float, color: Color) -> tuple[Crowd, list[Node]]:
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
    crowds.insert(0, Crowd(as_shapes(forms), np.reshape(colors, (-1, 4))))
    return joined(crowds), roots + crowd_roots


def joined(crowds: list[Crowd]) -> Crowd:
    shapes, colors = zip(*crowds, strict=True)
    return Crowd(concatenate(shapes), np.concatenate(colors))


def as_one_crowd(nodes: list[Node], name: str, time: float) -> Node:
    """Every shape that is shown at a time, without its name and its parents."""
    shapes, colors = flattened(nodes, time, WHITE)[0]
    return Node(
        name, None, Track(IDENTITY), crowd=Track(Crowd(with_scale_as_size(shapes)[0], colors))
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


def elements_of(node: Node, crowds: Track[Crowd]) -> list[Node]:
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
