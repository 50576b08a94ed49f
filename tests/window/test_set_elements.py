"""Selecting and editing elements with the mouse and the keys."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.sets import select_only, set_input

PLACES = np.array([(-2.5, 0, 0), (0, 0, 0), (2.5, 0, 0)])


def add_balls(window):
    bpy.context.preferences.system.viewport_aa = "OFF"
    window.look_at((0, 0, 0), (0, -12, 0))
    balls = ap.sphere(PLACES, 1)
    return ap.PrimitiveSet(ap.add_set(balls, (0, 0, 1), "Balls", {"serial": [7, 8, 9]}))


def add_rods_on_edges(window):
    bpy.data.objects.remove(add_balls(window).object)
    mesh = bpy.data.meshes.new("Rods")
    ends = [(x, y, z) for x, y, _ in PLACES for z in (-1, 1)]
    mesh.from_pydata(ends, [(0, 1), (2, 3), (4, 5)], [])
    obj = bpy.data.objects.new("Rods", mesh)
    bpy.context.collection.objects.link(obj)
    select_only(obj)
    with window.context():
        bpy.ops.analytic.set_from_edges(kind="CAPSULE", radius=0.5)
    return bpy.context.object


def test_the_tools_select_by_a_click_a_box_and_a_lasso(window):
    elements = add_balls(window)
    yield from window.use_tool("analytic.box_elements")
    yield from window.click(window.pixel_of(PLACES[1]))
    assert (
        elements.selected.tolist() == [False, True, False] and bpy.context.object == elements.object
    )
    yield from window.click(window.pixel_of(PLACES[2]), shift=True)
    assert elements.selected.tolist() == [False, True, True]
    yield from window.click(window.pixel_of((0, 0, 2)))
    assert not elements.selected.any()
    yield from window.drag(window.pixel_of((-4, 0, -1)), window.pixel_of((1, 0, 1)))
    assert elements.selected.tolist() == [True, True, False]
    yield from window.press("I", ctrl=True)
    assert elements.selected.tolist() == [False, False, True]

    yield from window.use_tool("analytic.lasso_elements")
    horseshoe = [(-3, -1), (-3, 2), (3, 2), (3, -1), (2, -1), (2, 1), (-2, 1), (-2, -1)]
    yield from window.drag_along([window.pixel_of((x, 0, z)) for x, z in horseshoe])
    assert elements.selected.tolist() == [True, False, True]


def test_the_keys_act_on_selected_elements_and_else_on_the_object(window):
    elements = add_balls(window)
    select_only(elements.object)
    elements.selected = [True, False, False]
    yield from window.move_mouse((300, 300))
    yield from window.press("H")
    assert elements.object.visible_get() and window.pick(PLACES[0]) is None
    yield from window.press("H", alt=True)
    assert window.pick(PLACES[0]) == "Balls"
    yield from window.press("DEL")
    assert elements.attributes["serial"].tolist() == [8, 9]
    yield from window.press("DEL")
    assert not bpy.data.objects


def test_edit_mode_shows_its_selection_on_the_elements(window):
    elements = add_balls(window)
    select_only(elements.object)
    window.space.overlay.show_overlays = True
    yield from window.move_mouse((300, 300))
    yield from window.press("TAB")
    yield from window.drag(window.pixel_of((1, 0, -1)), window.pixel_of((4, 0, 1)))
    picture = yield from window.screenshot("elements in Edit Mode")
    reds = [
        picture[int(y), int(x), 0] for x, y in map(window.pixel_of, PLACES + np.array([0, 0, 0.5]))
    ]
    assert reds[2] > max(reds[:2]) + 0.15
    updates = []
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: updates.append(1))
    yield from window.redraw(5)
    assert not updates
    yield from window.press("TAB")
    assert elements.selected.tolist() == [False, False, True]


def test_edit_mode_draws_no_outline(window):
    select_only(add_balls(window).object)
    window.space.overlay.show_overlays = True
    window.space.overlay.show_cursor = window.space.overlay.show_object_origins = False
    yield from window.move_mouse((300, 300))
    counts = []
    for _ in range(3):
        picture = yield from window.screenshot()
        counts.append(np.sum(picture[..., 0] > picture[..., 2] + 0.5))
        yield from window.press("TAB")
    assert counts[0] == counts[2] > 500 and counts[1] == 0


@pytest.mark.parametrize("is_live", [False, True])
def test_what_edit_mode_hides_leaves_no_stand_in(window, is_live):
    select_only(add_rods_on_edges(window) if is_live else add_balls(window).object)

    def shown():
        picture = yield from window.screenshot()
        above = PLACES + np.array([0, 0, 0.05])
        colors = [picture[int(y), int(x)] for x, y in map(window.pixel_of, above)]
        return [bool(np.abs(color - picture[-100, 500]).max() > 0.05) for color in colors]

    yield from window.move_mouse((300, 300))
    yield from window.press("TAB")
    yield from window.drag(window.pixel_of((1, 0, -2)), window.pixel_of((4, 0, 2)))
    for key, modifiers, is_shown in [
        ("H", {}, False),
        ("Z", {"ctrl": True}, True),
        ("H", {}, False),
        ("TAB", {}, False),
        ("TAB", {}, False),
        ("H", {"alt": True}, True),
        ("TAB", {}, True),
    ]:
        yield from window.press(key, **modifiers)
        assert (yield from shown()) == [True, True, is_shown], key


def test_join_and_its_undo_reach_the_screen(window):
    first, rod = add_balls(window).object, ap.add_set(ap.capsule((0, 0, -1), (0, 0, 1), 0.2))
    rod.location.z, rod.rotation_euler.y = 2, np.pi / 2
    select_only(first, rod)
    yield from window.move_mouse((300, 300))
    with window.context():
        bpy.ops.ed.undo_push()
    steps = ("J", {}, "Balls"), ("Z", {}, "Set"), ("Z", {"shift": True}, "Balls")
    for key, modifiers, name in steps:
        yield from window.press(key, ctrl=True, **modifiers)
        assert (window.pick((0.9, 0, 2)), window.pick((0, 0, 2.9))) == (name, None)


def test_convert_of_a_large_set_leaves_no_step_in_which_it_is_harmed(window):
    obj = add_rods_on_edges(window)
    set_input(obj, mesh_limit=1)
    yield from window.show_interface()
    yield from window.move_mouse((300, 300))
    with window.context():
        bpy.ops.ed.undo_push()
    yield from window.search("visual geometry to mesh")
    yield from window.whole_screenshot("Convert refused")
    yield from window.press("ESC")
    yield from window.press("G")
    yield from window.type("y1")
    assert bpy.context.object.location.y == 1
    yield from window.press("Z", ctrl=True)
    obj = bpy.context.object
    assert obj.location.y == 0 and len(obj.data.edges) == 3 and len(obj.modifiers) == 2
    assert window.pick(PLACES[0]) == "Rods"
    for is_redo in (False, True):  # Over the Convert, and back.
        yield from window.press("Z", ctrl=True, shift=is_redo)
        yield from window.redraw()
        obj = bpy.context.object
        assert obj.location.y == 0 and len(obj.data.edges) == 3 and len(obj.modifiers) == 2
    yield from window.press("Z", ctrl=True, shift=True)
    assert bpy.context.object.location.y == 1


def test_convert_of_a_large_set_keeps_what_a_script_made_since_the_last_undo_step(window):
    with window.context():
        bpy.ops.ed.undo_push()
    set_input(obj := add_balls(window).object, mesh_limit=1)
    select_only(obj)
    yield from window.move_mouse((300, 300))
    yield from window.search("visual geometry to mesh")
    yield from window.redraw()
    assert window.pick(PLACES[0]) == "Balls"


def test_undo_comes_back_to_the_faces_of_a_converted_point_cloud(window):
    with window.context():
        bpy.ops.mesh.primitive_circle_add()
        bpy.ops.object.convert(target="POINTCLOUD")
        bpy.ops.analytic.set_from_points()
        bpy.ops.ed.undo_push()
    yield from window.move_mouse((300, 300))
    yield from window.search("visual geometry to mesh")
    faces = len(bpy.context.object.data.polygons)
    yield from window.press("G")
    yield from window.type("y1")
    yield from window.press("Z", ctrl=True)
    assert len(bpy.context.object.data.polygons) == faces > 0
    yield from window.press("Z", ctrl=True)
    yield from window.redraw()
    assert bpy.context.object.type == "POINTCLOUD"


def test_colour_by_attribute_from_the_search_and_its_panel(window):
    elements = add_balls(window)
    select_only(elements.object)
    window.space.show_region_ui = True
    yield from window.show_interface()
    yield from window.move_mouse((300, 300))
    yield from window.search("color by attribute")
    yield from window.move_mouse((300, 350))  # Off the name, which Enter would edit.
    yield from window.press("RET")
    yield from window.whole_screenshot("colour by attribute")
    picture = yield from window.screenshot()
    low, high = (
        picture[int(y), int(x)]
        for x, y in map(window.pixel_of, PLACES[[0, 1]] + np.array([0.3, 0, 0.3]))
    )
    assert low.argmin() == 1 and high.argmin() == 0
