"""Sets and other instances, as point instancers."""

import bpy
import numpy as np
import pytest
from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics

import analytic_primitives as ap
from support.exchange import Fan, add_empty, key, nest, start_again
from support.scenes import (
    EVERY_KIND,
    LOW,
    add,
    add_cube,
    instance_collection,
    pass_through_group,
    placement,
)
from support.sets import mixed_shapes, set_input

ALL_KINDS = list(EVERY_KIND.values())


def turned_shapes(count=60, kinds=ALL_KINDS):
    """Each of its own size, and none sheared."""
    random = np.random.default_rng(3)
    matrices = [
        placement(random.uniform(-4, 4, 3), random.uniform(0, 6, 3), [random.uniform(0.4, 1)] * 3)
        for _ in range(count)
    ]
    return ap.concatenate(kinds)[np.arange(count) % len(kinds)].transformed(matrices)


def instancers(stage):
    prims = stage.Traverse(Usd.TraverseInstanceProxies())
    return list(filter(None, map(UsdGeom.PointInstancer, prims)))


def import_again(path):
    start_again()
    bpy.ops.analytic.import_usd(filepath=path)


@pytest.mark.parametrize(("shapes", "prototypes"), [(turned_shapes(), 10), (mixed_shapes(), 60)])
@pytest.mark.slow
def test_a_set_returns_as_a_set_with_its_colours(path, capfd, shapes, prototypes):
    colors = np.random.default_rng(0).random((len(shapes), 4), "f4")
    obj = ap.add_set(shapes, colors, "群")
    nest([obj])
    add("box").parent = obj
    fan = Fan(rays=4)
    bpy.ops.analytic.export_usd(filepath=path, up_axis="Y", meters_per_unit=0.01)
    assert "'群' has a shape that left as a mesh: its ends are open" in capfd.readouterr().out
    stage = Usd.Stage.Open(path)
    (instancer,) = instancers(stage)
    assert len(instancer.GetPrototypesRel().GetTargets()) == prototypes
    import_again(path)
    fan.check()
    elements = ap.PrimitiveSet(bpy.data.objects["群"])
    np.testing.assert_array_equal(elements.color, colors)
    np.testing.assert_array_equal(elements.shapes.kind, shapes.kind)


def test_sizes_return_as_sizes(path):
    ends = np.arange(1, 6)[:, None] * (0.3, 0.4, 0.1)
    parts = [ap.box(ends, ends), ap.cylinder(LOW, ends, 0.2), ap.capsule(LOW, ends, 0.1, 0.2)]
    shapes = ap.concatenate(parts)
    ap.add_set(shapes, name="Set")
    bpy.ops.analytic.export_usd(filepath=path)
    import_again(path)
    found = ap.PrimitiveSet(bpy.data.objects["Set"]).shapes
    np.testing.assert_allclose(found.extents, shapes.extents, 1e-6)
    assert not bpy.data.materials


def test_blenders_importer_puts_the_instances_where_we_draw_them(path):
    ap.add_set(turned_shapes(20, [EVERY_KIND[name] for name in ("tapered capsule", "box", "cone")]))
    world = ap.World.from_scene()
    singles = [ap.World(shape) for shape in world.shapes]
    bpy.ops.analytic.export_usd(filepath=path)
    start_again()
    bpy.ops.wm.usd_import(filepath=path)
    meshes = [
        [instance.matrix_world @ vertex.co for vertex in instance.object.data.vertices]
        for instance in bpy.context.evaluated_depsgraph_get().object_instances
        if instance.is_instance and instance.object.type == "MESH"
    ]
    for single, points in zip(singles, meshes, strict=True):
        # It reads the orientations that are half floats.
        assert np.abs(single.closest(np.array(points)).distance).max() < 2e-3


@pytest.mark.slow
def test_a_set_of_colliders_has_a_prim_for_each_shape(path):
    ap.add_set(turned_shapes(20))
    fan = Fan()
    bpy.ops.analytic.export_usd(filepath=path, colliders=True)
    stage = Usd.Stage.Open(path)
    assert sum(prim.HasAPI(UsdPhysics.CollisionAPI) for prim in stage.Traverse()) == 20
    import_again(path)
    fan.check()


@pytest.mark.slow
def test_instances_of_sets_and_on_vertices(path):
    instance_collection([ap.add_set(turned_shapes(10))], (0, 9, 0)).rotation_euler = (1, 0, 0)
    cube = add_cube((0, -9, 0), size=4)
    cube.instance_type, cube.rotation_euler = "VERTS", (1, 2, 3)
    add("tapered capsule").parent = cube
    fan = Fan()
    bpy.ops.analytic.export_usd(filepath=path)
    count = len(ap.World.from_scene().shapes)
    import_again(path)
    fan.check()
    assert len(ap.World.from_scene().shapes) == count


def test_moving_instances_return_as_keyed_objects(path):
    scene = bpy.context.scene
    scene.frame_end = 3
    cube = add_cube((0, 0, 0), size=4)
    cube.instance_type = "VERTS"
    source = add("capsule")
    source.parent = cube
    key(ap.Primitive(source), "radius", {1: 0.3, 3: 0.8})
    fans = {}
    for frame in (1, 2, 3):
        scene.frame_set(frame)
        fans[frame] = Fan()
    bpy.ops.analytic.export_usd(filepath=path, animation=True)
    import_again(path)
    for frame, fan in fans.items():
        bpy.context.scene.frame_set(frame)
        fan.check()


def test_a_point_instancer_from_elsewhere(path, capfd):
    stage = Usd.Stage.CreateNew(path)
    UsdGeom.SetStageUpAxis(stage, "Z")
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    stage.OverridePrim("/Library")
    pin = UsdGeom.Cylinder.Define(stage, "/Library/Pin")
    pin.CreateAxisAttr("X")
    pin.CreateDisplayColorAttr([(0, 1, 0)])
    UsdGeom.Xform.Define(stage, "/Library/Pair").AddTranslateOp().Set((0, 0, 3))
    UsdGeom.Sphere.Define(stage, "/Library/Pair/A")
    UsdGeom.Cube.Define(stage, "/Library/Pair/B").AddTranslateOp().Set((3, 0, 0))
    stage.GetPrimAtPath("/Library").SetSpecifier(Sdf.SpecifierOver)
    instancer = UsdGeom.PointInstancer.Define(stage, "/Instancer")
    instancer.CreatePrototypesRel().SetTargets(["/Library/Pin", "/Library/Pair"])
    instancer.CreateProtoIndicesAttr([1, 0, 0])
    instancer.CreatePositionsAttr([(0, 0, 0), (0, 9, 0), (0, 20, 0)])
    instancer.CreateScalesAttr([(1, 1, 1), (2, 1, 1), (1, 1, 1)])
    instancer.CreateOrientationsAttr([Gf.Quath(0, 0, 0, 1), Gf.Quath(1), Gf.Quath(1)])
    instancer.CreateInvisibleIdsAttr([2])
    stage.Save()
    bpy.ops.analytic.import_usd(filepath=path)
    expected = [
        ap.sphere((0, 0, 3), 1),
        ap.box((-3, 0, 3), 2),
        ap.cylinder((-2, 9, 0), (2, 9, 0), 1),
    ]
    Fan(ap.World(expected)).check()
    assert bpy.data.objects.keys() == ["Instancer"]
    assert ap.PrimitiveSet(bpy.context.object).color[:, 0].tolist() == [1, 1, 0]

    instancer.GetOrientationsAttr().Clear()
    instancer.GetScalesAttr().Clear()
    instancer.GetProtoIndicesAttr().Set([0] * 2000)
    for time in (0, 2):
        instancer.GetPositionsAttr().Set([(row, time, 0) for row in range(2000)], time)
    stage.Save()
    import_again(path)
    assert "'Instancer' is a set, so it keeps only frame 1" in capfd.readouterr().out
    assert (ap.PrimitiveSet(bpy.context.object).center[:, 1] == 1).all()


@pytest.mark.parametrize("colliders", [False, True])
@pytest.mark.slow
def test_blenders_export_writes_a_sets_shapes(path, colliders):
    scene = bpy.context.scene
    scene.frame_end = 2
    obj = ap.add_set(turned_shapes(20), (1, 0, 0))
    obj.parent = add_empty("Parent", location=(1, 2, 3))
    key(obj, "location", {1: (0, 0, 0), 2: (0, 0, 1)})
    add("box").parent = obj
    scene.analytic_exchange.usd_shapes, scene.analytic_exchange.usd_colliders = True, colliders
    scene.frame_set(1)
    fan = Fan()
    bpy.ops.wm.usd_export(filepath=path, export_animation=True)
    stage = Usd.Stage.Open(path)
    assert len(instancers(stage)) == (0 if colliders else 1)
    meshes = [prim for prim in stage.Traverse(Usd.TraverseInstanceProxies()) if UsdGeom.Mesh(prim)]
    assert len(meshes) == (6 if colliders else 3)
    import_again(path)
    fan.check()


@pytest.mark.slow
def test_blenders_export_reports_what_it_cannot_keep(path, caplog):
    bpy.context.scene.frame_end = 2
    key(ap.add_set(turned_shapes(3), name="Moving").data.vertices[0], "co", {1: LOW, 2: (1, 1, 1)})
    instance_collection([few := ap.add_set(turned_shapes(3), name="Few")], (0, 9, 0))
    set_input(few, mesh_limit=2)
    group, _, output = pass_through_group(add_cube((0, 0, 0), name="Scatter"))
    source, bare = map(
        group.nodes.new, ("GeometryNodeObjectInfo", "GeometryNodeGeometryToInstance")
    )
    source.inputs["Object"].default_value = add("cone")
    group.links.new(source.outputs["Geometry"], bare.inputs[0])
    group.links.new(bare.outputs[0], output.inputs[0])
    bpy.context.scene.analytic_exchange.usd_shapes = True
    bpy.ops.wm.usd_export(filepath=path, export_animation=True)
    stage = Usd.Stage.Open(path)
    assert "'Moving' keeps one frame of its elements" in caplog.text
    assert "'Few' does not leave as shapes where it is instanced" in caplog.text
    assert "'Scatter' has instances that are left out" in caplog.text
    assert len(instancers(stage)) == 1
    bpy.ops.wm.usd_export(filepath=path.replace("scene", "nameless"), author_blender_name=False)
    assert "'Moving' was not found in the file" in caplog.text


@pytest.mark.parametrize("exporter", ["ours", "stock"])
def test_attributes_leave_as_primvars_and_come_back(path, exporter):
    random, count = np.random.default_rng(0), 9
    given = {
        "serial": np.arange(count) + 722817260,
        "is leaf": np.arange(count) % 2 == 0,
        "is_leaf": random.random(count, np.float32),
        "displayColor": random.random((count, 3), np.float32),
        "frame": random.random((count, 4, 4), np.float32),
        "名前": np.array([f'軸索 "{row}"' for row in range(count)]),
    }
    ap.add_set(turned_shapes(count), attributes=given)
    if exporter == "ours":
        bpy.ops.analytic.export_usd(filepath=path)
    else:
        bpy.context.scene.analytic_exchange.usd_shapes = True
        bpy.ops.wm.usd_export(filepath=path)
    stage = Usd.Stage.Open(path)
    (instancer,) = instancers(stage)
    primvar = UsdGeom.PrimvarsAPI(instancer).GetPrimvar("serial")
    assert (list(primvar.Get()), primvar.GetInterpolation()) == (list(given["serial"]), "vertex")
    start_again()
    bpy.ops.analytic.import_usd(filepath=path)
    found = ap.PrimitiveSet(next(obj for obj in bpy.data.objects if obj.type == "MESH")).attributes
    assert set(found) == set(given)
    for name, values in given.items():
        np.testing.assert_array_equal(found[name], values)
