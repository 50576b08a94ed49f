"""Blender's own keys and menus on primitives, with its real order of undo steps and handlers."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects.inputs import ModifierInputs
from support.samples import SAMPLES
from support.scenes import add
from support.window import exact_drawing_off


def start(window, *objects):
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[-1]
    window.look_at((0, 0, 0), (2, -7, 3))
    window.show_interface()
    window.space.show_region_ui = True
    yield from window.redraw()
    bpy.ops.ed.undo_push(message="Setup")
    yield from window.move_mouse((300, 300))


def radii():
    return sorted(ap.Primitive(obj).radius for obj in bpy.context.scene.objects)


def undo(window, **modifiers):
    yield from window.press("Z", ctrl=True, **modifiers)
    yield from window.redraw()


def test_apply_scale_doubles_the_sizes_and_is_undone_in_one_step(window):
    yield from start(window, add("cylinder"))
    yield from window.press("S")
    yield from window.type("2")
    yield from window.search("apply all transforms")
    yield from window.redraw()
    assert (radii(), bpy.context.object.scale.x) == ([1.0], 1)
    yield from undo(window)
    assert (radii(), bpy.context.object.scale.x) == ([0.5], 2)
    yield from undo(window, shift=True)
    assert (radii(), bpy.context.object.scale.x) == ([1.0], 1)
    assert ap.ray_cast((5, 0, 0), (-1, 0, 0)).distance == 4

    bpy.context.object.scale.x = 1.5
    yield from window.search("apply all transforms")
    yield from window.whole_screenshot("stretch")
    assert radii() == [1.0] and ap.ray_cast((5, 0, 0), (-1, 0, 0)).distance == 3.5


def test_tab_shows_the_mesh_and_an_edit_can_be_undone(window):
    yield from start(window, add("capsule"))
    yield from window.press("TAB")
    yield from window.whole_screenshot("edit mode")
    assert bpy.context.object.data.total_face_sel == 32 * 17
    drawn = yield from window.screenshot()
    with exact_drawing_off():
        assert np.array_equal(drawn, (yield from window.screenshot()))
    yield from window.press("S")
    yield from window.type("2")
    yield from window.press("TAB")
    yield from window.redraw()
    assert radii() == [1.0]
    for _ in range(3):
        yield from undo(window)
    assert (radii(), bpy.context.mode) == ([0.5], "OBJECT")
    assert ap.ray_cast((5, 0, 0), (-1, 0, 0)).distance == 4.5


def test_join_and_separate(window):
    yield from start(window, add(ap.sphere((-2, 0, 0), 0.75)), add("cylinder"))
    yield from window.press("J", ctrl=True)
    yield from window.whole_screenshot("joined")
    assert len(bpy.data.objects) == 1 and not len(ap.World.from_scene())
    hit = ap.ray_cast((-2, 0.001, 5), (0, 0, -1), meshes=True)
    assert hit.distance == pytest.approx(4.25, 1e-3)
    with window.context():
        bpy.ops.mesh.separate("EXEC_DEFAULT", True, type="LOOSE")
    yield from window.redraw()
    assert radii() == [0.5, 0.75]
    assert sorted(ap.World.from_scene().shapes.kind) == ["CYLINDER", "SPHERE"]


def test_a_linked_duplicate_is_resized_and_that_is_undone(window):
    yield from start(window, add("sphere", radius=0.5))
    yield from window.press("D", alt=True)
    yield from window.type("x2")
    copy = bpy.context.object
    ModifierInputs(copy, copy.modifiers[0]).write({"radius": 1.0})
    # As for a typed value, the step comes first. The second leaves the object the same in two.
    for _ in range(2):
        bpy.ops.ed.undo_push(message="Radius")
    yield from window.redraw()
    for expected, modifiers in (([0.5, 1], {}), ([0.5, 0.5], {}), ([0.5, 1], {"shift": True})):
        yield from undo(window, **modifiers)
        assert radii() == expected
        assert sorted(obj.data.vertices[0].co.z for obj in bpy.context.scene.objects) == expected


def test_copies_are_drawn_exactly(window):
    obj = add(ap.sphere((-2, 0, 0), 0.8), segments=8)
    obj.modifiers.new("Array", "ARRAY").count = 3
    window.look_at((0, 0, 0), (0, -7, 0), "ORTHO")
    # Between two of the stand-in's vertices, and outside its facets.
    rim = 0.78 * np.array([np.cos(np.pi / 8), 0, np.sin(np.pi / 8)])
    pixels = yield from window.screenshot("array")
    with exact_drawing_off():
        bare = yield from window.screenshot()
    for center in ap.World.from_scene().shapes.center:
        x, y = map(int, window.pixel_of(center + rim))
        assert np.abs(pixels[y, x] - bare[y, x]).max() > 0.02
        assert window.pick(center + rim) == obj.name
    assert len(ap.World.from_scene()) == 3


def test_shade_flat_shows_the_facets(window):
    yield from start(window, add("sphere", segments=8))
    smooth = yield from window.screenshot()
    yield from window.search("shade flat")
    yield from window.whole_screenshot("flat")
    flat = yield from window.screenshot()
    with exact_drawing_off():
        assert np.array_equal(flat, (yield from window.screenshot()))
    yield from window.search("shade smooth")
    assert np.abs((yield from window.screenshot()) - smooth).mean() < 0.001
    assert np.abs(flat - smooth).mean() > 0.002


def test_a_selected_shape_is_baked_when_playback_stops(window):
    obj = add("sphere")
    obj.driver_add(ap.Primitive(obj).data_path("radius")).driver.expression = "frame / 10"
    yield from start(window, obj)
    yield from window.press("SPACE")
    while bpy.context.scene.frame_current < 5:
        yield
    assert obj.data.vertices[0].co.z == pytest.approx(0.1)
    yield from window.press("SPACE")
    expected = pytest.approx(bpy.context.scene.frame_current / 10)
    for _ in range(200):
        if obj.data.vertices[0].co.z != expected:
            yield
    assert obj.data.vertices[0].co.z == expected


def test_opening_a_file_does_not_mark_it_as_changed(window):
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLES / "format_2.blend"), load_ui=False)
    yield from window.redraw(5)
    assert len(ap.World.from_scene()) == 10 and not bpy.data.is_dirty
