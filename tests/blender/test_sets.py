"""Sets through the API: storing, editing, placing and hitting them."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache import set_partitions
from analytic_primitives.addon.blender.cache.tracking import scene_cache_of
from analytic_primitives.addon.blender.sets import layout
from analytic_primitives.addon.queries import single_rays
from support.scenes import EVERY_KIND, add, instance_collection, pass_through_group, placement
from support.sets import assert_scene_has, mixed_shapes, rays_at, select_only

SHAPES = mixed_shapes()
COLORS = np.random.default_rng(0).random((len(SHAPES), 4), np.float32)
MOVED = placement((3, -2, 1), (0.4, 1.0, 2.0), (1.5, -0.7, 1.1))
DOWN = (0, 0, -1)


def assert_stored(obj, shapes):
    for found, given in zip(ap.PrimitiveSet(obj).shapes.columns(), shapes.columns(), strict=True):
        np.testing.assert_array_equal(found, given.astype(np.float32))


def test_every_kind_reads_back_as_float32_holds_it():
    shapes = ap.concatenate([SHAPES, EVERY_KIND["infinite cylinder"]])
    obj = ap.add_set(shapes, color=(1, 0, 0.5), name="Rods")
    assert_stored(obj, shapes)
    assert (ap.PrimitiveSet(obj).color == (1, 0, 0.5, 1)).all()
    assert repr(ap.PrimitiveSet(obj)) == "<PrimitiveSet 'Rods': 61 elements>"
    assert_scene_has(shapes)


def test_a_hit_names_the_element_and_the_nearer_of_a_set_and_an_object_wins():
    obj = ap.add_set(ap.sphere([(x, 0, 0) for x in range(5)], 0.25))
    above, _below = add(ap.sphere((1, 0, 1), 0.25)), add(ap.sphere((3, 0, -1), 0.25))
    hits = [ap.ray_cast((x, 0, 5), DOWN) for x in (1, 3)]
    assert [(hit.object, hit.element) for hit in hits] == [(above, None), (obj, 3)]
    assert ap.ray_cast((3, 0, 5), DOWN, max_distance=4) is None
    assert ap.ray_cast((3, 0, 5), DOWN, exclude=obj).element is None
    assert ap.ray_cast((3, 0, 0), DOWN).backface
    obj.hide_set(True)
    assert ap.ray_cast((4, 0, 5), DOWN) is None


def test_assignments_reach_the_next_query():
    elements = ap.PrimitiveSet(ap.add_set(SHAPES, COLORS))
    assert_scene_has(SHAPES, 5)
    elements.center = SHAPES.center + 1
    assert_scene_has(SHAPES.transformed(Matrix.Translation((1, 1, 1))), 5)
    elements.shapes = other = mixed_shapes(seed=5)
    assert_scene_has(other, 5)
    np.testing.assert_array_equal(elements.color, COLORS)


def test_new_colours_keep_the_bvh():
    elements = ap.PrimitiveSet(ap.add_set(SHAPES))

    def held():
        (state,) = scene_cache_of(bpy.context.evaluated_depsgraph_get()).sets.by_key.values()
        return state

    before = held()
    elements.color = COLORS
    assert held().partitions is before.partitions
    np.testing.assert_array_equal(held().colors, COLORS)


@pytest.mark.parametrize("count", [0, 20, 68, 100])
def test_another_count_keeps_the_attributes_of_the_rows_that_stay(count):
    obj = ap.add_set(SHAPES, COLORS)
    mass = obj.data.attributes.new("mass", "FLOAT", "POINT")
    mass.data.foreach_set("value", np.arange(len(mass.data), dtype="f4"))
    ap.PrimitiveSet(obj).shapes = shapes = mixed_shapes(100, seed=2)[:count]
    assert_stored(obj, shapes)
    rows = np.minimum(np.arange(count), len(SHAPES) - 1)
    np.testing.assert_array_equal(ap.PrimitiveSet(obj).color, COLORS[rows])
    masses = [item.value for item in obj.data.attributes["mass"].data[:count]]
    assert masses == [row if row < len(SHAPES) else 0 for row in range(count)]
    assert len(ap.World.from_scene()) == count
    assert count or ap.ray_cast((0, 0, 9), DOWN) is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"shapes": [1, 2]}, "row 0 is int"),
        ({"color": COLORS[:5]}, "color must have one row or 60, not 5"),
        ({"color": (255, 0, 0)}, "not to 255"),
        ({"color": (1, float("nan"), 0)}, "color must be finite"),
        ({"color": (1, 1, 1, 1.5)}, "alpha"),
        ({"color": "red"}, "color must hold real numbers"),
        ({"name": 3}, "name must be text"),
    ],
)
def test_bad_input_makes_and_changes_nothing(arguments, words):
    with pytest.raises(ValueError, match=words):
        ap.add_set(**{"shapes": SHAPES} | arguments)
    assert not bpy.data.objects and not bpy.data.meshes
    if "color" in arguments:
        obj = ap.add_set(SHAPES)
        with pytest.raises(ValueError, match=words):
            ap.PrimitiveSet(obj).update(mixed_shapes(seed=3), **arguments)
        assert_stored(obj, SHAPES)


def test_what_is_not_a_set_is_refused():
    with pytest.raises(ValueError, match="'sphere' is not"):
        ap.PrimitiveSet(add("sphere", "sphere"))
    with pytest.raises(ValueError, match="analytic primitive"):
        ap.Primitive(ap.add_set(SHAPES))


def test_an_element_with_a_bad_value_drops_out_alone():
    obj = ap.add_set(ap.sphere([(x, 0, 0) for x in range(5)], 0.25))
    values = obj.data.attributes
    values[layout.EXTENT].data[0].vector = -1, -1, 0
    values[layout.AXES[1]].data[1].vector = 0, float("nan"), 0
    values[layout.KIND].data[2].value = 256 + 5
    obj.data.update()
    assert [bool(ap.ray_cast((x, 0, 5), DOWN)) for x in range(5)] == [False] * 3 + [True] * 2


def test_transforms_apply_and_the_origin_moves_without_changing_the_shapes():
    obj = ap.add_set(SHAPES)
    obj.matrix_world = MOVED
    expected = SHAPES.transformed(MOVED)
    assert_scene_has(expected)
    select_only(obj)
    bpy.ops.object.transform_apply()
    assert_scene_has(expected)
    bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    assert_scene_has(expected, 10)
    ap.PrimitiveSet(obj).shapes = ap.PrimitiveSet(obj).shapes
    assert_scene_has(expected, 10)
    obj.scale.z = 0
    assert ap.ray_cast(expected.center[0] + (0, 0, 9), DOWN) is None


def test_joined_sets_keep_their_shapes():
    first, second = ap.add_set(SHAPES[:25], COLORS[:25]), ap.add_set(SHAPES[25:], COLORS[25:])
    second.matrix_world = MOVED
    select_only(first, second)
    bpy.ops.object.join()
    assert_scene_has(ap.concatenate([SHAPES[:25], SHAPES[25:].transformed(MOVED)]))
    np.testing.assert_array_equal(ap.PrimitiveSet(first).color, COLORS)


@pytest.mark.parametrize("display", ["EXACT", "INSTANCES"])
def test_collection_instances_are_hit_and_follow_their_source(display):
    obj = ap.add_set(SHAPES)
    ap.PrimitiveSet(obj).display = display
    empty = instance_collection([obj], (20, 0, 0))
    other = empty.copy()
    other.matrix_world = MOVED
    bpy.context.scene.collection.objects.link(other)
    for shapes in (SHAPES, mixed_shapes(seed=4)):
        ap.PrimitiveSet(obj).shapes = shapes
        both = [shapes.transformed(Matrix.Translation((20, 0, 0))), shapes.transformed(MOVED)]
        assert len(ap.World.from_scene()) == 2 * len(shapes)
        assert_scene_has(ap.concatenate(both), 15)


def test_nodes_can_instance_a_set():
    obj = ap.add_set(SHAPES)
    group, first, last = pass_through_group(obj)
    line, instancer = (
        group.nodes.new(f"GeometryNode{n}") for n in ("MeshLine", "InstanceOnPoints")
    )
    line.inputs["Count"].default_value, line.inputs["Offset"].default_value = 3, (0, 0, 7)
    group.links.new(line.outputs[0], instancer.inputs["Points"])
    group.links.new(first.outputs[0], instancer.inputs["Instance"])
    group.links.new(instancer.outputs[0], last.inputs[0])
    copies = [SHAPES.transformed(Matrix.Translation((0, 0, z))) for z in (0, 7, 14)]
    assert_scene_has(ap.concatenate(copies))


@pytest.mark.parametrize("slow_to_build", [1, 10_000])
def test_partitions_agree_with_one_bvh_before_and_after_theirs_are_built(
    monkeypatch, slow_to_build
):
    monkeypatch.setattr(set_partitions, "PARTITION_SIZE", 25)
    monkeypatch.setattr(single_rays, "SLOW_TO_BUILD", slow_to_build)
    shapes = ap.PrimitiveSet(ap.add_set([SHAPES, EVERY_KIND["infinite cylinder"]])).shapes
    origins, directions = rays_at(shapes)
    expected = ap.World(shapes).cast(origins, directions).index.tolist()
    for _ in range(2):
        hits = list(map(ap.ray_cast, origins, directions))
        assert [hit.element if hit else -1 for hit in hits] == expected
        assert ap.World.from_scene().cast(origins, directions).element.tolist() == expected


def test_edit_mode_is_followed_and_refuses_assignment():
    obj = ap.add_set(SHAPES)
    select_only(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 2))
    assert_scene_has(SHAPES.transformed(Matrix.Translation((0, 0, 2))), 10)
    with pytest.raises(ValueError, match="Edit Mode"):
        ap.PrimitiveSet(obj).color = 1, 0, 0
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.slow
def test_a_million_survive_saving_reopening_and_undo(tmp_path):
    random = np.random.default_rng(0)
    count = 1_000_000
    starts, colors = random.uniform(-99, 99, (count, 3)), random.random((count, 4), np.float32)
    shapes = ap.capsule(starts, starts + random.normal(size=(count, 3)), *random.random((2, count)))
    ap.add_set(shapes, colors, name="Rods")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rods.blend"), compress=False)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "rods.blend"))
    bpy.ops.ed.undo_push()
    ap.PrimitiveSet(bpy.data.objects["Rods"]).update(SHAPES, COLORS)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert_stored(bpy.data.objects["Rods"], shapes)
    np.testing.assert_array_equal(ap.PrimitiveSet(bpy.data.objects["Rods"]).color, colors)
