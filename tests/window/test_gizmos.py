"""Dragging a primitive's handles."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.scenes import add

# From where a handle stands to the middle of its knob.
KNOB_PIXELS = 25


def with_handles(window, name):
    obj = add(name)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    window.space.show_gizmo, window.space.show_gizmo_navigate = True, False
    window.look_at((0, 0, 0), (0, -5, 0), "ORTHO")
    bpy.ops.ed.undo_push(message="Setup")
    yield from window.screenshot(f"handles {name}")


def knob_path(window, place, movement):
    start, end = (
        np.array(window.pixel_of(place)),
        np.array(window.pixel_of(np.add(place, movement))),
    )
    offset = KNOB_PIXELS * (end - start) / np.linalg.norm(end - start)
    return start + offset, end + offset


def active():
    return ap.Primitive(bpy.context.view_layer.objects.active)


@pytest.mark.parametrize(
    ("name", "place", "movement", "parameter", "expected"),
    [
        ("capsule", (0.5, 0, 0), (0.5, 0, 0), "radius", 1.0),
        ("truncated cone", (0.3, 0, 0.5), (0.4, 0, 0), "radius_top", 0.7),
        ("capsule", (0, 0, 1), (0, 0, 0.25), "length", 1.5),
        ("box", (0, 0, 0.6), (0, 0, 0.3), "size", (0.8, 1.0, 1.8)),
    ],
)
def test_a_drag_changes_one_parameter_and_can_be_undone(
    window, name, place, movement, parameter, expected
):
    yield from with_handles(window, name)
    before = active().values()
    yield from window.drag(*knob_path(window, place, movement))
    assert getattr(active(), parameter) == pytest.approx(expected, abs=0.02)
    yield from window.press("Z", ctrl=True)
    assert active().values() == before


def test_ctrl_snaps(window):
    yield from with_handles(window, "cylinder")
    yield from window.drag(*knob_path(window, (0.5, 0, 0), (0.43, 0, 0)), ctrl=True)
    assert active().radius == pytest.approx(0.9)


def test_escape_puts_the_value_back(window):
    yield from with_handles(window, "cylinder")
    start, end = knob_path(window, (0.5, 0, 0), (0.5, 0, 0))
    yield from window.move_mouse(start + 1)
    yield from window.move_mouse(start)
    yield from window.event("LEFTMOUSE", "PRESS")
    for pixel in ((start + end) / 2, end):
        yield from window.move_mouse(pixel)
    assert active().radius > 0.9
    yield from window.press("ESC")
    yield from window.event("LEFTMOUSE", "RELEASE")
    assert active().radius == 0.5
