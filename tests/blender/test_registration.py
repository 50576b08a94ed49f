from pathlib import Path

import bpy
import pytest

import analytic_primitives as ap
from support.processes import run_blender
from support.registered import everything_registered

USE_THE_ADD_ON = f"""
import ctypes, sys, bpy
sys.path.insert(0, {str(Path(__file__).parents[2] / "tools")!r})
from checkout import import_checkout
import_checkout()
import analytic_primitives as ap
ap.register()
ap.add_object(ap.sphere((0, 0, 0), 1))
ap.ray_cast((0, 0, 5), (0, 0, -1))
bpy.ops.analytic.measure(start=(0, 0, 5), end=(0, 0, -5))
"""
LEAK_GLOBALS = "ctypes.pythonapi.Py_IncRef(ctypes.py_object(globals()))"


def test_turning_on_off_and_on_leaves_nothing_behind():
    on = everything_registered()
    ap.unregister()
    off = everything_registered()
    ap.register()
    ap.register()
    assert everything_registered() == on
    assert on and not off
    assert bpy.ops.analytic.add() == {"FINISHED"}


def test_turning_off_works_after_a_script_has_cleared_the_handlers():
    for name in dir(bpy.app.handlers):
        if isinstance(listed := getattr(bpy.app.handlers, name), list):
            listed[:] = [h for h in listed if not h.__module__.startswith(ap.__name__)]
    ap.unregister()
    assert not everything_registered()


def test_queries_are_right_with_the_add_on_off():
    ap.unregister()
    obj = ap.add_object(ap.sphere((0, 0, 0), 1))
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 4
    obj.location.z = 1
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 3


def test_a_failure_while_enabling_leaves_nothing_behind(monkeypatch):
    def refuse(*_arguments, **_options):
        raise RuntimeError("no room in the toolbar")

    ap.unregister()
    monkeypatch.setattr(bpy.utils, "register_tool", refuse)
    with pytest.raises(RuntimeError, match="no room"):
        ap.register()
    assert not everything_registered()


@pytest.mark.slow
def test_a_script_that_never_registers_exits():
    script = USE_THE_ADD_ON.replace("ap.register()\n", "").split("bpy.ops")[0]
    assert run_blender(script, help_to_exit=False) == 0


@pytest.mark.slow
def test_blender_exits_with_the_add_on_still_on():
    assert run_blender(USE_THE_ADD_ON, help_to_exit=False) == 0


@pytest.mark.slow
def test_the_harness_lets_blender_exit_though_globals_that_name_it_have_leaked():
    assert run_blender(USE_THE_ADD_ON + LEAK_GLOBALS) == 0
