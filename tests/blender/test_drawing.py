"""The GLSL, with no window. These need a GPU or Mesa's software drivers, and never skip."""

import bpy
import gpu
import numpy as np
import pytest
from checkout import ROOT

import analytic_primitives as ap
from analytic_primitives.addon.blender.compat import start_gpu
from analytic_primitives.addon.blender.queries.view import View
from analytic_primitives.addon.drawing import viewport
from analytic_primitives.addon.drawing.gpu import device, resources, shaders, sources
from analytic_primitives.addon.drawing.objects import programs
from support import gpu_checks
from support.processes import run_blender
from support.scenes import add, add_camera, add_gallery


@pytest.mark.parametrize("settings", [{"lens": 40}, {"type": "ORTHO", "ortho_scale": 11}])
def test_depth_and_normals_agree_with_the_cpu(settings):
    gpu_checks.assert_depth_and_normals_agree(**settings)


@pytest.mark.parametrize("is_traversed", [False, True])
@pytest.mark.parametrize("settings", [{"lens": 40}, {"type": "ORTHO", "ortho_scale": 11}])
def test_sets_agree_with_the_cpu(settings, is_traversed):
    gpu_checks.assert_sets_agree(is_traversed, **settings)


def test_draw_calls_do_not_grow_with_the_objects(monkeypatch):
    camera, calls, quads = add_camera((0, -30, 0), (0, 0, 0)), [], device.quads
    monkeypatch.setattr(device, "quads", lambda n: calls.append(1) or quads(n))
    counts = []
    for count in (1, 60):
        for place in range(count):
            add(ap.sphere((place % 10 - 5, 0, place // 10 - 3), 0.4), segments=8)
        calls.clear()
        covered = np.isfinite(ap.draw_image(camera, 200, 200).depth).sum()
        counts.append((len(calls), covered))
    assert counts[0][0] == counts[1][0] > 0
    assert counts[1][1] > 40 * counts[0][1] > 0


def test_more_shapes_than_a_scanline_of_the_texture_holds():
    grid = np.stack(np.meshgrid(np.arange(50), [0], np.arange(50)), axis=-1).reshape(-1, 3) - 24.5
    holder = bpy.data.objects.new("Points", bpy.data.meshes.new("Points"))
    holder.data.from_pydata(grid.tolist(), [], [])
    holder.instance_type = "VERTS"
    bpy.context.collection.objects.link(holder)
    add(ap.sphere((0, 0, 0), 0.3)).parent = holder
    camera = add_camera((0, -50, 0), (0, 0, 0), type="ORTHO", ortho_scale=50)
    assert np.isfinite(ap.draw_image(camera, 50, 50).depth).all()


def test_an_empty_scene_gives_an_empty_image():
    image = ap.draw_image(add_camera((0, -5, 0), (0, 0, 0)), 8, 4)
    assert image.color.shape == (4, 8, 4)
    assert not image.color.any() and np.isinf(image.depth).all()


def test_bad_arguments():
    camera = add_camera((0, -5, 0), (0, 0, 0))
    with pytest.raises(ValueError, match="camera must be a camera"):
        ap.draw_image(add("box"), 8, 8)
    with pytest.raises(ValueError, match="height must be"):
        ap.draw_image(camera, 8, 10**6)


def test_a_compile_error_carries_the_compilers_message(monkeypatch):
    start_gpu()
    assemble = sources.assemble
    monkeypatch.setattr(resources, "shaders", {})
    monkeypatch.setattr(
        sources, "assemble", lambda *parts: assemble(*parts) + "float f() { return nonesuch; }"
    )
    with pytest.raises(shaders.ShaderError, match="nonesuch"):
        shaders.compiled(programs.NORMAL_DEPTH)


@pytest.mark.parametrize("light", ["STUDIO", "MATCAP", "FLAT"])
@pytest.mark.slow
def test_the_viewports_code_runs_on_this_version(light):
    """The window tests run on one version of Blender. This draws a viewport's picture on each."""
    start_gpu()
    for place, obj in enumerate(add_gallery(segments=8)):
        obj.select_set(place % 2 == 0)
        obj.display_type, obj.show_in_front = ("WIRE" if place == 1 else "SOLID"), place == 2
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    area.spaces[0].shading.light = light
    region = next(region for region in area.regions if region.type == "WINDOW")
    colors = [device.upload(np.zeros((region.height, region.width, 4))) for _ in range(2)]
    depth = gpu.types.GPUTexture((region.width, region.height), format="DEPTH_COMPONENT32F")
    render, overlay = (gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=c) for c in colors)
    with bpy.context.temp_override(window=window, area=area, region=region), overlay.bind():
        overlay.clear(depth=1.0)
        area.spaces[0].region_3d.update()
        bpy.context.evaluated_depsgraph_get()
        viewport.draw(bpy.context, render)
        view = View.of_region(region, area.spaces[0].region_3d)
        x, y, _, w = np.array(area.spaces[0].region_3d.perspective_matrix) @ (3.4, 0, 1, 1)
        pixel = (np.array([x, y]) / w + 1) / 2 * view.size
        assert ap.pick(bpy.context, pixel).object.name == "sphere"
    assert not viewport.failure
    under, over = (device.download(color)[..., 3] for color in colors)
    assert under[int(pixel[1]), int(pixel[0])] == 1 and over[int(pixel[1]), int(pixel[0])] == 0
    assert (over == 1).sum() > 1000


def test_a_reset_frees_all_but_the_shaders():
    add("sphere")
    camera = add_camera((0, -5, 0), (0, 0, 0))
    before, quad = ap.draw_image(camera, 8, 8), device.quads(1)
    compiled = dict(resources.shaders)
    viewport.reset()
    assert device.quads(1) is not quad
    assert np.array_equal(ap.draw_image(camera, 8, 8).depth, before.depth)
    assert resources.shaders == compiled != {}


@pytest.mark.slow
def test_a_script_that_drew_can_exit():
    script = (
        f"import sys; sys.path.append({str(ROOT / 'tools')!r}); import bpy, checkout;"
        "checkout.import_checkout(); import analytic_primitives as ap; ap.register();"
        "bpy.ops.analytic.add(); ap.draw_image(bpy.data.objects['Camera'], 8, 8);"
        "world = ap.World.from_scene(); world.cast((0, 0, 5), (0, 0, -1), device='GPU');"
        "sys.exit(7)"
    )
    assert run_blender(script) == 7
