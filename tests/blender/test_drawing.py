"""The GLSL, with no window. These need a GPU or Mesa's software drivers, and never skip."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.drawing import renderer, shaders, sources
from analytic_primitives.addon.scene.versions import start_gpu
from support import gpu_checks
from support.scenes import add, add_camera


def test_awkward_rays():
    start_gpu()
    gpu_checks.assert_battery_passes()


@pytest.mark.parametrize("settings", [{"lens": 40}, {"type": "ORTHO", "ortho_scale": 11}])
def test_depth_and_normals_agree_with_the_cpu(settings):
    gpu_checks.assert_depth_and_normals_agree(**settings)


def test_draw_calls_do_not_grow_with_the_objects(monkeypatch):
    camera, calls, rectangle = add_camera((0, -30, 0), (0, 0, 0)), [], renderer.rectangle
    monkeypatch.setattr(renderer, "rectangle", lambda: calls.append(1) or rectangle())
    counts = []
    for count in (1, 60):
        for place in range(count):
            add(ap.sphere((place % 10 - 5, 0, place // 10 - 3), 0.4), segments=8)
        calls.clear()
        covered = np.isfinite(ap.draw_image(camera, 200, 200).depth).sum()
        counts.append((len(calls), covered))
    assert counts[0][0] == counts[1][0] > 0
    assert counts[1][1] > 40 * counts[0][1] > 0


def test_more_shapes_than_a_line_of_the_texture_holds():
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
    monkeypatch.setattr(shaders, "_compiled", {})
    monkeypatch.setattr(
        sources, "assemble", lambda chunks: assemble(chunks) + "float f() { return nonesuch; }"
    )
    with pytest.raises(shaders.ShaderError, match="nonesuch"):
        shaders.shader(sources.SURFACE)
