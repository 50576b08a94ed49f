"""KHR_implicit_shapes and its colliders, through Blender's own exporter and importer."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

import analytic_primitives as ap
from analytic_primitives.addon.formats.gltf.shapes import GLTF_KINDS
from analytic_primitives.addon.formats.gltf.writing import colliders_of
from analytic_primitives.addon.kinds.table import KINDS
from support.copies import STACKS, add_copies, constant
from support.exchange import Fan, add_bone_rig, everything, family, key, nest, start_again
from support.gltf_drafts import BODIES, SHAPES, checked
from support.samples import SAMPLES
from support.scenes import (
    EVERY_KIND,
    HIGH,
    LOW,
    add,
    add_cube,
    add_gallery,
    instance_collection,
    placement,
)
from support.tools import vertices_of


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "scene.gltf")


def export(path, colliders=True, **options):
    bpy.context.scene.analytic_exchange.gltf_colliders = colliders
    bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE", **options)
    return checked(json.loads(Path(path).read_text()))


def import_again(path):
    start_again()
    bpy.ops.import_scene.gltf(filepath=path)


def materials_by_name():
    return {obj.name: getattr(obj.active_material, "name", None) for obj in bpy.data.objects}


def geometry_of(node):
    return node.get("extensions", {}).get(BODIES, {}).get("collider", {}).get("geometry", {})


def colliders_in(document):
    """The shapes in Blender's space, read as the drafts define them and without our importer."""
    shapes = []

    def visit(index, above):
        node = document["nodes"][index]
        x, y, z, w = node.get("rotation", (0, 0, 0, 1))
        matrix = above @ Matrix.LocRotScale(
            node.get("translation"), Quaternion((w, x, y, z)), node.get("scale")
        )
        if "shape" in geometry_of(node):
            shape = document["extensions"][SHAPES]["shapes"][geometry_of(node)["shape"]]
            sizes = shape[shape["type"]]
            if shape["type"] in ("box", "sphere"):
                made = getattr(ap, shape["type"])((0, 0, 0), **sizes)
            else:
                ends = [(0, side * sizes["height"] / 2, 0) for side in (-1, 1)]
                maker = ap.capsule if shape["type"] == "capsule" else ap.cone
                made = maker(*ends, sizes["radiusBottom"], sizes["radiusTop"])
            shapes.append(made.transformed(matrix))
        for child in node.get("children", ()):
            visit(child, matrix)

    for root in document["scenes"][0]["nodes"]:
        visit(root, Matrix.Rotation(np.pi / 2, 4, "X"))
    return ap.concatenate(shapes)


def write(path, shapes, nodes, **more):
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": [SHAPES, BODIES],
        "extensions": {SHAPES: {"shapes": shapes}},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
    }
    Path(path).write_text(json.dumps(document | more))


def collider(shape, role="collider", **node):
    return {"extensions": {BODIES: {role: {"geometry": {"shape": shape}}}}, **node}


def closed_gallery():
    objects = add_gallery()
    names = ("tube", "funnel", "infinite cylinder")
    bpy.data.batch_remove([obj for obj in objects if obj.name in names])
    return list(bpy.data.objects)


def test_colliders_are_opt_in(path):
    add_gallery()
    assert "KHR_" not in json.dumps(export(path, colliders=False))


@pytest.mark.parametrize("y_up", [True, False])
def test_colliders_are_where_the_primitives_are(path, capfd, y_up):
    objects = closed_gallery()
    nest(objects, (1.5, 1.5, 1.5), (0.5, 0.5, 0.5))
    bpy.data.objects["box"].scale = (1, -2, 0.5)
    bpy.data.objects["cone"].scale = (1, 1, 2)
    bpy.data.objects["tapered capsule"].data.transform(placement((0, 1, 0), (1, 2, 0), (2, 2, -2)))
    instance_collection([add("capsule", "Source")], (0, 6, 0))
    fan = Fan()
    document = export(path, export_yup=y_up)
    shapes = colliders_in(document)
    fan.check(
        ap.World(shapes if y_up else shapes.transformed(placement(rotation=(-np.pi / 2, 0, 0))))
    )
    assert "left as a mesh" not in capfd.readouterr().out
    # A viewer that knows neither extension still opens the file, and has meshes to show.
    assert set(document["extensionsUsed"]) == {SHAPES, BODIES}
    assert "extensionsRequired" not in document
    assert sum("mesh" in node for node in document["nodes"]) == len(objects) + 1


@pytest.mark.parametrize("scales", [((1.5,) * 3, (0.5,) * 3), ((1.2, 0.8, -1), (1, 0.9, 1.3))])
def test_every_kind_returns_under_nested_parents(path, scales):
    objects = add_gallery()
    nest(objects, *scales)
    objects[0].data.transform(placement((0, 0.5, 0), (1, 2, 0)))
    objects[1].parent = objects[3]
    objects[2].name = "円柱 🙂/."
    objects[2].data.materials.append(bpy.data.materials.new("Steel"))
    objects[4].data.materials.append(bpy.data.materials.new("Brass"))
    objects[2]["mass"], materials = 4, materials_by_name()
    fan, parents = Fan(), family()
    export(path, export_extras=True)
    import_again(path)
    fan.check()
    assert family() == parents and materials_by_name() == materials
    cylinder = bpy.data.objects["円柱 🙂/."]
    assert (cylinder.active_material.name, cylinder["mass"]) == ("Steel", 4)
    assert len(bpy.data.meshes) == len(objects) and not bpy.data.collections
    assert not cylinder.hide_render and cylinder.select_get()


@pytest.mark.parametrize(
    ("shape", "scale", "reason", "is_convex"),
    [
        ("infinite cylinder", (1, 1, 1), "it is infinite", True),
        ("tube", (1, 1, 1), "its ends are open", False),
        ("sphere", (1, 1, 2), "a collider cannot be stretched", True),
        ("cone", (1, 1, -1), "a collider that tapers cannot be mirrored", True),
        (ap.box(LOW, (1, 0, 1)), (1, 1, 1), "it has a size of zero", False),
        (ap.capsule(HIGH, HIGH, 1), (1, 1, 1), "it has a size of zero", True),
    ],
)
def test_what_the_drafts_cannot_hold_is_a_named_mesh(path, capfd, shape, scale, reason, is_convex):
    add(shape, "Odd").scale = scale
    document = export(path)
    assert f"'Odd' left as a mesh: {reason}" in capfd.readouterr().out
    assert geometry_of(document["nodes"][0]) == {"node": 0, "convexHull": is_convex}
    assert document["extensionsUsed"] == [BODIES] and "extensions" not in document


def test_what_else_gltf_loses_is_reported(path, capfd):
    add("box", "Bent").modifiers.new("Twist", "SIMPLE_DEFORM")
    key(ap.Primitive(add("sphere", "Growing")), "radius", {1: 1, 9: 2})
    sheared = add("box", "Sheared")
    nest([sheared])
    sheared.matrix_parent_inverse = Matrix.Shear("XY", 4, (0.3, 0))
    export(path)
    printed = capfd.readouterr().out
    for words in (
        "'Bent' left as a mesh",
        "The mesh of 'Bent' lacks its modifiers",
        "'Growing' keeps the size",
        "'Sheared' has changed shape",
    ):
        assert words in printed


@pytest.mark.parametrize("stack", STACKS)
@pytest.mark.slow
def test_every_copy_is_a_collider_and_returns(path, capfd, stack):
    for apply in (False, True):
        start_again()
        obj, shapes = add_copies(stack)
        obj.data.materials.append(bpy.data.materials.new("Steel"))
        fan, colliders = Fan(ap.World(shapes)), colliders_in(export(path, export_apply=apply))
        assert len(colliders) == len(shapes)
        fan.check(ap.World(colliders))
        assert ("The mesh of 'Copied' lacks its copies" in capfd.readouterr().out) != apply
        import_again(path)
        fan.check()
        assert materials_by_name()["Copied"] == "Steel"


@pytest.mark.parametrize("apply", [False, True])
def test_copies_that_left_as_a_mesh_return(path, apply):
    _, shapes = add_copies(constant, "funnel")
    document = export(path, export_apply=apply)
    assert geometry_of(document["nodes"][0]) == {"node": 0, "convexHull": False}
    import_again(path)
    Fan(ap.World(shapes)).check()


@pytest.mark.parametrize("apply", [False, True])
def test_primitives_that_are_disabled_in_viewports_are_colliders(path, apply):
    objects = add_gallery()
    objects[1].data.transform(placement((0, 0.5, 0), (1, 2, 0)))
    fan = Fan()
    for obj in objects:
        obj.hide_viewport = True
    export(path, export_apply=apply)
    import_again(path)
    assert len(ap.World.from_scene().shapes) == len(objects)
    fan.check()


def test_a_joined_primitive_collides_as_its_mesh(path, capfd):
    objects = [add("box", "Joined"), add(ap.sphere((3, 0, 0), 1))]
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[0]
    bpy.ops.object.join()
    surfaces = surfaces_by_name()
    assert geometry_of(export(path)["nodes"][0]) == {"node": 0, "convexHull": False}
    printed = capfd.readouterr().out
    assert "'Joined' left as a mesh" in printed and "lacks" not in printed
    check_meshes(path, surfaces)


def surfaces_by_name():
    return {obj.name: vertices_of(obj) for obj in bpy.context.scene.objects if obj.type == "MESH"}


def check_meshes(path, surfaces):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    found = surfaces_by_name()
    assert found.keys() == surfaces.keys()
    for name, points in surfaces.items():
        assert not bpy.data.objects[name].modifiers
        gaps = np.linalg.norm(found[name][:, None] - points, axis=2)
        assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-5, name


@pytest.mark.parametrize(("is_current", "frame"), [(False, 0), (True, 5)])
def test_an_animated_shape_leaves_at_the_exported_frame(path, is_current, frame):
    growing, scene = add("sphere", "Growing"), bpy.context.scene
    twin = growing.copy()
    scene.collection.objects.link(twin)
    key(ap.Primitive(growing), "radius", {0: 1, 9: 2})
    twin.driver_add(ap.Primitive(twin).data_path("radius")).driver.expression = "3 + frame"
    scene.frame_set(frame)
    surfaces = surfaces_by_name()
    scene.frame_set(5)
    export(path, colliders=False, export_current_frame=is_current)
    assert sorted(ap.World.from_scene().shapes.radius)[1] == 3 + scene.frame_current
    check_meshes(path, surfaces)


def link_objects(path):
    with bpy.data.libraries.load(str(path), link=True) as (source, target):
        target.objects = source.objects
    for obj in target.objects:
        bpy.context.collection.objects.link(obj)
    return target.objects


def test_an_override_leaves_with_its_own_sizes(path, tmp_path):
    add("cylinder", "Post").data.materials.append(bpy.data.materials.new("Steel"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    (linked,) = link_objects(tmp_path / "library.blend")
    ap.Primitive(linked.override_create(remap_local_usages=True)).update(radius=2, segments=12)
    surfaces, meshes = surfaces_by_name(), len(bpy.data.meshes)
    assert len(surfaces["Post"]) == 24
    export(path, colliders=False)
    assert len(bpy.data.meshes) == meshes
    check_meshes(path, surfaces)
    assert materials_by_name() == {"Post": "Steel"}


def test_linked_primitives_of_the_old_format_have_their_meshes(path):
    link_objects(SAMPLES / "format_1.blend")
    surfaces, fan = surfaces_by_name(), Fan()
    export(path, export_current_frame=True)
    import_again(path)
    assert len(ap.World.from_scene().shapes) == len(surfaces)
    fan.check()
    bpy.ops.wm.read_homefile(use_empty=True)
    link_objects(SAMPLES / "format_1.blend")
    export(path, colliders=False, export_current_frame=True)
    check_meshes(path, surfaces)


def test_hitboxes_follow_their_bones(path):
    rig = add_bone_rig(add("capsule", "Hitbox"))
    fans = {}
    for frame in (1, 10):
        bpy.context.scene.frame_set(frame)
        fans[frame] = Fan()
    name = rig.name
    export(path)
    import_again(path)
    assert bpy.data.objects["Hitbox"].parent.name == name
    for frame, fan in fans.items():
        bpy.context.scene.frame_set(frame)
        fan.check()


def test_a_mesh_that_was_changed_since_stays_a_mesh(path):
    add("tube", "Tube")
    document = export(path)
    position = document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
    document["accessors"][position]["max"][0] += 1
    Path(path).write_text(json.dumps(document))
    import_again(path)
    assert not bpy.data.objects["Tube"].modifiers


def test_files_from_elsewhere(path, capfd):
    shapes = [{"type": kind, kind: {}} for kind in ("sphere", "box", "capsule", "plane")]
    shapes += [{"type": "cylinder", "cylinder": {"height": 2, "radiusTop": 0}}]
    nodes = [
        collider(0, name="Ball", translation=[0, 3, 0]),
        collider(1, "trigger", name="Zone", translation=[3, 0, 0], scale=[1, 2, 3]),
        {"name": "Early", "extensions": {BODIES: {"collider": {"shape": 2}}}},
        collider(3, name="Floor"),
        collider(4, name="Spike", translation=[0, 0, 3], scale=[1, -1, 1]),
    ]
    write(path, shapes, nodes, extensionsRequired=[SHAPES])
    bpy.context.scene.unit_settings.scale_length = 0.5
    bpy.ops.import_scene.gltf(filepath=path)
    expected = [
        ap.sphere((0, 0, 6), 1),
        ap.box((6, 0, 0), (2, 6, 4)),
        ap.capsule(LOW, HIGH, 0.5),
        ap.cone((0, -6, -2), (0, -6, 2), 0.5),
    ]
    Fan(ap.World(expected)).check()
    assert sorted(bpy.data.objects.keys()) == ["Ball", "Early", "Floor", "Spike", "Zone"]
    assert "'Floor' has a plane collider" in capfd.readouterr().out


@pytest.mark.parametrize("owner", ["Cube", "Camera", "Bone"])
def test_a_collider_beside_something_else_becomes_its_child(path, owner):
    add_bone_rig(add_cube((1, 2, 3)))
    bpy.ops.object.camera_add(location=(4, 0, 0), rotation=(1, 2, 3))
    document = export(path, export_cameras=True, export_animations=False)
    document["extensionsUsed"] = [SHAPES, BODIES]
    document["extensions"] = {SHAPES: {"shapes": [{"type": "box", "box": {"size": [1, 2, 3]}}]}}
    next(node for node in document["nodes"] if node["name"] == owner).update(collider(0))
    Path(path).write_text(json.dumps(document))
    import_again(path)
    Fan(ap.World(colliders_in(document))).check()
    assert bpy.data.objects[f"{owner} Collider"].hide_render
    assert len(bpy.data.objects["Cube"].data.polygons) == 12


@pytest.mark.parametrize(
    ("shape", "number", "cause"),
    [
        ({"type": "sphere", "sphere": {"radius": -1}}, 0, "radius must be finite, not negative"),
        ({"type": "capsule", "capsule": {"height": "2"}}, 0, "height must be"),
        ({"type": "box", "box": {"size": [1, 2]}}, 0, "size must be three numbers"),
        ({"box": {}}, 0, "type must be text"),
        ({"type": "box"}, 7, "shape 7 is not among the 1"),
    ],
)
def test_a_damaged_collider_leaves_the_scene_as_it_was(path, shape, number, cause):
    write(path, [shape], [{"name": "Fine"}, collider(number, name="Bad")])
    add("box").select_set(True)
    before = everything()
    with pytest.raises(RuntimeError, match=f"'Bad' is damaged: {cause}"):
        bpy.ops.import_scene.gltf(filepath=path)
    assert everything() == before and bpy.context.selected_objects
    bpy.context.scene.analytic_exchange.gltf_import = False
    bpy.ops.import_scene.gltf(filepath=path)
    assert bpy.data.objects["Bad"].type == "EMPTY"


def add_row_set(name="Row"):
    closed = [
        shape for shape in EVERY_KIND.values() if shape.caps[0] and np.isfinite(shape.length[0])
    ]
    places = [
        placement((2 * row, 0, 1), (row, 1, 0), (0.7, 0.7, 0.7)) for row in range(len(closed))
    ]
    colors = np.linspace(0, 1, 4 * len(closed), dtype="f4").reshape(-1, 4)
    return ap.add_set(ap.concatenate(closed).transformed(places), colors, name), colors


@pytest.mark.parametrize("display", ["EXACT", "INSTANCES"])
def test_a_set_leaves_as_one_coloured_mesh(path, capfd, display):
    obj, _ = add_row_set()
    ap.PrimitiveSet(obj).display = display
    world, meshes = ap.World.from_scene(), bpy.data.meshes.keys()
    document = export(path, colliders=False, export_gn_mesh=True)
    assert "'Row' left as one mesh" in capfd.readouterr().out
    assert bpy.data.meshes.keys() == meshes and len(document["nodes"]) == 1
    assert "COLOR_0" in document["meshes"][0]["primitives"][0]["attributes"]
    import_again(path)
    points = np.array([vertex.co for vertex in bpy.data.objects["Row"].data.vertices])
    nearest = world.closest(points)
    sag = 0.6 * 0.7 * (1 - np.cos(np.pi / 16) ** 2)  # A set's tapers are as coarse as its facets.
    assert np.abs(nearest.distance).max() < sag and len(set(nearest.index)) == len(world.shapes)


def test_a_set_of_colliders_returns_as_a_set(path):
    obj, colors = add_row_set()
    nest([obj], (2, 2, 2), (0.7, 0.7, 0.7))
    add("box").parent = obj
    fan, parents = Fan(), family()
    fan.check(ap.World(colliders_in(export(path))))
    import_again(path)
    fan.check()
    assert family() == parents
    np.testing.assert_array_equal(ap.PrimitiveSet(bpy.data.objects["Row"]).color, colors)


def test_a_set_with_an_open_shape_collides_as_its_mesh(path, capfd):
    ap.add_set(EVERY_KIND.values(), name="All")
    assert geometry_of(export(path)["nodes"][0]) == {"node": 0, "convexHull": False}
    assert "'All' left as a mesh: its ends are open" in capfd.readouterr().out


def test_every_kind_has_an_implicit_type_or_a_reason():
    assert GLTF_KINDS.keys() == set(KINDS) and all(GLTF_KINDS.values())


def test_an_unknown_code_raises():
    shapes = ap.Shapes(np.array([len(KINDS)], np.uint8), *EVERY_KIND["box"].columns()[1:])
    with pytest.raises(ValueError, match="is not the code of a kind"):
        colliders_of(shapes, np.eye(4), is_y_up=True)
