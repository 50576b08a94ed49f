"""The nodes of a primitive's modifier: its base mesh, at the sizes that the inputs have now.

They find the shape's placement from the base mesh's vertices, so that keys, drivers and Render
Segments work without the add-on. A base mesh that is no shape's passes through.
"""

from typing import NamedTuple

from ...geometry.affine_fit import DISTANCE_TOLERANCE, SIZE_TOLERANCE
from ...kinds.table import KIND_LABELS
from ..nodes.builder import Inputs, NodeBuilder, Value
from ..nodes.stand_ins import StandInSizes, stand_in_mesh, with_normals
from . import stored_format as stored
from .size_nodes import extent_of, is_valid_extent, wanted_segments


class Placement(NamedTuple):
    center: Value
    x: Value
    y: Value
    z: Value


def rebuilt(nodes: NodeBuilder, base: Value, given: dict[str, Value]) -> Value:
    described = nodes.named(stored.BAKED_DESCRIPTION, "FLOAT_VECTOR")
    baked = [
        nodes.sampled(base, described, "FLOAT_VECTOR", row)
        for row in range(stored.DESCRIPTION_ROWS)
    ]
    placement, is_affine = _placement(nodes, base, Placement(*baked[2:6]))
    version, baked_code, baked_segments = nodes.parts(baked[stored.HEADER_ROW])
    baked_is_open = nodes.parts(baked[stored.COUNTS_ROW])[2]
    identity = nodes.vector(version, nodes.parts(baked[stored.STATE_ROW])[1], 0)
    is_ours = _are_equal(
        nodes,
        (identity, nodes.vector(stored.FORMAT_VERSION, given["mesh_key"], 0)),
        (baked[stored.COUNTS_ROW], _counts(nodes, base, baked_is_open)),
    )

    code, is_kept = nodes.menu(given["kind"], KIND_LABELS), given["mesh_use"] > stored.REBUILT
    extent, is_open = extent_of(nodes, code, given)
    refinement = is_open * (stored.OPEN_REFINEMENT - 1) + 1
    segments = wanted_segments(nodes, given, is_kept) * refinement
    baked_form = nodes.vector(baked_code, baked_is_open, baked_segments)
    rings = nodes.by_kind("FLOAT", code, lambda kind: segments if kind.is_round else 0)
    same_form = (baked_form, nodes.vector(code, is_open, rings))
    is_baked = _are_equal(nodes, same_form, (baked[stored.EXTENT_ROW], extent))

    is_tube = nodes.by_kind("FLOAT", code, lambda kind: is_open if kind.is_bounded else 1)
    radius, radius_top, half_length = nodes.parts(extent)
    sizes = StandInSizes(radius, radius_top, half_length, given["size"], segments, is_tube)
    fresh = stand_in_mesh(nodes, code, sizes)
    position = nodes.value("GeometryNodeInputPosition")
    # Where the faces are the same, moving the base's vertices keeps all else that it has.
    tips = [nodes.vector_math("SIGN", each) * (1, 1, 0) for each in (extent, baked[1])]
    has_tips = nodes.by_kind("FLOAT", code, lambda kind: kind.can_open and kind.can_taper)
    same_faces = _are_equal(
        nodes,
        same_form,
        (baked[stored.COUNTS_ROW], _counts(nodes, fresh, is_open)),
        (tips[0] * has_tips, tips[1] * has_tips),
    )
    target = nodes.sampled(fresh, position, "FLOAT_VECTOR", nodes.value("GeometryNodeInputIndex"))
    resized = nodes.switch(
        "GEOMETRY",
        nodes.switch("BOOLEAN", is_kept, same_faces, False),
        nodes.moved(base, _placed(nodes, placement, target)),
        _with_slots(nodes, base, _put_in_place(nodes, fresh, placement)),
    )
    mesh = nodes.switch("GEOMETRY", is_baked, base, resized)
    is_shown = given["mesh_use"] > stored.KEPT
    mesh = nodes.switch("GEOMETRY", is_shown, mesh, with_normals(nodes, code, mesh))
    description = [
        nodes.vector(stored.FORMAT_VERSION, code, segments),
        extent,
        *placement,
        _counts(nodes, mesh, is_open),
        nodes.vector(0, given["mesh_use"], 0),
    ]
    rows = nodes.pick("VECTOR", nodes.value("GeometryNodeInputIndex"), description)
    mesh = nodes.without_attributes(mesh, stored.BAKED_PREFIX + "*")
    mesh = nodes.stored(mesh, stored.DESCRIPTION_ATTRIBUTE, rows, "FLOAT_VECTOR", "POINT")
    mesh = nodes.stored(mesh, stored.POSITION_ATTRIBUTE, position, "FLOAT_VECTOR", "POINT")
    inputs: Inputs = {"Switch": is_valid_extent(nodes, extent), "True": mesh}
    return nodes.switch(
        "GEOMETRY",
        nodes.switch("BOOLEAN", is_ours, is_affine, False),
        nodes.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY"),
        nodes.without_attributes(base, stored.DESCRIPTION_ATTRIBUTE),
    )


def _are_equal(nodes: NodeBuilder, *pairs: tuple[Value, Value]) -> Value:
    first, *others = (nodes.vector_math("DISTANCE", *pair) for pair in pairs)
    return sum(others, first) < 1e-37


def _counts(nodes: NodeBuilder, mesh: Value, is_open: Value) -> Value:
    counts = nodes.node("GeometryNodeAttributeDomainSize", {0: mesh})
    return nodes.vector(
        nodes.output(counts, "Point Count"), nodes.output(counts, "Face Corner Count"), is_open
    )


def _placement(nodes: NodeBuilder, base: Value, baked: Placement) -> tuple[Placement, Value]:
    """Where the base's vertices put the shape, and whether they agree on that."""
    position = nodes.value("GeometryNodeInputPosition")
    local = nodes.named(stored.BAKED_POSITION, "FLOAT_VECTOR")
    box = nodes.node("GeometryNodeBoundBox", {"Geometry": base})
    size = nodes.vector_math("DISTANCE", nodes.output(box, "Min"), nodes.output(box, "Max"))
    distance = nodes.vector_math("LENGTH", position)
    tolerance = distance * DISTANCE_TOLERANCE + (size * SIZE_TOLERANCE + 1e-30)

    def mean(field: Value) -> Value:
        inputs: Inputs = {"Geometry": base, "Attribute": field}
        return nodes.value("GeometryNodeAttributeStatistic", inputs, data_type="FLOAT_VECTOR")

    def fits(error: Value) -> Value:
        is_near = nodes.vector_math("LENGTH", error) < tolerance
        inputs: Inputs = {"Geometry": base, "Attribute": is_near}
        return nodes.value("GeometryNodeAttributeStatistic", inputs) > 1 - 1e-7

    # Least squares. A shape is symmetric about its X and Y, so each axis is a fit of its own.
    moved = position - _placed(nodes, baked, local)
    first = nodes.sampled(base, moved, "FLOAT_VECTOR", 0)  # Small terms keep a sum's digits.
    middle, shift = mean(local), mean(moved - first) + first
    centered, relative = local - middle, moved - shift
    variances = nodes.parts(mean(centered * centered))
    x, y, z = (
        mean(relative * part) / v for part, v in zip(nodes.parts(centered), variances, strict=True)
    )
    change = Placement(shift - z * nodes.parts(middle)[2], x, y, z)
    is_unmoved = fits(moved)
    found = (
        nodes.switch("VECTOR", is_unmoved, a, a + b) for a, b in zip(baked, change, strict=True)
    )
    is_fitted = fits(moved - _placed(nodes, change, local))
    return Placement(*found), nodes.switch("BOOLEAN", is_unmoved, True, is_fitted)


def _placed(nodes: NodeBuilder, placement: Placement, point: Value) -> Value:
    position, *axes = placement
    for axis, part in zip(axes, nodes.parts(point), strict=True):
        position = nodes.vector_math("MULTIPLY_ADD", axis, part, position)
    return position


def _put_in_place(nodes: NodeBuilder, mesh: Value, placement: Placement) -> Value:
    mesh = nodes.moved(mesh, _placed(nodes, placement, nodes.value("GeometryNodeInputPosition")))
    normal = nodes.vector_math("CROSS_PRODUCT", placement.x, placement.y)
    is_mirrored = nodes.vector_math("DOT_PRODUCT", normal, placement.z) < 0
    flipped = nodes.value("GeometryNodeFlipFaces", {0: mesh})
    return nodes.switch("GEOMETRY", is_mirrored, flipped, mesh)


def _with_slots(nodes: NodeBuilder, base: Value, mesh: Value) -> Value:
    """Material slots and the texture space reach a new mesh only through a join."""
    index = nodes.value("GeometryNodeInputIndex")
    vertex = nodes.without(nodes.without_attributes(base, stored.BAKED_PREFIX + "*"), index > 0)
    inputs: Inputs = {"Geometry": nodes.joined(vertex, mesh), "Material Index": 0}
    return nodes.without(nodes.value("GeometryNodeSetMaterialIndex", inputs), index < 1)
