import bpy

import analytic_primitives as ap
from support.registered import everything_registered


def test_turning_on_off_and_on_leaves_nothing_behind():
    on = everything_registered()
    ap.unregister()
    off = everything_registered()
    ap.register()
    ap.register()
    assert everything_registered() == on
    assert on and not off
    assert bpy.ops.analytic.add() == {"FINISHED"}


def test_queries_are_right_with_the_add_on_off():
    ap.unregister()
    obj = ap.add_object(ap.sphere((0, 0, 0), 1))
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 4
    obj.location.z = 1
    assert ap.ray_cast((0, 0, 5), (0, 0, -1)).distance == 3
