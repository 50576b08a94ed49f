"""Each way to stop being an exact shape, what the panel says of it, and the way back."""

import bmesh
import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.bulk import read_attribute, write_attribute
from analytic_primitives.addon.blender.objects import stored_format as stored
from analytic_primitives.addon.blender.objects.diagnosis import diagnose, note_on, stretch_of
from support import twins
from support.format_1_scene import SAMPLE
from support.scenes import add, add_cube, placement
from support.twins import assert_same_points, edit_mesh, evaluated, exact_shapes, select, surface


def diagnosis_of(obj):
    evaluated(obj)
    return diagnose(obj, bpy.context.evaluated_depsgraph_get())


def apply_transform(obj, scale=(1, 1, 1)):
    obj.location, obj.rotation_euler, obj.scale = (1, 2, 3), (0.3, 0.5, 0.7), scale
    select(obj)
    bpy.ops.object.transform_apply()


def pull_a_vertex(obj):
    edit_mesh(obj, lambda mesh: setattr(list(mesh.verts)[3], "co", (3, 3, 3)))


def delete_a_vertex(obj):
    edit_mesh(obj, lambda mesh: mesh.verts.remove(next(iter(mesh.verts))))


def extrude_a_face(obj):
    edit_mesh(obj, lambda mesh: bmesh.ops.extrude_discrete_faces(mesh, faces=list(mesh.faces)[:1]))


def pull_and_apply(obj):
    pull_a_vertex(obj)
    obj.data.transform(placement((1, 0, 0), (0, 0, 1)))
    obj.matrix_basis = placement((1, 0, 0), (0, 0, 1)).inverted()


def apply_modifier(obj):
    bpy.ops.object.modifier_apply(modifier=obj.modifiers[0].name)


WAYS_OUT = {
    pull_a_vertex: "it was edited",
    delete_a_vertex: "it was edited",
    extrude_a_face: "it was edited",
    pull_and_apply: "it was edited",
    apply_modifier: "its modifier was applied or removed",
    lambda obj: obj.modifiers.clear(): "its modifier was applied or removed",
    lambda _obj: bpy.ops.object.convert(target="MESH"): "its modifier was applied or removed",
}


@pytest.mark.slow
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 2, 1.5)])
def test_restore_undoes_each_way_out(scale):
    for name in ("cone", "tapered capsule", "tube", "box"):
        for way_out, why in WAYS_OUT.items():
            obj = add(name, segments=12)
            apply_transform(obj, scale)
            points, values = surface(obj), ap.Primitive(obj).values()
            way_out(obj)
            assert exact_shapes(obj) is None
            assert diagnosis_of(obj) == (f"Treated as a mesh: {why}", True, False)
            bpy.ops.analytic.restore()
            assert diagnosis_of(obj).reason == "" and exact_shapes(obj) is not None
            assert ap.Primitive(obj).values() == values and note_on(obj) == ""
            assert_same_points(surface(obj), points)
            bpy.data.objects.remove(obj)


def test_restore_keeps_uvs_and_shading():
    for way_out in WAYS_OUT:
        obj = add("cylinder", segments=12)
        write_attribute(obj.data, "UVMap", "FLOAT2", np.full((72, 2), 0.125), "CORNER")
        select(obj)
        bpy.ops.object.shade_flat()
        way_out(obj)
        bpy.ops.analytic.restore()
        np.testing.assert_allclose(read_attribute(obj.data.attributes["UVMap"]), 0.125, atol=1e-4)
        assert not any(face.use_smooth for face in obj.data.polygons)
        assert "own shading" in note_on(obj)


@pytest.mark.parametrize("is_primitive_active", [True, False])
def test_restore_leaves_joined_geometry_alone(is_primitive_active):
    obj, cube = add("cylinder", segments=12), add_cube((3, 0, 0))
    points = surface(obj)
    select(*((obj, cube) if is_primitive_active else (cube, obj)))
    bpy.ops.object.join()
    joined = bpy.context.active_object
    assert "Separate by Loose Parts" in diagnosis_of(joined).reason
    assert not diagnosis_of(joined).can_restore
    with pytest.raises(RuntimeError, match="geometry was added"):
        bpy.ops.analytic.restore()
    cube, obj = sorted(twins.separate_loose_parts(joined), key=lambda part: len(part.data.vertices))
    assert "never a primitive" in diagnosis_of(cube).reason and not diagnosis_of(cube).can_restore
    with pytest.raises(RuntimeError, match="never a primitive"):
        bpy.ops.analytic.restore()
    select(obj)
    if not is_primitive_active:
        bpy.ops.analytic.restore()
    assert exact_shapes(obj) is not None and note_on(obj) == "" and len(cube.data.vertices) == 8
    assert_same_points(surface(obj), points)


def test_restore_changes_no_other_user_of_the_mesh():
    obj, cube = add("sphere"), add_cube((3, 0, 0))
    obj.data = cube.data
    assert diagnosis_of(obj) == (
        "Treated as a mesh: other geometry was added in place of its own",
        True,
        False,
    )
    select(obj)
    bpy.ops.analytic.restore()
    assert exact_shapes(obj).radius[0] == pytest.approx(0.7) and len(cube.data.vertices) == 8


def test_restore_upgrades_old_primitives_unless_faces_would_be_lost():
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLE))
    objects = bpy.data.objects
    for name in ("edited group", "shape key", "earlier modifier"):
        select(objects[name])
        bpy.ops.analytic.restore()
        assert "format" not in note_on(objects[name]) and objects[name].data.polygons
    obj = objects["added geometry"]
    edit_mesh(obj, lambda mesh: bmesh.ops.create_cube(mesh, size=1))
    with pytest.raises(RuntimeError, match="geometry was added"):
        bpy.ops.analytic.restore()


def test_the_panel_names_what_changes_the_shape():
    obj = add("cylinder", segments=12)
    obj.modifiers[0].show_viewport = False
    assert "modifier is off" in diagnosis_of(obj).reason
    obj.modifiers[0].show_viewport = True
    obj.modifiers.new("Wires", "WIREFRAME")
    assert diagnosis_of(obj).reason.endswith("changed by Wires")
    assert note_on(obj) == "Rendered at Segments, for Wires"
    obj.modifiers.remove(obj.modifiers["Wires"])
    assert diagnosis_of(obj).reason == note_on(obj) == ""
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.value, key.points[0].co = 1, (3, 3, 3)
    assert diagnosis_of(obj).reason.endswith("changed by a shape key")
    assert twins.inputs_of(obj).read("mesh_use") == stored.KEPT
    key.value = 0
    pull_a_vertex(obj)
    obj.modifiers.clear()
    assert diagnosis_of(obj)[:2] == (
        "Treated as a mesh: its modifier is gone, and its geometry has changed",
        False,
    )


@pytest.mark.parametrize("scale", [(1, 2, 3), (1, -2, 3), (1, 2, -3), (1, 2, 0)])
def test_clear_stretch_leaves_the_shape_of_the_parameters(scale):
    obj, plain = add("cone", segments=12), add("cone", segments=12)
    apply_transform(plain, [np.sign(part) or 1 for part in scale])
    apply_transform(obj, scale)
    copy = obj.copy()
    bpy.context.collection.objects.link(copy)
    stretched = surface(copy)
    assert stretch_of(obj).scale == pytest.approx(np.abs(scale), abs=1e-6)
    select(obj)
    bpy.ops.analytic.clear_stretch()
    assert stretch_of(obj) is None and note_on(obj) == ""
    assert_same_points(surface(obj), surface(plain))
    assert_same_points(surface(copy), stretched)
    pull_a_vertex(obj)
    with pytest.raises(RuntimeError, match="treated as a mesh"):
        bpy.ops.analytic.clear_stretch()
