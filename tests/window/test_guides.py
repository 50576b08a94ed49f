"""The steps of the guides in docs/guides, in order."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.rigs import add_figure
from support.sets import select_only
from support.tools import active, add_floor, shape_of


def test_hitboxes(window):
    bpy.context.preferences.system.viewport_aa = "OFF"
    select_only(add_figure()[1])
    window.look_at((0, 0, 0.9), (0, -4, 0.9))
    bpy.ops.ed.undo_push(message="Setup")
    yield from window.move_mouse((500, 300))
    yield from window.search("capsule per bone")
    bpy.context.window_manager.operators[-1].taper = False
    with window.context():
        bpy.ops.ed.undo_redo("EXEC_DEFAULT", True)
        root = bpy.context.scene.collection.session_uid
        bpy.ops.object.move_to_collection(collection_uid=root, is_new=True, new_collection_name="H")
    rig, hitboxes = bpy.data.objects["Rig"], bpy.data.collections["H"]
    found = shape_of(hitboxes)
    assert len(found) == 13 and (found.radius == found.radius_top).all()

    def bone_at(x, z):
        hit = ap.ray_cast((x, -5, z), (0, 1, 0), include=hitboxes)
        return hit and hit.object.parent_bone

    select_only(rig)
    yield from window.press("TAB", ctrl=True)
    assert bone_at(0.65, 1.39) == "Forearm.L"
    bpy.ops.pose.select_all(action="DESELECT")
    rig.pose.bones["Arm.L"].select = True
    yield from window.press("R")
    yield from window.type("270")
    assert bone_at(0.65, 1.39) is None and bone_at(0.26, 1.9) == "Forearm.L"

    bpy.data.objects.remove(bpy.data.objects["Foot.L Capsule"])
    bpy.ops.pose.select_all(action="DESELECT")
    rig.pose.bones["Foot.L"].select = True
    yield from window.search("fit primitive box")
    assert bpy.data.objects["Foot.L Box"].parent_bone == "Foot.L" and len(rig.children) == 14


def test_dressing(window):
    bpy.context.preferences.system.viewport_aa = "OFF"
    add_floor()
    at = window.pixel_of
    yield from window.show_interface()
    yield from window.use_tool("analytic.cone")
    yield from window.drag(at((-2, 2, 0)), at((-1.5, 2, 0)))
    yield from window.click(at((-1.5, 2, 1.5)))
    assert (*shape_of(active()).radius, active().location.z) == pytest.approx((0.5, 0.75), abs=0.05)

    yield from window.use_tool("analytic.cylinder")
    for x in (-1, 0.5):
        yield from window.click(at((x, -1, 0)))
        yield from window.type("8cm")
        yield from window.type("1")
    yield from window.use_tool("analytic.capsule")
    tool = window.window.workspace.tools.from_space_view3d_mode("OBJECT")
    tool.operator_properties("analytic.draw").method = "POINTS"
    yield from window.drag(at((-1, -1, 1)), at((0.5, -1, 1)), ctrl=True)
    yield from window.type("4cm")
    rail = shape_of(active())
    assert (rail.center[0, 2], *rail.radius) == pytest.approx((1, 0.04), abs=1e-5)

    yield from window.use_tool("analytic.box")
    yield from window.drag(at((1, 0, 0)), at((1.6, 0.5, 0)), shift=True)
    yield from window.type(".5")
    yield from window.use_tool("analytic.slide")
    yield from window.drag(at(active().location), at((2, -1, 0)))
    assert active().location[:] == pytest.approx((2, -1, 0.25), abs=0.02)
    yield from window.press("D", shift=True)
    yield from window.press("Z")
    yield from window.type("2")
    yield from window.search("drop onto")
    assert active().location.z == pytest.approx(0.75, abs=1e-4)

    boulders = [ap.add_object(ap.sphere((x, -2.5, 3), 0.3)) for x in (0, 1)]
    select_only(boulders[0]), boulders[1].select_set(True)
    yield from window.search("drop onto")
    np.testing.assert_allclose([obj.location.z for obj in boulders], 0.3, atol=1e-4)
    yield from window.whole_screenshot("dressing")
