"""In awkward views, with the stand-ins present, the window shows what CPU rays find."""

import os

import bpy
import gpu
import numpy as np
import pytest

import analytic_primitives as ap
from support import pictures
from support.scenes import (
    EVERY_KIND,
    add,
    add_camera,
    add_cube,
    add_gallery,
    pass_through_group,
    placement,
)
from support.window import exact_drawing_off, keep_picture

# Coarse stand-ins stray far from the surface, so any facet that shows is plain to see.
SEGMENTS = 8
# Two steps of an 8-bit channel, and the error of Blender's display transform.
COLOR_TOLERANCE = 3 / 255
# What Solid mode takes for 1 / 4.
QUARTER = 0.2336
# Keeps clear of the darkest values, of which Blender's 8-bit overlay has few.
AMBIENT = 0.05
BACKGROUND = (0.0, 0.0, 1.0)


def show_normals(window):
    """Three soft lights make the colour of a pixel (normal + 1) / 4, in view space."""
    system, shading = bpy.context.preferences.system, window.space.shading
    system.use_studio_light_edit, system.light_ambient, system.viewport_aa = (
        True,
        (AMBIENT,) * 3,
        "OFF",
    )
    for light, axis in zip(system.solid_lights, [*np.eye(3), (0, 0, 1)], strict=True):
        light.use, light.smooth, light.direction, light.diffuse_color = True, 1, axis, axis
    system.solid_lights[3].use = False
    shading.color_type, shading.single_color = "SINGLE", (1, 1, 1)
    shading.show_specular_highlight = shading.show_object_outline = False
    shading.background_type, shading.background_color = "VIEWPORT", BACKGROUND


def spoil_stand_ins(but=None):
    """Gives every stand-in one wrong normal, so that any pixel that it wins is seen."""
    spoiled = [obj for obj in bpy.data.objects if obj.modifiers and obj != but]
    group, start, end = pass_through_group(*spoiled)
    spoil = group.nodes.new("GeometryNodeSetMeshNormal")
    wrong = group.nodes.new("FunctionNodeInputVector")
    spoil.mode, wrong.vector = "FREE", (0.8, 0.36, 0.48)
    # Unless it is linked, this input is the mesh's own normal, whatever its default value.
    group.links.new(wrong.outputs[0], spoil.inputs["Custom Normal"])
    group.links.new(start.outputs[0], spoil.inputs[0])
    group.links.new(spoil.outputs[0], end.inputs[0])


def assert_shows(window, name, world=None, least_cover=0.02, unspoiled=None):
    spoil_stand_ins(but=unspoiled)
    show_normals(window)
    picture = yield from window.screenshot()
    view = window.view()
    index, normal, _, backface = pictures.trace_view(world or ap.World.from_scene(), view)
    facing = np.where(backface[..., None], -normal, normal) @ view.to_world[:3, :3]
    expected = pictures.to_srgb(
        np.where(index[..., None] >= 0, (facing + 1) * QUARTER + AMBIENT, BACKGROUND)
    )
    judged = ~pictures.grown(pictures.edges(index, normal, backface), 1)
    judged[:8] = judged[-14:] = judged[:, :14] = judged[:, -14:] = False  # The area's own border.
    wrong = judged & (np.abs(picture - expected).max(axis=-1) > COLOR_TOLERANCE)
    keep_picture(name, np.where(wrong[..., None], (1, 0, 0), picture))
    assert (judged & (index >= 0)).mean() > least_cover
    count = int(wrong.sum())
    assert count == 0, f"{count} wrong pixels, first at {np.argwhere(wrong)[0][::-1]}"


def look_through(window, camera):
    view = window.space.region_3d
    view.view_perspective, view.view_camera_zoom = "CAMERA", 29
    camera.data.show_passepartout = False


def test_the_backend_is_the_one_asked_for(window):
    yield
    assert gpu.platform.backend_type_get() == os.environ["ANALYTIC_BACKEND"].upper()


@pytest.mark.parametrize("projection", ["PERSP", "ORTHO"])
def test_every_kind(window, projection):
    add_gallery(segments=SEGMENTS)
    window.look_at((0, 0, 0), (1, -8, 1), projection)
    yield from assert_shows(window, f"every kind {projection}")


def test_the_comparison_sees_bare_stand_ins(window):
    add_gallery(segments=SEGMENTS)
    world = ap.World.from_scene()
    bpy.ops.preferences.addon_disable(module=ap.__name__)
    try:
        with pytest.raises(AssertionError, match="wrong pixels"):
            yield from assert_shows(window, "bare stand-ins", world)
    finally:
        bpy.ops.preferences.addon_enable(module=ap.__name__)


def test_the_comparison_sees_even_a_fine_stand_in(window):
    add("tube")
    window.look_at((0, 0, 0), (0.5, -0.3, 1.8))
    with exact_drawing_off(), pytest.raises(AssertionError, match="wrong pixels"):
        yield from assert_shows(window, "bare tube")


def test_true_depth_against_meshes_and_each_other(window):
    add(ap.sphere((0, 0, 0), 1.5), segments=SEGMENTS)
    add(ap.capsule((-2, -0.5, 0), (2, -1, 0.5), 0.6), segments=SEGMENTS)
    add_cube((0.6, -0.6, 1.0), 1.5)
    world = ap.World([ap.World.from_scene().shapes, ap.box((0.6, -0.6, 1.0), 1.5)])
    yield from assert_shows(window, "depth", world)


def test_scaled_sheared_and_mirrored(window):
    skew = np.array([[-1.2, 0.2, 0.3, 0], [0, 0.7, 0.1, 0], [0, 0, 1.1, 0], [0, 0, 0, 1]])
    for obj in add_gallery(segments=SEGMENTS):
        obj.data.transform(placement() @ type(obj.matrix_world)(skew.tolist()))
        obj.scale = (0.9, -1.1, 0.8)
    window.look_at((0, 0, 0), (1, -8, 1))
    yield from assert_shows(window, "sheared")


@pytest.mark.parametrize("name", ["tube", "funnel"])
@pytest.mark.parametrize("projection", ["PERSP", "ORTHO"])
def test_into_an_open_end(window, name, projection):
    add(name)
    window.look_at((0, 0, 0), (0.5, -0.3, 1.8), projection)
    yield from assert_shows(window, f"open {name} {projection}")


@pytest.mark.parametrize("name", EVERY_KIND)
def test_from_inside(window, name):
    shape = EVERY_KIND[name].transformed(placement(scale=(4, 4, 4)))
    add(shape, **({"segments": SEGMENTS} if shape.caps[0] else {}))
    window.space.lens = 18
    window.look_at((1, 1, -1.5), (0.1, -0.2, -0.1))
    yield from assert_shows(window, f"inside {name}", least_cover=0.3)


def test_cut_by_the_near_plane(window):
    add_gallery(segments=SEGMENTS)
    window.look_at((0, 0, 0), (0, -8, 0))
    window.space.clip_start = 7.8
    yield from assert_shows(window, "near plane")


def test_reaching_behind_the_camera_and_off_screen(window):
    add(ap.capsule((1, -60, -0.5), (0.5, 4, 0), 0.4), segments=SEGMENTS)
    add(ap.cone((-300, 2, 1), (1, 3, 1), 6), segments=SEGMENTS)
    # Clipping so large a face rounds its depth by more than our bias, so near the eye the
    # stand-in wins. Being flat, it is exact too.
    floor = add(ap.box((0, 0, -2), (500, 500, 1)))
    add(ap.sphere((42, 3, 0), 39.5), segments=SEGMENTS)
    window.look_at((0, 0, 0), (0, -5, 0))
    yield from assert_shows(window, "off screen", unspoiled=floor)


@pytest.mark.parametrize(
    ("distance", "settings"),
    [
        (1.6, {"lens": 5}),
        (1250, {"lens": 5000, "clip_start": 100, "clip_end": 2000}),
        (9, {"lens": 30, "shift_x": 0.3, "shift_y": -0.15}),
        (90, {"type": "ORTHO", "ortho_scale": 11, "shift_x": -0.1}),
    ],
    ids=["wide", "long", "shifted", "orthographic"],
)
def test_cameras(window, distance, settings, request):
    add_gallery(segments=SEGMENTS)
    look_through(window, add_camera((0, -distance, 0), (0, 0, 0), **settings))
    yield from assert_shows(window, request.node.name)


@pytest.mark.parametrize("axis", ["TOP", "BOTTOM", "FRONT"])
def test_orthographic_down_an_axis(window, axis):
    for place, shape in enumerate(EVERY_KIND.values()):
        x, other = place % 5 * 1.5 - 3, place // 5 * 2 - 1
        add(shape.transformed(placement((x, other, other))), segments=SEGMENTS)
    with window.context():
        bpy.ops.view3d.view_axis(type=axis)
    assert window.space.region_3d.view_perspective == "ORTHO"
    yield from assert_shows(window, f"down {axis}")


@pytest.mark.parametrize("eye", [(4, -6, 3), (1, -5, 0.9), (0, -0.01, 6)])
def test_flat_faces_do_not_fight_with_the_stand_in(window, eye):
    add(ap.box((0, 0, 0), (3, 2, 1)))
    add(ap.cylinder((0, 0, 0), (0, 0, 0.7), 0.8), segments=SEGMENTS)
    window.look_at((0, 0, 0), eye)
    yield from assert_shows(window, f"flat faces {eye}")


def test_ten_kilometres_from_the_origin(window):
    far = (8000, 6000, 100)
    add_gallery(far, segments=SEGMENTS)
    window.look_at(far, np.add(far, (1, -8, 1)))
    yield from assert_shows(window, "far away")


def test_an_infinite_cylinder_to_the_horizon_and_past_the_camera(window):
    add(ap.infinite_cylinder((0.8, 0, -0.3), (0, 1, 0), 0.5), segments=SEGMENTS)
    add(ap.infinite_cylinder((-2, 500, 1), (0.001, 1, 0), 0.7), segments=SEGMENTS)
    window.space.clip_end = 100_000
    window.look_at((0, 0, 0), (0, -5, 0))
    yield from assert_shows(window, "horizon")


def test_round_at_any_zoom(window):
    add(ap.sphere((0, 0, 0), 1))
    edge = np.array([np.cos(0.1), 0, np.sin(0.1)])
    window.look_at(edge, edge - (0, 0.02, 0), "ORTHO")
    window.space.clip_end = 10
    yield from assert_shows(window, "zoomed")
