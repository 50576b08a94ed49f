import bpy
import pytest

import analytic_primitives as ap
from support.group_cache import cached_groups  # noqa: F401


@pytest.fixture(autouse=True)
def empty_scene():
    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)
