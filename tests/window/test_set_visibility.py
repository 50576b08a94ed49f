"""A set is seen wherever a mesh is, whether it is under its Mesh Limit or over it."""

import time

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender import main_thread
from analytic_primitives.addon.blender.set_upkeep import demand
from support.scenes import add_camera, add_cube
from support.sets import select_only, set_input
from support.window import exact_drawing_off

PLACES = np.array([(-2.5, 0, 0), (0, 0, 0), (2.5, 0, 0)])
either_size = pytest.mark.parametrize("limit", [100, 0], ids=["small", "large"])


def add_balls(window, limit):
    bpy.context.preferences.system.viewport_aa = "OFF"
    window.look_at((0, 0, 0), (0, -12, 0))
    obj = ap.add_set(ap.sphere(PLACES, 1), color=np.eye(3), name="Balls")
    set_input(obj, mesh_limit=limit)
    return obj


def wait_until(window, is_done, seconds=20):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline
        yield from window.move_mouse((5, 5))  # A render's operator ends at the next event.


def settle(window):
    """The add-on's timers have had their turn."""
    yield from window.redraw()
    end = time.monotonic() + 2 * main_thread.INTERVAL
    yield from wait_until(window, lambda: time.monotonic() > end)


def colors_at(window, points, name=None):
    picture = yield from window.screenshot(name)
    return np.array([picture[int(y), int(x)] for x, y in map(window.pixel_of, points)])


@either_size
@pytest.mark.parametrize("entry", ["image", "animation"])
def test_viewport_renders_from_the_menu_show_it(window, tmp_path, limit, entry):
    add_balls(window, limit)
    add_camera((0, -12, 0), (0, 0, 0), type="ORTHO", ortho_scale=8)
    scene = bpy.context.scene
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.render.filepath, scene.frame_end = str(tmp_path / "frame"), 2
    window.space.region_3d.view_perspective = "CAMERA"
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from settle(window)
    with window.context():
        bpy.ops.render.opengl("INVOKE_DEFAULT", animation=entry == "animation", write_still=True)
    yield from wait_until(window, lambda: not window.window.modal_operators)
    paths = sorted(tmp_path.glob("*.png"))
    assert len(paths) == (2 if entry == "animation" else 1)
    for path in paths:
        pixels = np.reshape(bpy.data.images.load(str(path)).pixels, (64, 64, 4))
        colors = pixels[31, (12, 32, 52), :3]
        assert (2 * colors.diagonal() > colors.sum(axis=1)).all()


@either_size
def test_it_shows_behind_a_translucent_object(window, limit):
    obj, pane = add_balls(window, limit), add_cube((0, -3, 0))
    pane.scale = 12, 0.1, 4
    pane.data.materials.append(bpy.data.materials.new("Glass"))
    pane.data.materials[0].diffuse_color = 1, 1, 1, 0.3
    yield from settle(window)
    colors = yield from colors_at(window, PLACES, f"behind translucent {limit}")
    assert (colors.diagonal() > np.median(colors, axis=1) + 0.15).all()
    obj.hide_set(True)
    assert (np.ptp((yield from colors_at(window, PLACES)), axis=1) < 0.05).all()


def test_the_palette_reaches_neither_a_converted_mesh_nor_the_file(window):
    obj, pane = add_balls(window, 100), add_cube((0, -3, 0))
    pane.data.materials.append(bpy.data.materials.new("Glass"))
    pane.data.materials[0].diffuse_color = 1, 1, 1, 0.3
    yield from settle(window)
    assert len(bpy.data.materials) > 200
    select_only(obj)
    with window.context():
        bpy.ops.object.convert()
    yield from settle(window)
    assert [material.name for material in obj.data.materials] == ["Vertex Colors of Elements"]
    assert len(bpy.data.materials) == 3


def add_glow(obj, source):
    """A material that no studio light could be taken for: pure red, green and blue."""
    material = obj.data.materials[0] = bpy.data.materials.new("Glow")
    tree = material.node_tree
    reader = tree.nodes.new("ShaderNodeAttribute")
    reader.attribute_type, reader.attribute_name = source, "glow"
    tree.links.new(reader.outputs["Color"], tree.nodes["Material Output"].inputs[0])
    ap.PrimitiveSet(obj).attributes["glow"] = np.eye(3)[::-1]
    bpy.context.scene.view_settings.view_transform = "Standard"


@either_size
@pytest.mark.parametrize("source", ["GEOMETRY", "INSTANCER"])
def test_material_preview_has_its_material_and_its_depth(window, limit, source):
    add_glow(add_balls(window, limit), source)
    add_cube((0, -3, 0))
    window.space.shading.type = "MATERIAL"
    deadline = time.monotonic() + 100  # EEVEE compiles its shaders in the background.
    while True:
        colors = yield from colors_at(window, PLACES, f"preview {source} {limit}")
        if np.allclose(colors[[0, 2]], np.eye(3)[[2, 0]], atol=0.05):
            break
        assert time.monotonic() < deadline
    assert np.ptp(colors[1]) < 0.2


def test_past_what_blender_can_carry_the_viewport_says_so(window, monkeypatch):
    monkeypatch.setattr(demand, "PREVIEW_LIMIT", 2)
    add_balls(window, 0)
    window.space.shading.type = "MATERIAL"
    yield from settle(window)
    assert demand.notes[True] == ["Balls: colors without the material, as it has over 2 elements"]
    picture = yield from window.screenshot("over the preview limit")
    assert (picture[:40].min(axis=2) > 0.8).sum() > 100
    assert ((yield from colors_at(window, PLACES)).argmax(axis=1) == (0, 1, 2)).all()


@either_size
def test_something_shows_without_the_add_on(window, limit):
    obj = add_balls(window, limit)
    window.space.overlay.show_overlays = True
    with exact_drawing_off():
        shown = yield from window.screenshot(f"without the add-on {limit}")
        obj.hide_set(True)
        changed = np.abs(shown - (yield from window.screenshot())).max(axis=2) > 0.03
    for x, y in np.array([window.pixel_of(place) for place in PLACES + np.array([0, 0, 0.5])], int):
        assert changed[y - 2 : y + 3, x - 2 : x + 3].any()


def test_instances_keep_their_colours_in_solid_mode(window):
    ap.PrimitiveSet(add_balls(window, 100)).display = "INSTANCES"
    colors = yield from colors_at(window, PLACES)
    assert (2 * colors.diagonal() > colors.sum(axis=1)).all()


def test_a_box_wins_over_its_stand_in_everywhere(window):
    bpy.context.preferences.system.viewport_aa = "OFF"
    ap.add_set(ap.box((0, 0, 0), (3, 2, 1)), color=(1, 0, 0))
    picture = yield from window.screenshot("box over its stand-in")
    is_grey = (np.ptp(picture, axis=2) < 0.05) & (
        np.abs(picture - picture[20, 20]).max(axis=2) > 0.1
    )
    assert (picture[..., 0] > picture[..., 1] + 0.2).sum() > 20_000 and is_grey[
        9:-9, 9:-9
    ].sum() < 20


@either_size
@pytest.mark.parametrize("tool", ["box", "lasso"])
def test_a_box_or_a_lasso_selects_it_by_any_element(window, limit, tool):
    """The element is away from the origin, and is not in a large set's outline."""
    far = ap.sphere(np.random.default_rng(0).uniform(4, 5, (5000, 3)), 0.01)
    obj = ap.add_set([far[0], ap.sphere((-2, 0, 0), 0.5), far[1:] if limit == 0 else far[1:9]])
    set_input(obj, mesh_limit=limit)
    window.look_at((0, 0, 0), (0, -12, 0))
    yield from window.use_tool(f"builtin.select_{tool}")
    yield from settle(window)
    for has_dragged, (x, expected) in enumerate(((-2, True), (2, False), (-2, True))):
        if tool == "box" and x == -2 and has_dragged:
            yield from window.press("B")
        corners = [(x - 0.7, 0, -0.7), (x + 0.7, 0, -0.7), (x + 0.7, 0, 0.7), (x - 0.7, 0, 0.7)]
        yield from window.drag_along(
            [window.pixel_of(c) for c in corners[: 4 if tool == "lasso" else 3]]
        )
        assert obj.select_get() == expected


@either_size
@pytest.mark.parametrize("way", ["shortcut", "tool"])
def test_the_cursor_lands_on_the_exact_surface(window, limit, way):
    add_balls(window, limit)
    yield from window.use_tool("builtin.cursor" if way == "tool" else "builtin.select_box")
    yield from window.move_mouse(window.pixel_of((2.7, -0.9, 0.3)))
    yield from (
        window.press("LEFTMOUSE") if way == "tool" else window.press("RIGHTMOUSE", shift=True)
    )
    assert np.linalg.norm(PLACES[2] - bpy.context.scene.cursor.location[:]) == pytest.approx(
        1, abs=1e-5
    )


@either_size
def test_frame_selected_takes_in_the_sizes(window, limit):
    select_only(obj := ap.add_set(ap.sphere((30, 0, 0), 20)))
    set_input(obj, mesh_limit=limit)
    yield from window.move_mouse((300, 300))
    yield from window.press("NUMPAD_PERIOD")
    view = window.space.region_3d
    assert view.view_location[:] == pytest.approx((30, 0, 0), abs=0.01) and view.view_distance > 40


def test_the_export_dialog_names_a_set_that_has_no_faces(window, monkeypatch):
    from analytic_primitives.addon.ui.exchange import dialogs

    warnings = []
    monkeypatch.setattr(
        dialogs, "draw_warning", lambda _layout, _context, text: warnings.append(text)
    )
    add_balls(window, 0)
    yield from window.redraw()
    with window.context():
        bpy.ops.wm.obj_export("INVOKE_DEFAULT")
    yield from wait_until(window, lambda: warnings, 20)
    assert "Balls" in warnings[0] and "Mesh from Set" in warnings[0]
    browser = bpy.context.window_manager.windows[-1]
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.cancel()
    yield from window.redraw()


def test_a_render_from_the_menu_gets_curves_and_leaves_nothing_behind(window, tmp_path):
    obj, scene = ap.add_set(ap.capsule((-1, 0, 0), (1, 0, 0), 0.9)), bpy.context.scene
    set_input(obj, render_segments=8)
    add_camera((0, -12, 0), (0, 0, 0), type="ORTHO", ortho_scale=4)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.render.filepath, scene.render.film_transparent = str(tmp_path / "render.png"), True
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from window.redraw()
    with window.context():
        bpy.ops.render.render("INVOKE_DEFAULT", write_still=True)
    yield from wait_until(window, lambda: not window.window.modal_operators)
    yield from settle(window)
    area = np.mean(bpy.data.images.load(scene.render.filepath).pixels[:][3::4]) * 16
    assert area == pytest.approx(3.6 + 0.81 * np.pi, rel=0.005)
    assert len(bpy.data.objects) == 2 and not bpy.data.hair_curves
