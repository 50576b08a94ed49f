"""`World.cast(device="GPU")`. These need a GPU or Mesa's software drivers, and never skip."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checkout import ROOT

import analytic_primitives as ap
from analytic_primitives.addon.blender.compat import start_gpu
from analytic_primitives.addon.bvh.workspace import Rays
from analytic_primitives.addon.drawing.ray_cast import cast, packing
from support import gpu_checks
from support.processes import run_blender
from support.scenes import add_camera
from support.sets import mixed_shapes, rays_at

DOWN = (0, 0, -1)


@pytest.fixture(autouse=True)
def gpu_context():
    start_gpu()


@pytest.mark.parametrize("is_specialized", [True, False])
@pytest.mark.slow
def test_awkward_rays(is_specialized):
    gpu_checks.assert_battery_passes(is_specialized)


def test_shapes_meshes_ranges_and_masks_agree_with_the_cpu():
    gpu_checks.assert_casts_agree()


def test_a_small_shape_far_from_the_middle_of_the_scene_keeps_its_digits():
    far = np.array([3e4 + 0.123456, -2e4, 1e4])
    world = ap.World(ap.sphere([(0, 0, 0), (1, 0, 0), far], 0.01))
    origins = far + np.column_stack([np.linspace(-0.008, 0.008, 9), np.zeros(9), np.full(9, 0.05)])
    gpu, cpu = (world.cast(origins, DOWN, device=kind) for kind in ("GPU", "CPU"))
    np.testing.assert_allclose(gpu.distance, cpu.distance, rtol=1e-5)
    np.testing.assert_allclose(gpu.normal, cpu.normal, atol=1e-4)


def test_no_shapes_one_shape_and_no_rays():
    assert not ap.World([]).cast([(0, 0, 5)] * 3, DOWN, device="GPU").hit.any()
    world = ap.World(ap.sphere((0, 0, 0), 1))
    assert len(world.cast(np.empty((0, 3)), DOWN, device="GPU")) == 0
    hits = world.cast((0, 0, 5), DOWN, max_distance=[4, 3.99], device="GPU")
    assert hits.distance.tolist() == [4, np.inf] and hits.index.tolist() == [0, -1]


def test_chunks_report_progress_and_a_bad_ray_is_named(monkeypatch):
    monkeypatch.setattr(cast, "FIRST_RAYS", 512)
    monkeypatch.setattr(cast, "MOST_RAYS", 1024)
    shapes, seen = mixed_shapes(), []
    world, (origins, directions) = ap.World(shapes), rays_at(shapes, 2000)
    hits = world.cast(origins, directions, device="GPU", progress=lambda *at: seen.append(at))
    assert (hits.index == world.cast(origins, directions).index).all()
    assert len(seen) >= 3 and seen[-1] == (2000, 2000)
    directions[1500] = 0
    with pytest.raises(ValueError, match="directions must be finite and not zero, but row 1500"):
        world.cast(origins, directions, device="GPU")


def test_the_scanlines_of_an_image_are_recognised():
    origins, directions = ap.camera_rays(add_camera((0, -9, 0), (0, 0, 0)), 100, 20)
    assert packing.scanline_length(Rays(origins, directions, None, None)) == 100


def test_another_thread_and_a_blender_with_no_context_get_a_clear_error():
    world = ap.World(ap.sphere((0, 0, 0), 1))
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="main thread"):
        pool.submit(world.cast, (0, 0, 5), DOWN, device="GPU").result()
    script = (
        f"import sys; sys.path.append({str(ROOT / 'tools')!r}); import bpy, checkout;"
        "checkout.import_checkout(); import analytic_primitives as ap\n"
        "try: ap.World(ap.sphere((0, 0, 0), 1)).cast((0, 0, 5), (0, 0, -1), device='GPU')\n"
        "except RuntimeError as error: sys.exit(7 * ('needs a GPU context' in str(error)))"
    )
    assert run_blender(script) == 7
