"""Checks of the GLSL that run both with no window and in one, on each backend."""

import bpy
import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon.scene.viewport import View

from . import pictures
from .battery import FAMILIES, FLOAT32, battery, judge, pose
from .cases import case_of, known_rays
from .gpu_casts import cast_on_gpu
from .scenes import add_camera, add_gallery

RAYS_PER_FAMILY = 16
DEPTH_TOLERANCE = 1e-4  # of the depth
NORMAL_TOLERANCE = 1e-3


def assert_battery_passes():
    asked = [q for family in FAMILIES for q in battery(family, FLOAT32, RAYS_PER_FAMILY)]
    asked += [pose(case_of(row), FLOAT32) for row in known_rays()]
    found = cast_on_gpu([question.case for question in asked])
    faults = [(q.case, judge(q, hit).fault) for q, hit in zip(asked, found, strict=True)]
    assert not [fault for fault in faults if fault[1]]
    assert sum(hit is not None for hit in found) > len(found) / 2


def assert_depth_and_normals_agree(**camera_settings):
    objects = add_gallery()
    camera, size = add_camera((1, -12, 2), (0, 0, 0), **camera_settings), (400, 240)
    image = ap.draw_image(camera, *size)
    view = View.of_camera(camera, bpy.context.evaluated_depsgraph_get(), size)
    index, normal, depth, backface = pictures.trace_view(ap.World.from_scene(), view)
    assert np.bincount(index[index >= 0], minlength=len(objects)).min() > 300

    wrong = np.isfinite(image.depth) != (index >= 0)
    both = (index >= 0) & ~wrong
    wrong[both] = np.abs(image.depth[both] / depth[both] - 1) > DEPTH_TOLERANCE
    wrong |= np.abs(image.normal - normal).max(axis=-1) > NORMAL_TOLERANCE
    # Only a pixel whose centre is within a rounding of an edge can come out the other way.
    assert not (wrong & ~pictures.edges(index, normal, backface)).any()
    assert wrong.sum() <= 3
    assert (image.color[both, 3] > 0.45).all()
