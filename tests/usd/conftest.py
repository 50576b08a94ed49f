"""These tests need a Blender with USD, which a distribution's own build may lack."""

import bpy
import pytest

import analytic_primitives as ap
from support.group_cache import cached_groups  # noqa: F401

bpy.utils.expose_bundled_modules()


@pytest.fixture(autouse=True)
def empty_scene():
    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "scene.usda")
