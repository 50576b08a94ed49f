"""Blender's transform operators, and ours that apply the scale and convert."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.rays import assert_same_hits
from support.scenes import EVERY_KIND, add, placement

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
