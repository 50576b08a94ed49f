"""A distribution may build Blender without USD."""

import sys

import bpy
import pytest

from support.scenes import add


@pytest.mark.parametrize("name", ["export_usd", "import_usd"])
def test_the_operators_say_what_is_missing(tmp_path, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "pxr", None)
    add("box")
    bpy.context.scene.analytic_exchange.usd_shapes = True
    with pytest.raises(RuntimeError, match="This Blender was built without USD"):
        getattr(bpy.ops.analytic, name)(filepath=str(tmp_path / "scene.usda"))
    assert not list(tmp_path.iterdir())
