import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.scenes import add, add_cube
from support.sets import select_only
from support.tools import add_empty, add_floor


def stretches(number=0):
    bodies = bpy.context.scene.analytic_measures[number].read().bodies
    return [(*body[:2], round(body.entry, 4), round(body.exit, 4)) for body in bodies]


def test_every_body_is_listed_and_followed(tmp_path):
    ball = add(ap.sphere((0, 0, 0), 1), "Ball", segments=8)
    add_cube((3, 0, 0)), add_floor(location=(4, 0, 0), rotation=(0, np.pi / 2, 0))
    ap.add_set(ap.box([(0, 9, 0), (6, 0, 0)], 2), name="Set")
    bpy.ops.analytic.measure(start=(-2, 0, 0), end=(6.5, 0, 0))
    rest = [("Cube", -1, 4.5, 5.5), ("Set", 1, 7, 8.5)]
    assert stretches() == [("Ball", -1, 1, 3), *rest]
    measure = bpy.context.scene.analytic_measures[0]
    assert measure.read().crossings == pytest.approx([1, 3, 4.5, 5.5, 6, 7], abs=1e-5)

    for frame, y in ((1, 0), (9, 0.6)):
        ball.location.y = y
        ball.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(9)
    assert stretches() == [("Ball", -1, 1.2, 2.8), *rest]
    measure.end.location.x = 0
    assert stretches() == [("Ball", -1, 1.2, 2)]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "measured.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "measured.blend"))
    assert stretches() == [("Ball", -1, 1.2, 2)]
    bpy.data.objects["Ball"].hide_set(True)
    assert stretches() == []


def test_the_total_counts_an_overlap_once():
    add(ap.sphere((0, 0, 0), 1)), add_cube((1, 0, 0), 2), add(ap.sphere((5, 0, 0), 0.5))
    bpy.ops.analytic.measure(start=(-2, 0, 0), end=(9, 0, 0))
    reading = bpy.context.scene.analytic_measures[0].read()
    assert (sum(body.length for body in reading.bodies), reading.total) == pytest.approx((5, 4))


def test_ends_on_surfaces_count_only_what_is_between_them():
    for x in (0.1, 1.1, 2.1):
        add(ap.box((x, 0, 0), 1), f"At {x}")
    bpy.ops.analytic.measure(start=(0.6, 0, 0), end=(1.6, 0, 0))
    assert stretches() == [("At 1.1", -1, 0, 1)]


def test_along_an_axis_and_removal():
    add(ap.sphere((0, 5, 0), 1), "Ball")
    probe = add_empty("Probe", (0, 0, 0), (np.pi / 2, 0, 0))
    probe.scale = (3, 3, 3)
    select_only(probe)
    bpy.ops.analytic.measure_axis(axis="NEG_Z", length=5.5)
    assert stretches() == [("Ball", -1, 4, 5.5)]
    probe.rotation_euler.x = 0
    assert stretches() == []
    bpy.ops.analytic.measure(start=(0, 0, 0), end=(1, 0, 0))
    with pytest.raises(RuntimeError, match="end must not be the same"):
        bpy.ops.analytic.measure(start=(1, 0, 0), end=(1, 0, 0))
    select_only(bpy.data.objects["Measure End"])
    bpy.ops.object.delete()
    with pytest.raises(ValueError, match="has been deleted"):
        stretches(1)
    for _ in range(2):
        bpy.ops.analytic.measure_remove(index=0)
    assert set(bpy.data.objects.keys()) == {"Ball", "Probe"}
