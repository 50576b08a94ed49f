"""What other readers find in our files, and in those of Blender's own exporter with our hook."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from pxr import Usd, UsdGeom, UsdPhysics

import analytic_primitives as ap
from support.exchange import Fan, add_bone_rig, key, nest, start_again
from support.scenes import HIGH, LOW, add, add_cube, add_gallery, instance_collection, placement
from support.stages import export, export_with_blender, gprims, types_in

GALLERY_TYPES = {"Capsule": 1, "Capsule_1": 1, "Cylinder": 1, "Cylinder_1": 1, "Cone": 1}
GALLERY_TYPES |= {"Cube": 1, "Sphere": 1, "Mesh": 3}


def assert_on_surfaces(points, world, tolerance=1e-5):
    assert np.abs(world.closest(points).distance).max() < tolerance


@pytest.mark.parametrize("options", [{}, {"up_axis": "Y", "meters_per_unit": 0.01}])
def test_blenders_importer_puts_each_shape_where_we_draw_it(path, options):
    """It meshes them with USD's own code, so each vertex must lie on our surface."""
    objects = [*add_gallery(), add(ap.capsule(LOW, HIGH, 0.2, 0.8), "pear")]
    nest(objects)
    worlds = {obj.name.replace(" ", "_"): ap.World.from_scene(include=[obj]) for obj in objects}
    export(path, **options)
    start_again()
    bpy.ops.wm.usd_import(filepath=path)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for name, world in worlds.items():
        obj = bpy.data.objects[name].evaluated_get(depsgraph)
        points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
        assert_on_surfaces(points, world)
        if name != "infinite_cylinder":  # They also span the whole shape.
            inverse = np.linalg.inv(world.shapes.with_scale_in_sizes().axes[0])
            np.testing.assert_allclose(
                np.ptp(points @ inverse.T, axis=0), world.shapes.size[0], 0.1
            )


@pytest.mark.parametrize("write", [export, export_with_blender])
def test_extents_are_tight_and_prims_are_native(path, write):
    objects = add_gallery()
    sizes = {obj.name: ap.World.from_scene(include=[obj]).shapes.size[0] for obj in objects}
    stage = write(path)
    assert types_in(stage) == GALLERY_TYPES
    assert not any(prim.HasAPI(UsdPhysics.CollisionAPI) for prim in stage.Traverse())
    for name in (
        "capsule",
        "tapered capsule",
        "cylinder",
        "cone",
        "truncated cone",
        "box",
        "sphere",
    ):
        prim = stage.GetPrimAtPath(f"/root/{name.replace(' ', '_')}")
        (prim,) = prim.GetChildren() or [prim]
        box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(prim)
        scale = np.linalg.norm(np.array(box.GetMatrix())[:3, :3], axis=1)
        np.testing.assert_allclose(box.GetRange().GetSize() * scale, sizes[name], 1e-5)


def test_the_report_names_each_object_that_left_as_a_mesh(path, capfd):
    add_gallery()
    add(ap.box(LOW, (1, 0, 1)), "Card")
    add("box", "Bent").modifiers.new("Twist", "SIMPLE_DEFORM")
    stage = export(path)
    printed = capfd.readouterr().out
    reasons = {"tube": "its ends are open", "funnel": "its ends are open", "Card": "it has a size"}
    reasons |= {"infinite cylinder": "it is infinite", "Bent": "its geometry is not"}
    for name, reason in reasons.items():
        assert f"{name!r} left as a mesh: {reason}" in printed
    assert printed.count("left as a mesh") == types_in(stage)["Mesh"] == len(reasons)


@pytest.mark.parametrize("write", [export, export_with_blender])
def test_colliders_have_the_uniform_scale_that_usd_physics_demands(path, write, capfd, caplog):
    for row, (name, scale) in enumerate(
        {"cylinder": (2, 2, 1), "cone": (1, 1, -3), "box": (1, 2, 3), "sphere": (1, 1, 2)}.items()
    ):
        add(name, name).matrix_basis = placement((5 * row, 0, 0), (1, 2, 3), scale)
    add("tube", "tube").location.y = 5
    fan = Fan()
    stage = write(path, colliders=True)
    assert "'sphere' left as a mesh: a collider cannot be" in capfd.readouterr().out + caplog.text
    assert types_in(stage) == {"Cylinder": 1, "Cone": 1, "Cube": 1, "Mesh": 2}
    approximations = []
    for prim in gprims(stage):
        assert prim.HasAPI(UsdPhysics.CollisionAPI)
        axes = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(0))[:3, :3]
        if prim.GetTypeName() == "Mesh":
            approximations.append(UsdPhysics.MeshCollisionAPI(prim).GetApproximationAttr().Get())
        elif prim.GetTypeName() != "Cube":
            np.testing.assert_allclose(axes @ axes.T, np.eye(3), atol=1e-6)
            assert np.linalg.det(axes) > 0
    assert sorted(approximations) == ["convexHull", "none"]
    start_again()
    bpy.ops.analytic.import_usd(filepath=path)
    fan.check()


@pytest.mark.parametrize("name", ["capsule", "tapered capsule", "cone", "box", "sphere"])
def test_a_mesh_in_place_of_a_shape_is_closed_and_faces_outward(path, name):
    obj = add(name)
    obj.data.transform(placement(scale=(1, 2, 1)) @ placement(rotation=(1, 2, 3)))
    world = ap.World.from_scene()
    assert types_in(export(path, colliders=True)) == {"Mesh": 1}
    stage = Usd.Stage.Open(path)
    mesh = UsdGeom.Mesh(*gprims(stage))
    matrix = np.array(mesh.ComputeLocalToWorldTransform(0))[:3, :3]
    points = np.array(mesh.GetPointsAttr().Get()) @ matrix
    assert_on_surfaces(points, world)
    ends = np.cumsum(mesh.GetFaceVertexCountsAttr().Get())[:-1]
    faces = np.split(np.array(mesh.GetFaceVertexIndicesAttr().Get()), ends)
    edges = [edge for face in faces for edge in zip(face, np.roll(face, 1), strict=True)]
    assert sorted(edges) == sorted(edge[::-1] for edge in set(edges))
    assert all(np.linalg.det(points[face[:3]]) > 0 for face in faces)


def test_a_failed_export_leaves_the_file_as_it_was(path, tmp_path, monkeypatch):
    def refuses(cause, **options):
        with pytest.raises(RuntimeError, match=cause):
            bpy.ops.analytic.export_usd(**{"filepath": path} | options)
        assert Path(path).read_text() == "precious" and len(list(tmp_path.iterdir())) == 1

    def disk_is_full(_layer, name):
        Path(name).write_text("half")
        raise OSError(28, "No space left on device")

    Path(path).write_text("precious")
    refuses("no visible primitive")
    add("box")
    refuses("no selected primitive", selected_only=True)
    refuses("meters_per_unit must be greater than zero", meters_per_unit=0)
    refuses("filepath must end in", filepath=str(tmp_path / "scene.txt"))
    refuses("Cannot write 'a.usd': No such file", filepath=str(tmp_path / "missing" / "a.usd"))
    monkeypatch.setattr("pxr.Sdf.Layer.Export", disk_is_full)
    refuses("No space left")
    add("sphere", "Broken").data.vertices[0].co.x = np.nan
    refuses("'Broken' has a vertex that is not finite")


def test_blenders_export_keeps_meshes_unless_asked(path):
    add("box")
    export_with_blender(path.replace("scene", "asked"))
    bpy.context.scene.analytic_exchange.usd_shapes = False
    bpy.ops.wm.usd_export(filepath=path)
    assert types_in(Usd.Stage.Open(path)) == {"Mesh": 1}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"merge_parent_xform": True, "use_instancing": True, "author_blender_name": False},
        {"convert_orientation": True, "convert_scene_units": "CENTIMETERS", "colliders": True},
    ],
)
def test_a_character_and_its_hitboxes_leave_in_one_file(path, options):
    scene = bpy.context.scene
    scene.frame_end = 10
    objects = add_gallery()
    objects[1].data.transform(placement((0, 0.3, 0), (1, 0, 0)))
    objects[0].data.materials.append(bpy.data.materials.new("Skin"))
    add_cube((0, 0, 9), name="Body").parent = add_bone_rig(objects[0])
    instance_collection([objects[8]], (0, 4, 0))
    fans = {}
    for frame in (10, 1):
        scene.frame_set(frame)
        fans[frame] = Fan()
    stage = export_with_blender(path, export_animation=True, **options)
    assert types_in(stage) == GALLERY_TYPES | {"Mesh": 4}
    (capsule,) = (prim for prim in gprims(stage) if prim.GetTypeName() == "Capsule")
    assert capsule.GetRelationship("material:binding").GetTargets()
    assert not any(map(capsule.HasAttribute, ("points", "normals", "primvars:st")))
    start_again()
    bpy.ops.analytic.import_usd(filepath=path)
    for frame, fan in fans.items():
        bpy.context.scene.frame_set(frame)
        fan.check()


def test_blenders_export_reports_what_stays_a_mesh(path, caplog):
    bpy.context.scene.frame_end = 3
    key(ap.Primitive(add("sphere", "Growing")), "radius", {1: 1, 3: 2})
    add("box", "Bent").modifiers.new("Twist", "SIMPLE_DEFORM")
    add("box", "Box")
    add("box", "Converted").select_set(True)
    bpy.ops.analytic.convert()
    stage = export_with_blender(path, export_animation=True)
    assert types_in(stage) == {"Mesh": 3, "Cube": 1}
    assert "'Growing' left as a mesh: its size is animated" in caplog.text
    assert "'Bent' left as a mesh: its geometry" in caplog.text
    assert "Converted" not in caplog.text


def test_the_choice_is_saved_with_the_scene(path, tmp_path):
    add("box")
    bpy.context.scene.analytic_exchange.usd_shapes = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    ap.unregister()
    ap.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    bpy.ops.wm.usd_export(filepath=path)
    assert types_in(Usd.Stage.Open(path)) == {"Cube": 1}
