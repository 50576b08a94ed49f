"""Sets in the real window: how they look in each mode, and selecting them and their elements."""

import time

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.set_upkeep import demand
from analytic_primitives.addon.drawing import highlight, viewport
from support import pictures
from support.scenes import add, add_cube, fine_mesh_of
from support.sets import FINITE_KINDS, mixed_shapes, select_only, set_input
from support.window import exact_drawing_off

PLACES = np.array([(-2.5, 0, 0), (0, 0, 0), (2.5, 0, 0)])
BALLS = ap.sphere(PLACES, 1)


def add_balls(window, **inputs):
    bpy.context.preferences.system.viewport_aa = "OFF"
    window.look_at((0, 0, 0), (0, -12, 0))
    obj = ap.add_set(BALLS, color=np.eye(3), name="Balls")
    set_input(obj, **inputs)
    return obj


@pytest.fixture
def too_many_for_blender(monkeypatch):
    """The inputs of a set that Material Preview cannot be given faces for."""
    monkeypatch.setattr(demand, "PREVIEW_LIMIT", 2)
    return {"mesh_limit": 2}


def colors_at(window, points, name=None):
    picture = yield from window.screenshot(name)
    assert not viewport.failure
    return np.array([picture[int(y), int(x)] for x, y in map(window.pixel_of, points)])


@pytest.mark.parametrize(
    ("limit", "gain"), [(0, 0.5), (100, 0.55)], ids=["alone", "over a stand-in"]
)
def test_a_set_looks_like_fine_meshes_and_its_edges_are_smooth(window, limit, gain):
    """A stand-in's own smoothed edge shows a little through ours."""
    shapes = mixed_shapes(len(FINITE_KINDS), side=1.5)
    window.space.shading.show_object_outline = False
    obj = ap.add_set(shapes)
    set_input(obj, mesh_limit=limit)
    bpy.context.preferences.system.viewport_aa = "OFF"
    rough = yield from window.screenshot()
    bpy.context.preferences.system.viewport_aa = "8"
    ours = yield from window.screenshot("set")
    index, normal, _, backface = pictures.trace_view(ap.World(shapes), window.view())
    bpy.data.objects.remove(obj)
    for shape in shapes:
        fine_mesh_of(add(shape), 128)
    theirs = yield from window.screenshot("set as meshes")
    error, on_edge = np.abs(ours - theirs).mean(axis=-1), pictures.edges(index, normal, backface)
    assert error[(index >= 0) & ~on_edge].mean() < 0.005
    assert error[on_edge].mean() < 0.02
    assert error[on_edge].mean() < gain * np.abs(rough - theirs).mean(axis=-1)[on_edge].mean()


@pytest.mark.parametrize("mode", ["SOLID", "X-RAY", "MATERIAL", "RENDERED"])
def test_elements_have_their_colours_in_each_mode(window, mode, too_many_for_blender):
    add_balls(window, **too_many_for_blender if mode == "MATERIAL" else {})
    shading = window.space.shading
    bpy.context.scene.render.engine = "BLENDER_WORKBENCH" if mode == "RENDERED" else "BLENDER_EEVEE"
    shading.type, shading.show_xray = ("SOLID", True) if mode == "X-RAY" else (mode, False)
    colors = yield from colors_at(window, PLACES + np.array([0.3, 0, -0.3]), f"set {mode}")
    assert (2 * colors.diagonal() > colors.sum(axis=1)).all()


@pytest.mark.parametrize("overlays", [True, False])
def test_elements_show_once_eevee_is_running(window, overlays, too_many_for_blender):
    add_balls(window, **too_many_for_blender), add_cube((0, 0, 2.5)), add_cube((0, -3, 0))
    window.space.shading.type, window.space.overlay.show_overlays = "MATERIAL", overlays
    points = np.array([*PLACES, (0, 0, 2.5)]) + np.array([0.2, 0, -0.2])
    deadline = time.monotonic() + 100  # EEVEE compiles its shaders in the background.
    while (colors := (yield from colors_at(window, points)))[3].min() < 0.5:
        assert time.monotonic() < deadline
    # With overlays off, Blender keeps no depth of the cube in front.
    assert (np.ptp(colors[:3], axis=1) > 0.2).tolist() == [True, not overlays, True]


def test_wireframe_shows_outlines_and_object_colour_overrides(window):
    obj = add_balls(window)
    obj.color, shading = (1, 0, 0, 1), window.space.shading
    shading.color_type = shading.wireframe_color_type = "OBJECT"
    assert ((yield from colors_at(window, PLACES)).argmax(axis=1) == 0).all()
    shading.type = "WIREFRAME"
    picture = yield from window.screenshot("set wire")
    with exact_drawing_off():
        wires = yield from window.screenshot()
    is_red = (picture[..., 0] > picture[..., 1] + 0.2) & (picture[..., 0] > wires[..., 0] + 0.02)
    index, normal, _, backface = pictures.trace_view(ap.World(BALLS), window.view())
    rim = pictures.edges(index, 0 * normal, backface)
    assert is_red.sum() > rim.sum() / 3 and not (is_red & ~pictures.grown(rim, 1)).any()


def test_meshes_hide_elements_unless_the_set_is_in_front(window):
    obj = add_balls(window)
    add_cube((0, -3, 0)), add_cube((2.5, 3, 0))
    colors = yield from colors_at(window, PLACES)
    assert (np.ptp(colors, axis=1) > 0.2).tolist() == [True, False, True]
    obj.show_in_front = True
    assert ((yield from colors_at(window, PLACES)).argmax(axis=1) == (0, 1, 2)).all()
    obj.hide_set(True)
    assert (np.ptp((yield from colors_at(window, PLACES)), axis=1) < 0.05).all()


def test_edits_and_a_highlight_reach_the_screen(window):
    elements = ap.PrimitiveSet(add_balls(window))
    yield from window.redraw()
    elements.center = PLACES[::-1]
    assert ((yield from colors_at(window, PLACES)).argmax(axis=1) == (2, 1, 0)).all()
    elements.color = [(1, 0, 0, 1), (1, 0, 0, 0.25), (1, 0, 0, 1)]
    plain = yield from colors_at(window, PLACES)
    assert plain[1, 0] < plain[0, 0] - 0.1 and plain[1, 0] > plain[1, 1] + 0.1
    highlight.show(BALLS[0])
    lit = yield from colors_at(window, PLACES, "set highlight")
    highlight.clear()
    assert lit[0, 1] > plain[0, 1] + 0.05 and (lit[1:] == plain[1:]).all()


def test_a_click_selects_the_set_but_not_through_what_is_in_front(window):
    obj, cube = add_balls(window), add_cube((0, -3, 0))
    lamp = bpy.data.objects.new("Empty", None)
    lamp.location, window.space.overlay.show_overlays = (2.5, -2, 0), True
    bpy.context.scene.collection.objects.link(lamp)
    yield from window.redraw()
    for point, expected in (((-2.5, 0, 0.7), obj), ((0, -3, 0), cube), ((2.5, -2, 0), lamp)):
        yield from window.click(window.pixel_of(point))
        assert list(bpy.context.view_layer.objects.selected) == [expected]
    yield from window.click(window.pixel_of((-2.5, 0, -0.7)), shift=True)
    assert set(bpy.context.view_layer.objects.selected) == {obj, lamp}
    assert bpy.context.view_layer.objects.active == obj


def test_a_box_marks_elements_and_esc_changes_nothing(window):
    obj = add_balls(window)
    select_only(obj)

    def drag_over(low, high, **modifiers):
        yield from window.search("box select elements")
        corners = (window.pixel_of((low, 0, -1)), window.pixel_of((high, 0, 1)))
        yield from window.drag(*corners, **modifiers)
        return ap.PrimitiveSet(obj).selected.tolist()

    yield from window.move_mouse(window.pixel_of((0, 0, 2)))
    assert (yield from drag_over(-4, 1)) == [True, True, False]
    assert (yield from drag_over(-1, 4, ctrl=True)) == [True, False, False]
    assert (yield from drag_over(2, 4, shift=True)) == [True, False, True]
    yield from window.search("box select elements")
    yield from window.press("ESC")
    assert ap.PrimitiveSet(obj).selected.tolist() == [True, False, True]
    assert not window.window.modal_operators


def test_a_mesh_becomes_a_live_set_from_the_search_and_keeps_a_selection(window):
    window.look_at((0, 0, 0), (0, -8, 0))
    cube = add_cube((0, 0, 0), size=2)
    select_only(cube)
    window.space.show_region_ui = True
    yield from window.move_mouse(window.pixel_of((0, 0, 2)))
    yield from window.search("primitives on edges")
    assert window.pick((1, -1, 0.5)) == "Cube" and window.pick((0, 0, 0)) is None
    with window.context():
        x, y = map(int, window.pixel_of((0, 0, 0.5)))
        bpy.ops.analytic.box_select_elements(xmin=0, xmax=2 * x, ymin=y, ymax=2 * y)
    assert sum(item.value for item in cube.data.attributes["analytic_selected"].data) == 4
    assert ap.PrimitiveSet(cube).selected.sum() == 4


def test_the_node_editor_adds_the_groups(window):
    select_only(add_cube((0, 0, 0)))
    with window.context():
        bpy.ops.node.new_geometry_nodes_modifier()
    area, region = window.area, window.region
    yield from window.move_mouse((300, 300))
    area.ui_type = "GeometryNodeTree"
    yield
    yield
    region = next(region for region in area.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=window.window, area=area, region=region):
        bpy.ops.analytic.add_node("INVOKE_DEFAULT", group="Analytic Set")
    yield from window.press("RET")
    assert area.spaces.active.edit_tree.nodes.active.node_tree == ap.node_group("Analytic Set")
