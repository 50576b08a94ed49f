"""Files written with pxr alone, and damaged ones."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from pxr import Gf, Sdf, Usd, UsdGeom

import analytic_primitives as ap
from analytic_primitives.addon.blender.exchange import building
from analytic_primitives.addon.geometry.records import bounds
from support.exchange import Fan, everything, family
from support.scenes import add, add_gallery

TYPES = ("Capsule", "Capsule_1", "Cylinder", "Cylinder_1", "Cone", "Cube", "Sphere")


def new_stage(path, up_axis="Z", meters=1.0):
    stage = Usd.Stage.CreateNew(path)
    if up_axis:
        UsdGeom.SetStageUpAxis(stage, up_axis)
        UsdGeom.SetStageMetersPerUnit(stage, meters)
    return stage


def define(stage, path, type_name="Xform", at=None, turn=None, scale=None, **attributes):
    prim = stage.DefinePrim(path, type_name)
    for add_op, value in (("Translate", at), ("RotateXYZ", turn), ("Scale", scale)):
        if value:
            getattr(UsdGeom.Xformable(prim), f"Add{add_op}Op")().Set(value)
    for name, value in attributes.items():
        prim.GetAttribute(name.replace("__", ":")).Set(value)
    return prim


def load(stage):
    stage.Save()
    assert bpy.ops.analytic.import_usd(filepath=stage.GetRootLayer().realPath) == {"FINISHED"}


def write_text(path, body, header=""):
    body = body.replace(" }", "\n}")  # An attribute must end its line.
    Path(path).write_text(f'#usda 1.0\n(upAxis = "Z"\n{header or "metersPerUnit = 1"})\n{body}\n')


def assert_usd_bounds(stage, prim, obj, time=0.0):
    cache = UsdGeom.BBoxCache(time, ["default"])
    box = cache.ComputeWorldBound(prim).ComputeAlignedRange()
    corners = np.array([box.min, box.max]) * UsdGeom.GetStageMetersPerUnit(stage)
    if UsdGeom.GetStageUpAxis(stage) == "Y":
        corners = np.sort(corners[:, (0, 2, 1)] * (1, -1, 1), axis=0)
    low, high = bounds(ap.World.from_scene(include=[obj]).shapes)
    np.testing.assert_allclose([low.min(axis=1), high.max(axis=1)], corners, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(("up_axis", "meters"), [("Z", 1.0), ("Y", 0.01), (None, None)])
@pytest.mark.parametrize("has_sizes", [False, True])
def test_each_type_and_axis_fills_usds_own_bounds(path, up_axis, meters, has_sizes):
    """Quarter turns keep USD's boxes tight. With no metadata, USD means Y up and centimetres."""
    stage, prims = new_stage(path, up_axis, meters), []
    define(stage, "/World", at=(10, 20, 30), turn=(90, 0, 180), scale=(1, 2, 3))
    for row, type_name in enumerate(TYPES):
        for axis in ("X", "Y", "Z", None):
            prim = define(stage, f"/World/{type_name}{axis}", type_name, (row, 5, 1), (0, 90, 0))
            sizes = {"radius": 3, "radiusTop": 3, "radiusBottom": 3, "height": 11, "size": 7}
            for name, value in ({"axis": axis} | (sizes if has_sizes else {})).items():
                if value and prim.HasAttribute(name):
                    prim.GetAttribute(name).Set(value)
            extent = UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), 0)
            prim.GetAttribute("extent").Set(extent)
            prims.append(prim)
    load(stage)
    for prim in prims:
        assert_usd_bounds(stage, prim, bpy.data.objects[prim.GetName()])
    assert bpy.data.objects["World"].scale[:] == pytest.approx((1, 2, 3))


@pytest.mark.parametrize("axis", "XYZ")
def test_tapered_shapes_point_along_their_axis(path, axis):
    stage, along = new_stage(path), np.eye(3)["XYZ".index(axis)]
    define(stage, "/Cone", "Cone", axis=axis)
    define(stage, "/Cup", "Cylinder_1", (5, 5, 5), axis=axis, radiusBottom=0.5, radiusTop=1.0)
    # A wall of slope 3/4 has balls 5/4 as large as its radii, set back by 3/4 of them.
    sizes = {"height": 0.8, "radiusBottom": 0.8, "radiusTop": 0.2}
    define(stage, "/Pear", "Capsule_1", (-5, -5, -5), axis=axis, **sizes)
    load(stage)
    expected = [
        ap.cone(-along, along, 1),
        ap.cone(5 - along, 5 + along, 0.5, 1),
        ap.capsule(-5 - along * (0.4 + 0.6), -5 + along * (0.4 - 0.15), 1, 0.25),
    ]
    Fan(ap.World(expected), rays=40).check()


def test_transform_stacks_and_time_codes(path):
    stage = new_stage(path)
    stage.SetTimeCodesPerSecond(48)
    turning = UsdGeom.Xformable(define(stage, "/Arm", scale=(1, 1, 2))).AddRotateZOp()
    turning.Set(0, 0)
    turning.Set(360, 16)
    ball = define(stage, "/Arm/Group/Ball", "Sphere", at=(3, 0, 0))
    stage.GetPrimAtPath("/Arm/Group").SetTypeName("Scope")
    pear = define(stage, "/Arm/Pear", "Capsule_1", axis="X")
    for time, radius in ((0, 0.5), (16, 0.1)):
        pear.GetAttribute("radiusTop").Set(radius, time)
    free = define(stage, "/Arm/Free", "Cube", at=(0, 0, 9))
    UsdGeom.Xformable(free).SetResetXformStack(True)
    load(stage)
    for frame in (0, 2, 4, 6):
        bpy.context.scene.frame_set(frame)
        for prim in (ball, free):
            assert_usd_bounds(stage, prim, bpy.data.objects[prim.GetName()], 2.0 * frame)
    bpy.context.scene.frame_set(8)  # A slope of 0.4 sets the top ball back by 0.04.
    hit = ap.ray_cast((1.5, 0, 0), (-1, 0, 0))
    assert hit.position[0] == pytest.approx(0.5 - 0.04 + np.hypot(0.1, 0.04), abs=1e-6)


def test_instances_references_and_inherited_looks(path, tmp_path):
    part = new_stage(str(tmp_path / "part.usda"))
    part.SetDefaultPrim(define(part, "/Part"))
    define(part, "/Part/Pin", "Cylinder", at=(0, 1, 0))
    part.Save()
    stage = new_stage(path)
    top = UsdGeom.PrimvarsAPI(define(stage, "/Top"))
    top.CreatePrimvar("displayColor", Sdf.ValueTypeNames.Color3fArray).Set([(1, 0, 0)])
    for row in range(3):
        prim = define(stage, f"/Top/Copy{row}", at=(5 * row, 0, 0), turn=(90 * row, 0, 0))
        prim.GetReferences().AddReference("./part.usda")
        prim.SetInstanceable(row > 0)
    define(stage, "/Off", visibility="invisible")
    define(stage, "/Off/Hidden", "Cube", primvars__displayOpacity=[0.5])
    define(stage, "/Gone", "Cube").SetActive(False)
    load(stage)
    objects = bpy.data.objects
    for name in ("Copy1", "Copy2"):
        assert_usd_bounds(stage, stage.GetPrimAtPath(f"/Top/{name}"), objects[name])
        assert objects[name].instance_collection == bpy.data.collections["Part"]
        assert objects[name].color[:] == (1, 0, 0, 1)
    assert len(ap.World.from_scene().shapes) == 3
    assert objects["Hidden"].hide_viewport and objects["Hidden"].color[3] == 0.5
    assert "Gone" not in objects


def test_what_is_left_out_is_reported(path, capfd):
    missing = 'def "Lost" (references = @./lost.usda@) {}'
    write_text(
        path, f'def Sphere "Ball" {{}}\ndef Xform "Body" {{ def Mesh "Skin" {{}}\n}}\n{missing}'
    )
    bpy.ops.analytic.import_usd(filepath=path)
    printed = capfd.readouterr().out
    assert "Left out 1 Mesh" in printed and "lost.usda" in printed
    assert bpy.data.objects.keys() == ["Ball"]


def test_a_mesh_that_was_changed_since_is_not_taken_for_its_shape(path):
    add("tube", "Tube")
    add("box")
    bpy.ops.analytic.export_usd(filepath=path)
    stage = Usd.Stage.Open(path)
    points = stage.GetAttributeAtPath("/root/Tube.points")
    points.Set([point * 2 for point in points.Get()])
    load(stage)
    assert "Tube.001" not in bpy.data.objects


def test_a_file_is_read_anew_though_a_script_holds_it_open(path):
    ball = add(ap.sphere((0, 0, 0), 1), "Ball")
    bpy.ops.analytic.export_usd(filepath=path)
    held = Usd.Stage.Open(path)
    ap.Primitive(ball).radius = 2
    bpy.ops.analytic.export_usd(filepath=path)
    bpy.ops.analytic.import_usd(filepath=path)
    assert held and ap.Primitive(bpy.context.object).radius == 2


@pytest.mark.slow
def test_a_deep_hierarchy(path):
    stage, name = new_stage(path.replace("usda", "usdc")), ""
    for _ in range(1100):
        name += "/a"
        define(stage, name, at=Gf.Vec3d(1, 0, 0))
    define(stage, f"{name}/Ball", "Sphere")
    load(stage)
    assert len(family()) == 1101
    assert ap.ray_cast((1100, 0, 3), (0, 0, -1)).distance == 2


def refuses(path, cause):
    add("box").select_set(True)
    before = everything()
    with pytest.raises(RuntimeError, match=cause) as caught:
        bpy.ops.analytic.import_usd(filepath=str(path))
    assert "Traceback" not in str(caught.value)
    assert everything() == before and bpy.context.selected_objects


NESTED = "\n".join(
    f'class "L{level}" {{\n'
    + "".join(
        f'def "c{n}" (instanceable = true\nreferences = </L{level + 1}>) {{}}\n' for n in range(10)
    )
    + "}"
    for level in range(9)
)
INSTANCER = 'def PointInstancer "P" {{\nint[] protoIndices = {}\npoint3f[] positions = [(0,0,0)]\n'
INSTANCER += 'rel prototypes = <{}>\ndef Cube "C" {{}}\n}}'


@pytest.mark.parametrize(
    ("body", "header", "cause"),
    [
        ('def Sphere "A" { double radius = -1 }', "", "/A: radius must be finite, not negative"),
        ('def Cone "A" { double height = nan }', "", "/A: height must be finite"),
        ('def Cube "A" { string size = "big" }', "", "/A: size must be"),
        ('def Cone "A" { uniform token axis = "W" }', "", "/A: axis must be X, Y or Z, not 'W'"),
        (
            'def Cube "A" { double3 xformOp:translate = (inf, 0, 0)\n'
            'uniform token[] xformOpOrder = ["xformOp:translate"] }',
            "",
            "/A: its transform must be finite",
        ),
        ('def Sphere "A" { double radius.timeSamples = {0: 1, 1e12: 2} }', "", "beyond frame"),
        ('def Sphere "A" { double radius = 1e15 }', "metersPerUnit = 1000", "'A': radius must"),
        ("", "metersPerUnit = 0", "metersPerUnit must be greater than zero"),
        ('def Sphere "A" {', "", "Cannot read 'scene.usda'"),
        (INSTANCER.format("[3]", "/P/C"), "", "/P: protoIndices must be below its 1"),
        (INSTANCER.format("[0, 0]", "/P/C"), "", "/P: positions, orientations and scales must"),
        (INSTANCER.format("[0]", "/Nowhere"), "", "/P: its prototype /Nowhere does not exist"),
        (INSTANCER.format("[0]", "/P"), "", "/P: it is among its own prototypes"),
        (
            f'{NESTED}\nclass "L9" {{ def Cube "C" {{}}\n}}\ndef "A" (references = </L0>) {{}}',
            "",
            "over the limit",
        ),
    ],
    ids=lambda text: text[:24],
)
def test_a_damaged_file_is_refused_with_its_cause(path, body, header, cause):
    write_text(path, f'def Cube "Fine" {{}}\n{body}', header)
    refuses(path, cause)


def test_what_is_no_usd_file_of_shapes(tmp_path):
    add_gallery()
    for suffix in ("usdc", "usdz"):
        whole = tmp_path / f"cut.{suffix}"
        bpy.ops.analytic.export_usd(filepath=str(whole))
        whole.write_bytes(whole.read_bytes()[:2000])
        refuses(whole, f"Cannot read 'cut.{suffix}'")
    (tmp_path / "empty.usd").touch()
    (tmp_path / "text.usd").write_bytes(b"\xff\xfe not USD")
    (tmp_path / "folder.usd").mkdir()
    write_text(tmp_path / "mesh.usda", 'def Mesh "Skin" {}')
    (tmp_path / "latin.usda").write_bytes(b'#usda 1.0\ndef Cube "A" (displayName = "\xe9") {}')
    refuses(tmp_path / "latin.usda", "Cannot read 'latin.usda'")
    refuses(tmp_path / "empty.usd", "the file is empty")
    refuses(tmp_path / "text.usd", "Cannot read 'text.usd'")
    refuses(tmp_path / "folder.usd", "Cannot read 'folder.usd'")
    refuses(tmp_path / "missing.usd", "No such file")
    refuses(tmp_path / "scene.obj", "filepath must end in .usd")
    refuses(
        tmp_path / "mesh.usda", "has no capsule, cylinder, cone, cube or sphere. Left out 1 Mesh"
    )


def test_a_failure_halfway_takes_everything_back(path, monkeypatch):
    def fail(*_arguments):
        raise ValueError("no keys")

    write_text(path, 'def Cube "A" {}\ndef Sphere "B" { double radius.timeSamples = {0: 1, 2: 2} }')
    monkeypatch.setattr(building, "insert_keys", fail)
    before = everything()
    with pytest.raises(RuntimeError, match="'B': no keys"):
        bpy.ops.analytic.import_usd(filepath=path)
    assert everything() == before
