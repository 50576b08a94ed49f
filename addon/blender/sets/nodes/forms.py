"""The nodes that find elements in any form, and that turn vertices into the other forms."""

from ...nodes.builder import Input, Inputs, NodeBuilder, Value
from ...nodes.subgroups import subgroup
from .. import layout
from .fields import axes_of, half_size, has_axes
from .slots import slot_carrier, with_slots

UNIT_VECTORS = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
SIDES = [*UNIT_VECTORS, *(tuple(-part for part in unit) for unit in UNIT_VECTORS)]
# What a face's corners may be off by, as a share of their distance from the origin.
ROUNDING = 1e-6
# A face's corners reach at least this share of the element's size along every axis.
LEAST_REACH = 0.05
# Several nodes hash the attribute `id`, so it waits here meanwhile.
PUT_AWAY_ID = ".analytic_id"


def converted(nodes: NodeBuilder, given: dict[str, Value]) -> Value:
    """The Convert Elements group."""
    geometry, no = given["geometry"], nodes.value("FunctionNodeInputBool")
    elements, slots = element_vertices(nodes, geometry, no), element_slots(nodes, geometry)
    forms = [
        elements,
        as_instances(nodes, elements, slots),
        _as_faces(nodes, elements, slots),
    ]
    form = nodes.pick("GEOMETRY", nodes.menu(given["to"], layout.FORM_LABELS), forms)
    return nodes.joined(form, other_geometry(nodes, geometry, no))


@subgroup
def unnested(nodes: NodeBuilder, geometry: Value) -> Value:
    """Realizes the instances that are not elements, if the first of them holds some."""
    is_element = nodes.named(layout.IS_ELEMENT, "BOOLEAN")
    nested = nodes.without(nodes.component(geometry, "Instances"), is_element, domain="INSTANCE")
    first = nodes.without(nested, nodes.value("GeometryNodeInputIndex"), domain="INSTANCE")
    first = nodes.component(nodes.value("GeometryNodeRealizeInstances", {0: first}), "Mesh")
    flat = nodes.value("GeometryNodeRealizeInstances", {0: geometry, "Selection": 1 - is_element})
    return nodes.switch("GEOMETRY", nodes.has_attribute(first, layout.SIDE), flat, geometry)


@subgroup
def element_vertices(nodes: NodeBuilder, geometry: Value, takes_loose: Value) -> Value:
    """With `takes_loose`, any vertex with no face is one, so that bad elements keep their rows."""
    mesh, cloud = (nodes.component(geometry, name) for name in ("Mesh", "Point Cloud"))
    made = nodes.joined(
        vertices_of(nodes, nodes.only(cloud, has_axes(nodes))),
        _from_faces(nodes, mesh),
        _from_instances(nodes, _element_instances(nodes, geometry)),
    )
    made = with_slots(nodes, made, element_slots(nodes, geometry))
    return nodes.joined(nodes.only(mesh, _is_element_vertex(nodes, mesh, takes_loose)), made)


@subgroup
def other_geometry(nodes: NodeBuilder, geometry: Value, takes_loose: Value) -> Value:
    parts = nodes.node("GeometryNodeSeparateComponents", {0: geometry})
    mesh, is_element = nodes.output(parts, "Mesh"), nodes.named(layout.IS_ELEMENT, "BOOLEAN")
    is_taken = _is_element_vertex(nodes, mesh, takes_loose) + _is_side(nodes)
    return nodes.joined(
        nodes.without(mesh, is_taken),
        nodes.without(nodes.output(parts, "Point Cloud"), has_axes(nodes)),
        nodes.without(nodes.output(parts, "Instances"), is_element, domain="INSTANCE"),
        *(nodes.output(parts, name) for name in ("Curve", "Grease Pencil", "Volume")),
    )


@subgroup
def element_slots(nodes: NodeBuilder, geometry: Value) -> Value:
    """A `slot_carrier` with the material slots that the elements bring."""
    is_later = nodes.value("GeometryNodeInputIndex") > 0
    first = nodes.without(_element_instances(nodes, geometry), is_later, domain="INSTANCE")
    meshes = (
        nodes.component(geometry, "Mesh"),
        nodes.value("GeometryNodeRealizeInstances", {0: first}),
    )
    return slot_carrier(nodes, nodes.joined(*(slot_carrier(nodes, mesh) for mesh in meshes)))


@subgroup
def as_instances(nodes: NodeBuilder, elements: Value, slots: Value) -> Value:
    instances = placed(
        nodes, _face_instances(nodes, elements, slots), *axes_of(nodes), _center(nodes)
    )
    for name in layout.AXES:
        instances = nodes.without_attributes(instances, name)
    return nodes.stored(instances, layout.IS_ELEMENT, True, "BOOLEAN", "INSTANCE")


def placed(nodes: NodeBuilder, instances: Value, *columns: Value) -> Value:
    """The columns are three axes and a centre."""
    cells: Inputs = {
        4 * column + row: cell
        for column, vector in enumerate(columns)
        for row, cell in enumerate(nodes.parts(vector))
    }
    matrix = nodes.value("FunctionNodeCombineMatrix", cells)
    return nodes.value("GeometryNodeSetInstanceTransform", {0: instances, "Transform": matrix})


def points_of(nodes: NodeBuilder, geometry: Value, domain: str, selection: Input = True) -> Value:
    """A loose vertex for each item of a domain, with its attributes."""
    inputs: Inputs = {0: geometry, "Selection": selection, "Radius": nodes.named("radius", "FLOAT")}
    if domain == "INSTANCE":
        cloud = nodes.value("GeometryNodeInstancesToPoints", inputs)
    else:
        mode = {"POINT": "VERTICES", "EDGE": "EDGES", "FACE": "FACES"}[domain]
        cloud = nodes.value("GeometryNodeMeshToPoints", inputs, mode=mode)
    # A point cloud always has a radius, which a user's attribute of that name passes through.
    vertices, had_radius = (
        vertices_of(nodes, cloud),
        nodes.has_attribute(geometry, "radius", domain),
    )
    return nodes.switch(
        "GEOMETRY", had_radius, vertices, nodes.without_attributes(vertices, "radius")
    )


def vertices_of(nodes: NodeBuilder, cloud: Value) -> Value:
    return nodes.value("GeometryNodePointsToVertices", {0: cloud})


@subgroup
def realized(nodes: NodeBuilder, instances: Value) -> Value:
    """Realize Instances, but `id` stays as it was."""
    put_away = _renamed(nodes, instances, "id", PUT_AWAY_ID, "INSTANCE")
    return with_id_restored(nodes, nodes.value("GeometryNodeRealizeInstances", {0: put_away}))


@subgroup
def with_id_put_away(nodes: NodeBuilder, mesh: Value) -> Value:
    return _renamed(nodes, mesh, "id", PUT_AWAY_ID, "POINT")


@subgroup
def with_id_restored(nodes: NodeBuilder, geometry: Value) -> Value:
    return _renamed(nodes, geometry, PUT_AWAY_ID, "id", "POINT")


@subgroup
def without_shape_attributes(nodes: NodeBuilder, geometry: Value) -> Value:
    for name in (layout.KIND, layout.EXTENT, *layout.AXES, layout.PAINT, layout.HIDDEN):
        geometry = nodes.without_attributes(geometry, name)
    return geometry


def _renamed(nodes: NodeBuilder, geometry: Value, old: str, new: str, domain: str) -> Value:
    copied = nodes.stored(geometry, new, nodes.named(old, "INT"), "INT", domain)
    exists = nodes.has_attribute(geometry, old, domain)
    return nodes.switch("GEOMETRY", exists, nodes.without_attributes(copied, old), geometry)


def _center(nodes: NodeBuilder) -> Value:
    return nodes.value("GeometryNodeInputPosition")


def _is_side(nodes: NodeBuilder) -> Value:
    return nodes.vector_math("LENGTH", nodes.named(layout.SIDE, "FLOAT_VECTOR")) > 0.5


@subgroup
def _is_element_vertex(nodes: NodeBuilder, mesh: Value, takes_loose: Value) -> Value:
    """What another Analytic Set has returned is not taken again."""
    faces = nodes.output(nodes.node("GeometryNodeInputMeshVertexNeighbors"), "Face Count")
    is_free = (1 - _is_side(nodes)) * (nodes.named(layout.ROLE, "INT") < 0.5)
    is_element = is_free * (has_axes(nodes) + takes_loose * (faces < 0.5))
    face_count = nodes.output(
        nodes.node("GeometryNodeAttributeDomainSize", {0: mesh}), "Face Count"
    )
    is_bare = takes_loose * (face_count < 0.5) * (1 - nodes.has_attribute(mesh, layout.ROLE))
    return nodes.switch("BOOLEAN", is_bare, True, is_element)


def _element_instances(nodes: NodeBuilder, geometry: Value) -> Value:
    is_element = nodes.named(layout.IS_ELEMENT, "BOOLEAN")
    return nodes.only(nodes.component(geometry, "Instances"), is_element, domain="INSTANCE")


@subgroup
def _face_instances(nodes: NodeBuilder, elements: Value, slots: Value) -> Value:
    """An instance of the face, so that Realize Instances gives that form."""
    side = nodes.pick("VECTOR", nodes.value("GeometryNodeInputIndex"), SIDES)
    face = nodes.value("GeometryNodeMeshCircle", {"Vertices": len(SIDES)}, fill_type="NGON")
    face = nodes.stored(nodes.moved(face, side), layout.SIDE, side, "FLOAT_VECTOR", "POINT")
    inputs: Inputs = {"Points": elements, "Instance": with_slots(nodes, face, slots)}
    return nodes.value("GeometryNodeInstanceOnPoints", inputs)


@subgroup
def _as_faces(nodes: NodeBuilder, elements: Value, slots: Value) -> Value:
    """Each spans its element, which gives Array's relative offset the set's size."""
    size = half_size(nodes)
    length = nodes.vector_math("LENGTH", size)
    reach = nodes.switch(
        "VECTOR", length > 0, nodes.vector_math("MAXIMUM", size, length * LEAST_REACH), 1
    )
    elements = nodes.stored(elements, layout.REACH, reach, "FLOAT_VECTOR", "POINT")
    sizes = nodes.parts(nodes.named(layout.REACH, "FLOAT_VECTOR"))
    columns = (axis * size for axis, size in zip(axes_of(nodes), sizes, strict=True))
    instances = placed(nodes, _face_instances(nodes, elements, slots), *columns, _center(nodes))
    return realized(nodes, instances)


@subgroup
def _from_instances(nodes: NodeBuilder, instances: Value) -> Value:
    cells = nodes.node(
        "FunctionNodeSeparateMatrix", {0: nodes.value("GeometryNodeInstanceTransform")}
    )
    for column, name in enumerate(layout.AXES):
        axis = nodes.vector(*(nodes.output(cells, 4 * column + row) for row in range(3)))
        instances = nodes.stored(instances, name, axis, "FLOAT_VECTOR", "INSTANCE")
    return nodes.without_attributes(points_of(nodes, instances, "INSTANCE"), layout.IS_ELEMENT)


@subgroup
def _from_faces(nodes: NodeBuilder, mesh: Value) -> Value:
    """A face's value of a field on the points is their mean."""
    center, had_sides = _center(nodes), nodes.has_attribute(mesh, layout.SIDE)
    sides = nodes.parts(nodes.named(layout.SIDE, "FLOAT_VECTOR"))
    reaches = nodes.parts(nodes.named(layout.REACH, "FLOAT_VECTOR"))
    for name, before, side, given in zip(layout.AXES, axes_of(nodes), sides, reaches, strict=True):
        reach = nodes.switch("FLOAT", given > 0, given, 1)
        axis = nodes.on_domain(center * side, "FLOAT_VECTOR", "POINT") * (len(SIDES) / 2) / reach
        # Most copies are only moved or flipped, and then have their digits from before.
        signs = nodes.vector(*(nodes.math("SIGN", part) for part in nodes.parts(axis)))
        flipped = nodes.vector_math("ABSOLUTE", before) * signs
        scale = nodes.vector_math("LENGTH", center) / reach + nodes.vector_math("LENGTH", axis)
        is_flipped = nodes.vector_math("DISTANCE", axis, flipped) < scale * ROUNDING
        axis = nodes.switch("VECTOR", is_flipped * (given > 0), flipped, axis)
        mesh = nodes.stored(mesh, name, axis, "FLOAT_VECTOR", "FACE")
    is_whole = nodes.equal(nodes.value("GeometryNodeInputMeshFaceNeighbors"), len(SIDES))
    is_element = is_whole * (nodes.on_domain(_is_side(nodes), "FLOAT", "POINT") > 0.9)
    vertices = points_of(nodes, mesh, "FACE", is_element)
    for name in (layout.SIDE, layout.REACH, layout.IS_ELEMENT, "material_index", "sharp_face"):
        vertices = nodes.without_attributes(vertices, name)
    return nodes.when(had_sides, vertices)
