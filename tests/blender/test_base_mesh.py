"""The base mesh, and the nodes that rebuild it, are the same tessellation."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects.inputs import ModifierInputs
from support.scenes import EVERY_KIND, HIGH, LOW, add

SHAPES = EVERY_KIND | {
    "inverted cone": ap.cone(LOW, HIGH, 0.0, 0.6),
    "teardrop": ap.capsule(LOW, HIGH, 0.5, 0.0),
    "swallowed ball": ap.capsule(LOW, HIGH, 2.0, 0.5),
    "disc": ap.cylinder(LOW, LOW, 0.5),
}
MIRRORED_SHEAR = [[1, 0.4, 0, 1], [0, -1, 0.3, 2], [0, 0, 2, 3], [0, 0, 0, 1]]


def evaluated_mesh(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def faces_of(mesh):
    """Each face's smoothing, and its corners' vertices and UVs from its lowest vertex on."""
    uvs, faces = mesh.uv_layers["UVMap"].data, {}
    for face in mesh.polygons:
        corners = np.roll(face.loop_indices, -np.argmin(face.vertices))
        vertices = tuple(mesh.loops[corner].vertex_index for corner in corners)
        faces[vertices, face.use_smooth] = [uvs[corner].uv[:] for corner in corners]
    return faces


def assert_same_mesh(found, expected):
    points = [[vertex.co[:] for vertex in mesh.vertices] for mesh in (found, expected)]
    np.testing.assert_allclose(*points, atol=2e-6)
    found, expected = faces_of(found), faces_of(expected)
    assert found.keys() == expected.keys()
    for face, uvs in expected.items():
        np.testing.assert_allclose(found[face], uvs, atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        {"segments": 10},
        {"segments": 13},
        {"radius": 0.9, "length": 0.4, "size": (0.1, 2.0, 3.0)},
        {"radius_top": 0.45, "length": 3.0},
        {"length": 0.0, "size": (1.0, 0.0, 1.0)},
    ],
    ids=str,
)
@pytest.mark.parametrize("matrix", [np.eye(4), MIRRORED_SHEAR], ids=["plain", "sheared"])
def test_without_the_add_on_the_nodes_make_what_a_bake_does(change, matrix):
    pairs = [[add(s.transformed(matrix), segments=12) for _ in "ab"] for s in SHAPES.values()]
    for _, baked in pairs:
        ap.Primitive(baked).update(**change, taper=ap.Primitive(baked).taper)
    bpy.context.view_layer.update()
    ap.unregister()
    for unbaked, baked in pairs:
        before = len(unbaked.data.vertices), unbaked.data.vertices[0].co[:]
        ModifierInputs(unbaked, unbaked.modifiers[0]).write(change)
        assert_same_mesh(evaluated_mesh(unbaked), baked.data)
        assert (len(unbaked.data.vertices), unbaked.data.vertices[0].co[:]) == before


def test_a_base_mesh_is_valid_and_passes_through():
    for shape in SHAPES.values():
        obj = add(shape.transformed(MIRRORED_SHEAR))
        assert not obj.data.copy().validate()
        assert_same_mesh(evaluated_mesh(obj), obj.data)


def test_a_drag_is_evaluated_once_a_step_and_leaves_the_base_true():
    obj, results = add("sphere"), []
    inputs = ModifierInputs(obj, obj.modifiers[0])

    def note(_scene, depsgraph):
        results.append(obj.evaluated_get(depsgraph).data.as_pointer())

    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        for radius in (1.0, 2.0, 3.0):
            inputs.write({"radius": radius})
            result = evaluated_mesh(obj).as_pointer()
            assert obj.data.vertices[0].co.z == radius
            assert radius == 1.0 or result == results[-1]
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)


def test_an_animated_shape_is_baked_only_while_it_is_selected():
    obj = add("sphere")
    for frame, radius in ((1, 1.0), (11, 2.0)):
        ModifierInputs(obj, obj.modifiers[0]).write({"radius": radius})
        ap.Primitive(obj).keyframe_insert("radius", frame=frame)
    bpy.context.scene.frame_set(11)
    assert obj.data.vertices[0].co.z == pytest.approx(0.7)
    obj.select_set(True)
    bpy.context.view_layer.update()
    assert obj.data.vertices[0].co.z == 2
    bpy.context.scene.frame_set(1)
    assert obj.data.vertices[0].co.z == 1
    obj.select_set(False)
    bpy.context.scene.frame_set(11)
    assert obj.data.vertices[0].co.z == 1
    obj.animation_data_clear()
    obj.update_tag()
    bpy.context.view_layer.update()
    assert obj.data.vertices[0].co.z == ap.Primitive(obj).radius == 2
