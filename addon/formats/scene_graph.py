"""A scene graph on its way to or from a file: a list of nodes, each after its parent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeGuard

import numpy as np

from ..geometry.arrays import Float64Array
from ..geometry.limits import MAX_MAGNITUDE
from ..geometry.shapes import ColoredShapes, Shapes
from ..geometry.tessellation import SEGMENTS, PolygonMesh
from ..kinds.kind import Kind
from ..kinds.table import kind_of
from .time_samples import TimeSamples

Matrix4 = Float64Array  # (4, 4), affine, for column vectors
Color = tuple[float, ...]  # linear RGBA

IDENTITY: Matrix4 = np.eye(4)
IDENTITY.flags.writeable = False
# Both formats' Y up from Blender's Z up.
Z_TO_Y: Matrix4 = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
WHITE: Color = (1.0, 1.0, 1.0, 1.0)


class LocalShape(NamedTuple):
    """One shape in its node's space. Plain numbers are several times quicker than a `Shapes`."""

    code: int
    extent: tuple[float, ...]  # as in `Shapes`, but an unbounded shape has its mesh's length
    caps: bool = True
    transform: Matrix4 = IDENTITY  # from the shape's own space to its node's
    segments: int = SEGMENTS  # of its mesh

    @property
    def kind(self) -> Kind:
        return kind_of(self.code)

    def transformed(self, matrix: Matrix4) -> LocalShape:
        return self._replace(transform=matrix @ self.transform)

    def rescaled(self, scale: float) -> LocalShape:
        """In another unit of length."""
        extent = tuple(part * scale for part in self.extent)
        return self._replace(extent=extent, transform=_rescaled_matrix(self.transform, scale))


# A mesh is what a primitive has become when something has changed its stand-in.
Geometry = LocalShape | PolygonMesh


@dataclass(eq=False, slots=True)
class Node:
    """It holds at most one of `shape`, `point_set` and `prototype`."""

    name: str
    parent: Node | None
    matrix: TimeSamples[Matrix4]  # to the parent's space
    shape: TimeSamples[Geometry] | None = None
    point_set: TimeSamples[ColoredShapes] | None = None
    prototype: PrototypeGraph | None = None
    color: TimeSamples[Color] | None = None
    visible: TimeSamples[bool] | None = None  # of what it holds, and not of its children

    @property
    def is_empty(self) -> bool:
        return not (self.shape or self.point_set or self.prototype)


@dataclass(eq=False)
class PrototypeGraph:
    """Nodes that other nodes instance: a collection in Blender."""

    name: str
    nodes: list[Node]


def is_analytic(geometry: TimeSamples[Geometry] | None) -> TypeGuard[TimeSamples[LocalShape]]:
    """Whether every sample is a shape, as in all that is read from a file."""
    return geometry is not None and all(isinstance(item, LocalShape) for item in geometry.values)


def checked_size(name: str, value: object) -> float:
    """A length from a file, or a ValueError that names it."""
    if not (isinstance(value, int | float) and 0 <= value <= MAX_MAGNITUDE):
        raise ValueError(
            f"{name} must be finite, not negative and at most {MAX_MAGNITUDE:g}, not {value!r}"
        )
    return float(value)


def prototypes_of(
    nodes: list[Node], found: dict[PrototypeGraph, None] | None = None
) -> list[PrototypeGraph]:
    """Every prototype that the nodes reach, each after those that it instances."""
    found = {} if found is None else found
    for node in nodes:
        if node.prototype and node.prototype not in found:
            prototypes_of(node.prototype.nodes, found)
            found[node.prototype] = None
    return list(found)


def without_empty_branches(nodes: list[Node]) -> list[Node]:
    needed: set[Node | None] = set()
    for node in reversed(nodes):
        if node in needed or not node.is_empty:
            needed.update((node, node.parent))
    return [node for node in nodes if node in needed]


def change_space(nodes: list[Node], rotation: Matrix4, scale: float) -> None:
    """Changes the up axis and the unit of length. Every node keeps its own scale."""
    if rotation is not IDENTITY:
        for node in nodes:
            if node.parent is None:
                node.matrix = node.matrix.map(lambda matrix: rotation @ matrix)
    if scale == 1:
        return
    for node in (*nodes, *(node for item in prototypes_of(nodes) for node in item.nodes)):
        node.matrix = node.matrix.map(lambda matrix: _rescaled_matrix(matrix, scale))
        if node.shape:
            node.shape = node.shape.map(lambda item: _rescaled_geometry(item, scale))
        if node.point_set:
            node.point_set = node.point_set.map(lambda item: _rescaled_point_set(item, scale))


def stacked_shapes(shapes: Sequence[LocalShape]) -> Shapes:
    transforms = np.array([shape.transform for shape in shapes]).reshape(-1, 4, 4)
    return Shapes(
        np.array([shape.code for shape in shapes], np.uint8),
        np.array([shape.extent for shape in shapes], float).reshape(-1, 3),
        np.array([shape.caps for shape in shapes], bool),
        transforms[:, :3, 3],
        transforms[:, :3, :3],
    )


def local_shapes(shapes: Shapes) -> Iterator[LocalShape]:
    extents = map(tuple, shapes.extents.tolist())
    return map(LocalShape, shapes.codes.tolist(), extents, shapes.caps.tolist(), shapes.matrix)


def _rescaled_matrix(matrix: Matrix4, scale: float) -> Matrix4:
    if matrix is IDENTITY:
        return matrix
    matrix = matrix.copy()
    matrix[:3, 3] *= scale
    return matrix


def _rescaled_geometry(geometry: Geometry, scale: float) -> Geometry:
    if isinstance(geometry, PolygonMesh):
        return geometry._replace(points=geometry.points * scale)
    return geometry.rescaled(scale)


def _rescaled_point_set(point_set: ColoredShapes, scale: float) -> ColoredShapes:
    codes, extents, caps, center, axes = point_set.shapes.columns()
    return point_set._replace(shapes=Shapes(codes, extents * scale, caps, center * scale, axes))
