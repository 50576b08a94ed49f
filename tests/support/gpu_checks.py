"""Checks of the GLSL that run both with no window and in one, on each backend."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache import set_partitions
from analytic_primitives.addon.blender.queries.view import View
from analytic_primitives.addon.drawing.sets import renderer

from . import pictures
from .battery import FAMILIES, FLOAT32, battery, judge, pose
from .cases import case_of, known_rays
from .scenes import (
    EVERY_KIND,
    add,
    add_camera,
    add_cube,
    add_gallery,
    instance_collection,
    placement,
)
from .sets import mixed_shapes, rays_at

RAYS_PER_FAMILY = 16
DEPTH_TOLERANCE = 1e-4  # of the depth
NORMAL_TOLERANCE = 1e-3


def cast_on_gpu(case, is_specialized):
    """A Hit or None, from `World.cast`.

    A world of one kind gets a shader specialised for it. For the general shader, the world also
    has two kinds at the origin that the mask leaves out. The BVH is then measured from there.
    """
    if is_specialized:
        return case.cast(device="GPU")
    world = ap.World([case.shape(), EVERY_KIND["sphere"], EVERY_KIND["box"]])
    return world.cast(case.origin, case.direction, mask=[True, False, False], device="GPU")[0]


def assert_battery_passes(is_specialized):
    asked = [q for family in FAMILIES for q in battery(family, FLOAT32, RAYS_PER_FAMILY)]
    asked += [pose(case_of(row), FLOAT32) for row in known_rays()]
    found = [cast_on_gpu(question.case, is_specialized) for question in asked]
    faults = [(q.case, judge(q, hit).fault) for q, hit in zip(asked, found, strict=True)]
    assert not [fault for fault in faults if fault[1]]
    assert sum(hit is not None for hit in found) > len(found) / 2


def assert_depth_and_normals_agree(**camera_settings):
    assert_picture_agrees(len(add_gallery()), 301, 3, **camera_settings)


def assert_sets_agree(is_traversed, **camera_settings):
    """Two placements of a set of several partitions, a set of one kind, and a single shape."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(set_partitions, "PARTITION_SIZE", 16)
        patch.setattr(renderer, "MOST_RASTERIZED", 0)
        patch.setattr(renderer, "LEAST_TRAVERSED", 0 if is_traversed else 99)
        patch.setattr(renderer, "PIXELS_PER_ELEMENT", 10**6)
        calls, traverse = [], renderer.SetRenderer._traverse
        patch.setattr(
            renderer.SetRenderer, "_traverse", lambda *given: calls.append(traverse(*given))
        )
        shapes = ap.concatenate([mixed_shapes(40, side=2), EVERY_KIND["infinite cylinder"]])
        first = instance_collection([ap.add_set(shapes)], (-2.5, 0, 0))
        second = first.copy()
        second.matrix_world = placement((2.5, 0, 0), (0.4, 1, 2), (0.8, -1, 1.2))
        bpy.context.scene.collection.objects.link(second)
        ap.add_set(ap.sphere([(x, -3, 2) for x in range(-2, 3)], 0.3), color=(1, 0, 0, 0.5))
        add(ap.box((0, 0, -1), (9, 1, 0.5)))
        image = assert_picture_agrees(0, 0, 3, **camera_settings)
    assert len(calls) == 7 * is_traversed
    assert (image.color[..., 0] > 4 * image.color[..., 1]).sum() > 500


def assert_picture_agrees(shape_count, least_pixels, most_wrong, **camera_settings):
    camera, size = add_camera((1, -12, 2), (0, 0, 0), **camera_settings), (400, 240)
    image = ap.draw_image(camera, *size)
    view = View.of_camera(camera, bpy.context.evaluated_depsgraph_get(), size)
    index, normal, depth, backface = pictures.trace_view(ap.World.from_scene(), view)
    assert (np.bincount(index[index >= 0], minlength=shape_count) >= least_pixels).all()

    wrong = np.isfinite(image.depth) != (index >= 0)
    both = (index >= 0) & ~wrong
    wrong[both] = np.abs(image.depth[both] / depth[both] - 1) > DEPTH_TOLERANCE
    wrong |= np.abs(image.normal - normal).max(axis=-1) > NORMAL_TOLERANCE
    # Only a pixel whose centre is within a rounding of an edge can come out the other way.
    assert not (wrong & ~pictures.edges(index, normal, backface)).any()
    assert wrong.sum() <= most_wrong
    assert (image.color[both, 3] > 0.45).all()
    return image


def assert_casts_agree():
    shapes = ap.concatenate([mixed_shapes(200), EVERY_KIND["infinite cylinder"]])
    ap.add_set(shapes)
    add_cube((0, 0, -6), size=6)
    world, random = ap.World.from_scene(meshes=True), np.random.default_rng(0)
    origins, directions = rays_at(shapes, 2000)
    starts = random.uniform(30, 42, len(origins))
    options = {"min_distance": starts, "max_distance": starts + 8}
    for filters in ({}, {"mask": random.random(len(world)) < 0.5}):
        gpu, cpu = (
            world.cast(origins, 3 * directions, device=kind, **options, **filters)
            for kind in ("GPU", "CPU")
        )
        assert cpu.backface.any() and (cpu.face >= 0).any() and not cpu.hit.all()
        assert (gpu.index == cpu.index).all() and (gpu.backface == cpu.backface).all()
        np.testing.assert_allclose(gpu.distance, cpu.distance, rtol=DEPTH_TOLERANCE)
        np.testing.assert_allclose(gpu.position, cpu.position, atol=40 * DEPTH_TOLERANCE)
        np.testing.assert_allclose(gpu.normal, cpu.normal, atol=NORMAL_TOLERANCE)
