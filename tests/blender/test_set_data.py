"""A set carries the user's data: attributes, weights and shape keys, through every edit."""

import bmesh
import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.sets import layout
from support.scenes import add, add_cube, placement
from support.sets import (
    assert_same,
    assert_scene_has,
    edit,
    in_world,
    mixed_shapes,
    moved_to,
    select_only,
    shown,
)

COUNT = 12
SHAPES, ROWS, RANDOM = mixed_shapes(COUNT), np.arange(COUNT), np.random.default_rng(0)
COLORS = RANDOM.random((COUNT, 4), np.float32)
NUMBERS = {
    "serial": ROWS + 722817260,
    "id": ROWS * 3,
    "radius": RANDOM.random(COUNT, np.float32),
    "is leaf": ROWS % 2 == 0,
    "pair": np.column_stack([ROWS, -ROWS]),
    **{f"{size} floats": RANDOM.random((COUNT, size), np.float32) for size in (2, 3, 4)},
    "frame": RANDOM.random((COUNT, 4, 4), np.float32),
}
TEXTS = {"name": np.array([f'軸索 "{row}"' for row in ROWS])}
MOVED = placement((3, -2, 1), (0.4, 1.0, 2.0), (1.5, -0.7, 1.1))


def assert_attributes(elements, expected, rows=ROWS):
    assert set(elements.attributes) == set(expected)
    for name, values in expected.items():
        np.testing.assert_array_equal(elements.attributes[name], values[rows])
        assert elements.attributes[name].dtype.kind == values.dtype.kind


def test_attributes_read_back_and_reach_the_evaluated_elements():
    obj = ap.add_set(SHAPES, attributes=NUMBERS | TEXTS)
    assert_attributes(ap.PrimitiveSet(obj), NUMBERS | TEXTS)
    assert_attributes(shown(obj), NUMBERS)
    hit = ap.World.from_scene().closest(SHAPES.center[5] + 1e-3)[0]
    assert ap.PrimitiveSet(hit.object).attributes["serial"][hit.element] == 722817260 + hit.element


def test_attributes_are_assigned_retyped_and_deleted():
    attributes = ap.PrimitiveSet(ap.add_set(SHAPES)).attributes
    for value in (1, 0.5, "axon", True):
        attributes["tag"] = value
        assert attributes["tag"].tolist() == [value] * COUNT
    del attributes["tag"]
    assert not attributes and attributes.get("tag") is None


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ({"mass": [1, 2]}, "must have one row or 12, not 2"),
        ({"body": ROWS + 2**40}, "32 bits"),
        ({"mass": [1e300] * COUNT}, "float32"),
        ({"mass": np.zeros((COUNT, 5))}, "rows of 2 to 4"),
        ({"mass": [None] * COUNT}, "must hold flags"),
        ({"mass": [[1], [1, 2]]}, "regular array"),
        ({"id": 0.5}, "whole numbers"),
        ({"note": "x" * 256}, "255 bytes"),
        ({"position": 1}, "reserved"),
        ({"analytic_kind": 1}, "reserved"),
        ({"é" * 32: 1}, "1 to 63 bytes"),
        ({3: 1}, "must be text"),
        ([1], "map names"),
    ],
)
def test_a_bad_attribute_changes_nothing(attributes, words):
    with pytest.raises(ValueError, match=words):
        ap.add_set(SHAPES, attributes=attributes)
    assert not bpy.data.objects
    elements = ap.PrimitiveSet(ap.add_set(SHAPES))
    with pytest.raises(ValueError, match=words):
        elements.update(mixed_shapes(COUNT, seed=3), attributes=attributes)
    assert_same(elements.shapes, SHAPES)


def add_rich_set():
    obj = ap.add_set(SHAPES, COLORS, attributes=NUMBERS | TEXTS)
    group = obj.vertex_groups.new(name="weights")
    for row in range(COUNT):
        group.add([row], row / 16, "REPLACE")
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.value = 0
    key.points.foreach_set("co", (2 * SHAPES.center).ravel())
    return obj, key


@pytest.mark.parametrize("is_rich", [True, False])
@pytest.mark.parametrize("rows", [ROWS % 3 == 0, [7, -1, 2, 7], []])
def test_keep_takes_everything_along(is_rich, rows):
    obj, _ = add_rich_set() if is_rich else (ap.add_set(SHAPES, COLORS, attributes=NUMBERS), None)
    elements = ap.PrimitiveSet(obj)
    elements.selected = ROWS > 5
    elements.keep(rows)
    rows = ROWS[rows]
    assert_same(elements.shapes, SHAPES[rows])
    np.testing.assert_array_equal(elements.color, COLORS[rows])
    assert elements.selected.tolist() == [v.select for v in obj.data.vertices] == list(rows > 5)
    assert_attributes(elements, NUMBERS | (TEXTS if is_rich else {}), rows)
    if is_rich:
        assert [v.groups[0].weight * 16 for v in obj.data.vertices] == list(rows)
        obj.data.shape_keys.key_blocks[1].value = 1
        np.testing.assert_allclose(elements.center, 2 * SHAPES.center[rows], atol=1e-5)


@pytest.mark.parametrize(
    ("rows", "words"), [([True], "12 rows"), ([12], "row 0 is 12"), ([0.5], "floats")]
)
def test_keep_refuses_bad_rows(rows, words):
    elements = ap.PrimitiveSet(ap.add_set(SHAPES))
    with pytest.raises(ValueError, match=words):
        elements.keep(rows)
    assert len(elements) == COUNT


@pytest.mark.parametrize("count", [5, 20])
def test_another_count_keeps_weights_text_and_keys(count):
    obj, _ = add_rich_set()
    elements, shapes, kept = ap.PrimitiveSet(obj), mixed_shapes(count, seed=2), min(count, COUNT)
    elements.shapes = shapes
    assert_same(in_world(obj), shapes)
    assert elements.attributes["name"].tolist() == [*TEXTS["name"][:kept], *[""] * (count - kept)]
    assert [g.weight * 16 for v in obj.data.vertices for g in v.groups] == list(range(kept))
    obj.data.shape_keys.key_blocks[1].value = 1
    np.testing.assert_allclose(
        elements.center[:kept], shapes.center[:kept] + SHAPES.center[:kept], atol=1e-5
    )


@pytest.mark.parametrize("is_relative", [True, False])
@pytest.mark.parametrize("is_hidden", [True, False])
def test_shape_keys_hold_a_trajectory(is_relative, is_hidden):
    obj, key = add_rich_set()
    keys, elements = obj.data.shape_keys, ap.PrimitiveSet(obj)
    keys.use_relative = is_relative
    for block in keys.key_blocks:
        block.interpolation = "KEY_LINEAR"
    owner, name, last = (key, "value", 1) if is_relative else (keys, "eval_time", key.frame)
    for frame, value in ((1, 0), (9, last)):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)
    obj.hide_set(is_hidden)
    for frame, factor in ((1, 1), (5, 1.5), (9, 2)):
        bpy.context.scene.frame_set(frame)
        assert_same(elements.shapes, moved_to(SHAPES, factor * SHAPES.center))
    elements.center = SHAPES.center + 1
    obj.hide_set(False)
    assert_same(elements.shapes, moved_to(SHAPES, SHAPES.center + 1))
    assert_scene_has(moved_to(SHAPES, SHAPES.center + 1), 10)
    assert len(keys.key_blocks) == 2


def test_selection_and_hiding_are_shared_with_edit_mode():
    obj = ap.add_set(SHAPES)
    elements = ap.PrimitiveSet(obj)
    elements.selected = ROWS < 4
    select_only(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    assert obj.data.total_vert_sel == 4
    bpy.ops.mesh.hide()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert elements.hidden.tolist() == list(ROWS < 4) == list(~elements.selected)
    assert_scene_has(SHAPES[4:])
    assert_same(elements.shapes, SHAPES)


@pytest.mark.parametrize("source", ["stored", "set_from_points", "set_from_edges"])
def test_selected_elements_are_recoloured_hidden_revealed_and_deleted(source):
    select_only(obj := ap.add_set(SHAPES) if source == "stored" else add_cube((0, 0, 0), size=4))
    if source != "stored":
        getattr(bpy.ops.analytic, source)(radius=0.2)
    shapes = in_world(obj)
    assert not bpy.ops.analytic.delete_elements.poll()
    edit(obj, [0, 1], lambda: (bpy.ops.mesh.select_mode(type="VERT"), _flush(obj)))
    chosen = shown(obj).selected
    assert chosen.sum() == (1 if source == "set_from_edges" else 2)

    bpy.ops.analytic.color_elements(color=(1, 0, 0, 1))
    expected = np.where(chosen[:, None], (1, 0, 0, 1), layout.DEFAULT_COLOR)
    np.testing.assert_allclose(shown(obj).color, expected, atol=1e-6)
    bpy.ops.analytic.hide_elements()
    assert not shown(obj).selected.any()
    assert not ap.World.from_scene().contains(shapes.center[chosen]).any()
    bpy.ops.analytic.reveal_elements()
    assert shown(obj).selected.tolist() == chosen.tolist() and not shown(obj).hidden.any()
    bpy.ops.analytic.delete_elements()
    assert_same(in_world(obj), shapes[~chosen])


def _flush(obj):
    bmesh.from_edit_mesh(obj.data).select_flush(True)


def test_colour_by_attribute_follows_the_values_and_yields_to_paint():
    select_only(obj := ap.add_set(SHAPES, attributes={"depth": ROWS + 10}))
    with pytest.raises(RuntimeError, match="'width' is not among the numbers of 'Set': 'depth'"):
        bpy.ops.analytic.color_by_attribute(attribute="width")
    bpy.ops.analytic.color_by_attribute(attribute="depth")
    ramp = obj.modifiers[layout.RAMP_GROUP].node_group.nodes["Color Ramp"].color_ramp
    ramp.elements[0].color = 1, 1, 1, 1
    expected = np.array([ramp.evaluate(row / (COUNT - 1)) for row in ROWS])
    np.testing.assert_allclose(shown(obj).color, expected, atol=1e-5)
    ap.PrimitiveSet(obj).attributes["depth"] = ROWS[::-1] + 10
    ap.PrimitiveSet(obj).selected = ROWS == 0
    bpy.ops.analytic.color_elements(color=(0, 0, 1, 1))
    np.testing.assert_allclose(shown(obj).color, [(0, 0, 1, 1), *expected[-2::-1]], atol=1e-5)


def test_combine_and_separate_go_both_ways_and_stay_exact():
    objects = [add(shape, f"Part {row:02}") for row, shape in enumerate(SHAPES)]
    for row, obj in enumerate(objects):
        obj.color, obj["mass"] = COLORS[row], row / 2
    child = add_cube((1, 2, 3))
    child.parent = objects[0]
    select_only(*objects)
    place = child.matrix_world.translation.copy()
    bpy.ops.analytic.combine_into_set()
    combined = bpy.context.object
    assert set(bpy.data.objects) == {combined, child} and (child.location - place).length < 1e-5
    assert_same(in_world(combined), SHAPES)
    np.testing.assert_array_equal(shown(combined).color, COLORS)

    ap.PrimitiveSet(combined).selected = ROWS < 3
    bpy.ops.analytic.separate_set()
    assert len(bpy.context.selected_objects) == 3 and len(ap.PrimitiveSet(combined)) == COUNT - 3
    select_only(combined)
    bpy.ops.analytic.separate_set()
    assert len(bpy.data.objects) == COUNT + 1
    assert_scene_has(SHAPES)
    for row in ROWS:
        obj = bpy.data.objects[f"Part {row:02}"]
        assert (obj["mass"], obj.color[:]) == (row / 2, tuple(COLORS[row]))
        assert_same(ap.World.from_scene(include=obj).shapes, SHAPES[row])


def test_combine_takes_sets_and_fills_what_they_lack():
    first, second = (
        ap.add_set(SHAPES[:5], attributes={"serial": 7}),
        ap.add_set(SHAPES[5:], COLORS[5:]),
    )
    second.matrix_world = MOVED
    select_only(first, second)
    bpy.ops.analytic.combine_into_set()
    obj = bpy.context.object
    assert_same(in_world(obj), ap.concatenate([SHAPES[:5], SHAPES[5:].transformed(MOVED)]))
    assert shown(obj).attributes["serial"].tolist() == [7] * 5 + [0] * 7


def add_set_with_a_cube():
    obj = ap.add_set(SHAPES)
    select_only(obj, add_cube((20, 0, 0)))
    bpy.ops.object.join()
    bpy.context.view_layer.update()
    return obj


def test_combine_refuses_a_set_with_a_mesh_that_it_would_lose():
    obj = add_set_with_a_cube()
    with pytest.raises(RuntimeError, match=r"mesh was joined.*Use Join"):
        bpy.ops.analytic.combine_into_set()
    assert list(bpy.data.objects) == [obj] and len(obj.data.polygons) == 6


def test_separating_every_element_leaves_a_mesh_that_was_joined_in():
    name = add_set_with_a_cube().name
    before = ap.ray_cast((20, 0, 9), (0, 0, -1), meshes=True).distance
    bpy.ops.analytic.separate_set()
    hit = ap.ray_cast((20, 0, 9), (0, 0, -1), meshes=True)
    assert (hit.object.name, hit.distance) == (name, before)
    assert len(hit.object.data.vertices) == 8 and len(bpy.data.objects) == COUNT + 1
    assert_scene_has(SHAPES)


def test_too_many_objects_are_refused():
    select_only(ap.add_set(ap.sphere(RANDOM.random((20_001, 3)), 0.1)))
    with pytest.raises(RuntimeError, match="20,001 objects is over the limit"):
        bpy.ops.analytic.separate_set()
    assert len(bpy.data.objects) == 1
