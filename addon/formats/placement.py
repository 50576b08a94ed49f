"""Rearranges nodes until objects can hold them: no shear, and no shape that moves in its node."""

import numpy as np

from ..geometry.arrays import Float64Array, IntArray
from ..geometry.transforms import decomposed
from .scene_graph import IDENTITY, LocalShape, Matrix4, Node, is_analytic
from .time_samples import TimeSamples


def placeable(nodes: list[Node]) -> list[Node]:
    """Changes the nodes, and returns them with those that had to be added."""
    nodes = [part for node in nodes for part in _with_static_shape_transform(node)]
    matrices, starts = stacked_matrices(nodes)
    is_exact = np.logical_and.reduceat(decomposed(matrices[:, :3, :3]).is_exact, starts[:-1])
    parents = {node.parent for node in nodes}
    result = []
    for node, exact in zip(nodes, is_exact.tolist(), strict=True):
        if not (exact or node.matrix.varies or node in parents) and is_analytic(node.shape):
            _move_shear_to_shape(node, node.shape)
        elif not exact:
            outer = node.matrix.map(lambda matrix: _shear_free_factors(matrix)[0])
            node.parent = Node(f"{node.name} Shear", node.parent, outer)
            node.matrix = node.matrix.map(lambda matrix: _shear_free_factors(matrix)[1])
            result.append(node.parent)
        result.append(node)
    return result


def stacked_matrices(nodes: list[Node]) -> tuple[Float64Array, IntArray]:
    """Every sample of every node, and the row at which each node starts, then the end."""
    matrices = np.array([matrix for node in nodes for matrix in node.matrix.values])
    return matrices, np.cumsum([0, *(len(node.matrix.values) for node in nodes)])


def _with_static_shape_transform(node: Node) -> list[Node]:
    """A shape whose own transform is animated moves to a child, which takes that transform."""
    shapes = node.shape
    if not (shapes and shapes.varies and is_analytic(shapes)):
        return [node]
    transforms = shapes.map(lambda shape: shape.transform)
    if not transforms.varies:
        return [node]
    child = Node(f"{node.name} Shape", node, transforms, color=node.color, visible=node.visible)
    child.shape = shapes.map(lambda shape: shape._replace(transform=IDENTITY))
    node.shape = node.visible = None
    return [node, child]


def _move_shear_to_shape(node: Node, shapes: TimeSamples[LocalShape]) -> None:
    linear, translation = IDENTITY.copy(), IDENTITY.copy()
    linear[:3, :3], translation[:3, 3] = node.matrix.first[:3, :3], node.matrix.first[:3, 3]
    node.matrix = TimeSamples(translation)
    node.shape = shapes.map(lambda shape: shape.transformed(linear))


def _shear_free_factors(matrix: Matrix4) -> tuple[Matrix4, Matrix4]:
    """By the SVD: a parent that translates, rotates and scales, and a child that only rotates."""
    left, scale, right = np.linalg.svd(matrix[:3, :3])
    # Signs that keep the rotation small also keep it steady from one sample to the next.
    signs = np.where(np.diagonal(right) < 0, -1.0, 1.0)
    signs[2] *= np.sign(np.linalg.det(right * signs[:, None]))
    outer, inner = matrix.copy(), IDENTITY.copy()
    outer[:3, :3], inner[:3, :3] = left * scale * signs, right * signs[:, None]
    return outer, inner
