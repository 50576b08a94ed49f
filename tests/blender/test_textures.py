"""Textures lie on a primitive as they do on the mesh that Add > Mesh makes."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from support.files import render_without_add_on
from support.scenes import add, add_camera
from support.stock_meshes import STOCK, add_stock, in_render, in_viewport

pytestmark = pytest.mark.slow


def corners_of(evaluated):
    """For each face corner: its position, its face's centre, its UV and its generated point."""
    mesh = evaluated.data
    points = np.array([vertex.co for vertex in mesh.vertices])
    generated = (points - mesh.texspace_location) / mesh.texspace_size
    uvs = mesh.uv_layers.active.uv
    return np.array(
        [
            [*points[vertex], *face.center, *uvs[corner].vector, *generated[vertex]]
            for face in mesh.polygons
            for corner, vertex in zip(face.loop_indices, face.vertices, strict=True)
        ]
    )


def assert_same_corners(found, expected):
    assert found.shape == expected.shape
    nearest = np.linalg.norm(found[:, None, :6] - expected[None, :, :6], axis=2).argmin(axis=1)
    np.testing.assert_allclose(found, expected[nearest], rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", STOCK)
def test_uvs_and_texture_space_are_those_of_blenders_own_mesh(name):
    obj = add(name, segments=8, render_segments=16)
    coarse, fine = add_stock(name, 8), add_stock(name, 16)
    assert_same_corners(corners_of(obj), corners_of(coarse))
    assert_same_corners(*in_viewport(corners_of, obj, coarse))
    assert_same_corners(*in_render(corners_of, obj, fine))


def show_coordinates(objects):
    """Generated coordinates on the upper row, and UVs on the lower."""
    for z, (output, row) in zip((0.8, -0.8), objects.items(), strict=True):
        material = bpy.data.materials.new(output)
        if material.node_tree is None:
            material.use_nodes = True
        nodes, links = material.node_tree.nodes, material.node_tree.links
        links.new(
            nodes.new("ShaderNodeTexCoord").outputs[output], nodes["Material Output"].inputs[0]
        )
        for place, obj in enumerate(row):
            obj.data.materials.append(material)
            obj.location = (place % 3 * 1.6 - 1.6, 0, z + np.sign(z) * (place // 3) * 1.5)
            obj.rotation_euler = (0.5, 0.2, 0.3)
    add_camera((0, -5, 0), (0, 0, 0), type="ORTHO", ortho_scale=6.2)


def test_a_render_is_that_of_blenders_own_meshes(tmp_path, monkeypatch):
    pictures = []
    for make in (lambda n: add(n, segments=8, render_segments=16), lambda n: add_stock(n, 16)):
        bpy.ops.wm.read_homefile(use_empty=True)
        show_coordinates({output: list(map(make, STOCK)) for output in ("Generated", "UV")})
        pictures.append(render_without_add_on(tmp_path, monkeypatch, "CYCLES"))
    assert pictures[1][..., 3].mean() > 0.2
    # Rounding may put one of a pixel's 16 samples on the other side of a seam.
    errors = np.abs(np.subtract(*pictures)).max(axis=2)
    assert (errors > 1e-3).sum() <= 2 and errors.max() <= 1 / 16


@pytest.mark.parametrize("is_kept", [False, True])
def test_an_animated_size_does_not_make_a_pattern_depend_on_selection(is_kept):
    objects = [add(name, segments=8, render_segments=16) for name in ("sphere", "cylinder")]
    for obj in objects:
        if is_kept:
            obj.vertex_groups.new().add([1], 1, "REPLACE")
        for frame, radius in ((1, 0.3), (10, 0.9)):
            ap.Primitive(obj).radius = radius
            ap.Primitive(obj).keyframe_insert("radius", frame=frame)
    bpy.context.view_layer.update()
    bpy.context.scene.frame_set(10)
    assert [max(v.co.x for v in obj.data.vertices) for obj in objects] == pytest.approx([0.3, 0.3])
    before = in_viewport(corners_of, *objects) + in_render(corners_of, *objects)
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.update()
    assert [max(v.co.x for v in obj.data.vertices) for obj in objects] == pytest.approx([0.9, 0.9])
    after = in_viewport(corners_of, *objects) + in_render(corners_of, *objects)
    for found, expected in zip(after, before, strict=True):
        assert_same_corners(found, expected)
