"""Blender's own operators, modifiers and nodes neither distort nor lose a set's elements."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import analytic_primitives as ap
from analytic_primitives.addon.blender.sets import layout
from analytic_primitives.addon.blender.sets.nodes.groups import set_input_value
from analytic_primitives.addon.geometry.records import bounds
from support.files import BUILT, export_and_import
from support.scenes import add, add_cube, pass_through_group, placement
from support.sets import (
    assert_mesh_has,
    assert_same,
    assert_scene_has,
    edit,
    in_world,
    mixed_shapes,
    moved_to,
    our_node,
    select_only,
    set_input,
    shown,
    tree_before,
)

SHAPES = mixed_shapes(18, side=6)
COLORS = np.random.default_rng(0).random((len(SHAPES), 4), np.float32)
MOVED = placement((3, -2, 1), (0.4, 1.0, 2.0), (1.5, -0.7, 1.1))
TURNED = placement((0, 0, 0), (0.4, 1, 2), (1, 2, 3))
MIRROR = Matrix.Scale(-1, 4, (1, 0, 0))
CONE = ap.cone((-0.5, 0, 0), (0.5, 0, 0), 0.3)


def test_the_mesh_has_one_vertex_for_each_element():
    mesh = ap.add_set(SHAPES).data
    assert (len(mesh.vertices), len(mesh.edges)) == (len(SHAPES), 0)


def test_moving_half_of_a_set_leaves_every_shape():
    obj, centers = ap.add_set(SHAPES), SHAPES.center.copy()
    rows = np.flatnonzero(centers[:, 0] > 0)
    edit(obj, rows, lambda: bpy.ops.transform.translate(value=(5, 0, 1)))
    centers[rows] += 5, 0, 1
    assert_same(in_world(obj), moved_to(SHAPES, centers))
    assert np.flatnonzero(ap.PrimitiveSet(obj).selected).tolist() == rows.tolist()


def test_merge_by_distance_takes_only_elements_at_one_place():
    obj = ap.add_set([SHAPES, SHAPES[3]])
    edit(obj, range(len(SHAPES) + 1), bpy.ops.mesh.remove_doubles)
    assert len(ap.PrimitiveSet(obj)) == len(SHAPES)
    assert_scene_has(SHAPES)


def test_duplicates_and_separated_elements_keep_an_applied_scale():
    obj = ap.add_set(SHAPES)
    obj.scale = 2, 3, 4
    select_only(obj)
    bpy.ops.object.transform_apply()
    scaled = SHAPES.transformed(Matrix.Diagonal((2, 3, 4, 1)))
    edit(obj, [2], bpy.ops.mesh.duplicate)
    edit(obj, [5], lambda: bpy.ops.mesh.separate(type="SELECTED"))
    (other,) = set(bpy.data.objects) - {obj}
    assert_same(in_world(other), scaled[5])
    assert_same(in_world(obj), scaled[[*range(5), *range(6, len(SHAPES)), 2]])


@pytest.mark.parametrize("shapes", [SHAPES, CONE, ap.sphere([(0, 0, 0), (1, 2, 0)], 0.5)])
@pytest.mark.parametrize("operator", ["transform_apply", "scale_clear"])
def test_apply_is_told_from_clear_also_through_undo_and_redo(shapes, operator):
    name, stretch = ap.add_set(shapes).name, Matrix.Diagonal((1, 1, 3, 1))
    select_only(bpy.data.objects[name])
    bpy.ops.ed.undo_push()
    bpy.data.objects[name].scale.z = 3
    bpy.ops.ed.undo_push()
    getattr(bpy.ops.object, operator)("EXEC_DEFAULT", True)
    after = shapes.transformed(stretch) if operator == "transform_apply" else shapes
    assert_same(in_world(bpy.data.objects[name]), after)
    for step, expected in (
        (bpy.ops.ed.undo, shapes.transformed(stretch)),
        (bpy.ops.ed.redo, after),
    ) * 2:
        step()
        assert_same(in_world(bpy.data.objects[name]), expected)


def test_a_transform_applied_without_the_add_on_is_taken_in_on_load(tmp_path):
    obj = ap.add_set(SHAPES, name="Rods")
    obj.matrix_world = MOVED
    select_only(obj)
    ap.unregister()
    bpy.ops.object.transform_apply()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rods.blend"))
    ap.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "rods.blend"))
    assert_same(in_world(bpy.data.objects["Rods"]), SHAPES.transformed(MOVED))


def test_apply_takes_the_transform_of_the_present_frame():
    obj = ap.add_set(SHAPES)
    for frame, scale in ((1, 1), (9, 3)):
        obj.scale.x = scale
        obj.keyframe_insert("scale", frame=frame)
    bpy.context.scene.frame_set(1)
    select_only(obj)
    bpy.context.view_layer.update()
    bpy.context.scene.frame_set(9)
    bpy.ops.object.transform_apply()
    assert_same(ap.PrimitiveSet(obj).shapes, SHAPES.transformed(Matrix.Diagonal((3, 1, 1, 1))))


def test_a_script_that_spreads_the_centres_changes_no_size():
    obj = ap.add_set(SHAPES)
    bpy.context.view_layer.update()
    obj.data.vertices.foreach_set("co", (2 * SHAPES.center).ravel())
    obj.data.update()
    assert_same(in_world(obj), moved_to(SHAPES, 2 * SHAPES.center))


@pytest.mark.parametrize("is_plain_active", [True, False])
def test_a_plain_set_joined_with_a_coloured_one_is_grey(is_plain_active):
    plain, colored = ap.add_set(SHAPES[:9]), ap.add_set(SHAPES[9:], COLORS[9:])
    select_only(*((plain, colored) if is_plain_active else (colored, plain)))
    bpy.ops.object.join()
    obj = bpy.context.object
    parts = [np.tile(np.float32(layout.DEFAULT_COLOR), (9, 1)), COLORS[9:]]
    for elements in (ap.PrimitiveSet(obj), shown(obj)):
        np.testing.assert_array_equal(
            elements.color, np.vstack(parts[:: 1 if is_plain_active else -1])
        )
    assert obj.material_slots[0].material.name == "Element Colors"


def test_a_colour_of_four_zeros_stays_clear():
    obj = ap.add_set(SHAPES, (0, 0, 0, 0))
    assert not ap.PrimitiveSet(obj).color.any() and not shown(obj).color.any()


@pytest.mark.parametrize("active", ["set", "primitive", "mesh"])
def test_join_keeps_sets_primitives_and_meshes_whichever_is_active(active):
    objects = {"set": ap.add_set(SHAPES), "primitive": add(CONE), "mesh": add_cube((0, 0, 30))}
    objects["set"].matrix_world, objects["primitive"].location.z = MOVED, 20
    single = ap.add_set(CONE)
    single.rotation_euler = 0, 1, 2
    bpy.context.view_layer.update()
    cones = [CONE.transformed(m) for m in (Matrix.Translation((0, 0, 20)), single.matrix_world)]
    select_only(objects[active], single, *objects.values())
    bpy.ops.ed.undo_push()
    bpy.ops.object.join("EXEC_DEFAULT", True)
    for _ in range(2):
        (obj,) = bpy.data.objects
        assert len(ap.PrimitiveSet(obj)) == len(SHAPES) + 2 and len(obj.data.polygons) == 6
        assert_scene_has(ap.concatenate([SHAPES.transformed(MOVED), *cones]), 100)
        assert ap.ray_cast((0, 0, 40), (0, 0, -1), meshes=True).distance == pytest.approx(9.5)
        bpy.ops.ed.undo()
        bpy.ops.ed.redo()


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("job", ["delete", "from attribute", "scatter", "explode", "transform"])
def test_nodes_before_analytic_set_change_only_what_they_name(stored, job):
    centers, steps = SHAPES.center, np.random.default_rng(1).normal(size=SHAPES.center.shape)
    shapes = SHAPES if stored else ap.box(centers, (0.1, 0.2, 0.3))
    obj = ap.add_set(shapes, attributes={"step": steps})
    if not stored:
        obj.modifiers.clear()

    def build(nodes, geometry):
        position, step = (
            nodes.value("GeometryNodeInputPosition"),
            nodes.named("step", "FLOAT_VECTOR"),
        )
        if not stored:
            inputs = {0: geometry, "Kind": "Box", "Size": (0.1, 0.2, 0.3)}
            geometry = our_node(nodes, layout.POINTS_GROUP, inputs)
        if job == "delete":
            domain = "POINT" if stored else "INSTANCE"
            geometry = nodes.without(geometry, nodes.parts(position)[0] > 0, domain=domain)
        elif job == "transform":
            inputs = {0: geometry, "Rotation": (0.4, 1, 2), "Scale": (1, 2, 3)}
            geometry = nodes.value("GeometryNodeTransform", inputs)
        else:
            places = {"from attribute": step, "scatter": position + step, "explode": position * 2}
            geometry = nodes.moved(geometry, places[job])
        return geometry if stored else our_node(nodes, layout.SET_GROUP, {0: geometry})

    tree_before(obj, build)
    expected = {
        "delete": shapes[centers[:, 0] <= 0],
        "from attribute": moved_to(shapes, steps),
        "scatter": moved_to(shapes, centers + steps),
        "explode": moved_to(shapes, 2 * centers),
        "transform": shapes.transformed(TURNED),
    }
    assert_same(in_world(obj), expected[job])
    kept = centers[:, 0] <= 0 if job == "delete" else slice(None)
    assert list(shown(obj).attributes) == ["step"]
    np.testing.assert_array_equal(shown(obj).attributes["step"], steps.astype("f4")[kept])


@pytest.mark.parametrize("is_realized", [True, False])
def test_instanced_elements_are_elements_still(is_realized):
    obj = ap.add_set(SHAPES, COLORS, attributes={"id": np.arange(len(SHAPES))})

    def build(nodes, geometry):
        line = nodes.value("GeometryNodeMeshLine", {"Count": 2, "Offset": (0, 0, 30)})
        inputs = {"Points": line, "Instance": geometry, "Rotation": (0.4, 1, 2), "Scale": (1, 2, 3)}
        copies = nodes.value("GeometryNodeInstanceOnPoints", inputs)
        return nodes.value("GeometryNodeRealizeInstances", {0: copies}) if is_realized else copies

    tree_before(obj, build)
    copies = [SHAPES.transformed(Matrix.Translation((0, 0, z)) @ TURNED) for z in (0, 30)]
    assert_same(in_world(obj), ap.concatenate(copies))
    np.testing.assert_allclose(shown(obj).color, np.vstack([COLORS, COLORS]), atol=1e-6)
    assert (
        obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.materials[0].name
        == "Element Colors"
    )


@pytest.mark.parametrize("limit", [0, 100])
def test_a_transform_after_analytic_set_takes_the_elements_along(limit):
    obj = ap.add_set(SHAPES)
    set_input(obj, mesh_limit=limit)
    tree, first, last = pass_through_group(obj)
    move = tree.nodes.new("GeometryNodeTransform")
    move.inputs["Rotation"].default_value, move.inputs["Scale"].default_value = (
        (0.4, 1, 2),
        (1, 2, 3),
    )
    tree.links.new(first.outputs[0], move.inputs[0])
    tree.links.new(move.outputs[0], last.inputs[0])
    assert_same(in_world(obj), SHAPES.transformed(TURNED))


def test_a_modifier_that_remakes_the_stand_in_leaves_an_ordinary_mesh():
    obj = ap.add_set(ap.box((0, 0, 0), 2))
    obj.modifiers.new("Smooth", "SUBSURF")
    assert ap.ray_cast((0.1, 0.1, 5), (0, 0, -1)) is None
    assert 4.1 < ap.ray_cast((0.1, 0.1, 5), (0, 0, -1), meshes=True).distance < 4.3


@pytest.mark.parametrize("is_first", [True, False])
def test_weld_and_deformers_move_no_more_than_centres(is_first):
    obj = ap.add_set(SHAPES)
    for kind in ("WELD", "DISPLACE"):
        modifier = obj.modifiers.new(kind, kind)
        if is_first:
            obj.modifiers.move(len(obj.modifiers) - 1, 0)
    modifier.direction = "X"
    assert_same(in_world(obj), moved_to(SHAPES, SHAPES.center + np.array([0.5, 0, 0])))


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("is_applied", [True, False])
@pytest.mark.parametrize("shapes", [SHAPES, CONE])
def test_mirror_turns_each_element_around(is_first, is_applied, shapes):
    obj = ap.add_set(shapes, attributes={"id": np.arange(len(shapes)) + 7})
    obj.modifiers.new("Mirror", "MIRROR")
    if is_first:
        obj.modifiers.move(1, 0)
    select_only(obj)
    if is_applied:
        bpy.ops.ed.undo_push()
        bpy.ops.object.modifier_apply("EXEC_DEFAULT", True, modifier="Mirror")
        bpy.ops.ed.undo()
        bpy.ops.ed.redo()
        (obj,) = bpy.data.objects
        assert obj.modifiers.keys() == [layout.SET_GROUP]
    assert_same(in_world(obj), ap.concatenate([shapes, shapes.transformed(MIRROR)]))
    assert shown(obj).attributes["id"].tolist() == 2 * list(range(7, 7 + len(shapes)))


def test_an_array_of_a_live_set_is_offset_by_its_size():
    select_only(obj := add_cube((0, 0, 0), size=2))
    bpy.ops.analytic.set_from_points(radius=0.5)
    corners = in_world(obj)
    obj.modifiers.new("Array", "ARRAY")
    assert_same(
        in_world(obj), ap.concatenate([corners, corners.transformed(Matrix.Translation((3, 0, 0)))])
    )
    obj.modifiers.remove(obj.modifiers["Array"])
    assert_same(in_world(obj), corners)
    assert obj.modifiers.keys() == [layout.POINTS_GROUP, layout.SET_GROUP]


@pytest.mark.parametrize("applied", ["Mine", "Elements as Faces"])
def test_applying_an_earlier_modifier_keeps_the_shapes(applied):
    obj = ap.add_set(SHAPES)
    inputs = {"Rotation": (0.4, 1, 2), "Scale": (1, 2, 3)}
    if applied == "Mine":
        tree_before(
            obj, lambda nodes, mesh: nodes.value("GeometryNodeTransform", {0: mesh} | inputs)
        )
    else:
        obj.modifiers.new("Mirror", "MIRROR")
    expected = in_world(obj)
    select_only(obj)
    bpy.ops.object.modifier_apply(modifier=applied)
    assert_same(in_world(obj), expected)
    assert len(ap.PrimitiveSet(obj)) == len(SHAPES)


def test_applying_the_first_modifier_of_a_live_set_stores_it():
    select_only(obj := add_cube((0, 0, 0)))
    bpy.ops.analytic.set_from_edges()
    expected = in_world(obj)
    bpy.ops.object.modifier_apply(modifier=layout.SET_GROUP)
    assert_same(in_world(obj), expected)
    bpy.ops.object.modifier_apply(modifier=layout.EDGES_GROUP)
    ap.PrimitiveSet(obj).keep(range(5))
    assert_same(in_world(obj), expected[:5])


@pytest.mark.parametrize("way", ["convert", "apply"])
@pytest.mark.parametrize("state", ["plain", "instances", "hidden"])
def test_convert_and_apply_give_the_shapes_and_their_colours(way, state):
    obj = ap.add_set(SHAPES, COLORS[0, :3], attributes={"mass": 2.5})
    if state == "instances":
        ap.PrimitiveSet(obj).display = "INSTANCES"
    ap.PrimitiveSet(obj).hidden = state == "hidden"
    select_only(obj)
    if way == "convert":
        bpy.ops.object.convert(target="MESH")
    else:
        bpy.ops.object.modifier_apply(modifier=layout.SET_GROUP)
    assert_mesh_has(SHAPES)
    mesh = obj.data
    assert {loop.vertex_index for loop in mesh.loops} == set(range(len(mesh.vertices)))
    assert [name for name in mesh.attributes.keys() if "analytic" in name] == [layout.COLOR]  # noqa: SIM118
    assert mesh.color_attributes.active_color.data[9].color[:3] == pytest.approx(COLORS[0, :3])
    assert mesh.attributes["mass"].data[9].value == 2.5
    assert (
        mesh.materials.keys()
        == ["Vertex Colors of Elements"]
        == [slot.name for slot in obj.material_slots]
        and not obj.keys()
    )


@pytest.mark.parametrize("way", ["convert", "convert instances", "convert_set", "glb", "usd"])
def test_a_mesh_that_was_joined_in_survives_conversion_and_export(tmp_path, way):
    if way == "usd" and way not in BUILT:
        pytest.skip("this Blender was built without USD")
    select_only(obj := ap.add_set(SHAPES, COLORS[0, :3]), cube := add_cube((0, 0, 30)))
    cube.data.materials.append(bpy.data.materials.new("Wood"))
    bpy.ops.object.join()
    if way == "convert instances":
        ap.PrimitiveSet(obj).display = "INSTANCES"
    if way in ("glb", "usd"):
        bpy.context.scene.analytic_exchange.usd_shapes = way == "usd"
        export_and_import(tmp_path, way)
    else:
        bpy.ops.analytic.convert_set() if way == "convert_set" else bpy.ops.object.convert()
    assert_mesh_has(SHAPES)
    hit = ap.ray_cast((0.1, 0.2, 40), (0, 0, -1), meshes=True)
    mesh = hit.object.data
    assert (hit.distance, mesh.materials[mesh.polygons[hit.face].material_index].name) == (
        9.5,
        "Wood",
    )


def test_convert_leaves_a_large_set_unharmed_and_says_what_to_use(caplog):
    obj = ap.add_set(SHAPES, COLORS, attributes={"mass": np.arange(len(SHAPES))})
    set_input(obj, mesh_limit=len(SHAPES) - 1)
    select_only(obj)
    bpy.ops.object.convert(target="MESH")
    assert_same(ap.PrimitiveSet(obj).shapes, SHAPES)
    assert_scene_has(SHAPES)
    np.testing.assert_array_equal(ap.PrimitiveSet(obj).color, COLORS)
    assert ap.PrimitiveSet(obj).attributes["mass"].tolist() == list(range(len(SHAPES)))
    assert "Mesh Limit of 17" in caplog.text and "Mesh from Set" in caplog.text


def test_convert_leaves_a_large_set_its_shape_keys_modifiers_and_animation(tmp_path):
    obj, handle = ap.add_set(SHAPES, COLORS, "Rods", {"name": "axon"}), add_cube((0, 0, 30))
    obj.vertex_groups.new(name="weights").add([1], 0.5, "REPLACE")
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.points.foreach_set("co", (2 * SHAPES.center).ravel())
    for frame, key.value in ((1, 0), (9, 1)):
        key.keyframe_insert("value", frame=frame)
    hook = obj.modifiers.new("Hook", "HOOK")
    hook.object = handle
    hook.vertex_indices_set([2, 3])
    handle.location.x = 4
    obj.modifiers.new("Array", "ARRAY").driver_add("count").driver.expression = "2"
    set_input(obj, mesh_limit=1, material=bpy.data.materials.new("Mine"))
    bpy.context.scene.collection.objects.link(twin := obj.copy())
    select_only(obj)

    def state():
        objects, rows = [bpy.data.objects[name] for name in ("Rods", "Rods.001")], []
        for frame in (9, 1):
            bpy.context.scene.frame_set(frame)
            rows += [in_world(each).matrix.round(4).tolist() for each in objects]
        obj, data = objects[0], bpy.data
        assert obj.data == objects[1].data and obj.data.shape_keys.user == obj.data
        assert obj.animation_data.drivers[0].driver.is_valid
        return [
            *(rows, obj.modifiers.keys(), set_input_value(obj, "material").name),
            *(obj.vertex_groups[0].weight(1), ap.PrimitiveSet(obj).attributes["name"][0]),
            *(names.keys() for names in (obj.data.materials, data.objects, data.shape_keys)),
            *(data.meshes.keys(), obj.data.shape_keys.key_blocks.keys()),
        ]

    before = state()
    bpy.ops.object.convert(target="MESH")
    assert state() == before and twin.data == obj.data
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rods.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "rods.blend"))
    assert state() == before


any_source = pytest.mark.parametrize("data", ["MESH", "POINTCLOUD", "CURVE", "CURVES"])


def add_live_set(data):
    if data.startswith("CURVE"):
        bpy.ops.curve.primitive_bezier_circle_add(radius=9)
        bpy.context.object.data.resolution_u = 2
    else:
        select_only(add_cube((0, 0, 0), size=4))
    bpy.ops.object.convert(target=data)
    bpy.ops.analytic.set_from_points(radius=0.5)
    return bpy.context.object


@any_source
def test_convert_gives_the_shapes_of_a_live_set(data):
    shapes = in_world(obj := add_live_set(data))
    bpy.ops.object.convert(target="MESH")
    assert_mesh_has(shapes)
    assert obj.material_slots.keys() == ["Vertex Colors of Elements"] and not obj.modifiers


@any_source
def test_convert_leaves_a_large_live_set_its_source(data):
    obj, child, small = add_live_set(data), add_cube((0, 0, 9)), ap.add_set(SHAPES)
    child.parent = obj
    set_input(obj, mesh_limit=1)
    select_only(obj, small)
    before, source = in_world(obj), (obj.name, obj.data.name, bpy.data.objects.keys())
    bpy.ops.object.convert(target="MESH")
    obj = bpy.context.object
    assert (obj.name, obj.data.name, bpy.data.objects.keys()) == source and obj.type == data
    assert obj.modifiers.keys() == [layout.POINTS_GROUP, layout.SET_GROUP] and child.parent == obj
    assert_same(in_world(obj), before)
    assert data != "MESH" or len(obj.data.polygons) == 6
    assert small.data.polygons and not small.modifiers


@pytest.mark.parametrize("is_shared", [False, True])
def test_applying_the_modifier_of_a_large_set_changes_nothing(is_shared, caplog):
    obj = ap.add_set(SHAPES)
    obj.modifiers.new("Mirror", "MIRROR")
    set_input(obj, mesh_limit=1, material=bpy.data.materials.new("Mine"))
    if is_shared:
        bpy.context.scene.collection.objects.link(obj.copy())
    select_only(obj)
    before, names = in_world(obj), obj.modifiers.keys()
    bpy.ops.object.modifier_apply(modifier=layout.SET_GROUP, single_user=True)
    assert_same(in_world(obj), before)
    assert obj.modifiers.keys() == names and set_input_value(obj, "material").name == "Mine"
    assert len(bpy.data.meshes) == 1 and "Mesh from Set" in caplog.text


@pytest.mark.parametrize("limit", [0, 100])
def test_dimensions_take_in_the_sizes(limit):
    obj = ap.add_set([ap.sphere((0, 0, 0), 2), ap.box((9, 0, 0), (2, 6, 1))])
    set_input(obj, mesh_limit=limit)
    bpy.context.view_layer.update()
    assert obj.dimensions[:] == pytest.approx((12, 6, 4), abs=1e-5)


def test_the_bounds_of_a_large_set_are_those_of_its_shapes():
    for shape in SHAPES:
        set_input(obj := ap.add_set(shape), mesh_limit=0)
        bpy.context.view_layer.update()
        corners = np.array(obj.bound_box)
        expected = np.reshape(bounds(shape), (2, 3))
        np.testing.assert_allclose([corners.min(axis=0), corners.max(axis=0)], expected, atol=1e-4)


@pytest.mark.parametrize("data", ["MESH", "POINTCLOUD"])
def test_mesh_from_set_keeps_animation_and_parents(data):
    parent, obj = add_cube((5, 0, 0)), add_cube((0, 0, 0))
    select_only(obj)
    bpy.ops.object.convert(target=data)
    bpy.ops.analytic.set_from_points()
    obj.parent = parent
    for frame in (1, 9):
        obj.location.z = frame
        obj.keyframe_insert("location", frame=frame)
    obj.driver_add("rotation_euler", 0).driver.expression = "frame / 10"
    bpy.ops.analytic.convert_set()
    bpy.context.scene.frame_set(9)
    np.testing.assert_allclose(
        bpy.context.object.matrix_world, placement((5, 0, 9), (0.9, 0, 0), (1, 1, 1)), atol=1e-6
    )


def test_mesh_from_set_evaluates_as_often_for_many_sets_as_for_one():
    def updates_for(count):
        select_only(*(ap.add_set(SHAPES[:2]) for _ in range(count)))
        bpy.context.view_layer.update()
        updates = []
        bpy.app.handlers.depsgraph_update_post.append(lambda *_: updates.append(1))
        bpy.ops.analytic.convert_set()
        bpy.app.handlers.depsgraph_update_post.pop()
        return len(updates)

    assert updates_for(1) == updates_for(12)
