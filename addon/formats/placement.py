"""Rearranges nodes until objects can hold them: no shear, and no frame that moves."""

import numpy as np

from ..geometry.arguments import Array
from ..geometry.transforms import decomposed
from .animation import Track
from .scene_graph import IDENTITY, Form, Node


def placeable(nodes: list[Node]) -> list[Node]:
    """Changes the nodes, and returns them with those that had to be added."""
    nodes = [part for node in nodes for part in _with_still_frame(node)]
    matrices, starts = stacked_matrices(nodes)
    is_exact = np.logical_and.reduceat(decomposed(matrices[:, :3, :3]).is_exact, starts[:-1])
    parents = {node.parent for node in nodes}
    result = []
    for node, exact in zip(nodes, is_exact.tolist(), strict=True):
        if not exact and node.shape and not (node.matrix.varies or node in parents):
            _put_axes_in_frame(node, node.shape)
        elif not exact:
            # Any matrix is a turn, then a scale and a second turn.
            outer = node.matrix.map(lambda matrix: _halves(matrix)[0])
            node.parent = Node(f"{node.name} Shear", node.parent, outer)
            node.matrix = node.matrix.map(lambda matrix: _halves(matrix)[1])
            result.append(node.parent)
        result.append(node)
    return result


def stacked_matrices(nodes: list[Node]) -> tuple[Array, Array]:
    """Every sample of every node, and the row at which each node starts, then the end."""
    matrices = np.array([matrix for node in nodes for matrix in node.matrix.values])
    return matrices, np.cumsum([0, *(len(node.matrix.values) for node in nodes)])


def _with_still_frame(node: Node) -> list[Node]:
    if not (node.shape and node.shape.varies):
        return [node]
    forms: Track[Form] = node.shape  # type: ignore[assignment]
    frames = forms.map(lambda form: form.frame)
    if not frames.varies:
        return [node]
    child = Node(f"{node.name} Shape", node, frames, color=node.color, shown=node.shown)
    child.shape = forms.map(lambda form: form._replace(frame=IDENTITY))
    node.shape = node.shown = None
    return [node, child]


def _put_axes_in_frame(node: Node, forms: Track) -> None:  # type: ignore[type-arg]
    axes, shift = IDENTITY.copy(), IDENTITY.copy()
    axes[:3, :3], shift[:3, 3] = node.matrix.first[:3, :3], node.matrix.first[:3, 3]
    node.matrix = Track(shift)
    node.shape = forms.map(lambda form: form._replace(frame=axes @ form.frame))


def _halves(matrix: Array) -> tuple[Array, Array]:
    left, scale, right = np.linalg.svd(matrix[:3, :3])
    # Signs that keep the turn small also keep it steady from one sample to the next.
    signs = np.where(np.diagonal(right) < 0, -1.0, 1.0)
    signs[2] *= np.sign(np.linalg.det(right * signs[:, None]))
    outer, inner = matrix.copy(), IDENTITY.copy()
    outer[:3, :3], inner[:3, :3] = left * scale * signs, right * signs[:, None]
    return outer, inner
