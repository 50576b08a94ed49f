"""The nodes that find a shape's placement from the vertices of its base mesh."""

from typing import NamedTuple

from ...geometry.affine_fit import DISTANCE_TOLERANCE, SIZE_TOLERANCE
from ..nodes.builder import Inputs, NodeBuilder, Value
from . import stored_format as stored


class PlacementNodes(NamedTuple):
    columns: list[Value]  # the centre, then X, Y and Z
    matrix: Value
    is_affine: Value  # whether the vertices agree on it


def placement_of(nodes: NodeBuilder, base: Value, baked: list[Value]) -> PlacementNodes:
    """`baked` has the columns of the placement at the last bake."""
    position = nodes.value("GeometryNodeInputPosition")
    local = nodes.named(stored.BAKED_POSITION, "FLOAT_VECTOR")
    box = nodes.node("GeometryNodeBoundBox", {"Geometry": base})
    low, high = nodes.output(box, "Min"), nodes.output(box, "Max")
    size, distance = nodes.vector_math("DISTANCE", low, high), nodes.vector_math("LENGTH", high)
    tolerance = nodes.math("MULTIPLY_ADD", size, SIZE_TOLERANCE, 1e-30)
    tolerance = nodes.math("MULTIPLY_ADD", distance, DISTANCE_TOLERANCE, tolerance)

    def mean(field: Value, data_type: str = "FLOAT_VECTOR") -> Value:
        inputs: Inputs = {"Geometry": base, "Attribute": field}
        return nodes.value("GeometryNodeAttributeStatistic", inputs, data_type=data_type)

    def fits(expected: Value) -> Value:
        return (
            mean(nodes.vector_math("DISTANCE", position, expected) < tolerance, "FLOAT") > 1 - 1e-7
        )

    baked_matrix = _matrix(nodes, baked)
    expected = placed(nodes, baked_matrix, local)
    is_unmoved = fits(expected)

    # Least squares. A shape is symmetric about its X and Y, so each axis is a fit of its own.
    moved = position - expected
    first = nodes.sampled(base, moved, "FLOAT_VECTOR", 0)  # Small terms keep a sum's digits.
    middle, shift = mean(local), mean(moved - first) + first
    centered, relative = local - middle, moved - shift
    parts = zip(nodes.parts(centered), nodes.parts(mean(centered * centered)), strict=True)
    x, y, z = (mean(relative * part) / variance for part, variance in parts)
    changes = (shift - z * nodes.parts(middle)[2], x, y, z)
    fitted = [column + change for column, change in zip(baked, changes, strict=True)]
    matrix = _matrix(nodes, fitted)
    return PlacementNodes(
        [nodes.switch("VECTOR", is_unmoved, *pair) for pair in zip(baked, fitted, strict=True)],
        nodes.switch("MATRIX", is_unmoved, baked_matrix, matrix),
        nodes.switch("BOOLEAN", is_unmoved, True, fits(placed(nodes, matrix, local))),
    )


def placed(nodes: NodeBuilder, matrix: Value, point: Value) -> Value:
    return nodes.value("FunctionNodeTransformPoint", {0: point, 1: matrix})


def _matrix(nodes: NodeBuilder, columns: list[Value]) -> Value:
    cells: Inputs = {
        4 * place + row: cell
        for place, column in zip((3, 0, 1, 2), columns, strict=True)
        for row, cell in enumerate(nodes.parts(column))
    }
    return nodes.value("FunctionNodeCombineMatrix", cells)
