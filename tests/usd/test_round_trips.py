"""Export, then import into an empty scene."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pxr import Usd, UsdGeom

import analytic_primitives as ap
from support.exchange import Fan, add_empty, family, key, nest, start_again
from support.scenes import HIGH, LOW, add, add_gallery, instance_collection, placement


def round_trip(path, **options):
    assert bpy.ops.analytic.export_usd(filepath=path, **options) == {"FINISHED"}
    start_again()
    assert bpy.ops.analytic.import_usd(filepath=path) == {"FINISHED"}


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("usda", {}),
        ("usdc", {"up_axis": "Y", "meters_per_unit": 0.01}),
        ("usdz", {"colliders": True}),
        ("USD", {"animation": True}),
    ],
)
def test_every_kind_returns_under_nested_parents(tmp_path, suffix, options):
    bpy.context.scene.frame_end = 2
    objects = add_gallery()
    nest(objects)
    fan, parents = Fan(), family()
    values = {obj.name: ap.Primitive(obj).values() for obj in objects}
    round_trip(str(tmp_path / f"scene.{suffix}"), **options)
    fan.check()
    assert family() == parents
    for name, expected in values.items():
        found = ap.Primitive(bpy.data.objects[name]).values()
        for item, value in expected.items():
            assert found[item] == pytest.approx(value), (name, item)
    assert [item.name for item in tmp_path.iterdir()] == [f"scene.{suffix}"]


@pytest.mark.parametrize("colliders", [False, True])
def test_shape_transforms_shear_mirrors_and_primitives_as_parents(path, colliders):
    objects = add_gallery()
    outer, inner = nest(objects[:6], outer_scale=(-1, 0.5, 1.5))
    inner.matrix_parent_inverse = placement(rotation=(0.5, 0, 0), scale=(1, 2, 1))
    objects[0].matrix_parent_inverse = Matrix.Shear("XY", 4, (0.3, 0.2))
    objects[1].data.transform(placement((0.3, 0, 0.2), (1, 0, 0), (1, 1.5, 1)))
    objects[8].data.transform(placement((0.3, 0, 0.2), (1, 1, 0), (-1, 1.5, 1)))
    objects[9].parent = objects[8]
    objects[6].constraints.new("COPY_ROTATION").target = outer
    objects[6].parent = add_empty("Stretched", scale=(1, 2, 3))
    fan = Fan()
    round_trip(path, colliders=colliders)
    fan.check()
    assert bpy.data.objects["sphere"].parent.name == "box"


@pytest.mark.parametrize(
    "shape",
    [
        ap.capsule(LOW, HIGH, 0.2, 0.9),
        ap.capsule(LOW, HIGH, 0.6, 0),
        ap.capsule(LOW, HIGH, 0.2, 1.3),
        ap.capsule(LOW, LOW, 0.5),
        ap.cone(LOW, HIGH, 0, 0.7),
        ap.cylinder(LOW, LOW, 0.7),
        ap.box(LOW, (2, 0, 2)),
        ap.box(LOW, 0.7),
    ],
)
def test_odd_proportions(path, shape):
    add(shape).rotation_euler = (0.3, np.pi / 2 - 1e-4, 1)
    fan = Fan(rays=60)
    round_trip(path)
    fan.check()


@pytest.mark.slow
def test_importing_as_one_set(path):
    objects = add_gallery()
    nest(objects[:5])
    objects[0].color = (1, 0, 0, 1)
    instance_collection(objects[5:], (0, 5, 0))
    fan = Fan()
    bpy.ops.analytic.export_usd(filepath=path)
    start_again()
    bpy.ops.analytic.import_usd(filepath=path, as_set=True)
    fan.check()
    assert bpy.data.objects.keys() == ["scene"]
    assert sorted(ap.PrimitiveSet(bpy.context.object).color[:, 1]) == [0] + [1] * 9


def test_any_name_survives(path):
    names = [
        "胶囊",
        "球体",
        "Ünï çödé 🙂",
        "1st",
        "_1st",
        "a/b.c",
        "a_b_c",
        "a_b_c_1",
        "q\"\\'\n@",
        " ",
    ]
    names += ["Shape", "Prototypes", "root", "../up", "<x>{y=z}", "كبسولة"]
    parent = add("box", "Parent")
    for name in names:
        add("sphere", name).parent = parent
    parents = family()
    round_trip(path)
    assert family() == parents


def test_colours(path):
    add("box", "Own").color = (0.25, 0.5, 1, 0.5)
    material = bpy.data.materials.new("Red")
    material.diffuse_color = (1, 0, 0, 1)
    add("sphere", "Painted").data.materials.append(material)
    add("cone", "Plain").parent = bpy.data.objects["Own"]
    round_trip(path)
    assert {obj.name: obj.color[:] for obj in bpy.data.objects} == {
        "Own": (0.25, 0.5, 1, 0.5),
        "Painted": (1, 0, 0, 1),
        "Plain": (1, 1, 1, 1),
    }


@pytest.mark.parametrize("colliders", [False, True])
def test_animation(path, colliders):
    scene = bpy.context.scene
    scene.frame_end = 8
    objects = {obj.name: obj for obj in add_gallery()}
    outer, inner = nest(objects.values(), (1, 1, 1), (1, 1, 1))
    key(outer, "rotation_euler", {2: (0, 0, 0), 6: (0, 1, 7)})
    key(objects["cylinder"], "scale", {1: (1, 1, 1), 8: (0.5, 0.5, 2)})
    key(ap.Primitive(objects["capsule"]), "radius_top", {3: 0.5, 6: 0.1})
    key(ap.Primitive(objects["box"]), "size", {1: (1, 1, 1), 5: (0.5, 1, 2)})
    key(ap.Primitive(objects["cone"]), "radius_top", {1: 0, 5: 0.6})
    key(ap.Primitive(objects["tube"]), "radius", {4: 0.5, 7: 0.3})
    key(ap.Primitive(objects["sphere"]), "kind", {1: "SPHERE", 4: "CYLINDER"})
    key(objects["funnel"], "hide_viewport", {1: True, 3: False, 6: True})
    key(objects["box"], "color", {1: (1, 1, 1, 1), 8: (1, 0, 0, 1)})
    swinging = add("box", "Swinging")
    swinging.parent = inner
    swinging.matrix_parent_inverse = placement((0, 4, 0), scale=(1, 2, 1))
    key(swinging, "rotation_euler", {1: (0, 0, 0), 8: (2, 0, 1)})
    fans = {}
    for frame in (1, 2, 3, 4, 6, 8, 5):
        scene.frame_set(frame)
        fans[frame] = Fan(rays=4), len(ap.World.from_scene().shapes), objects["box"].color[:]
    bpy.ops.analytic.export_usd(filepath=path, animation=True, colliders=colliders)
    assert scene.frame_current == 5
    start_again()
    bpy.ops.analytic.import_usd(filepath=path)
    for frame, (fan, count, color) in fans.items():
        bpy.context.scene.frame_set(frame)
        fan.check()
        assert len(ap.World.from_scene().shapes) == count
        assert bpy.data.objects["box"].color[:] == pytest.approx(color)
    assert bpy.data.objects["truncated cone"].animation_data is None


@pytest.mark.parametrize("colliders", [False, True])
def test_collection_instances(path, colliders):
    first = instance_collection(add_gallery()[:4], (0, 0, 3))
    first.instance_collection.instance_offset = (1, 0, 0)
    second = first.copy()
    bpy.context.scene.collection.objects.link(second)
    second.matrix_basis = placement((0, 5, 0), (1, 0, 0), (1, 2, 1))
    add("box").parent = second
    fan = Fan()
    round_trip(path, colliders=colliders, meters_per_unit=0.01)
    fan.check()
    stage = Usd.Stage.Open(path)
    assert len(stage.GetPrototypes()) == len(bpy.data.collections) == (0 if colliders else 1)


def test_only_what_is_visible_and_chosen_leaves(path):
    chosen, _, hidden = (add("box", name) for name in ("Chosen", "Other", "Hidden"))
    hidden.location.x = 3
    chosen.parent = hidden
    hidden.hide_set(True)
    chosen.select_set(True)
    round_trip(path, selected_only=True)
    assert {obj.name: obj.type for obj in bpy.data.objects} == {"Chosen": "MESH", "Hidden": "EMPTY"}
    assert ap.ray_cast((3, 0, 5), (0, 0, -1)).object.name == "Chosen"


def test_the_scenes_unit_scale_counts_both_ways(path):
    bpy.context.scene.unit_settings.scale_length = 0.01
    add(ap.sphere((300, 0, 0), 50), "Ball")
    bpy.ops.analytic.export_usd(filepath=path)
    stage = Usd.Stage.Open(path)
    assert UsdGeom.Sphere.Get(stage, "/root/Ball").GetRadiusAttr().Get() == 0.5
    bpy.ops.analytic.import_usd(filepath=path)
    copy = bpy.data.objects["Ball.001"]
    assert (copy.location.x, copy.scale.x, ap.Primitive(copy).radius) == (300, 1, 50)
    assert bpy.context.selected_objects == [copy]
    assert copy.data.users == 1 and len(bpy.data.node_groups) == 1
