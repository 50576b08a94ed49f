"""The nodes that make each kind's stand-in: a mesh with its vertices on the exact surface.

Their topology does not collapse at zero sizes, so the description always has room.
`geometry/tessellation.py` and `shaders/objects/stand_in.glsl` must agree on the vertices.
"""

from collections.abc import Callable
from math import pi
from typing import NamedTuple

from bpy.types import Node

from ...geometry.tessellation import RING_SLACK
from ...geometry.topology import (
    BALL_START,
    BOX_TOPOLOGY,
    DISC_RADIUS,
    LOW_DISC,
    SEAM_SLACK,
    TOP_DISC,
    WALL_START,
)
from ...kinds.box import BOX
from ...kinds.capsule import CAPSULE
from ...kinds.cone import CONE
from ...kinds.cylinder import CYLINDER
from ...kinds.infinite_cylinder import INFINITE_CYLINDER
from ...kinds.kind import Kind
from ...kinds.sphere import SPHERE
from ...kinds.table import KINDS
from ..objects.stored_format import UV_MAP
from .builder import Inputs, NodeBuilder, Value

CONE_NODE_DISC_RADIUS = 0.225


class StandInSizes(NamedTuple):
    radius: Value
    radius_top: Value
    half_length: Value
    size: Value
    segments: Value
    is_tube: Value  # whether it has no caps


class StandIn(NamedTuple):
    mesh: Callable[[NodeBuilder, StandInSizes], Value]  # in the shape's own space
    has_tip: bool = False


def _box(nodes: NodeBuilder, sizes: StandInSizes) -> Value:
    corners = [(*uv, 0.0) for uv in BOX_TOPOLOGY.uvs.tolist()]
    uvs = nodes.pick("VECTOR", nodes.value("GeometryNodeInputIndex"), corners)
    return _with_uvs(nodes, nodes.value("GeometryNodeMeshCube", {"Size": sizes.size}), uvs)


def _sphere(nodes: NodeBuilder, sizes: StandInSizes) -> Value:
    return sphere_mesh(nodes, sizes.radius, sizes.segments, _first_u(nodes, sizes.segments))


def _capsule(nodes: NodeBuilder, sizes: StandInSizes) -> Value:
    return capsule_mesh(nodes, sizes.radius, sizes.radius_top, sizes.half_length, sizes.segments)


def _cone(nodes: NodeBuilder, sizes: StandInSizes) -> Value:
    radius, radius_top, half_length, _, segments, is_tube = sizes
    mesh = cone_mesh(nodes, radius, radius_top, half_length, segments, is_tube)
    # The Cone node's wall is upside down, and its discs are smaller than those of Add > Mesh.
    uvs = nodes.named(UV_MAP, "FLOAT_VECTOR")
    u, v, _ = nodes.parts(uvs)
    of_face = nodes.parts(nodes.on_domain(uvs, "FLOAT_VECTOR", "FACE"))
    wall = nodes.vector(_turned(nodes, u, WALL_START), 1.5 - v, 0)
    middle = nodes.switch("VECTOR", of_face[0] > 0.5, (*LOW_DISC, 0), (*TOP_DISC, 0))
    disc = (uvs - middle) * (DISC_RADIUS / CONE_NODE_DISC_RADIUS) + middle
    return _with_uvs(nodes, mesh, nodes.switch("VECTOR", of_face[1] > 0.5, wall, disc))


# Every kind must have a row.
STAND_INS: dict[Kind, StandIn] = {
    CAPSULE: StandIn(_capsule),
    CYLINDER: StandIn(_cone),
    INFINITE_CYLINDER: StandIn(_cone),
    CONE: StandIn(_cone, has_tip=True),
    BOX: StandIn(_box),
    SPHERE: StandIn(_sphere),
}


def stand_in_mesh(nodes: NodeBuilder, code: Value, sizes: StandInSizes) -> Value:
    """The mesh of the kind with this code. Kinds that are built alike share their nodes."""
    builders = dict.fromkeys(STAND_INS[kind].mesh for kind in KINDS)
    meshes = {build: build(nodes, sizes) for build in builders}
    return nodes.by_kind("GEOMETRY", code, lambda kind: meshes[STAND_INS[kind].mesh])


def with_normals(nodes: NodeBuilder, code: Value, mesh: Value) -> Value:
    """Custom normals, for a stand-in that has been put in its place."""
    tipped = with_smooth_tip(nodes, mesh)
    return nodes.by_kind("GEOMETRY", code, lambda kind: tipped if STAND_INS[kind].has_tip else mesh)


def box_mesh(nodes: NodeBuilder, size: Value) -> Value:
    cube = nodes.node("GeometryNodeMeshCube", {"Size": size})
    return _with_uvs(nodes, nodes.output(cube), nodes.output(cube, "UV Map"))


def sphere_rings(nodes: NodeBuilder, segments: Value) -> Value:
    return nodes.math("CEIL", segments / 4) * 2


def sphere_mesh(
    nodes: NodeBuilder, radius: Value, segments: Value, first_u: Value | None = None
) -> Value:
    rings = sphere_rings(nodes, segments)
    inputs: Inputs = {"Segments": segments, "Rings": rings, "Radius": radius}
    ball = nodes.node("GeometryNodeMeshUVSphere", inputs)
    return _smooth_ball(nodes, ball, 1 - ring_from_top(nodes, segments) / rings, first_u)


def capsule_mesh(
    nodes: NodeBuilder, radius: Value, radius_top: Value, half_length: Value, segments: Value
) -> Value:
    """A sphere's rings, shared between the two balls so that none is wider than a segment."""
    taper = radius - radius_top
    span = nodes.math("MAXIMUM", half_length * 2, nodes.math("ABSOLUTE", taper))
    # The arc cosine of taper / span would lose its digits where one ball nearly holds the other.
    wall = nodes.math("SQRT", (span - taper) * (span + taper))
    top_arc = nodes.switch("FLOAT", span, nodes.math("ARCTAN2", wall, taper), pi / 2)
    low_arc = pi - top_arc
    # A ball that lies within the other is taken to touch it, which puts its pole on the surface.
    length = half_length * 2
    radius, radius_top = (
        nodes.math("MAXIMUM", own, other - length)
        for own, other in ((radius, radius_top), (radius_top, radius))
    )
    top_rings, low_rings = (
        nodes.math("MAXIMUM", nodes.math("CEIL", arc * segments / (2 * pi) - RING_SLACK), 1)
        for arc in (top_arc, low_arc)
    )
    last_ring = top_rings + low_rings + 1
    ball = nodes.node("GeometryNodeMeshUVSphere", {"Segments": segments, "Rings": last_ring})

    ring = ring_from_top(nodes, segments)
    is_low = ring > top_rings + 0.5
    from_pole = nodes.switch(
        "FLOAT", is_low, (last_ring - ring) * (low_arc / low_rings), ring * (top_arc / top_rings)
    )
    ball_radius = nodes.switch("FLOAT", is_low, radius, radius_top)
    outward = nodes.vector_math("NORMALIZE", nodes.value("GeometryNodeInputPosition") * (1, 1, 0))
    height = (nodes.math("COSINE", from_pole) * ball_radius + half_length) * (1 - is_low * 2)
    position = outward * (nodes.math("SINE", from_pole) * ball_radius) + nodes.vector(0, 0, height)

    # V follows the length along the surface, so that a texture does not stretch over the wall.
    meridian = top_arc * radius_top + low_arc * radius + wall
    share = from_pole * ball_radius / meridian
    v = nodes.switch("FLOAT", is_low, share, 1 - share)
    return nodes.moved(_smooth_ball(nodes, ball, v, _first_u(nodes, segments)), position)


def cone_mesh(
    nodes: NodeBuilder,
    radius: Value,
    radius_top: Value,
    half_length: Value,
    segments: Value,
    is_open: Value,
) -> Value:
    has_bottom, has_top = radius > 0, radius_top > 0
    inputs: Inputs = {
        "Vertices": segments,
        "Radius Top": has_top,
        "Radius Bottom": nodes.math("MAXIMUM", has_bottom, 1 - has_top),
        "Depth": 2,
    }
    cone = nodes.node("GeometryNodeMeshCone", inputs)
    is_wall = nodes.output(cone, "Side")
    mesh = _with_uvs(nodes, nodes.output(cone), nodes.output(cone, "UV Map"))
    centered = nodes.value("GeometryNodeInputPosition") - (0, 0, 1)
    width = nodes.switch("FLOAT", nodes.parts(centered)[2] > 0, radius_top, radius)
    mesh = _smooth(
        nodes, nodes.moved(mesh, centered * nodes.vector(width, width, half_length)), is_wall
    )
    tube = nodes.without(mesh, 1 - is_wall, domain="FACE", mode="ONLY_FACE")
    return nodes.switch("GEOMETRY", is_open, tube, mesh)


def with_smooth_tip(nodes: NodeBuilder, mesh: Value) -> Value:
    """Gives each face its own normal at a cone's tip, where their average would pinch."""
    normal = nodes.value("GeometryNodeInputNormal")
    of_face = nodes.on_domain(normal, "FLOAT_VECTOR", "FACE")
    is_tip = (
        nodes.on_domain(nodes.value("GeometryNodeInputMeshVertexNeighbors"), "INT", "POINT") > 4
    )
    inputs: Inputs = {
        "Mesh": mesh,
        "Custom Normal": nodes.switch("VECTOR", is_tip, of_face, normal),
    }
    return nodes.value("GeometryNodeSetMeshNormal", inputs, mode="TANGENT_SPACE", domain="CORNER")


def ring_from_top(nodes: NodeBuilder, segments: Value) -> Value:
    return nodes.math("CEIL", (nodes.value("GeometryNodeInputIndex") - 0.5) / segments)


def _smooth_ball(nodes: NodeBuilder, ball: Node, v: Value, first_u: Value | None) -> Value:
    """The UV Sphere node's own V runs downward, which would mirror a texture."""
    u = nodes.parts(nodes.output(ball, "UV Map"))[0]
    if first_u:
        u = _turned(nodes, u, first_u)
    uvs = nodes.vector(u, nodes.on_domain(v, "FLOAT", "POINT"), 0)
    return _smooth(nodes, _with_uvs(nodes, nodes.output(ball), uvs), True)


def _first_u(nodes: NodeBuilder, segments: Value) -> Value:
    """The UV Sphere node's U starts one segment past +X."""
    return nodes.math("DIVIDE", 1, segments) + BALL_START


def _turned(nodes: NodeBuilder, u: Value, turn: Value | float) -> Value:
    """Moves the seam, and keeps each face on one side of it."""
    u = u + turn
    return u - nodes.math("FLOOR", nodes.on_domain(u, "FLOAT", "FACE") + SEAM_SLACK)


def _with_uvs(nodes: NodeBuilder, mesh: Value, uvs: Value) -> Value:
    return nodes.stored(mesh, UV_MAP, uvs, "FLOAT2", "CORNER")


def _smooth(nodes: NodeBuilder, mesh: Value, which: Value | bool) -> Value:
    return nodes.value(
        "GeometryNodeSetShadeSmooth", {0: mesh, "Shade Smooth": which}, domain="FACE"
    )
