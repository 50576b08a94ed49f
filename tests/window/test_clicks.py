"""The installed zip, used with the mouse and keyboard."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support import pictures
from support.registered import everything_registered
from support.scenes import add, add_cube

MENU_ORDER = ("CAPSULE", "CYLINDER", "INFINITE_CYLINDER", "CONE", "BOX", "SPHERE")


def undo_push():
    bpy.ops.ed.undo_push(message="Setup")


def selected_names():
    return {obj.name for obj in bpy.context.view_layer.objects.selected}


def test_it_is_the_installed_extension(window):
    yield
    assert ap.__name__ == "bl_ext.user_default.analytic_primitives"


def test_every_kind_is_added_from_the_menu_drawn_and_picked(window):
    window.look_at((0, 0, 0), (0, -9, 1))
    empty = yield from window.screenshot()
    for place, kind in enumerate(MENU_ORDER):
        bpy.context.scene.cursor.location = (1.4 * place - 3.5, 0, 0)
        yield from window.move_mouse((300, 600))
        yield from window.press("A", shift=True)
        yield from window.type(f"analytic {kind.lower().replace('_', ' ')}")
        added = bpy.context.view_layer.objects.active
        assert ap.Primitive(added).kind == kind
        assert added.location == bpy.context.scene.cursor.location
    picture = yield from window.screenshot("added from the menu")
    index, normal, _, backface = pictures.trace_view(ap.World.from_scene(), window.view())
    inside = (index >= 0) & ~pictures.grown(pictures.edges(index, normal, backface), 2)
    assert (np.abs(picture - empty).max(axis=-1)[inside] > 0.01).mean() > 0.98

    for obj in bpy.data.objects:
        pixel = np.floor(window.pixel_of(obj.location))
        yield from window.move_mouse(pixel)
        yield from window.search("pick primitive")
        yield from window.click(pixel)
        result = bpy.context.window_manager.analytic_hit
        origin, direction, _ = window.view().ray(pixel + 0.5)
        assert selected_names() == {result.object_name} == {obj.name}
        assert result.distance == pytest.approx(ap.ray_cast(origin, direction).distance, rel=1e-6)


def test_a_plain_click_selects(window):
    add("capsule", "Target")
    yield from window.redraw()
    yield from window.click(window.pixel_of((0, 0, 0)))
    assert selected_names() == {"Target"}


def test_undo_redo_and_adjust_last_operation(window):
    undo_push()
    with window.context():
        bpy.ops.analytic.add("INVOKE_DEFAULT", True, kind="SPHERE")
    yield from window.move_mouse((500, 400))
    yield from window.press("Z", ctrl=True)
    assert window.pick((0, 0, 0)) is None
    yield from window.press("Z", ctrl=True, shift=True)
    assert window.pick((0, 0, 0)) == "Sphere"

    with window.context():
        bpy.ops.analytic.add("INVOKE_DEFAULT", True, kind="CAPSULE")
    yield from window.press("F9")
    yield from window.screenshot("adjust last operation")
    yield from window.press("ESC")
    bpy.context.window_manager.operators[-1].radius = 2
    with window.context():
        bpy.ops.ed.undo_redo()
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 2.5
    assert len(bpy.data.objects) == 2


def test_a_mesh_in_front_hides_a_primitive(window):
    add(ap.sphere((0, 0, 0), 2), "Ball")
    cube = add_cube((0, -3, 0))
    window.look_at((0, 0, 0), (0, -9, 0))
    yield from window.redraw()
    assert (window.pick((0, 0, 0)), window.pick((1.5, 0, 0))) == (None, "Ball")
    cube.display_type = "WIRE"
    assert window.pick((0, 0, 0)) == "Ball"
    cube.display_type, window.space.shading.show_xray = "SOLID", True
    assert window.pick((0, 0, 0)) == "Ball"
    cube.location.y, window.space.shading.show_xray = 3, False
    assert window.pick((0, 0, 0)) == "Ball"


def test_the_pick_is_exact_and_works_from_inside(window):
    add(ap.sphere((0, 0, 0), 2), "Ball", segments=8)
    window.look_at((0, 0, 0), (0, -9, 0), "ORTHO")
    yield from window.redraw()
    edge = 2 * np.array([np.cos(0.4), 0, np.sin(0.4)])
    assert (window.pick(edge * 0.9999), window.pick(edge * 1.0001)) == ("Ball", None)
    window.look_at((1, 1, 0.3), (0, 0, 0))
    yield from window.redraw()
    with window.context():
        hit = ap.pick(bpy.context, (400, 300))
    assert hit.backface and hit.distance == pytest.approx(2)


def test_an_orthographic_pick_is_measured_as_a_perspective_one(window):
    add(ap.sphere((0, 0, 0), 1))
    for projection in ("PERSP", "ORTHO"):
        window.look_at((0, 2, 0), (0, -9, 0), projection)
        yield from window.redraw()
        with window.context():
            hit = ap.pick(bpy.context, window.pixel_of((0, 0, 0)))
        assert hit.distance == pytest.approx(8, abs=1e-2)


def test_a_background_scene_is_picked(window):
    other = bpy.data.scenes.new("Background")
    ball, cube = add(ap.sphere((0, 0, 0), 1)), add_cube((0.5, -3, 0))
    for obj in (ball, cube):
        bpy.context.scene.collection.objects.unlink(obj)
        other.collection.objects.link(obj)
    bpy.context.scene.background_set = other
    window.look_at((0, 0, 0), (0, -9, 0))
    yield from window.redraw()
    assert window.pick((-0.5, 0, 0)) == ball.name and window.pick((0.5, 0, 0)) is None


def test_the_pick_operator_extends_cancels_and_passes_unselectable_objects(window):
    add(ap.sphere((-1.5, 0, 0), 1), "Left").select_set(True)
    add(ap.sphere((1.5, 0, 0), 1), "Right")
    add(ap.box((0, -2, 0), (9, 0.1, 9))).hide_select = True
    locked = bpy.data.collections.new("Locked")
    locked.hide_select, screen = True, add(ap.box((0, -3, 0), (9, 0.1, 9)))
    bpy.context.scene.collection.children.link(locked)
    bpy.context.scene.collection.objects.unlink(screen)
    locked.objects.link(screen)
    window.look_at((0, 0, 0), (0, -9, 0))
    yield from window.move_mouse((500, 400))
    yield from window.search("pick primitive")
    yield from window.press("ESC")
    assert selected_names() == {"Left"} and not window.window.modal_operators
    with window.context():
        bpy.ops.analytic.pick(location=window.pixel_of((1.5, 0, 0)), extend=True)
        assert selected_names() == {"Left", "Right"}
        bpy.ops.analytic.pick(location=(20, 20))
        assert not selected_names() and not bpy.context.window_manager.analytic_hit.hit
        with pytest.raises(RuntimeError, match="location must be finite"):
            bpy.ops.analytic.pick(location=(np.nan, 0))


def test_disabling_leaves_nothing_behind(window):
    add(ap.infinite_cylinder((9, 0, 0), (1, 0, 0), 1))
    drawn, registered = (yield from window.screenshot()), everything_registered()
    bpy.ops.preferences.addon_disable(module=ap.__name__)
    bare = yield from window.screenshot()  # Blender updates its keymaps before it next draws.
    left = everything_registered()
    bpy.ops.preferences.addon_enable(module=ap.__name__)
    yield from window.redraw()
    assert not left and everything_registered() == registered
    assert np.abs(bare - drawn).mean() > 0.02
    assert np.abs((yield from window.screenshot()) - drawn).max() < 0.01
