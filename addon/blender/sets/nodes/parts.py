"""The nodes that turn elements into instances of a few meshes, for renders and exports.

An element is one part, or for a capsule a tube and two domes. Parts with the same key share a
mesh: a cube, the first rings of a sphere, or a cone whose taper is rounded to one of some steps.
A kind's parts follow from its section: a kind that is not round is a cube of its extent.
"""

from math import pi
from typing import NamedTuple

from bpy.types import (
    GeometryNodeForeachGeometryElementInput,
    GeometryNodeForeachGeometryElementOutput,
)

from ....geometry.tessellation import RING_SLACK
from ....kernels.shape import OPEN_ENDS
from ....kinds.kind import Kind
from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.stand_ins import (
    box_mesh,
    cone_mesh,
    ring_from_top,
    sphere_mesh,
    sphere_rings,
    with_smooth_tip,
)
from ...nodes.subgroups import subgroup
from .. import layout
from .fields import axes_of, has_trait, is_valid_element
from .forms import placed, with_id_put_away, with_id_restored, without_shape_attributes
from .slots import with_slots

# A key is one of these, plus FAMILIES times a dome's rings or a cone's step.
CUBE, DOME, CAPPED_WALL, OPEN_WALL = range(4)
FAMILIES = 4
# Renderers skip an instance with a singular matrix, so a flat part keeps this share of its size.
THINNEST = 1e-5
FEWEST_SEGMENTS = 3


class InstancedPart(NamedTuple):
    """Fields that fit a mesh of size one to an element's own space."""

    key: Value
    scale: Value
    height: Value
    exists: Value


@subgroup
def instanced_parts(
    nodes: NodeBuilder, elements: Value, segments: Value, material: Value, slots: Value
) -> Value:
    """At the fewest segments, a capsule has no domes."""
    code = nodes.named(layout.KIND, "INT")
    x, y, z = axes_of(nodes)
    volume = nodes.vector_math("DOT_PRODUCT", nodes.vector_math("CROSS_PRODUCT", x, y), z)
    has_domes = has_trait(nodes, code, _is_swept_ball) * (segments > FEWEST_SEGMENTS)
    inputs: Inputs = {
        "Geometry": with_id_put_away(nodes, elements),
        "Selection": is_valid_element(nodes),
        "Amount": has_domes * 2 + 1,
    }
    copies = nodes.node("GeometryNodeDuplicateElements", inputs)
    part = _part(nodes, code, nodes.output(copies, "Duplicate Index"), segments)
    points = nodes.without(with_id_restored(nodes, nodes.output(copies)), 1 - part.exists)

    place = nodes.vector(part.key, 0, 0)
    seen = nodes.value("GeometryNodeAccumulateField", {0: 1, 1: part.key}, data_type="INT")
    keys = nodes.moved(nodes.without(points, seen > 1), place)
    inputs = {
        "Points": points,
        "Instance": _part_meshes(nodes, keys, segments, material, slots),
        "Pick Instance": True,
        "Instance Index": nodes.value("GeometryNodeSampleNearest", {0: keys, 1: place}),
    }
    instances = nodes.value("GeometryNodeInstanceOnPoints", inputs)
    # A mirrored part would be inside out once realized, and each is its own mirror image.
    axes = x * nodes.math("SIGN", volume), y, z
    columns = [axis * size for axis, size in zip(axes, nodes.parts(part.scale), strict=True)]
    center = nodes.value("GeometryNodeInputPosition") + z * part.height
    return without_shape_attributes(nodes, placed(nodes, instances, *columns, center))


def _is_swept_ball(kind: Kind) -> bool:
    return kind.has_balls and kind.has_ends


def _taper_steps(nodes: NodeBuilder, segments: Value) -> Value:
    """So many that rounding a taper moves the surface no more than the facets do."""
    return nodes.math("CEIL", segments * segments * (2 / pi**2))


def _part(nodes: NodeBuilder, code: Value, number: Value, segments: Value) -> InstancedPart:
    extent = nodes.named(layout.EXTENT, "FLOAT_VECTOR")
    radius, radius_top, half_length = nodes.parts(extent)
    is_capsule = has_trait(nodes, code, _is_swept_ball)
    is_sphere = has_trait(nodes, code, lambda kind: kind.has_balls and not kind.has_ends)
    is_endless = has_trait(nodes, code, lambda kind: kind.is_round and not kind.is_bounded)
    is_box = has_trait(nodes, code, lambda kind: not kind.is_round)
    radius_top = nodes.switch("FLOAT", is_endless, radius, radius_top)
    half_length = nodes.switch(
        "FLOAT", is_endless * (1 - (half_length > 0)), radius * 2, half_length
    )

    # A capsule's wall touches its balls where their normals rise by an angle with this sine.
    taper = radius - radius_top
    sine = (
        is_capsule * taper / nodes.math("MAXIMUM", half_length * 2, nodes.math("ABSOLUTE", taper))
    )
    cosine = nodes.math("SQRT", 1 - sine * sine)
    low, high = radius * sine - half_length, radius_top * sine + half_length
    wide = nodes.math("MAXIMUM", radius, radius_top)
    share = nodes.math("MINIMUM", radius, radius_top) / wide
    step = nodes.math("FLOOR", share * _taper_steps(nodes, segments))
    is_open = nodes.math("MAXIMUM", is_capsule + is_endless, code > OPEN_ENDS - 0.5)
    cone_key = step * FAMILIES + CAPPED_WALL + is_open
    cone_scale = nodes.vector(wide * cosine, wide * cosine, (high - low) * 0.5)

    is_dome, is_low = is_sphere + (number > 0), number > 1
    top_arc = nodes.switch("FLOAT", is_sphere, pi, nodes.math("ARCCOSINE", sine))
    arc = nodes.switch("FLOAT", is_low, pi - top_arc, top_arc)
    rings = nodes.math("CEIL", arc / pi * sphere_rings(nodes, segments) - RING_SLACK)
    ball_radius = nodes.switch("FLOAT", is_low + is_sphere, radius, radius_top)

    def by_family(data_type: str, cube: Value | float, dome: Value, cone: Value) -> Value:
        return nodes.switch(data_type, is_box, cube, nodes.switch(data_type, is_dome, dome, cone))

    scale = by_family("VECTOR", extent, ball_radius, cone_scale)
    size = nodes.vector_math("LENGTH", scale)
    is_upside_down = by_family("FLOAT", 0, is_low, taper < 0)
    turn = nodes.switch("VECTOR", is_upside_down, (1, -1, -1), (1, 1, 1))
    has_wall = 1 - is_capsule * (1 - (cosine * half_length > 0))
    return InstancedPart(
        by_family("INT", CUBE, rings * FAMILIES + DOME, cone_key),
        nodes.vector_math("MAXIMUM", scale, size * THINNEST) * turn,
        by_family("FLOAT", 0, half_length * (1 - is_sphere - is_low * 2), (low + high) * 0.5),
        by_family("FLOAT", 1, rings > 0, has_wall) * (size > 0),
    )


@subgroup
def _part_meshes(
    nodes: NodeBuilder, keys: Value, segments: Value, material: Value, slots: Value
) -> Value:
    """One instance for each point of `keys`, whose X is a key."""
    end = nodes.new(GeometryNodeForeachGeometryElementOutput)
    start = nodes.new(GeometryNodeForeachGeometryElementInput)
    start.pair_with_output(end)
    end.input_items.new("INT", "Key")
    nodes.connect(start, {0: keys, "Key": nodes.parts(nodes.value("GeometryNodeInputPosition"))[0]})
    key = nodes.output(start, "Key")
    family, amount = nodes.math("MODULO", key, FAMILIES), nodes.math("FLOOR", key / FAMILIES)

    one = nodes.math("ADD", 1, 0)
    dome = nodes.without(sphere_mesh(nodes, one, segments), ring_from_top(nodes, segments) > amount)
    top = amount / _taper_steps(nodes, segments)
    cone = cone_mesh(nodes, one, top, one, segments, family > CAPPED_WALL)
    cone = nodes.switch("GEOMETRY", amount > 0, cone, with_smooth_tip(nodes, cone))
    mesh = nodes.pick("GEOMETRY", family, [box_mesh(nodes, one * 2), dome, cone, cone])
    mesh = nodes.stored(mesh, layout.PART, one, "BOOLEAN", "POINT")

    painted = nodes.value("GeometryNodeSetMaterial", {0: mesh, "Material": material})
    is_unpainted = nodes.value("GeometryNodeMaterialSelection")
    uses_slot = nodes.sampled(painted, is_unpainted, "BOOLEAN", 0, domain="FACE")
    mesh = nodes.switch("GEOMETRY", uses_slot, with_slots(nodes, mesh, slots), painted)
    nodes.connect(end, {1: nodes.value("GeometryNodeGeometryToInstance", {0: mesh})})
    return nodes.output(end, 2)
