"""The copies that Array and Mirror make are shapes to every query and tool."""

import bpy
import numpy as np
import pytest
from bpy_extras.view3d_utils import location_3d_to_region_2d

import analytic_primitives as ap
from analytic_primitives.addon.blender.compat import start_gpu
from analytic_primitives.addon.blender.tools import snapping
from support.copies import STACKS, add_array, add_copies, constant, grid, node_instances
from support.exchange import Fan, key, start_again
from support.scenes import EVERY_KIND, add, add_cube, instance_collection, placement
from support.sets import select_only
from support.tools import active, add_floor

DOWN = (0, 0, -1)


def check(shapes, obj):
    """Batches and single rays both find these shapes, and no mesh."""
    world, fan = ap.World.from_scene(meshes=True), Fan(ap.World(shapes))
    assert len(world.shapes) == len(shapes)
    fan.check(world)
    fan.check()
    for origin, direction, distance in zip(fan.origins, fan.directions, fan.distances, strict=True):
        hit = ap.ray_cast(origin, direction, meshes=True)
        assert (hit.distance if hit else np.inf) == pytest.approx(distance, abs=1e-5)
        if hit:
            assert hit.object == obj
            assert abs(ap.World(hit.shape).closest([hit.position]).distance[0]) < 1e-5


@pytest.mark.parametrize("stack", [*STACKS, node_instances])
def test_every_copy_of_every_kind_is_hit(stack):
    for kind in EVERY_KIND:
        start_again()
        obj, shapes = add_copies(stack, kind)
        check(shapes, obj)


def test_copies_follow_their_object_and_leave_with_it():
    other = add(ap.sphere((0, 50, 0), 1))
    obj = add("sphere")
    array = add_array(obj)

    def balls(count, y=0, radius=0.7):
        return ap.sphere([(2 * number, y, 0) for number in range(count)], radius)

    def check_row(*arguments):
        shapes = ap.World.from_scene(exclude=other).shapes
        order, expected = np.argsort(shapes.center[:, 0]), balls(*arguments)
        np.testing.assert_allclose(shapes.center[order], expected.center, atol=1e-6)
        np.testing.assert_allclose(shapes.radius, expected.radius, atol=1e-6)
        assert ap.ray_cast((*expected.center[-1, :2], 9), DOWN).object == obj
        assert ap.ray_cast((2 * len(expected), expected.center[0, 1], 9), DOWN) is None

    check_row(3)
    obj.location.y = 4
    check_row(3, 4)
    for array.count in (5, 1, 2):
        check_row(array.count, 4)
    ap.Primitive(obj).radius = 0.25
    check_row(2, 4, 0.25)
    key(array, "count", {1: 1, 4: 4})
    for frame in (4, 1, 4):
        bpy.context.scene.frame_set(frame)
        check_row(frame, 4, 0.25)
    obj.hide_set(True)
    assert len(ap.World.from_scene().shapes) == 1
    obj.hide_set(False)
    check_row(4, 4, 0.25)
    bpy.data.objects.remove(obj)
    assert len(ap.World.from_scene().shapes) == 1 and ap.ray_cast((2, 4, 9), DOWN) is None


def test_instances_have_every_copy():
    obj, shapes = add_copies(grid)
    first = instance_collection([obj], (0, 0, 5))
    second = first.copy()
    bpy.context.collection.objects.link(second)
    second.location.z = -5

    def placed(shapes):
        return ap.concatenate(shapes.transformed(placement((0, 0, z))) for z in (5, -5))

    check(placed(shapes), obj)
    assert ap.ray_cast(shapes.center[-1], DOWN).instancer == second
    obj.modifiers[-1].count = 1
    check(placed(shapes[:3]), obj)


@pytest.mark.slow
def test_a_pixel_picks_the_copy_under_it():
    start_gpu()
    obj = add("sphere")
    add_array(obj)
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region, view = area.regions[-1], area.spaces[0].region_3d
    with bpy.context.temp_override(window=window, area=area, region=region):
        view.update()
        for center in ((0, 0, 0), (2, 0, 0), (4, 0, 0)):
            pixel = location_3d_to_region_2d(region, view, center)
            hit = ap.pick(bpy.context, pixel, meshes=True)
            assert hit.object == obj and hit.shape.center[0] == pytest.approx(center, abs=1e-6)
            assert ap.pick(bpy.context, pixel, exclude=obj, meshes=True) is None


def test_tools_take_the_copy_that_they_meet():
    obj = add(ap.capsule((0, 0, 2), (0, 0, 3), 0.5), "Posts", segments=8)
    add_array(obj, 3, (2, 0, -0.5))
    position, _, name = snapping.along_ray((4.1, 0, 9), DOWN, "TIP", False)
    assert name == "Tip" and position == pytest.approx((4, 0, 2.5), abs=1e-6)

    bpy.ops.analytic.measure(start=(-1, 0, 2), end=(5, 0, 2))
    bodies = bpy.context.scene.analytic_measures[0].read().bodies
    spans = [(body.entry, body.exit) for body in bodies]
    np.testing.assert_allclose(spans, [(0.5, 1.5), (2.5, 3.5), (4.5, 5.5)], atol=1e-5)

    add_floor()
    select_only(obj)
    bpy.ops.analytic.drop()
    assert obj.location.z == pytest.approx(2, abs=1e-5)  # The last copy lands first.
    ball = add(ap.sphere((2, 0, 9), 0.25))
    select_only(ball)
    bpy.ops.analytic.drop()
    assert ball.location.z == pytest.approx(2.75, abs=1e-4)


def test_a_fit_goes_around_all_copies_or_each():
    obj, shapes = add_copies(constant, "box")
    select_only(obj)
    bpy.ops.analytic.fit(kind="BOX")
    size = ap.World.from_scene(include=active()).shapes.size[0]
    assert sorted(size) == pytest.approx([1, 1.2, 4.8], abs=1e-3)
    bpy.data.objects.remove(active())
    select_only(obj)
    bpy.ops.analytic.fit(kind="BOX", each="PART")
    centers = ap.World.from_scene(exclude=obj).shapes.center
    np.testing.assert_allclose(np.sort(centers, 0), np.sort(shapes.center, 0), atol=1e-3)


def merged(obj):
    add_array(obj, 2, (0, 0, 1)).use_merge_vertices = True


def capped(obj):
    add_array(obj).end_cap = cap = add_cube((0, 50, 0))
    cap.hide_set(True)


def cut(obj):
    obj.data.transform(placement((0.2, 0, 0)))
    obj.modifiers.new("Mirror", "MIRROR").use_bisect_axis[0] = True


def halved(obj):
    obj.modifiers.new("Mirror", "MIRROR").use_bisect_axis[0] = True


def bent(obj):
    add_array(obj)
    obj.modifiers.new("Bend", "SIMPLE_DEFORM").deform_method = "BEND"


@pytest.mark.parametrize("change", [merged, capped, cut, halved, bent])
def test_copies_that_are_no_longer_whole_are_a_mesh(change):
    for shape in (EVERY_KIND["cylinder"], EVERY_KIND["tube"], ap.box((0, 0, 0), 1)):
        start_again()
        obj, ray = add(shape), ((0.1, -9, 0.1), (0, 1, 0))
        change(obj)
        assert not ap.World.from_scene().shapes and ap.ray_cast(*ray) is None
        depsgraph = bpy.context.evaluated_depsgraph_get()
        is_hit, position, *_ = bpy.context.scene.ray_cast(depsgraph, *ray)
        hit = ap.ray_cast(*ray, meshes=True)
        assert is_hit and hit.object == obj and hit.position == pytest.approx(position, abs=1e-5)
        batch = ap.World.from_scene(meshes=True).cast(*ray)
        assert batch.distance == pytest.approx([hit.distance], abs=1e-5)
