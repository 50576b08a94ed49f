"""What users add to a base mesh outlasts changes of its parameters, and is rendered."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.bulk import read_attribute, read_values, write_attribute
from analytic_primitives.addon.blender.objects import stored_format as stored
from support import twins
from support.scenes import add, add_camera
from support.twins import evaluated, exact_shapes, select, slide, vertices_of


def heights(mesh):
    """From 0 at the bottom to 1 at the top."""
    z = vertices_of(mesh)[:, 2]
    return (z - z.min()) / np.ptp(z)


def corners_of(mesh):
    return read_values(mesh.loops, "vertex_index", np.int32)


def face_heights(mesh):
    return np.array([heights(mesh)[list(face.vertices)].mean() for face in mesh.polygons])


def decorate(obj):
    mesh = obj.data
    up, group = heights(mesh), obj.vertex_groups.new(name="Up")
    write_attribute(mesh, "UVMap", "FLOAT2", np.column_stack([up, -up])[corners_of(mesh)], "CORNER")
    write_attribute(mesh, "Height", "FLOAT", up)
    write_attribute(mesh, "Color", "FLOAT_COLOR", np.tile(up[:, None], 4))
    for index, weight in enumerate(up):
        group.add([index], weight, "REPLACE")
    for name in ("Wall", "Top"):
        mesh.materials.append(bpy.data.materials.new(name))
    write_attribute(mesh, "material_index", "INT", face_heights(mesh) > 0.99, "FACE")
    for edge in mesh.edges:
        edge.use_seam = bool(up[list(edge.vertices)].min() > 0.99)
    mesh.update()


def assert_decorated(mesh):
    up, attributes = heights(mesh), mesh.attributes
    for found, expected in (
        (read_attribute(attributes["UVMap"])[:, 0], up[corners_of(mesh)]),
        (read_attribute(attributes["Height"]), up),
        (read_attribute(attributes["Color"])[:, 1], up),
        ([sum(item.weight for item in vertex.groups) for vertex in mesh.vertices], up),
        ([face.material_index for face in mesh.polygons], face_heights(mesh) > 0.99),
        ([e.use_seam for e in mesh.edges], [up[list(e.vertices)].min() > 0.99 for e in mesh.edges]),
    ):
        np.testing.assert_allclose(np.array(found, float), np.array(expected, float), atol=0.01)
    assert [material.name[:3] for material in mesh.materials] == ["Wal", "Top"]


def check_render(obj, check):
    """Calls `check` with the mesh that a render engine is given."""
    meshes = []

    class Engine(bpy.types.RenderEngine):
        bl_idname, bl_label = "TEST", "Test"

        def render(self, depsgraph):
            meshes.append(bpy.data.meshes.new_from_object(obj.evaluated_get(depsgraph)))

    evaluated(obj)
    bpy.utils.register_class(Engine)
    render = bpy.context.scene.render
    engine, render.engine, render.resolution_percentage = render.engine, "TEST", 1
    add_camera((5, 0, 0), (0, 0, 0))
    try:
        bpy.ops.render.render()
    finally:
        render.engine = engine
        bpy.utils.unregister_class(Engine)
    (mesh,) = meshes
    check(mesh)


@pytest.mark.slow
def test_data_outlasts_each_change_and_is_rendered():
    for change in (
        {"radius": 2.0, "length": 3.0},
        {"segments": 21},
        {"segments": 8},
        {"caps": False},
        {"kind": "BOX"},
        {"kind": "CONE", "radius_top": 0.4},
    ):
        obj = add("cylinder", segments=12)
        decorate(obj)
        evaluated(obj)
        slide(obj, **change)
        assert_decorated(evaluated(obj).data)
        assert_decorated(obj.data)
        assert len(obj.data.vertices) == len(twins.tessellation_of(obj).points)
        assert exact_shapes(obj) is not None
        check_render(obj, assert_decorated)


def test_data_outlasts_a_drag_to_zero_and_back():
    obj = add("cylinder", segments=12)
    decorate(obj)
    for name in ("radius", "length"):
        slide(obj, **{name: 0.0})
        assert min(evaluated(obj).dimensions) == 0
        slide(obj, **{name: 1.0})
        assert_decorated(evaluated(obj).data)


def test_data_outlasts_other_faces_at_a_size_of_zero():
    for name, zero in (("sphere", "radius"), ("cylinder", "length"), ("capsule", "radius")):
        obj = add(name, segments=8)
        write_attribute(obj.data, "Mass", "FLOAT", np.full(len(obj.data.vertices), 2))
        for change in ({zero: 0}, {"segments": 12}, {zero: 1}):
            ap.Primitive(obj).update(**change)
        np.testing.assert_allclose(read_attribute(obj.data.attributes["Mass"]), 2, rtol=1e-5)


def test_data_outlasts_join_and_separate():
    obj, other = add("cylinder", segments=12), add("cylinder", segments=8)
    for each in (obj, other):
        decorate(each)
    other.location.x = 3
    other.data.materials[0], other.data.materials[1] = obj.data.materials
    select(obj, other)
    bpy.ops.object.join()
    for part in twins.separate_loose_parts(obj):
        assert exact_shapes(part) is not None
        assert_decorated(part.data)


def test_data_outlasts_keyed_sizes_and_convert():
    obj = add("cylinder", segments=12)
    decorate(obj)
    for frame, length in ((1, 1), (11, 5)):
        ap.Primitive(obj).length = length
        ap.Primitive(obj).keyframe_insert("length", frame=frame)
    bpy.context.scene.frame_set(6)
    assert evaluated(obj).dimensions.z == pytest.approx(3)
    assert_decorated(evaluated(obj).data)
    check_render(obj, assert_decorated)
    select(obj)
    bpy.ops.analytic.convert(max_error=0.005)
    assert len(obj.data.vertices) == 46 and evaluated(obj).dimensions.z == pytest.approx(3)
    assert_decorated(obj.data)


def test_shape_keys_keep_their_offsets():
    obj = add("cylinder", segments=12)
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Flare")
    key.value = 0
    for point in key.points:
        point.co.z += 1 if point.co.z > 0 else 0
    for change in ({"radius": 2}, {"segments": 20}, {"kind": "BOX"}):
        ap.Primitive(obj).update(**change)
        basis, flare = (
            read_values(block.points, "co", np.float32, 3)
            for block in obj.data.shape_keys.key_blocks
        )
        np.testing.assert_array_equal(basis, vertices_of(obj.data))
        np.testing.assert_allclose(flare - basis, heights(obj.data)[:, None] * (0, 0, 1), atol=1e-3)
        assert exact_shapes(obj) is not None
    obj.data.shape_keys.key_blocks["Flare"].value = 1
    assert evaluated(obj).dimensions.z == pytest.approx(2, abs=1e-3)


def assert_faces_inward(mesh):
    assert all(face.normal.dot(face.center) < 0 for face in mesh.polygons)


def test_flipped_normals_stay_flipped():
    obj = add("cylinder", segments=12)
    obj.data.flip_normals()
    for change in ({"radius": 2.0}, {"segments": 20}, {"kind": "SPHERE"}):
        slide(obj, **change)
        assert_faces_inward(evaluated(obj).data)
        uvs, topology = twins.tessellation_of(obj)[1:]
        found = read_attribute(obj.data.attributes["UVMap"])
        np.testing.assert_array_equal(found, uvs[topology.flipped])
    check_render(obj, assert_faces_inward)
    twin = twins.twin_of(obj)
    obj.scale.x = twin.scale.x = -1
    select(obj, twin)
    bpy.ops.object.transform_apply()
    assert evaluated(obj).data.polygons[0].normal.dot(twin.data.polygons[0].normal) > 0.99


def test_a_mesh_is_rebuilt_for_renders_again_once_its_data_is_gone():
    obj, counts = add("cylinder", segments=12, render_segments=50), []
    write_attribute(obj.data, "Height", "FLOAT", heights(obj.data))
    obj.data.update()
    check_render(obj, lambda mesh: counts.append(len(mesh.vertices)))
    assert twins.inputs_of(obj).read("mesh_use") == stored.KEPT
    obj.data.attributes.remove(obj.data.attributes["Height"])
    check_render(obj, lambda mesh: counts.append(len(mesh.vertices)))
    assert counts == [24, 100]
