"""Adding primitives, their parameters, and their stand-ins."""

from contextlib import nullcontext

import bmesh
import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.compat import set_input
from analytic_primitives.addon.blender.objects import stored_format
from analytic_primitives.addon.blender.objects.diagnosis import why_not_exact
from analytic_primitives.addon.blender.objects.scaling import apply_scale
from analytic_primitives.addon.kinds.scaling import SCALE_TOLERANCE
from support.rays import assert_same_hits, fan
from support.scenes import EVERY_KIND, add, pass_through_group, placement

SHEAR = [[1, 0.4, 0, 1], [0, -1, 0.3, 2], [0, 0, 2, 3], [0, 0, 0, 1]]
FLAT = np.diag([1.0, 1.0, 0.0, 1.0])


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


@pytest.mark.parametrize("name", EVERY_KIND)
@pytest.mark.parametrize(
    "matrix", [placement((1, 2, 3), (1, 2, 3), (1, -2, 0.5)), SHEAR], ids=["scaled", "sheared"]
)
def test_an_object_is_its_shape(name, matrix):
    shape = EVERY_KIND[name].transformed(matrix)
    obj = ap.add_object(shape, 'Näme "quoted" 形')
    assert_same_hits(ap.World.from_scene(), ap.World(shape), (1, 2, 3))
    hits = ap.World.from_scene().cast(*fan((1, 2, 3)))
    assert next(filter(None, hits)).object == obj
    assert ap.Primitive(obj).keyframe_insert("radius", frame=1)


@pytest.mark.parametrize("name", EVERY_KIND)
def test_the_stand_in_touches_the_surface_and_faces_outward(name):
    obj = ap.add_object(EVERY_KIND[name].transformed(SHEAR))
    mesh, center = evaluated(obj).data, np.array([1, 2, 3])
    points = np.array([obj.matrix_world @ vertex.co for vertex in mesh.vertices])
    closed = ap.Shapes(
        *(np.array([True]) if c.dtype == bool else c for c in EVERY_KIND[name].columns())
    )
    hits = ap.World(closed.transformed(SHEAR)).cast(center, points - center)
    assert np.abs(hits.position - points).max() < 1e-5
    assert all(face.normal.dot(face.center) > 0 for face in mesh.polygons)
    uvs = np.array([corner.uv for corner in mesh.uv_layers["UVMap"].data])
    assert uvs.min() >= -1e-6 and uvs.max() <= 1 + 1e-6 and np.ptp(uvs, axis=0).min() > 0.25


@pytest.mark.parametrize("name", ["cylinder", "cone", "truncated cone", "box", "sphere"])
def test_the_stand_in_is_smooth_with_sharp_rims(name):
    mesh = evaluated(add(name, segments=128)).data
    world = ap.World(EVERY_KIND[name])
    for face in mesh.polygons:
        exact = world.cast((0, 0, 0), face.center).normal[0]
        assert all(mesh.corner_normals[i].vector.dot(exact) > 0.998 for i in face.loop_indices)


def test_the_add_operator():
    bpy.context.scene.cursor.location = (1, 2, 3)
    assert bpy.ops.analytic.add(kind="CAPSULE", radius=0.25, length=2.0) == {"FINISHED"}
    obj = bpy.context.view_layer.objects.active
    primitive = ap.Primitive(obj)
    assert obj.select_get() and obj.location[:] == (1, 2, 3)
    assert (primitive.kind, primitive.radius_top, primitive.length) == ("CAPSULE", 0.25, 2.0)
    assert ap.ray_cast((1, 2, 10), (0, 0, -1)).distance == 5.75

    bpy.ops.analytic.add(kind="CONE", location=(5, 0, 0), rotation=(np.pi, 0, 0), caps=False)
    assert ap.ray_cast((5.25, 0, 10), (0, 0, -1)).backface
    bpy.ops.analytic.add(kind="CAPSULE", radius_top=0.125)
    assert ap.Primitive(bpy.context.object).radius_top == 0.125
    assert len(bpy.data.node_groups) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"radius": -1},
        {"length": np.nan},
        {"size": (1, np.inf, 1)},
        {"segments": 2},
        {"location": (np.nan, 0, 0)},
    ],
    ids=str,
)
def test_the_add_operator_makes_nothing_from_bad_input(arguments):
    with pytest.raises(RuntimeError, match=f"{next(iter(arguments))} must be"):
        bpy.ops.analytic.add(**arguments)
    assert not bpy.data.objects and not bpy.data.meshes


def test_the_ray_cast_operator():
    add(ap.sphere((0, 0, 0), 1), "Ball")
    result = bpy.context.window_manager.analytic_hit
    bpy.ops.analytic.ray_cast(origin=(0, 0, 5), direction=(0, 0, -9))
    assert (result.hit, result.object_name, result.element, result.distance) == (
        True,
        "Ball",
        -1,
        4,
    )
    assert (result.position[:], result.normal[:], result.backface) == ((0, 0, 1), (0, 0, 1), False)
    bpy.ops.analytic.ray_cast(origin=(0, 0, 5), direction=(0, 0, -1), max_distance=3)
    assert (result.hit, result.object_name) == (False, "")
    for direction in ((0, 0, 0), (np.inf, 0, 0), (np.nan, 0, 1)):
        with pytest.raises(RuntimeError, match="direction must be finite and not zero"):
            bpy.ops.analytic.ray_cast(direction=direction)


def test_the_top_follows_the_radius_until_it_is_tapered():
    primitive = ap.Primitive(add("capsule"))
    primitive.radius = 1
    assert (primitive.radius_top, primitive.taper) == (1, False)
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 3.5
    primitive.radius_top, primitive.radius = 0.5, 0.75
    assert (primitive.radius_top, primitive.taper) == (0.5, True)
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 4


def test_the_kind_switches_in_place():
    primitive = ap.Primitive(add("capsule"))
    for kind, top in {"BOX": 0.5, "SPHERE": 0.5, "CONE": 0.3, "CYLINDER": 0.5}.items():
        primitive.update(kind=kind, radius_top=0.0)
        assert primitive.kind == ap.World.from_scene().shapes.kind[0] == kind
        expected = np.sqrt(0.24) if kind == "SPHERE" else top
        assert ap.ray_cast((0.1, 0, 5), (0, 0, -1)).position[2] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("radius", -1),
        ("radius", "1"),
        ("length", np.inf),
        ("size", (1, 2)),
        ("kind", "TORUS"),
        ("caps", 2),
        ("segments", 8.5),
    ],
)
def test_a_bad_parameter_changes_nothing(name, value):
    primitive = ap.Primitive(add("cone"))
    before = primitive.values()
    with pytest.raises(ValueError, match=f"{name} must"):
        primitive.update(**{"radius_top": 0.1, name: value})
    assert primitive.values() == before


def test_what_is_not_a_primitive_or_one_shape_is_refused():
    with pytest.raises(ValueError, match="'Empty' is not"):
        ap.Primitive(bpy.data.objects.new("Empty", None))
    with pytest.raises(ValueError, match="exactly one shape"):
        ap.add_object(ap.sphere([(0, 0, 0), (1, 0, 0)], 1))
    with pytest.raises(AttributeError):
        ap.Primitive(add("box")).raduis = 1


@pytest.mark.parametrize("expression", ["-1", "1e30"])
def test_a_bad_driver_takes_out_one_primitive_and_says_so(expression):
    bad, good = add(ap.sphere((0, 0, 0), 1)), add(ap.sphere((0, 0, -5), 1))
    bad.driver_add(ap.Primitive(bad).data_path("radius")).driver.expression = expression
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).object == good
    assert len(evaluated(bad).data.vertices) == 0
    assert "radius must be" in why_not_exact(bad, bpy.context.evaluated_depsgraph_get())
    assert why_not_exact(good, bpy.context.evaluated_depsgraph_get()) == ""


def test_a_nan_written_to_the_modifier_or_a_vertex_takes_out_one_primitive():
    first, second, good = (add(ap.sphere((0, 0, -3 * place), 1)) for place in range(3))
    modifier = ap.Primitive(first).modifier
    set_input(modifier, modifier.node_group.interface.items_tree["Radius"].identifier, np.nan)
    second.data.vertices[0].co.x = np.nan
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).object == good
    for obj, why in ((first, "Not shown: radius must be"), (second, "it was edited")):
        assert why in why_not_exact(obj, bpy.context.evaluated_depsgraph_get())


@pytest.mark.parametrize("value", [np.nan, -1.0])
def test_a_bad_attribute_takes_out_one_primitive(value):
    bad, good = add(ap.sphere((0, 0, 0), 1)), add(ap.sphere((0, 0, -5), 1))
    group, start, end = pass_through_group(bad)
    store, index, is_extent = map(
        group.nodes.new,
        ("GeometryNodeStoreNamedAttribute", "GeometryNodeInputIndex", "ShaderNodeMath"),
    )
    store.data_type, is_extent.operation = "FLOAT_VECTOR", "COMPARE"
    store.inputs["Name"].default_value = stored_format.DESCRIPTION_ATTRIBUTE
    store.inputs["Value"].default_value, is_extent.inputs[1].default_value = (value,) * 3, 1
    for source, target in (
        (index, is_extent.inputs[0]),
        (is_extent, store.inputs["Selection"]),
        (start, store.inputs[0]),
        (store, end.inputs[0]),
    ):
        group.links.new(source.outputs[0], target)
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).object == good
    assert "out of range" in why_not_exact(bad, bpy.context.evaluated_depsgraph_get())


def test_zero_sizes_are_legal_and_a_flat_transform_is_never_hit():
    disc = add(ap.cylinder((0, 0, 0), (0, 0, 0), 1))
    add(ap.sphere((0, 0, 2), 1).transformed(FLAT))
    for shape in (ap.sphere((5, 0, 0), 0), ap.cone((5, 0, 0), (5, 0, 0), 0), ap.box((5, 0, 0), 0)):
        add(shape)
    assert len(ap.World.from_scene()) == 5
    assert ap.ray_cast((0.5, 0, 5), (0, 0, -1)).object == disc
    assert ap.ray_cast((0.5, 0, 5), (0, 0, -1), exclude=disc) is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(("box", kind) for kind in ("BEVEL", "BOOLEAN", "SOLIDIFY", "SUBSURF", "TRIANGULATE")),
        ("capsule", "DISPLACE"),
    ],
)
def test_a_later_modifier_makes_it_the_mesh_that_it_now_is(name, kind):
    obj = add(name)
    modifier = obj.modifiers.new("Later", kind)
    if kind == "BOOLEAN":
        modifier.object = add(ap.sphere((0.4, 0.5, 0.6), 0.3))
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)) is None
    assert ap.ray_cast((0, 0, 5), (0, 0, -1), meshes=True).object == obj
    assert "changed by Later" in why_not_exact(obj, bpy.context.evaluated_depsgraph_get())
    modifier.show_viewport = False
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).object == obj


def test_a_modifier_that_is_off_or_applied_leaves_a_mesh():
    obj = add("box")
    obj.modifiers[0].show_viewport = False
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)) is None
    assert "modifier is off" in why_not_exact(obj, bpy.context.evaluated_depsgraph_get())
    obj.modifiers[0].show_viewport = True
    with bpy.context.temp_override(object=obj):
        bpy.ops.object.modifier_apply(modifier=obj.modifiers[0].name)
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)) is None
    assert ap.ray_cast((0, 0, 5), (0, 0, -1), meshes=True).object == obj


def test_it_stays_exact_in_edit_mode():
    obj = bpy.context.view_layer.objects.active = add(ap.sphere((0, 0, 0), 1))
    bpy.ops.object.mode_set(mode="EDIT")
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 4
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 1))
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 3
    bpy.ops.mesh.primitive_cube_add(location=(5, 0, 0))
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)) is None
    assert "it was edited" in why_not_exact(obj, bpy.context.evaluated_depsgraph_get())


@pytest.mark.parametrize("how", ["join", "edit mode", "replace the vertices"])
def test_added_geometry_is_shown_and_makes_it_a_mesh(how):
    obj = add("box")
    bpy.context.view_layer.objects.active = obj
    if how != "join":
        bpy.ops.object.mode_set(mode="EDIT")
    if how == "replace the vertices":
        bmesh.from_edit_mesh(obj.data).clear()
    bpy.ops.mesh.primitive_cube_add(location=(5, 0, 0))
    if how == "join":
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj
        bpy.ops.object.join()
    else:
        bpy.ops.object.mode_set(mode="OBJECT")
    places = (5,) if how == "replace the vertices" else (0, 5)
    assert len(evaluated(obj).data.polygons) == 6 * len(places)
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)) is None
    for x in places:
        assert ap.ray_cast((x, 0, 5), (0, 0, -1), meshes=True).object == obj
    assert "geometry was added" in why_not_exact(obj, bpy.context.evaluated_depsgraph_get())


@pytest.mark.parametrize(("stretch", "is_absorbed"), [(0.5, True), (3, False)])
def test_apply_scale_has_the_tolerance_of_the_formats(stretch, is_absorbed):
    obj = add(ap.sphere((0, 0, 0), 1))
    obj.scale = (2, 2, 2 * (1 + stretch * SCALE_TOLERANCE))
    with nullcontext() if is_absorbed else pytest.raises(ValueError, match="stretched"):
        apply_scale([obj])
    assert ap.Primitive(obj).radius == (2 if is_absorbed else 1)


def test_a_lost_input_is_named():
    obj, points = add(ap.sphere((0, 0, 0), 1)), ap.add_set(ap.sphere((0, 0, 0), 1))
    for user, label in ((obj, "Radius"), (points, "Display")):
        interface = user.modifiers[0].node_group.interface
        interface.remove(interface.items_tree[label])
    with pytest.raises(ValueError, match="group of 'Sphere' has lost its Radius input"):
        ap.Primitive(obj).radius = 2
    with pytest.raises(ValueError, match="group 'Analytic Set' has lost its Display input"):
        ap.PrimitiveSet(points).display = "EXACT"
