"""Blender's transform operators, and ours that apply the scale and convert."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects.diagnosis import stretch_of
from support.rays import assert_same_hits
from support.scenes import EVERY_KIND, add, placement
from support.twins import assert_same_points, exact_shapes, select, surface

CENTER = (1, 2, 3)


def add_selected(name, scale):
    obj = add(EVERY_KIND[name].transformed(placement(CENTER, (0.3, 0.5, 0.7), scale)))
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


@pytest.mark.parametrize("name", ["tapered capsule", "funnel", "box"])
def test_apply_transforms_and_set_origin_leave_the_shape(name):
    obj = add_selected(name, (1, -2, 0.7))
    before = ap.World.from_scene()
    bpy.ops.object.transform_apply()
    assert_same_hits(ap.World.from_scene(), before, CENTER)
    bpy.context.scene.cursor.location = (4, 4, 4)
    for origin in ("ORIGIN_CURSOR", "ORIGIN_GEOMETRY"):
        bpy.ops.object.origin_set(type=origin)
        assert_same_hits(ap.World.from_scene(), before, CENTER)
    # As for any mesh, that is the mean of the vertices.
    middle = np.mean([obj.matrix_world @ vertex.co for vertex in obj.data.vertices], axis=0)
    np.testing.assert_allclose(obj.location, middle, atol=1e-5)
    if name != "tapered capsule":
        np.testing.assert_allclose(obj.location, CENTER, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "scale", "expected"),
    [
        ("capsule", (2, 2, 2), {"radius": 1, "radius_top": 1, "length": 2, "taper": False}),
        ("truncated cone", (2, 2, -3), {"radius": 1.2, "radius_top": 0.6, "length": 3}),
        ("box", (1, 2, 0.5), {"size": (0.8, 2, 0.6)}),
    ],
)
def test_apply_scale_moves_it_into_the_parameters(name, scale, expected):
    obj = add_selected(name, scale)
    twin, child = obj.copy(), add(ap.sphere((0, 0, 0.6), 0.2))
    bpy.context.collection.objects.link(twin)
    twin.select_set(False)
    twin.location.x += 0.5
    child.parent = obj
    before = ap.World.from_scene()
    assert bpy.ops.analytic.apply_scale() == {"FINISHED"}
    assert obj.scale[:] == (1, 1, 1)
    for parameter, value in expected.items():
        assert getattr(ap.Primitive(obj), parameter) == pytest.approx(value, rel=1e-5)
    assert_same_hits(ap.World.from_scene(), before, CENTER)


def apply_transform(obj, location=(0, 0, 0), rotation=(0, 0, 0), scale=(1, 1, 1)):
    obj.location, obj.rotation_euler, obj.scale = location, rotation, scale
    before = surface(obj)
    select(obj)
    bpy.ops.object.transform_apply()
    assert_same_points(surface(obj), before)
    assert exact_shapes(obj) is not None


def doubled(values):
    sizes = {name: values[name] for name in values.keys() & {"radius", "radius_top", "length"}}
    sizes = {name: 2 * size for name, size in sizes.items()}
    return (
        values
        | sizes
        | ({"size": tuple(np.multiply(values["size"], 2))} if "size" in values else {})
    )


def test_blenders_apply_scale_doubles_the_sizes_exactly():
    flat = [add("box", size=(1, 2, 0)), add("cylinder", length=0), add("cylinder", radius=0)]
    for obj in [*map(add, EVERY_KIND), *flat, add("sphere", radius=0)]:
        values = ap.Primitive(obj).values()
        apply_transform(obj, scale=(2, 2, 2))
        assert ap.Primitive(obj).values() == doubled(values)
        assert stretch_of(obj) is None


def test_a_scale_that_sizes_cannot_take_shows_as_stretch():
    squashed, sheared, keyed = add("sphere"), add("box"), add("cylinder")
    apply_transform(squashed, scale=(2, 2, 1))
    assert stretch_of(squashed) == (pytest.approx((2, 2, 1)), False)
    apply_transform(squashed, scale=(1, 1, 2))
    assert stretch_of(squashed) is None and ap.Primitive(squashed).radius == pytest.approx(1.4)
    apply_transform(sheared, rotation=(0, 0, 0.5))
    apply_transform(sheared, scale=(2, 1, 1))
    assert stretch_of(sheared).is_sheared
    ap.Primitive(keyed).keyframe_insert("radius")
    apply_transform(keyed, scale=(2, 2, 2))
    assert stretch_of(keyed) == (pytest.approx((2, 2, 2)), False)
    assert ap.Primitive(keyed).radius == 0.5


@pytest.mark.parametrize("distance", [100, 10_000])
def test_transforms_applied_far_away_leave_no_stretch(distance):
    for name in ("capsule", "cylinder", "box"):
        obj = add(name)
        values = ap.Primitive(obj).values()
        apply_transform(obj, (distance, 0.3 * distance, 0), (0.3, 0.5, 0.7))
        assert ap.Primitive(obj).values() == values and stretch_of(obj) is None
        apply_transform(obj, scale=(2, 2, 2))
        assert ap.Primitive(obj).values() == doubled(values) and stretch_of(obj) is None


@pytest.mark.slow
def test_applied_rotations_do_not_add_up_to_a_change_of_size():
    rng = np.random.default_rng(0)
    for obj in (add("capsule", segments=8), add("box"), add("cylinder", radius=0.001, segments=8)):
        values = ap.Primitive(obj).values()
        for _ in range(100):
            apply_transform(obj, rng.normal(size=3), rng.normal(size=3))
        assert ap.Primitive(obj).values() == values and stretch_of(obj) is None


def test_apply_scale_refuses_what_the_parameters_cannot_hold():
    fine, squashed = add_selected("box", (2, 2, 2)), add_selected("sphere", (1, 1, 0.5))
    with pytest.raises(RuntimeError, match="'Sphere' is flattened"):
        bpy.ops.analytic.apply_scale()
    squashed.select_set(False)
    ap.Primitive(fine).keyframe_insert("size")
    with pytest.raises(RuntimeError, match="animated"):
        bpy.ops.analytic.apply_scale()
    assert fine.scale.x == pytest.approx(2)


@pytest.mark.parametrize("name", EVERY_KIND)
def test_convert_stays_within_its_error(name):
    obj, max_error = add_selected(name, (2, 1, 1.5)), 0.005
    obj.data.materials.append(bpy.data.materials.new("Kept"))
    exact = ap.World.from_scene()
    assert bpy.ops.analytic.convert(max_error=max_error) == {"FINISHED"}
    assert not obj.modifiers and len(ap.World.from_scene()) == 0 and len(bpy.data.objects) == 1
    assert [material.name for material in obj.data.materials] == ["Kept"]
    assert not any("analytic" in attribute.name for attribute in obj.data.attributes)
    obj.data.transform(obj.matrix_world)
    centers, normals = np.array(
        [(face.center, face.normal) for face in obj.data.polygons]
    ).swapaxes(0, 1)
    gaps = exact.cast(centers - 0.01 * normals, normals).distance - 0.01
    assert gaps.max() <= max_error
    assert name == "box" or gaps.max() > max_error / 4


@pytest.mark.parametrize("max_error", [0, -1, 1e-9])
def test_convert_refuses_an_error_that_it_cannot_meet(max_error):
    obj = add_selected("sphere", (1, 1, 1))
    with pytest.raises(RuntimeError, match="max_error"):
        bpy.ops.analytic.convert(max_error=max_error)
    assert ap.ray_cast(CENTER, (0, 0, 1)).object == obj
