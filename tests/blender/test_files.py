"""Saving, linking, rendering and exporting."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects import stored_format
from analytic_primitives.addon.blender.objects.diagnosis import why_not_exact
from support.files import BUILT, export_and_import, render_without_add_on
from support.rays import assert_same_hits
from support.samples import SAMPLES, make_sample
from support.scenes import add, add_camera, add_cube

pytestmark = pytest.mark.builds_groups


def down():
    return ap.ray_cast((0, 0, 10), (0, 0, -1))


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return str(path)


def assert_is_the_sample():
    worlds = []
    for _ in range(2):
        for frame in (1, 10):
            bpy.context.scene.frame_set(frame)
            worlds.append(ap.World.from_scene())
        bpy.ops.wm.read_homefile(use_empty=True)
        make_sample()
    for found, expected in zip(worlds[:2], worlds[2:], strict=True):
        assert len(found) == len(expected)
        for center in expected.shapes.center:
            assert_same_hits(found, expected, center)


@pytest.mark.parametrize("version", range(1, stored_format.FORMAT_VERSION + 1))
def test_a_file_of_each_format_opens_whole(version):
    """Each was saved by Blender 4.5, the oldest that is supported."""
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLES / f"format_{version}.blend"))
    assert_is_the_sample()


def test_a_file_animates_and_loses_nothing_without_the_add_on(tmp_path):
    make_sample()
    path = save(tmp_path / "with.blend")
    ap.unregister()
    bpy.ops.wm.open_mainfile(filepath=path)
    bpy.context.scene.frame_set(10)
    animated = bpy.data.objects["sphere"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert max(vertex.co.length for vertex in animated.data.vertices) == pytest.approx(0.4)
    path = save(tmp_path / "without.blend")
    ap.register()
    bpy.ops.wm.open_mainfile(filepath=path)
    assert_is_the_sample()


def test_revert(tmp_path):
    obj = add(ap.sphere((0, 0, 0), 1))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    obj.location.z = 2
    assert down().distance == 7
    bpy.ops.wm.revert_mainfile()
    assert down().distance == 9


def bring_in(path, link):
    with bpy.data.libraries.load(path, link=link) as (source, target):
        target.objects = source.objects
    bpy.context.collection.objects.link(target.objects[0])
    return target.objects[0]


def library(path, radius):
    bpy.ops.wm.read_homefile(use_empty=True)
    add(ap.sphere((0, 0, 0), radius), "Ball")
    save(path)
    bpy.ops.wm.read_homefile(use_empty=True)
    return str(path)


@pytest.mark.parametrize("how", ["operator", "script"])
def test_appending_keeps_one_node_group(tmp_path, how):
    for radius, path in [
        (radius, library(tmp_path / f"{radius}.blend", radius)) for radius in (1, 2, 3)
    ]:
        if how == "operator":
            bpy.ops.wm.append(directory=f"{path}/Object/", filename="Ball")
        else:
            bring_in(path, link=False)
        assert down().distance == 10 - radius
    assert [group.name for group in bpy.data.node_groups] == [stored_format.GROUP_NAME]
    assert sorted(ap.World.from_scene().shapes.radius) == [1, 2, 3]


def test_linking_and_overrides(tmp_path):
    linked = bring_in(library(tmp_path / "library.blend", 1), link=True)
    assert down().object == linked
    override = linked.override_create(remap_local_usages=True)
    override.location.z, ap.Primitive(override).radius = 1, 2
    assert (down().object, down().distance) == (override, 7)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path / "user.blend"))
    assert down().distance == 7
    assert add("box").modifiers[0].node_group.library is None


def test_a_newer_format_is_left_untouched():
    obj = add("sphere")
    group = obj.modifiers[0].node_group
    group[stored_format.FORMAT_PROPERTY] = stored_format.FORMAT_VERSION + 1
    obj.update_tag()
    assert down() is None
    assert "newer Analytic Primitives" in why_not_exact(obj, bpy.context.evaluated_depsgraph_get())
    with pytest.raises(ValueError, match="newer"):
        ap.Primitive(obj)
    assert add("box").modifiers[0].node_group != group
    assert ap.ray_cast((0, 0, 10), (0, 0, -1), meshes=True).object == obj


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
@pytest.mark.slow
def test_a_render_shows_the_shape_with_its_material_and_uvs(tmp_path, monkeypatch, engine):
    material = bpy.data.materials.new("UVs")
    if material.node_tree is None:
        material.use_nodes = True
    tree = material.node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], tree.nodes["Material Output"].inputs[0]
    )
    add(ap.sphere((0, 0, 0), 1), segments=8).data.materials.append(material)
    add_camera((0, -5, 0), (0, 0, 0), type="ORTHO", ortho_scale=2)
    pixels = render_without_add_on(tmp_path, monkeypatch, engine)
    assert pixels[..., 3].mean() == pytest.approx(np.pi / 4, abs=0.01)  # Eight segments give 0.71.
    assert pixels[16, 32, :3] == pytest.approx((pixels[48, 32, 0], 1 / 3, 0), abs=0.02)


@pytest.mark.parametrize("suffix", BUILT)
def test_no_stock_exporter_drops_a_primitive(tmp_path, suffix):
    add(ap.capsule((0, 0, 0), (0, 0, 2), 1))
    export_and_import(tmp_path, suffix)
    assert down() is None
    assert ap.ray_cast((0.01, 0, 10), (0, 0, -1), meshes=True).distance == pytest.approx(
        7, abs=0.01
    )


def test_gltf_still_skips_the_modifiers_of_other_objects(tmp_path):
    add("box", "A")
    add_cube((5, 0, 0), name="B").modifiers.new("Array", "ARRAY")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "scene.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "scene.glb"))
    assert [len(bpy.data.objects[name].data.polygons) for name in "AB"] == [12, 12]
