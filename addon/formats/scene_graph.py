"""A scene on its way to or from a file: a list of nodes, each after its parent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..geometry.arguments import Array
from ..geometry.limits import MAX_MAGNITUDE
from ..geometry.shapes import ColoredShapes, Shapes
from .animation import Track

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


class PolygonMesh(NamedTuple):
    points: Array
    face_sizes: Array
    corners: Array


@dataclass(eq=False, slots=True)
class Node:
    """It holds at most one of `shape`, `crowd` and `group`."""

    name: str
    parent: Node | None
    matrix: Track[Array]  # to the parent's space
    shape: Track[Form | PolygonMesh] | None = None
    crowd: Track[ColoredShapes] | None = None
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
        case PolygonMesh(points=points):
            return value._replace(points=points * scale)
        case ColoredShapes(shapes=shapes):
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
