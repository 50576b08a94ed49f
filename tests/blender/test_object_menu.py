"""Blender's Object menu does to a primitive what it does to the same mesh."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects import stored_format as stored
from analytic_primitives.addon.blender.objects.diagnosis import diagnose
from support import twins
from support.scenes import EVERY_KIND, add, add_cube, instance_collection, placement
from support.twins import assert_same_points, exact_shapes, select, slide, surface, twin_of


def add_at(name, x, **parameters):
    obj = add(name, **{"segments": 12} | parameters)
    obj.matrix_basis = placement((x, 1, 2), (0.3 * x, 0.5, 0.7))
    return obj


def assert_join_keeps_surfaces(*objects):
    expected = np.vstack([surface(obj) for obj in objects])
    select(*objects)
    bpy.ops.object.join()
    assert_same_points(surface(objects[0]), expected)
    assert exact_shapes(objects[0]) is None


def test_join_keeps_primitives_and_meshes_where_they_were():
    assert_join_keeps_surfaces(add_at("capsule", 0), add_at("cone", 3))
    assert_join_keeps_surfaces(add_cube((0, 4, 0)), add_at("sphere", 3))
    assert_join_keeps_surfaces(add_at("box", 3), add_cube((0, 4, 0)))


def test_join_sees_sizes_that_have_only_just_changed():
    first, second, third = (add_at("cylinder", x) for x in (0, 3, 6))
    expected = [surface(add_at("cylinder", x, radius=r)) for x, r in ((0, 1), (3, 0.2), (6, 0.5))]
    select(first, second, third)
    ap.Primitive(first).radius = 1
    slide(second, radius=0.2)
    bpy.ops.object.join()
    assert_same_points(surface(first), np.vstack(expected))


def test_join_of_linked_copies_of_different_sizes():
    obj = add_at("cylinder", 0)
    select(obj)
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.active_object
    copy.location.x = 3
    slide(copy, radius=1)
    assert exact_shapes(obj).radius[0] == 0.5 and exact_shapes(copy).radius[0] == 1
    assert_join_keeps_surfaces(obj, copy)


@pytest.mark.parametrize("is_active", [False, True])
def test_join_takes_a_keyed_size_at_the_current_frame(is_active):
    keyed, other = add_at("cylinder", 0), add_at("box", 3)
    for frame, radius in ((1, 0.5), (11, 1.5)):
        ap.Primitive(keyed).radius = radius
        ap.Primitive(keyed).keyframe_insert("radius", frame=frame)
    bpy.context.scene.frame_set(6)
    assert exact_shapes(keyed).radius[0] == pytest.approx(1)
    assert_join_keeps_surfaces(*((keyed, other) if is_active else (other, keyed)))


@pytest.mark.slow
def test_separate_gives_joined_primitives_back():
    objects = [add_at(name, 3 * x) for x, name in enumerate(EVERY_KIND)]
    before = [(surface(obj), ap.Primitive(obj).values()) for obj in objects]
    assert_join_keeps_surfaces(*objects)
    parts = twins.separate_loose_parts(objects[0])
    parts.sort(key=lambda obj: surface(obj)[:, 0].mean())
    for obj, (points, values) in zip(parts, before, strict=True):
        assert len(exact_shapes(obj)) == 1
        assert ap.Primitive(obj).values() == values
        assert twins.inputs_of(obj).read("mesh_use") == stored.REBUILT
        assert_same_points(surface(obj), points)


def test_tab_shows_the_mesh_and_only_an_edit_ends_the_shape():
    obj = add_at("capsule", 0)
    points, values, counts = surface(obj), ap.Primitive(obj).values(), []
    twins.edit_mesh(obj, lambda mesh: counts.extend((len(mesh.verts), len(mesh.faces))))
    assert sum(counts) == len(points) and exact_shapes(obj) is not None
    assert ap.Primitive(obj).values() == values
    assert twins.inputs_of(obj).read("mesh_use") == stored.REBUILT

    def pull(mesh):
        next(iter(mesh.verts)).co.z += 1

    twin = twin_of(obj)
    for each in (twin, obj):
        twins.edit_mesh(each, pull)
    assert exact_shapes(obj) is None
    assert_same_points(surface(obj), surface(twin))


def test_sorting_the_vertices_of_a_saved_primitive_keeps_it_exact(tmp_path):
    add("capsule", "Sorted", segments=8)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    obj = bpy.data.objects["Sorted"]

    def shuffle(_mesh):
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.sort_elements(type="RANDOMIZE", elements={"VERT", "FACE"})

    twins.edit_mesh(obj, shuffle)
    assert exact_shapes(obj).radius[0] == 0.5


def normals_of(obj):
    return np.array([item.vector for item in twins.evaluated(obj).data.corner_normals])


def set_dimensions():
    bpy.context.active_object.dimensions = (1, 2, 3)


@pytest.mark.slow
def test_operators_give_what_they_give_for_a_mesh():
    ops = bpy.ops.object
    for operator, is_exact in (
        (lambda: ops.convert(target="MESH"), False),
        (ops.visual_transform_apply, True),
        (set_dimensions, True),
        (lambda: ops.origin_set(type="ORIGIN_CENTER_OF_MASS"), True),
        (lambda: ops.origin_set(type="ORIGIN_CENTER_OF_VOLUME"), True),
        (lambda: ops.origin_set(type="ORIGIN_GEOMETRY", center="BOUNDS"), True),
        (lambda: ops.transforms_to_deltas(mode="ALL"), True),
    ):
        obj = add_at("truncated cone", 1)
        twin = twin_of(obj)
        for each in (obj, twin):
            select(each)
            operator()
        assert_same_points(surface(obj), surface(twin))
        np.testing.assert_allclose(obj.matrix_world, twin.matrix_world, atol=1e-6)
        assert (exact_shapes(obj) is not None) == is_exact


def test_dimensions_normals_and_array_offsets_follow_a_size():
    obj = add("truncated cone", segments=12)
    assert twins.evaluated(obj).dimensions.z == 1 and obj.data.polygons[0].normal.z > 0
    ap.Primitive(obj).update(length=3, radius_top=1)
    assert twins.evaluated(obj).dimensions[:] == (2, 2, 3) and obj.data.polygons[0].normal.z < 0
    obj.modifiers.new("Array", "ARRAY")
    slide(obj, radius_top=2.0)
    assert twins.evaluated(obj).dimensions.x == 8


def test_shading_is_that_of_a_mesh():
    ops = bpy.ops.object
    for operator in (
        ops.shade_flat,
        ops.shade_smooth,
        lambda: ops.shade_smooth_by_angle(angle=0.1),
    ):
        obj = add_at("truncated cone", 1)
        twin, before = twin_of(obj), normals_of(obj)
        select(obj, twin)
        operator()
        np.testing.assert_allclose(normals_of(obj), normals_of(twin), atol=1e-4)
        assert np.abs(normals_of(obj) - before).max() > 0.1 and exact_shapes(obj) is not None


def test_visual_geometry_to_objects_is_an_ordinary_copy():
    obj = add_at("capsule", 1)
    select(obj)
    bpy.ops.object.visual_geometry_to_objects()
    (copy,) = set(bpy.data.objects) - {obj}
    assert_same_points(surface(copy), surface(obj))
    assert exact_shapes(copy) is None and exact_shapes(obj) is not None


def test_instances_made_real_are_primitives_of_their_own():
    source = add_at("cylinder", 0)
    select(instance_collection([source], (5, 0, 0)))
    bpy.ops.object.duplicates_make_real()
    (real,) = (obj for obj in bpy.context.scene.objects if obj.type == "MESH")
    assert exact_shapes(real).center[0] == pytest.approx((5, 1, 2))
    ap.Primitive(real).radius = 1
    assert exact_shapes(real).radius[0] == 1 and ap.Primitive(source).radius == 0.5
    assert twins.vertices_of(source.data)[:, 0].max() == 0.5


def test_copied_modifiers_leave_each_mesh_its_shape():
    source, box, cube = add_at("sphere", 0), add_at("box", 3), add_cube((0, 4, 0))
    before = [surface(box), surface(cube)]
    select(source, box, cube)
    bpy.ops.object.make_links_data(type="MODIFIERS")
    assert_same_points(surface(box), before[0])
    assert_same_points(surface(cube), before[1])
    assert ap.Primitive(box).kind == "BOX" and exact_shapes(box) is not None
    assert "in place of its own" in diagnose(cube, bpy.context.evaluated_depsgraph_get()).reason


def test_a_child_follows_its_vertex():
    obj, child = add("cylinder", segments=8), add_cube((0.5, 0, 0.5), 0.1)
    select(obj, child)
    bpy.ops.object.parent_set(type="VERTEX")
    twins.evaluated(obj)
    assert twins.inputs_of(obj).read("mesh_use") == stored.KEPT
    slide(obj, radius=1)
    assert twins.evaluated(child).matrix_world.translation[:] == pytest.approx((1, 0, 0.5))


def test_automatic_weights_deform_it_as_a_mesh():
    obj = add("capsule", segments=8)
    twin = twin_of(obj)
    bpy.ops.object.armature_add(location=(0, 0, -0.5))
    rig = bpy.context.active_object
    select(rig, obj, twin)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    rest = surface(obj)
    rig.pose.bones[0].rotation_quaternion = (0.8, 0.6, 0, 0)
    assert_same_points(surface(obj), surface(twin))
    assert np.abs(surface(obj) - rest).max() > 0.3


def test_mesh_data_is_transferred_to_a_primitive():
    source, obj = add_cube((0, 0, 0), 2), add("sphere", segments=8)
    source.vertex_groups.new(name="Weight").add(range(8), 0.25, "REPLACE")
    select(source, obj)
    bpy.ops.object.data_transfer(data_type="VGROUP_WEIGHTS")
    ap.Primitive(obj).segments = 12
    weights = [vertex.groups[0].weight for vertex in twins.evaluated(obj).data.vertices]
    assert weights == pytest.approx([0.25] * 62) and exact_shapes(obj) is not None
