"""A camera's scan against Cycles' own passes."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.scenes import (
    add,
    add_camera,
    add_cube,
    add_hair,
    add_points,
    emit,
    instance_collection,
    scatter,
)
from support.tools import add_floor

WIDTH, HEIGHT, FRAMES = 160, 100, (1, 2, 3)


def build_scene():
    """Returns the camera. Each object has a pass index of its own."""
    add_floor(60)
    mover = add(ap.capsule((0, 0, 1), (0, 1, 2), 0.7), "Mover", render_segments=256)
    mover.driver_add("location", 0).driver.expression = "frame - 6"
    rounded = add_cube((0, -3, 1), 2, "Rounded")
    rounded.modifiers.new("Round", "SUBSURF").render_levels = 3
    rounded.modifiers.new("Row", "ARRAY").show_render = False
    add_cube((-3, -5, 1), 2, "Guide").hide_render = True
    add_cube((3, -5, 1), 2, "Ghost").visible_camera = False
    add_cube((6, -2, 1), 2, "Blinker").driver_add("hide_render").driver.expression = "frame == 2"
    unrendered = bpy.data.collections.new("Unrendered")
    bpy.context.scene.collection.children.link(unrendered)
    unrendered.hide_render = True
    unrendered.objects.link(proxy := add_cube((-6, -2, 1), 2, "Proxy"))
    bpy.context.scene.collection.objects.unlink(proxy)

    members = [add_cube((0, 0, 0), 1.5, "Member"), add_cube((0, -1, 1), 1, "Helper")]
    members[1].hide_render = True
    instance_collection(members, (3, 1, 1)).driver_add(
        "rotation_euler", 2
    ).driver.expression = "frame"
    (pebble := add_cube((0, -7, 1), 0.8, "Pebble")).hide_render = True
    scatter(add_cube((-2, 4, 3), 2, "Scatter"), pebble, True)
    emitter = add_cube((6, 4, 3), 3, "Emitter")
    emit(emitter, pebble, 9, 1.0)
    emitter.show_instancer_for_render = False
    frame = add_cube((-7, 4, 3), 2, "Frame")
    add(ap.box((0, 0, 0), 1), "Knob").parent, frame.instance_type = frame, "VERTS"
    frame.show_instancer_for_render = False
    ap.add_set(ap.box([(1, 6, 5), (3, 6, 5)], 1.5), name="Crates")
    add_points([(-3, 0, 5), (0, 1, 5)], [0.9, 0.7])
    if bpy.app.version >= (5, 0, 0):  # Before, Cycles has no round poly curves.
        add_hair([[(3, -2, 4), (6, -2, 5)]], 0.6)
    for number, obj in enumerate(bpy.data.objects, 1):
        obj.pass_index = number
    for name in ("Scatter", "Emitter", "Instancer", "Frame"):
        bpy.data.objects[name].pass_index = 0
    return add_camera((0, -17, 9), (0, 0, 2), lens=35, shift_x=0.03, clip_end=32)


def render_passes(folder):
    """For each frame, the depth and the object index of each pixel, bottom row first."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.cycles.filter_width, scene.cycles_curves.shape = 0.01, "THICK"
    layer.use_pass_z = layer.use_pass_object_index = True
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "MULTI_LAYER_IMAGE"
    settings.file_format, settings.color_depth = "OPEN_EXR_MULTILAYER", "32"
    scene.frame_end, scene.render.filepath = FRAMES[-1], f"{folder}/"
    bpy.ops.render.render(animation=True)
    bpy.utils.expose_bundled_modules()
    import OpenImageIO

    for frame in FRAMES:
        file, part, channels = OpenImageIO.ImageInput.open(f"{folder}/{frame:04}.exr"), 0, {}
        while file.seek_subimage(part, 0):
            pixels = file.read_image(part, 0, 0, file.spec().nchannels, "float")[::-1]
            names = [name.split(".")[-2] for name in file.spec().channelnames]
            channels |= dict(zip(names, np.moveaxis(pixels, 2, 0), strict=True))
            part += 1
        file.close()
        yield channels["Depth"], channels.get("IndexOB", channels.get("Object Index"))


@pytest.mark.slow
@pytest.mark.parametrize("lens", ["PERSP", "ORTHO"])
def test_a_scan_matches_the_depth_and_the_object_pass(lens, tmp_path):
    camera, render = build_scene(), bpy.context.scene.render
    camera.data.type, camera.data.ortho_scale = lens, 20
    camera.driver_add("location", 0).driver.expression = "frame / 3"
    render.resolution_x, render.resolution_y, render.pixel_aspect_y = WIDTH, HEIGHT, 1.2
    scans = list(ap.scan(camera, frame_start=FRAMES[0], frame_end=FRAMES[-1]))
    assert [
        (m.show_viewport, getattr(m, "levels", 1)) for m in bpy.data.objects["Rounded"].modifiers
    ] == [(True, 1)] * 2

    seen = set()
    for points, (depth, index) in zip(scans, render_passes(tmp_path), strict=True):
        ours = np.zeros((2, HEIGHT * WIDTH))
        ours[:, points["ray"]] = points["depth"], points["pass_index"]
        our_depth, our_index = ours.reshape(2, HEIGHT, WIDTH)
        depth = np.where(depth < 1e9, depth, 0)
        # Cycles' own picture says where the edges are, so a surplus or a gap of ours cannot hide.
        around = np.lib.stride_tricks.sliding_window_view(
            np.pad([depth, index], ((0, 0), (1, 1), (1, 1)), "edge"), (3, 3), (1, 2)
        )
        spread = np.ptp(around, axis=(3, 4))
        is_inner = (spread[1] == 0) & (spread[0] < 1.5)
        assert is_inner.mean() > 0.7
        np.testing.assert_array_equal(our_index[is_inner], index[is_inner])
        np.testing.assert_allclose(our_depth[is_inner], depth[is_inner], atol=5e-3)
        is_compared = is_inner.ravel()[points["ray"]]
        seen |= set(points["object_names"][points["object_id"][is_compared]])
    expected = "Floor Mover Rounded Blinker Member Pebble Knob Crates Points"
    assert seen - {"Hair"} == set(expected.split())
