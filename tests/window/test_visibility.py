"""What each viewport draws is what it picks.

The subject is an infinite cylinder, looked at far from its stand-in, so only our shader draws it.
"""

import bpy
import pytest

import analytic_primitives as ap
from support.scenes import add, add_cube, instance_collection
from support.window import Window


def add_subject(window):
    bpy.context.preferences.system.viewport_aa = "OFF"
    subject = add(ap.infinite_cylinder((30, 30, 0), (1, 1, 0), 0.5), "Subject")
    collection = bpy.data.collections.new("Group")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(subject)
    collection.objects.link(subject)
    subject.color, window.space.shading.color_type = (1, 0, 0, 1), "OBJECT"
    return subject


def assert_shown(window, expected, region=None):
    picture = yield from window.screenshot(region=region)
    x, y = map(int, window.pixel_of((0, 0, 0), region))
    assert (picture[y, x, 0] > picture[y, x, 1] + 0.1) == expected
    assert (window.pick((0, 0, 0), region) == "Subject") == expected


def toggle_local_view(window, _subject, _state):
    if "Cube" not in bpy.data.objects:
        add_cube((0, 0, 9)).select_set(True)
    with window.context():
        bpy.ops.view3d.localview(frame_selected=False)


def toggle_local_collection(window, _subject, _state):
    window.space.use_local_collections = True
    with window.context():
        bpy.ops.object.hide_collection(collection_index=1, toggle=True)


def group():
    return bpy.context.view_layer.layer_collection.children["Group"]


WAYS = {
    "eye": lambda _, subject, state: subject.hide_set(state),
    "monitor": lambda _, subject, state: setattr(subject, "hide_viewport", state),
    "collection": lambda _, __, state: setattr(group(), "hide_viewport", state),
    "exclusion": lambda _, __, state: setattr(group(), "exclude", state),
    "object type": lambda window, _, state: setattr(
        window.space, "show_object_viewport_mesh", not state
    ),
    "local view": toggle_local_view,
    "local collections": toggle_local_collection,
}


@pytest.mark.parametrize("way", WAYS)
def test_hiding(window, way):
    subject = add_subject(window)
    yield from assert_shown(window, True)
    for is_hidden in (True, False):
        WAYS[way](window, subject, is_hidden)
        yield from assert_shown(window, not is_hidden)


def test_an_instance_follows_its_instancer(window):
    subject = add_subject(window)
    instancer = instance_collection([subject], (0, 0, 0))
    instancer.color = subject.color
    yield from assert_shown(window, True)
    with window.context():
        bpy.ops.analytic.pick(location=window.pixel_of((0, 0, 0)))
    assert instancer.select_get()
    instancer.hide_set(True)
    yield from assert_shown(window, False)


def test_delete_and_undo(window):
    add_subject(window).select_set(True)
    bpy.ops.ed.undo_push(message="Setup")
    yield from window.move_mouse((500, 400))
    yield from window.press("DEL")
    yield from assert_shown(window, False)
    yield from window.press("Z", ctrl=True)
    yield from assert_shown(window, True)


def test_quad_view(window):
    add_subject(window)
    with window.context():
        bpy.ops.screen.region_quadview()
    yield from window.redraw()
    assert len(window.regions) == 4
    for region in window.regions:
        yield from assert_shown(window, True, region)


def test_view_layers_and_scenes(window):
    subject, first = add_subject(window), window.window.view_layer
    second = window.window.scene.view_layers.new("Second")
    subject.hide_set(True, view_layer=second)
    for layer in (second, first):
        window.window.view_layer = layer
        yield from assert_shown(window, layer == first)
    window.window.scene = bpy.data.scenes.new("Empty")
    yield from assert_shown(window, False)


def test_a_second_window_on_another_view_layer(window):
    subject = add_subject(window)
    with window.context():
        bpy.ops.screen.screen_full_area()
    yield from window.redraw()
    window.space.shading.color_type = "OBJECT"
    with window.context():
        bpy.ops.wm.window_new_main()
    yield from window.redraw(5)
    other = Window(1)
    other.window.view_layer = other.window.scene.view_layers.new("Second")
    other.space.shading.color_type = "OBJECT"
    try:
        subject.hide_set(True, view_layer=window.window.view_layer)
        yield from assert_shown(other, True)
        assert window.pick((0, 0, 0)) is None
    finally:
        with other.context():
            bpy.ops.wm.window_close()
    yield from assert_shown(window, False)
