"""The Analytic Set group: what Blender is given of a set, in the viewport and for a render."""

from ...nodes.builder import Inputs, NodeBuilder, Value
from ...nodes.subgroups import subgroup
from ...objects.size_nodes import wanted_segments
from .. import layout
from .curves import curves_and_points, suits_cycles
from .fields import alpha_of, shown_color
from .forms import element_slots, element_vertices, other_geometry, realized, unnested
from .outline import outline, thinned
from .palette import in_palette_colors
from .parts import FEWEST_SEGMENTS, instanced_parts
from .slots import with_slots

# The vertices that a stand-in may have, for each element that Mesh Limit allows.
VIEWPORT_VERTICES = 20
EXPORT_VERTICES = 160
# In all: for a preview of a large set, and for a render whose material needs a real mesh.
PREVIEW_VERTICES = 4e6
RENDER_VERTICES = 16e6
LEAST_STAND_IN_SEGMENTS = 6


def shown(nodes: NodeBuilder, given: dict[str, Value]) -> Value:
    geometry = unnested(nodes, given["geometry"])
    demand, form = given["demand"], given["render_form"]
    yes = nodes.math("ADD", 1, 0)
    elements, slots = element_vertices(nodes, geometry, yes), element_slots(nodes, geometry)
    count, in_viewport = nodes.point_count(elements), nodes.value("GeometryNodeIsViewport")
    is_small = 1 - (count > given["mesh_limit"])

    wants_instances = nodes.menu(given["display"], layout.DISPLAY_LABELS)
    wants_instances = wants_instances + nodes.equal(demand, layout.ALL_INSTANCED)
    of_large = nodes.switch("INT", demand > 0, layout.PREVIEWED, layout.OUTLINED)
    of_viewport = nodes.switch("INT", is_small, layout.MESHED, of_large)
    of_viewport = nodes.switch("INT", wants_instances, layout.INSTANCED, of_viewport)
    wants_mesh = nodes.equal(form, layout.AS_MESH)
    is_real = wants_mesh + is_small * nodes.equal(form, layout.MESH_IF_SMALL)
    of_render = nodes.switch("INT", is_real, layout.MESHED, layout.INSTANCED)
    state = nodes.switch("INT", in_viewport, of_viewport, of_render)
    is_meshed, is_previewed = (nodes.equal(state, s) for s in (layout.MESHED, layout.PREVIEWED))

    uses_curves = given["use_curves"] * (1 - in_viewport)
    is_round = suits_cycles(nodes, given["eye"])
    colored = _with_shown_colors(nodes, elements)
    visible = nodes.without(colored, nodes.named(layout.HIDDEN, "BOOLEAN"))
    faced = nodes.switch("GEOMETRY", uses_curves, nodes.without(colored, is_round), colored)
    faced = nodes.switch("GEOMETRY", in_viewport, _demanded(nodes, visible, demand, state), faced)

    budget = given["mesh_limit"] * nodes.switch(
        "FLOAT", in_viewport, VIEWPORT_VERTICES, EXPORT_VERTICES
    )
    budget = nodes.switch("FLOAT", wants_mesh * (1 - in_viewport), RENDER_VERTICES, budget)
    budget = nodes.switch("FLOAT", is_previewed, PREVIEW_VERTICES, budget)
    # A capsule has about (segments + 2)^2 / 2 vertices.
    afforded = nodes.math("FLOOR", nodes.math("SQRT", budget * 2 / nodes.point_count(faced))) - 2
    least = nodes.switch("INT", is_previewed, FEWEST_SEGMENTS, LEAST_STAND_IN_SEGMENTS)
    wanted = wanted_segments(nodes, given)
    segments = nodes.value("ShaderNodeClamp", {0: afforded, 1: least, 2: wanted})
    segments = nodes.switch("FLOAT", is_meshed + is_previewed, segments, wanted)
    parts = instanced_parts(nodes, faced, segments, given["material"], slots)
    mesh = realized(nodes, parts)
    mesh = nodes.switch(
        "GEOMETRY", in_viewport, in_palette_colors(nodes, mesh, given["palette"]), mesh
    )

    stand_in = nodes.without_attributes(mesh, layout.PART)
    lines = outline(nodes, visible, nodes.equal(state, layout.OUTLINED))
    has_faces = is_meshed * (nodes.point_count(faced) > 0)
    has_faces = nodes.switch("BOOLEAN", has_faces, nodes.point_count(mesh) > 0, False)
    body = nodes.switch("GEOMETRY", has_faces, stand_in, with_slots(nodes, lines, slots))
    result = _result(nodes, elements, body, state, slots)

    # The USD and Alembic exporters write an object's own mesh again for each of its instances.
    # So beside the instances of a render, the elements go into an instance of their own.
    packed = nodes.when(1 - uses_curves, _as_instance(nodes, result))
    marked_parts = nodes.stored(parts, layout.IS_PART, 1, "FLOAT", "INSTANCE")
    rounded = curves_and_points(nodes, nodes.only(colored, is_round), given["curve_material"])
    return nodes.joined(
        nodes.switch("GEOMETRY", in_viewport + is_meshed, result, packed),
        nodes.when(nodes.equal(state, layout.INSTANCED), marked_parts),
        nodes.when(is_previewed, _as_instance(nodes, mesh)),
        nodes.when(uses_curves, rounded),
        other_geometry(nodes, geometry, yes),
    )


def _as_instance(nodes: NodeBuilder, geometry: Value) -> Value:
    return nodes.value("GeometryNodeGeometryToInstance", {0: geometry})


@subgroup
def _with_shown_colors(nodes: NodeBuilder, elements: Value) -> Value:
    has_colors = nodes.has_attribute(elements, layout.COLOR) + nodes.has_attribute(
        elements, layout.PAINT
    )
    colored = nodes.stored(elements, layout.COLOR, shown_color(nodes), "FLOAT_COLOR", "POINT")
    return nodes.switch("GEOMETRY", has_colors, colored, elements)


@subgroup
def _demanded(nodes: NodeBuilder, elements: Value, demand: Value, state: Value) -> Value:
    """The elements that get faces in the viewport."""
    opaque = nodes.without(elements, alpha_of(nodes, shown_color(nodes)) < 1)
    elements = nodes.switch("GEOMETRY", nodes.equal(demand, layout.OPAQUE_MESHED), opaque, elements)
    is_previewed = nodes.equal(state, layout.PREVIEWED)
    return nodes.switch("GEOMETRY", is_previewed, thinned(nodes, elements, demand), elements)


@subgroup
def _result(nodes: NodeBuilder, elements: Value, body: Value, state: Value, slots: Value) -> Value:
    """The mesh that `layout.ROLE` describes."""
    position = nodes.value("GeometryNodeInputPosition")
    body = nodes.stored(body, layout.MADE, position, "FLOAT_VECTOR", "POINT")
    inputs: Inputs = {
        "Count": 1,
        "Start Location": nodes.sampled(body, position, "FLOAT_VECTOR", 0),
    }
    header = with_slots(nodes, nodes.value("GeometryNodeMeshLine", inputs), slots)
    size = nodes.vector(nodes.point_count(body), 0, 0)
    header = nodes.stored(header, layout.MADE, size, "FLOAT_VECTOR", "POINT")
    roles = (elements, layout.ELEMENT), (header, state + layout.HEADER), (body, layout.BODY)
    return nodes.joined(
        *(nodes.stored(mesh, layout.ROLE, role, "INT", "POINT") for mesh, role in roles)
    )
