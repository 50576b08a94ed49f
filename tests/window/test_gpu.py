"""The GLSL on the window's backend."""

import bpy
import pytest

from analytic_primitives.addon.drawing import viewport
from analytic_primitives.addon.drawing.gpu import resources, sources
from analytic_primitives.addon.ui import panels
from support import gpu_checks
from support.scenes import add


@pytest.mark.parametrize("is_specialized", [True, False])
def test_awkward_rays(window, is_specialized):
    yield
    gpu_checks.assert_battery_passes(is_specialized)


def test_depth_and_normals_agree_with_the_cpu(window):
    yield
    gpu_checks.assert_depth_and_normals_agree(lens=40)


@pytest.mark.parametrize("is_traversed", [False, True])
def test_sets_agree_with_the_cpu(window, is_traversed):
    yield
    gpu_checks.assert_sets_agree(is_traversed, lens=40)


def test_casts_agree_with_the_cpu(window):
    yield
    gpu_checks.assert_casts_agree()


def test_a_shader_that_fails_leaves_the_stand_ins_and_a_message(window):
    obj, warnings, assemble = add("sphere"), [], sources.assemble
    bpy.context.view_layer.objects.active = obj
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(viewport, "failure", "")
        patch.setattr(resources, "shaders", {})
        patch.setattr(
            sources, "assemble", lambda *parts: assemble(*parts) + "float f() { return nonesuch; }"
        )
        patch.setattr(panels, "draw_warning", lambda _layout, _context, text: warnings.append(text))
        yield from window.redraw()
        window.space.show_region_ui = True
        picture = yield from window.screenshot("failed shader")
    x, y = map(int, window.pixel_of((0, 0, 0)))
    assert picture[y, x].mean() > picture[30, 30].mean() + 0.2
    assert "nonesuch" in warnings[-1]
