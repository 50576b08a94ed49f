"""Each scene tool, driven by the mouse and the keyboard."""

import runpy
from importlib import import_module

import bmesh
import bpy
import numpy as np
import pytest
from window_driver import EXTENSION

import analytic_primitives as ap
from support.rigs import add_figure
from support.scenes import add, add_camera, add_cube
from support.sets import select_only
from support.surfaces import furthest_outside
from support.tools import (
    active,
    add_empty,
    add_floor,
    attribute,
    make_collider,
    shape_of,
    vertices_of,
)

# By the extension's own name, since under another it would be loaded twice.
marker = import_module(f"{EXTENSION}.addon.ui.tools.gestures.marker")


def near(expected, error=1e-4):
    return pytest.approx(tuple(expected), abs=error)


def begin(window, tool=None):
    """The scene as it stands is what Undo comes back to."""
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.ops.ed.undo_push(message="Setup")
    yield from window.show_interface()
    if tool:
        yield from window.use_tool(tool)
    yield from window.move_mouse((500, 500))


def hit_under(window, point, **filters):
    """What a script's ray finds through the centre of the pixel that shows a point."""
    origin, direction, _ = window.view().ray(np.floor(window.pixel_of(point)) + 0.5)
    return ap.ray_cast(origin, direction, meshes=True, **filters)


def undo(window):
    yield from window.press("Z", ctrl=True)


def test_pick_names_what_it_hovers_and_cycles_through_clicks(window):
    ap.add_set(ap.sphere([(-2, 0, 0), (0, 0, 0), (2, 0, 0), (0, 5, 0)], 0.8), name="Beads")
    add_cube((0, 2, 0), 1.2), add(ap.box((0, 8, 0), 1), "Crate")
    window.look_at((0, 0, 0), (0, -9, 0))
    yield from begin(window, "analytic.pick")
    plain = yield from window.screenshot()
    yield from window.move_mouse(window.pixel_of((2, 0, 0.3)))
    expected = hit_under(window, (2, 0, 0.3))
    name, distance, normal = marker._state.rows
    assert name == "Beads [2]" and float(distance.split()[1]) == pytest.approx(
        expected.distance, 1e-4
    )
    assert [float(part) for part in normal[8:].split(",")] == near(expected.normal, 1e-3)
    changed = np.abs((yield from window.screenshot()) - plain).max(axis=-1) > 0.02
    yield from window.whole_screenshot("pick")
    for center in (-2, 0, 2):
        x, y = map(int, window.pixel_of((center, 0, -0.8)))
        assert changed[y - 4 : y + 4, x].any() == (center == 2)

    result, met = bpy.context.window_manager.analytic_hit, []
    for _ in range(5):
        yield from window.click(window.pixel_of((0, 0, 0)))
        assert active().name == result.object_name and active().select_get()
        met.append((result.object_name, result.element, round(result.distance, 2)))
    first = ("Beads", 1, 8.2)
    assert met == [first, ("Cube", -1, 10.4), ("Beads", 3, 13.2), ("Crate", -1, 16.5), first]
    yield from undo(window)
    assert active().name == "Crate"
    yield from window.move_mouse(window.pixel_of((2, 0, 0)))
    yield from window.move_mouse((20, window.region.height + 15))
    assert marker._state.handle is None and not window.window.modal_operators


def test_draw_stands_a_cylinder_on_a_ball(window):
    add(ap.sphere((0, 0, -1), 1.5), "Ball", segments=8)
    yield from begin(window, "analytic.cylinder")
    foot, start = hit_under(window, (0.3, 0, 0.45)), np.floor(window.pixel_of((0.3, 0, 0.45)))
    rim = foot.position + 0.6 * np.cross(foot.normal, (0, 1, 0)) / np.hypot(*foot.normal[::2])
    for last_key in ("ESC", "LEFTMOUSE"):
        assert len(bpy.data.objects) == 1
        yield from window.drag(start, window.pixel_of(rim))
        yield from window.move_mouse(window.pixel_of(rim + 1.2 * foot.normal))
        yield from window.whole_screenshot("draw")
        yield from window.press(last_key)
    found = shape_of(active())
    assert (*found.radius, *found.length) == near((0.6, 1.2), 0.03)
    assert found.center[0] == near(foot.position + found.length / 2 * foot.normal)
    assert found.axes[0, :, 2] == near(foot.normal)

    bpy.context.window_manager.operators[-1].height = 2
    with window.context():
        bpy.ops.ed.undo_redo("EXEC_DEFAULT", True)
    assert shape_of(active()).center[0] == near(foot.position + foot.normal)
    yield from window.whole_screenshot("drawn")
    yield from undo(window)
    assert bpy.data.objects.keys() == ["Ball"]


def test_draw_takes_typed_numbers_and_snaps(window):
    yield from begin(window, "analytic.box")
    yield from window.click(window.pixel_of((0.02, 0.01, 0)), ctrl=True)
    yield from window.move_mouse(window.pixel_of((1, -1, 0)))
    yield from window.type("1.5", end="TAB")
    yield from window.type("25cm")
    yield from window.type("3/4")
    found = shape_of(active())
    assert (*found.size[0], *found.center[0]) == near((1.5, 0.25, 0.75, 0.75, -0.125, 0.375))

    yield from window.search("draw sph")
    yield from window.drag(window.pixel_of((1, -2, 0)), window.pixel_of((1.73, -2, 0)), ctrl=True)
    assert (ap.Primitive(active()).radius, active().location.z) == near((0.7, 0.7))


def test_draw_takes_expressions_and_waits_out_half_typed_text(window):
    yield from begin(window, "analytic.cylinder")
    yield from window.click(window.pixel_of((0, 0, 0)))
    yield from window.move_mouse(window.pixel_of((1, -1, 0)))
    yield from window.type("1m 20cm")
    yield from window.move_mouse(window.pixel_of((1, -1, 1)))
    yield from window.press("TWO", unicode="2")
    yield from window.press("EIGHT", unicode="*", shift=True)
    yield from window.press("RET")
    assert not bpy.data.objects
    yield from window.whole_screenshot("half typed")
    yield from window.press("NUMPAD_3", unicode="3")
    yield from window.press("RET")
    found = shape_of(active())
    assert (*found.radius, *found.length) == near((1.2, 6))


def test_draw_joins_a_tip_to_an_end_center(window):
    add(ap.cone((-2, 0, -1), (-2, 0, 1), 1)), add(ap.cylinder((1, 1, -1), (1, 1, 0), 0.8))
    yield from begin(window, "analytic.capsule")
    tool = bpy.context.window_manager.windows[0].workspace.tools.from_space_view3d_mode("OBJECT")
    tool.operator_properties("analytic.draw").method = "POINTS"
    yield from window.click(window.pixel_of((-2, 0, 0.8)), ctrl=True)
    yield from window.move_mouse(window.pixel_of((1.1, 1, 0)), ctrl=True)
    yield from window.press("LEFTMOUSE", ctrl=True)
    yield from window.type(".1")
    found = shape_of(active())
    assert (*found.center[0], *found.length, *found.radius) == near((-0.5, 0.5, 0.5, 11**0.5, 0.1))


def test_fit_from_the_menus_is_one_undo_step_in_each_mode(window):
    rig, body = add_figure()
    select_only(body)
    window.look_at((0, 0, 0.9), (1.5, -4, 1.6))
    yield from begin(window)
    yield from window.search("per bone")
    hitboxes = {obj.parent_bone: obj for obj in rig.children if obj != body}
    assert len(hitboxes) == 13 and ap.Primitive(hitboxes["Arm.L"]).radius == pytest.approx(
        0.065, 0.02
    )
    assert furthest_outside(shape_of(hitboxes["Hips"]), vertices_of(body)[:144]) <= 0
    yield from window.whole_screenshot("fit")
    yield from undo(window)
    assert len(bpy.data.objects) == 2

    yield from window.press("TAB")
    yield from window.press("A")
    yield from window.search("each loose")
    assert len(bpy.data.objects) == 15
    bpy.context.window_manager.operators[-1].each = "OBJECT"
    with window.context():
        bpy.ops.ed.undo_redo("EXEC_DEFAULT", True)
    assert len(bpy.data.objects) == 3
    yield from undo(window)
    assert len(bpy.data.objects) == 2 and len(bmesh.from_edit_mesh(active().data).verts) == 13 * 144


def test_slide_drop_and_cursor(window):
    add_floor(location=(0, 0, -1)), add(ap.sphere((0, 0, -1), 1.5), "Ball", segments=8)
    cage, cube = make_collider(add(ap.sphere((0, 0, 0), 1.6))), add_cube((-2, -1, 1), 0.5)
    select_only(cube)
    yield from begin(window, "analytic.slide")
    target = hit_under(window, (0.5, -0.5, 0.3), exclude=cage)
    yield from window.search("analytic slide")
    yield from window.move_mouse(window.pixel_of((0.5, -0.5, 0.3)))
    yield from window.press("WHEELUPMOUSE")
    assert cube.location[:] == near(target.position + 0.25 * target.normal)
    yield from window.whole_screenshot("slide")
    yield from window.press("ESC")
    assert (*cube.location, *cube.rotation_euler) == (-2, -1, 1, 0, 0, 0)

    yield from window.drag(window.pixel_of(cube.location), window.pixel_of((0.5, -0.5, 0.3)))
    assert cube.location[:] == near(target.position + 0.25 * target.normal)
    assert cube.matrix_world.col[2][:3] == near(target.normal)
    yield from undo(window)
    assert active().location[:] == (-2, -1, 1)
    yield from window.search("drop onto")
    assert active().location[:] == near((-2, -1, -0.75))

    yield from window.use_tool("analytic.cursor")
    cursor = bpy.context.scene.cursor
    yield from window.click(window.pixel_of((0.5, -0.5, 0.3)))
    assert (*cursor.location, *cursor.matrix.col[2][:3]) == near((*target.position, *target.normal))
    yield from window.click(window.pixel_of((0, 0, 0.45)), ctrl=True)
    assert cursor.location[:] == near((0, 0, 0.5))


def test_measure_draws_thicknesses_that_follow_a_move(window):
    ball = add(ap.sphere((-1, 0, 0), 1), "Ball")
    add_cube((1.5, 0, 0), 1.2)
    window.look_at((0, 0, 0), (0, -9, 0), "ORTHO")
    window.space.show_region_ui = True
    yield from begin(window, "analytic.measure")
    yield from window.click(window.pixel_of((-0.7, 0, 0.6)))
    measures = bpy.context.scene.analytic_measures
    assert [body.length for body in measures[0].read().bodies] == near([2])
    yield from undo(window)
    measures, ball = bpy.context.scene.analytic_measures, bpy.data.objects["Ball"]
    yield from window.drag(window.pixel_of((-3, 0, 0)), window.pixel_of((2.6, 0, 0)))
    assert [body.length for body in measures[0].read().bodies] == near((2, 1.2))
    assert len(measures) == 1

    def length_shown(picture):
        x, y = map(int, window.pixel_of(measures[0].start.location))
        strip = picture[y - 1 : y + 2, x : int(window.pixel_of((0.5, 0, 0))[0])]
        is_yellow = (strip[..., 0] > 0.8) & (strip[..., 1] > 0.8) & (strip[..., 2] < 0.4)
        return is_yellow.any(axis=0).sum() * window.view().pixel_width(np.zeros(3))

    assert length_shown((yield from window.screenshot())) == pytest.approx(2, abs=0.1)
    yield from window.whole_screenshot("measure")
    ball.location.z = 0.8
    assert length_shown((yield from window.screenshot())) == pytest.approx(1.2, abs=0.1)


def forget_last_scan():
    remembered = bpy.context.window_manager.operator_properties_last("analytic.scan")
    for name in ("preset", "steps", "max_distance"):
        remembered.property_unset(name)


def test_scan_takes_a_model_from_its_dialog_and_remembers_it_for_lidars(window):
    add_floor(1000)
    camera = add_camera((0, -5, 5), (0, 0, 0))
    select_only(add_empty("Lidar", (0, 0, 1)))
    bpy.context.scene.render.resolution_percentage = 1
    yield from begin(window)
    counts = []
    for options in ({"preset": "VLP_16"}, {}, {"sensor": camera.name}):
        with window.context():
            bpy.ops.analytic.scan("INVOKE_DEFAULT", True, **options)
        yield from window.whole_screenshot(f"scan dialog {len(counts)}")
        yield from window.press("RET")
        while window.window.modal_operators:
            yield
        counts.append(len(active().data.vertices))
    assert counts == [8 * 1800, 8 * 1800, 19 * 10]
    forget_last_scan()


@pytest.mark.parametrize(("model", "count"), [("VLP_16", 8 * 1800), ("CUSTOM", 2 * 2048)])
def test_a_preset_saved_from_scans_dialog_gives_the_same_scan(window, model, count):
    add_floor(1000)
    select_only(add_empty("Lidar", (0, 0, 1)))
    forget_last_scan()
    yield from begin(window)
    with window.context():
        bpy.ops.analytic.scan("INVOKE_DEFAULT", True, preset="CUSTOM", channels=4)
    yield from window.redraw()
    with window.context():
        bpy.context.active_operator.preset = model
        bpy.ops.wm.operator_preset_add(name=model, operator="ANALYTIC_OT_scan")
        bpy.context.active_operator.preset = "OS1_64"
        folder = bpy.utils.user_resource("SCRIPTS", path="presets/operator/analytic.scan")
        runpy.run_path(f"{folder}/{model}.py")
    yield from window.whole_screenshot(f"scan preset {model}")
    yield from window.press("RET")
    while window.window.modal_operators:
        yield
    assert len(active().data.vertices) == count
    forget_last_scan()


def test_scan_runs_from_its_dialog_and_cancels(window):
    add_floor(100)
    select_only(add_empty("Lidar", (0, 0, 1)))
    yield from begin(window)
    with window.context():
        bpy.ops.analytic.scan("INVOKE_DEFAULT", True, channels=2, steps=90, frame_end=100_000)
    yield from window.whole_screenshot("scan dialog")
    yield from window.press("RET")
    assert bpy.context.scene.frame_current > 1
    yield from window.whole_screenshot("scanning")
    yield from window.press("ESC")
    assert (bpy.context.scene.frame_current, len(bpy.data.objects)) == (1, 2)

    with window.context():
        bpy.ops.analytic.scan("INVOKE_DEFAULT", True, channels=2, steps=90, frame_end=3)
    yield from window.press("RET")
    while window.window.modal_operators:
        yield
    assert attribute(active(), "distance") == near([1 / np.sin(np.pi / 8)] * 270)
    yield from undo(window)
    assert len(bpy.data.objects) == 2
