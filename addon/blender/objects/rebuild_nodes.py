"""The nodes of a primitive's modifier: its base mesh, at the sizes that the inputs have now.

With them, keys, drivers and Render Segments work without the add-on. A base mesh that is no
shape's passes through. Blender evaluates only the branches that a switch takes.
"""

from math import pi

from ...kinds.table import KIND_LABELS
from ..nodes.builder import Inputs, NodeBuilder, Value
from ..nodes.stand_ins import StandInSizes, stand_in_mesh, with_normals
from . import stored_format as stored
from .placement_nodes import placed, placement_of
from .size_nodes import extent_of, is_valid_extent, wanted_segments


def rebuilt(nodes: NodeBuilder, base: Value, given: dict[str, Value]) -> Value:
    index, position = (nodes.value(f"GeometryNodeInput{name}") for name in ("Index", "Position"))
    described = nodes.named(stored.BAKED_DESCRIPTION, "FLOAT_VECTOR")
    header, baked_extent, *columns, counts, state = (
        nodes.sampled(base, described, "FLOAT_VECTOR", n) for n in range(stored.DESCRIPTION_ROWS)
    )
    placement = placement_of(nodes, base, columns)
    version, baked_code, baked_segments = nodes.parts(header)
    baked_is_open = nodes.parts(counts)[2]
    identity = nodes.vector(version, nodes.parts(state)[1], 0)
    is_ours = _are_equal(
        nodes,
        (identity, nodes.vector(stored.FORMAT_VERSION, given["mesh_key"], 0)),
        (counts, _counts(nodes, base, baked_is_open)),
    )

    code, is_kept = nodes.menu(given["kind"], KIND_LABELS), given["mesh_use"]
    extent, is_open = extent_of(nodes, code, given)
    refinement = nodes.math("MULTIPLY_ADD", is_open, stored.OPEN_REFINEMENT - 1, 1)
    segments = wanted_segments(nodes, given, is_kept) * refinement
    rings = nodes.by_kind("FLOAT", code, lambda kind: segments if kind.is_round else 0)
    baked_form = nodes.vector(baked_code, baked_is_open, baked_segments)
    is_same_form = _are_equal(nodes, (baked_form, nodes.vector(code, is_open, rings)))

    is_tube = nodes.by_kind("FLOAT", code, lambda kind: is_open if kind.is_bounded else 1)
    radius, radius_top, half_length = nodes.parts(extent)
    sizes = StandInSizes(radius, radius_top, half_length, given["size"], segments, is_tube)
    fresh = stand_in_mesh(nodes, code, sizes)
    replaced = _with_slots(nodes, base, _put_in_place(nodes, fresh, placement.matrix), index)
    # Where the faces are the same, moving the base's vertices keeps all else that it has.
    signs = [nodes.vector_math("SIGN", each) for each in (extent, baked_extent)]
    tips = nodes.by_kind("VECTOR", code, lambda k: (1, 1, 0) if k.can_open and k.can_taper else 0)
    has_same_faces = _are_equal(
        nodes, (counts, _counts(nodes, fresh, is_open)), (signs[0] * tips, signs[1] * tips)
    )
    target = placed(nodes, placement.matrix, nodes.sampled(fresh, position, "FLOAT_VECTOR", index))
    mesh = _first_of(
        nodes,
        (_are_equal(nodes, (baked_extent, extent)), base),
        _scaled(nodes, base, code, (baked_extent, extent), signs, placement.matrix, is_kept),
        (nodes.switch("BOOLEAN", is_kept, has_same_faces, False), nodes.moved(base, target)),
        otherwise=replaced,
    )
    mesh = nodes.switch("GEOMETRY", is_same_form, mesh, replaced)
    is_left = (is_kept > stored.KEPT) + (nodes.math("MINIMUM", radius, radius_top) > 0)
    mesh = nodes.switch("GEOMETRY", is_left, mesh, with_normals(nodes, code, mesh))

    description = [
        nodes.vector(stored.FORMAT_VERSION, code, segments),
        extent,
        *placement.columns,
        _counts(nodes, mesh, is_open),
        nodes.vector(0, given["mesh_use"], 0),
    ]
    rows = nodes.pick("VECTOR", index, description)
    mesh = nodes.without_attributes(mesh, stored.BAKED_PREFIX + "*")
    mesh = nodes.stored(mesh, stored.DESCRIPTION_ATTRIBUTE, rows, "FLOAT_VECTOR", "POINT")
    mesh = nodes.stored(mesh, stored.POSITION_ATTRIBUTE, position, "FLOAT_VECTOR", "POINT")
    inputs: Inputs = {"Switch": is_valid_extent(nodes, extent), "True": mesh}
    return nodes.switch(
        "GEOMETRY",
        nodes.switch("BOOLEAN", is_ours, placement.is_affine, False),
        nodes.value("GeometryNodeSwitch", inputs, input_type="GEOMETRY"),
        nodes.without_attributes(base, stored.DESCRIPTION_ATTRIBUTE),
    )


def _scaled(
    nodes: NodeBuilder,
    base: Value,
    code: Value,
    extents: tuple[Value, Value],
    signs: list[Value],
    matrix: Value,
    is_kept: Value,
) -> tuple[Value, Value]:
    """Whether scaling each end of the base gives the new sizes, and the mesh that it gives.

    That is several times quicker than a new mesh, and serves most animations. It needs the same
    sizes to be zero, and a capsule that does not taper.
    """
    before, after = extents
    (r, r_top, h), (new_r, new_r_top, new_h) = nodes.parts(before), nodes.parts(after)
    tapers = nodes.math("ABSOLUTE", r - r_top) + nodes.math("ABSOLUTE", new_r - new_r_top)
    is_even = nodes.by_kind("BOOLEAN", code, lambda kind: kind.has_balls) * tapers < 1e-37
    applies = is_even * _are_equal(nodes, (signs[0], signs[1]))

    local, ratios = nodes.named(stored.BAKED_POSITION, "FLOAT_VECTOR"), after / before
    low_ratio, top_ratio, _ = nodes.parts(ratios)
    low, top = (
        nodes.by_kind("VECTOR", code, lambda kind, ratio=ratio: ratio if kind.is_round else ratios)  # type: ignore[misc]
        for ratio in (low_ratio, top_ratio)
    )
    # Each end is scaled about its own centre.
    low_shift, top_shift = (
        nodes.vector(0, 0, (nodes.parts(scale)[2] * h - new_h) * side)
        for scale, side in ((low, 1), (top, -1))
    )
    is_top = nodes.parts(local)[2]
    scale, shift = (
        nodes.switch("VECTOR", is_top, *ends) for ends in ((top, low), (top_shift, low_shift))
    )
    mesh = nodes.moved(
        base, placed(nodes, matrix, nodes.vector_math("MULTIPLY_ADD", local, scale, shift))
    )

    # A capsule's V follows the length along its surface, from each pole.
    share = (r * (pi / 2) + h) / (new_r * (pi / 2) + new_h) * low_ratio
    uvs = nodes.named(stored.UV_MAP, "FLOAT_VECTOR")
    from_pole = nodes.vector_math("WRAP", uvs, 0.5, -0.5)
    uvs = nodes.vector_math("MULTIPLY_ADD", from_pole, nodes.vector(0, share - 1, 0), uvs)
    has_wall = nodes.by_kind("BOOLEAN", code, lambda kind: kind.has_balls and kind.has_ends)
    mapped = nodes.stored(mesh, stored.UV_MAP, uvs, "FLOAT2", "CORNER")
    return applies, nodes.switch("GEOMETRY", has_wall > is_kept, mapped, mesh)


def _first_of(nodes: NodeBuilder, *cases: tuple[Value, Value], otherwise: Value) -> Value:
    for condition, mesh in reversed(cases):
        otherwise = nodes.switch("GEOMETRY", condition, mesh, otherwise)
    return otherwise


def _are_equal(nodes: NodeBuilder, *pairs: tuple[Value, Value]) -> Value:
    first, *others = (nodes.vector_math("DISTANCE", *pair) for pair in pairs)
    return sum(others, first) < 1e-37


def _counts(nodes: NodeBuilder, mesh: Value, is_open: Value) -> Value:
    counts = nodes.node("GeometryNodeAttributeDomainSize", {0: mesh})
    return nodes.vector(
        nodes.output(counts, "Point Count"), nodes.output(counts, "Face Corner Count"), is_open
    )


def _put_in_place(nodes: NodeBuilder, mesh: Value, matrix: Value) -> Value:
    mesh = nodes.moved(mesh, placed(nodes, matrix, nodes.value("GeometryNodeInputPosition")))
    is_mirrored = nodes.value("FunctionNodeMatrixDeterminant", {0: matrix}) < 0
    flipped = nodes.value("GeometryNodeFlipFaces", {0: mesh})
    return nodes.switch("GEOMETRY", is_mirrored, flipped, mesh)


def _with_slots(nodes: NodeBuilder, base: Value, mesh: Value, index: Value) -> Value:
    """Material slots and the texture space reach a new mesh only through a join."""
    vertex = nodes.without(nodes.without_attributes(base, stored.BAKED_PREFIX + "*"), index > 0)
    inputs: Inputs = {"Geometry": nodes.joined(vertex, mesh), "Material Index": 0}
    return nodes.without(nodes.value("GeometryNodeSetMaterialIndex", inputs), index < 1)
