import bmesh
import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry.fitting.clouds import hemisphere
from analytic_primitives.addon.geometry.support import support_points
from support.rigs import add_figure, figure_bones
from support.scenes import EVERY_KIND, add, add_cube, instance_collection, placement
from support.sets import select_only
from support.surfaces import furthest_outside, volume
from support.tools import active, add_empty, shape_of, vertices_of

DIRECTIONS = np.vstack([hemisphere(1499), -hemisphere(1499)])


def fit(*objects, **settings):
    """The new objects."""
    if objects:
        select_only(*objects)
    before = set(bpy.data.objects)
    assert bpy.ops.analytic.fit(**settings) == {"FINISHED"}
    return sorted(set(bpy.data.objects) - before, key=lambda obj: obj.name)


def test_each_object_gets_a_collider_that_follows_it_and_is_left_as_it_was():
    cube = add_cube((100, 2, 3))
    cube.rotation_euler, cube.scale = (0.3, 0.5, 0.7), (1, 2, 3)
    bpy.ops.mesh.primitive_cone_add(location=(5, 0, 0), rotation=(1, 2, 3))
    cone, before = active(), vertices_of(cube)
    tip, box = fit(cube, cone)
    assert (tip.name, box.name) == ("Cone Cone", "Cube Box")
    assert (box.display_type, box.hide_render) == ("WIRE", True)
    assert ap.Primitive(box).size == pytest.approx((1, 2, 3), abs=2e-4)
    assert box.matrix_world.to_euler()[:] == pytest.approx((0.3, 0.5, 0.7), abs=1e-4)
    assert volume(shape_of(tip)) == pytest.approx(2 * np.pi / 3, rel=1e-3)
    assert (vertices_of(cube) == before).all() and cube.display_type == "TEXTURED"
    cube.location.z += 5
    for source, collider in ((cube, box), (cone, tip)):
        assert furthest_outside(shape_of(collider), vertices_of(source)) <= 0


def test_loose_parts_include_those_from_modifiers_and_lone_vertices():
    cube = add_cube((0, 0, 0))
    array = cube.modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 3, (2, 0, 0)
    boxes = fit(cube, each="PART", margin=0.25, parent=False)
    assert sorted(box.location.x for box in boxes) == pytest.approx([0, 2, 4], abs=1e-6)
    assert [ap.Primitive(box).size for box in boxes] == [pytest.approx((1.5,) * 3, abs=1e-5)] * 3
    cube.data.clear_geometry()
    cube.data.from_pydata([(0, 0, 0), (0, 0, 1), (1, 0, 0)], [(0, 1)], ())
    array.count = 1
    heights = [shape_of(obj).size.max() for obj in fit(cube, each="PART")]
    assert sorted(heights) == pytest.approx([0, 1], abs=1e-5)


def test_edit_mode_fits_the_selected_vertices():
    cube = add_cube((0, 0, 0), 2)
    select_only(cube)
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in (mesh := bmesh.from_edit_mesh(cube.data)).verts:
        vertex.select = vertex.co.z > 0
    (ball,) = fit(kind="SPHERE")
    assert (*shape_of(ball).center[0], *shape_of(ball).radius) == pytest.approx(
        (0, 0, 1, 2**0.5), abs=1e-5
    )
    assert bpy.context.mode == "EDIT_MESH" and active() == cube and len(mesh.verts) == 8
    bpy.ops.mesh.select_all(action="DESELECT")
    with pytest.raises(RuntimeError, match="no vertices or primitives"):
        fit()


@pytest.mark.parametrize("name", ["tapered capsule", "cylinder", "cone", "box", "sphere"])
def test_a_primitive_is_fitted_by_its_exact_surface(name):
    shape = EVERY_KIND[name].transformed(placement((1, 2, 3), (0.4, 0.5, 0.6)))
    found = shape_of(*fit(add(shape, segments=8)))
    assert found.kind == shape.kind and volume(found) == pytest.approx(volume(shape), rel=0.02)
    assert furthest_outside(found, support_points(shape, DIRECTIONS)[0]) <= 0


def test_sets_instances_and_text():
    centers = np.random.default_rng(0).uniform(-3, 3, (400, 3))
    balls = ap.sphere(centers, [1.0] + [0.05] * 399)
    found = shape_of(*fit(ap.add_set(balls), kind="BOX"))
    assert furthest_outside(found, support_points(balls, DIRECTIONS[::50]).reshape(-1, 3)) <= 0
    assert len(fit(ap.add_set(balls[:3]), each="PART")) == 3
    empty = instance_collection([add_cube((0, 0, 0)), add(ap.box((3, 0, 0), 1))], (0, 9, 0))
    found = shape_of(*fit(empty, kind="BOX"))
    assert (*found.center[0], *found.size[0]) == pytest.approx((1.5, 9, 0, 4, 1, 1), abs=1e-4)
    bpy.ops.object.text_add()
    assert sorted(shape_of(*fit(active(), kind="BOX")).size[0]) == pytest.approx(
        sorted(bpy.data.objects["Text"].dimensions), abs=0.1
    )


def test_a_posed_character_gets_a_tapered_capsule_on_each_bone():
    rig, body = add_figure()
    rig.location, rig.rotation_euler, rig.scale = (3, 0, 1), (0, 0, 1), (2, 2, 2)
    rig.data.bones["Head"].use_relative_parent = True
    for name in ("Arm.L", "Chest", "Shin.R"):
        rig.pose.bones[name].rotation_quaternion = (0.9, 0.3, 0.2, 0.1)
    hitboxes = {obj.parent_bone: obj for obj in fit(rig)}
    assert rig.data.pose_position == "POSE" and len(hitboxes) == len(rig.data.bones)
    rig.pose.bones["Thigh.L"].rotation_quaternion = (0.8, -0.6, 0, 0)
    limbs = vertices_of(body).reshape(len(hitboxes), -1, 3)
    for (name, _, head, tail, *radii), points in zip(figure_bones(), limbs, strict=True):
        found = shape_of(hitboxes[name])
        assert found.kind == "CAPSULE" and found.radius > found.radius_top
        assert furthest_outside(found, points) <= 0
        assert volume(found) <= 8 * 1.01 * volume(ap.capsule(head, tail, *radii))


def test_weights_and_the_pose_selection_decide_the_bones():
    rig, body = add_figure()
    body.vertex_groups["Head"].add([0], 0.5, "REPLACE")  # a third of a vertex of the hips
    body.vertex_groups.new(name="Not a bone").add(range(50), 1, "REPLACE")
    rig.data.bones["Foot.L"].use_deform = False
    for min_weight, is_shared in ((0.3, True), (0.4, False)):
        found = {obj.parent_bone: obj for obj in fit(body, each="BONE", min_weight=min_weight)}
        assert (shape_of(found["Head"]).size.max() > 0.8) == is_shared and "Foot.L" not in found
    select_only(rig)
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="DESELECT")
    bpy.ops.object.select_pattern(pattern="Shin*")
    assert [obj.name for obj in fit(kind="BOX")] == ["Shin.L Box", "Shin.R Box"]


def test_what_cannot_be_fitted_is_refused_and_nothing_is_added():
    cube, broken = add_cube((0, 0, 0)), add_cube((0, 0, 0), name="Broken")
    broken.data.vertices[3].co.x = np.nan
    many = ap.add_set(ap.sphere(np.zeros((10_001, 3)), 1))
    for objects, settings, words in (
        ([cube, add("infinite cylinder", "Pipe")], {}, "'Pipe' has an infinite cylinder"),
        ([cube, broken], {}, "vertices of 'Broken' must be finite.*row 3"),
        ([add_empty("Empty", (0, 0, 0))], {}, "no vertices or primitives"),
        ([cube], {"each": "BONE"}, "no mesh with weights"),
        ([cube], {"margin": -1}, "margin must be finite, not negative"),
        ([many], {"each": "PART"}, "10,001 parts is over the limit"),
    ):
        count = len(bpy.data.objects)
        with pytest.raises(RuntimeError, match=words):
            fit(*objects, **settings)
        assert len(bpy.data.objects) == count
