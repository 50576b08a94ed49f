"""Blender's own exporters give for a primitive what they give for the same plain mesh."""

import bpy
import numpy as np
import pytest
from mathutils.kdtree import KDTree

import analytic_primitives as ap
from support.copies import add_array
from support.exchange import add_bone_rig, key
from support.files import BUILT, export_and_import
from support.scenes import add, add_gallery, placement


def add_scene():
    """Every kind, and primitives with data of their own, copies, edits and keys."""
    sizes = {"segments": 12, "render_segments": 12}
    steel, brass = (bpy.data.materials.new(name) for name in ("Steel", "Brass"))
    for obj in add_gallery(**sizes):
        obj.data.materials.append(steel)
    names = ("Painted", "Unwrapped", "Skinned", "Copied", "Edited", "Mirrored", "Keyed")
    painted, unwrapped, skinned, copied, edited, mirrored, keyed = (
        add(ap.cylinder((3 * row, 5, 0), (3 * row, 5, 1), 0.5), name, **sizes)
        for row, name in enumerate(names)
    )
    for material in (steel, brass):
        painted.data.materials.append(material)
    painted.data.polygons[2].material_index = 1
    unwrapped.data.uv_layers[0].uv[3].vector = 0.3, 0.7
    skinned.vertex_groups.new(name="Bone").add(range(24), 1, "REPLACE")
    skinned.modifiers.new("Armature", "ARMATURE").object = rig = add_bone_rig(skinned)
    skinned.parent_type, rig.location.y = "OBJECT", 9
    add_array(copied, 2, (0, 2, 0))
    edited.data.vertices[0].co.z += 0.25
    mirrored.data.transform(placement((0, 1, 0), (1, 0, 0), (-1, 2, 1)))
    bpy.context.view_layer.update()
    key(ap.Primitive(keyed), "radius", {1: 0.25, 3: 0.25, 9: 0.75})
    bpy.context.scene.frame_end = 2
    bpy.context.scene.frame_set(1)


def make_plain():
    """Each primitive becomes a mesh with no trace of the add-on, and keeps its other modifiers."""
    for obj in [obj for obj in bpy.data.objects if obj.type == "MESH"]:
        ours, *others = obj.modifiers
        for modifier in others:
            modifier.show_viewport = False
        depsgraph = bpy.context.evaluated_depsgraph_get()
        mesh = bpy.data.meshes.new_from_object(
            obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
        obj.modifiers.remove(ours)
        name, obj.data.name = obj.data.name, "Unused"
        obj.data, mesh.name = mesh, name
        obj.animation_data_clear()
        for name in [item.name for item in mesh.attributes if "analytic" in item.name]:
            mesh.attributes.remove(mesh.attributes[name])
        for modifier in others:
            modifier.show_viewport = True


def contents():
    """For each mesh: its names for things, and a row for each face corner."""
    found, depsgraph = {}, bpy.context.evaluated_depsgraph_get()
    for obj in (obj for obj in depsgraph.objects if obj.type == "MESH"):
        mesh, rows = obj.data, []
        for face in mesh.polygons:
            for corner in face.loop_indices:
                vertex = mesh.vertices[mesh.loops[corner].vertex_index]
                uvs = [part for layer in mesh.uv_layers for part in layer.uv[corner].vector]
                place = obj.matrix_world @ vertex.co.lerp(face.center, 0.25)
                weight = sum(group.weight for group in vertex.groups)
                normal = mesh.corner_normals[corner].vector
                rows.append([*place, *normal, *uvs, face.material_index, weight])
        names = (
            sorted(item.name for item in mesh.attributes if not item.name.startswith(".select")),
            [slot.name for slot in obj.material_slots],
            obj.vertex_groups.keys(),
            sorted({*obj.keys(), *mesh.keys()}),
        )
        found[obj.name] = names, np.array(rows)
    return found


def matched(rows, expected):
    """In the order of the expected rows, by where they are."""
    tree = KDTree(len(rows))
    for number, row in enumerate(rows):
        tree.insert(row[:3], number)
    tree.balance()
    return rows[[tree.find(row[:3])[1] for row in expected]]


@pytest.mark.parametrize("suffix", BUILT)
@pytest.mark.slow
def test_a_primitive_leaves_as_the_plain_mesh_does(tmp_path, suffix):
    results = []
    for is_plain in (False, True):
        bpy.ops.wm.read_homefile(use_empty=True)
        add_scene()
        if is_plain:
            make_plain()
        export_and_import(tmp_path, suffix)
        results.append(contents())
        written = (tmp_path / f"scene.{suffix}").read_bytes().lower()
        assert b"analytic" not in written and b"socket_" not in written
    ours, plain = results
    assert ours.keys() == plain.keys() and plain
    for name, (names, expected) in plain.items():
        assert ours[name][0] == names and ours[name][1].shape == expected.shape, name
        rows = matched(ours[name][1], expected)
        np.testing.assert_allclose(rows[:, :3], expected[:, :3], atol=1e-5, err_msg=name)
        # Files and custom normals round to about four digits.
        np.testing.assert_allclose(rows[:, 3:], expected[:, 3:], atol=1e-3, err_msg=name)
