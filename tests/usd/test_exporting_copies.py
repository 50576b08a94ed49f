"""The copies that Array and Mirror make leave as shapes, and return."""

import bpy
import numpy as np
import pytest
from pxr import UsdPhysics, UsdShade

import analytic_primitives as ap
from support.copies import STACKS, add_array, add_copies, constant, node_instances, spiral
from support.exchange import Fan, key, start_again
from support.scenes import add, instance_collection
from support.stages import export, export_with_blender, gprims, types_in


def import_again(path):
    start_again()
    bpy.ops.analytic.import_usd(filepath=path)
    return ap.World.from_scene()


@pytest.mark.parametrize("stack", STACKS)
@pytest.mark.parametrize("write", [export, export_with_blender])
def test_every_copy_is_a_gprim(path, write, stack):
    for colliders in (False, True):
        start_again()
        obj, shapes = add_copies(stack)
        add(ap.sphere((0, 0, 30), 1)).parent = obj
        path = path.replace(".usda", "_.usda")  # USD keeps the layers that are open.
        stage = write(path, colliders=colliders)
        assert types_in(stage) == {"Capsule_1": len(shapes), "Sphere": 1}
        assert {prim.HasAPI(UsdPhysics.CollisionAPI) for prim in gprims(stage)} == {colliders}
        world = import_again(path)
        assert len(world.shapes) == len(shapes) + 1
        Fan(ap.World(shapes)).check(world)


def test_copies_that_are_instances_leave_without_an_empty_mesh(path, capfd):
    _, shapes = add_copies(node_instances)
    export(path)
    assert "left as a mesh" not in capfd.readouterr().out
    Fan(ap.World(shapes)).check(import_again(path))


@pytest.mark.parametrize("colliders", [False, True])
@pytest.mark.parametrize("is_instanced", [False, True])
def test_a_keyed_count_and_offset_return(path, colliders, is_instanced):
    scene, obj = bpy.context.scene, add("cone")
    scene.frame_end, array = 5, add_array(obj)
    key(array, "count", {1: 2, 2: 1, 4: 4, 5: 2})
    key(array, "constant_offset_displace", {1: (2, 0, 0), 5: (2, 1, 0)})
    key(ap.Primitive(obj), "radius", {1: 0.6, 5: 0.9})
    if is_instanced:
        instance_collection([obj], (0, 3, 0))
    expected = {}
    for frame in range(1, 6):
        scene.frame_set(frame)
        expected[frame] = len(ap.World.from_scene().shapes), Fan()
    assert {count for count, _ in expected.values()} >= {1, 2, 4}
    export(path, animation=True, colliders=colliders)
    import_again(path)
    for frame, (count, fan) in expected.items():
        scene.frame_set(frame)
        assert len(ap.World.from_scene().shapes) == count
        fan.check()


@pytest.mark.parametrize(
    "options", [{}, {"use_instancing": True}, {"merge_parent_xform": True, "colliders": True}]
)
def test_blenders_export_gives_instanced_copies_their_material(path, options):
    obj, _ = add_copies(spiral, "box")
    obj.data.materials.append(bpy.data.materials.new("Steel"))
    instance_collection([obj], (0, 4, 0))
    bpy.context.collection.objects.link(obj)
    fan, stage = Fan(), export_with_blender(path, **options)
    assert types_in(stage) == {"Cube": 8}
    for prim in gprims(stage):
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()
        assert material.GetPrim().GetName() == "Steel"
    fan.check(import_again(path))


def test_open_copies_all_leave_as_meshes(path, caplog):
    obj, shapes = add_copies(constant, "tube")
    stage = export_with_blender(path, colliders=True)
    (mesh,) = gprims(stage)
    assert "'Copied' left as a mesh: its ends are open" in caplog.text
    assert len(mesh.GetAttribute("points").Get()) == 3 * len(obj.data.vertices)
    assert mesh.GetAttribute("physics:approximation").Get() == "none"
    path = path.replace("scene", "ours")
    assert types_in(export(path)) == {"Mesh": 3}
    Fan(ap.World(shapes)).check(import_again(path))


@pytest.mark.parametrize("write", [export, export_with_blender])
def test_an_edited_primitive_collides_as_its_mesh(path, write, capfd, caplog):
    obj = add("box", "Dented")
    obj.data.vertices[0].co *= 0.5
    points = [vertex.co[:] for vertex in obj.data.vertices]
    stage = write(path, colliders=True)
    (mesh,) = gprims(stage)
    assert "'Dented' left as a mesh: its geometry" in capfd.readouterr().out + caplog.text
    np.testing.assert_array_equal(mesh.GetAttribute("points").Get(), points)
    assert mesh.GetAttribute("physics:approximation").Get() == "none"


def test_blenders_export_keeps_the_materials_of_faces(path, caplog):
    mesh = add("box", "Die").data
    for name in ("White", "Red"):
        mesh.materials.append(bpy.data.materials.new(name))
    mesh.polygons[0].material_index = 1
    fan = Fan()
    assert types_in(export_with_blender(path)) == {"Mesh": 1}
    assert "'Die' left as a mesh: its faces have materials of their own" in caplog.text
    fan.check(import_again(path))
