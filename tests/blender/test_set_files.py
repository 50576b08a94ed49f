"""Sets in saved files, renders and Blender's own exporters."""

import bpy
import numpy as np
import pytest
from checkout import ROOT

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects.stored_format import SET_FORMAT_PROPERTY
from analytic_primitives.addon.blender.sets import layout
from analytic_primitives.addon.blender.sets.nodes.groups import write_user_input
from support.files import BUILT, export_and_import, render_without_add_on
from support.samples import SAMPLES, make_set_sample
from support.scenes import add_camera
from support.sets import (
    assert_mesh_has,
    assert_same,
    assert_scene_has,
    in_world,
    mixed_shapes,
    select_only,
    set_input,
)

pytestmark = pytest.mark.builds_groups

NEURON = ROOT.parent / "shared" / "samples" / "722817260.swc"
DOWN = (0, 0, -1)


def everything_in_the_sets():
    sets = map(ap.PrimitiveSet, bpy.data.objects)
    return [
        column for item in sets for column in (*item.shapes.columns(), item.color, item.selected)
    ]


@pytest.mark.parametrize("version", range(1, layout.FORMAT_VERSION + 1))
def test_a_file_of_each_format_opens_whole(version):
    make_set_sample()
    expected = everything_in_the_sets()
    assert len(ap.World.from_scene()) == 20 + 12 + 8
    bpy.ops.wm.open_mainfile(filepath=str(SAMPLES / f"set_format_{version}.blend"))
    for found, wanted in zip(everything_in_the_sets(), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-6)
    stored = bpy.data.objects["Stored"]
    ap.PrimitiveSet(stored).display = "INSTANCES"
    geometry = stored.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    assert len(geometry.instances_pointcloud().points) == 20 + 2 * 6


def test_a_linked_set_can_be_previewed(tmp_path):
    path = str(tmp_path / "rods.blend")
    bpy.data.libraries.write(path, {ap.add_set(mixed_shapes(), name="Rods")})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.objects = ["Rods"]
    bpy.context.scene.collection.objects.link(obj := wanted.objects[0])
    assert write_user_input(obj.modifiers[0], "demand", layout.ALL_INSTANCED)
    geometry = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    assert geometry.instances_pointcloud()
    assert_scene_has(mixed_shapes())


@pytest.mark.skipif(not NEURON.exists(), reason="needs the shared samples")
def test_a_real_neuron_keeps_its_ids_through_filtering_scaling_and_export(tmp_path):
    table = np.loadtxt(NEURON)
    ids, points, radii, parents = (
        table[:, 0],
        table[:, 2:5],
        table[:, 5],
        table[:, 6].astype(int) - 1,
    )
    rows = np.flatnonzero(parents >= 0)
    shapes = ap.capsule(points[parents[rows]], points[rows], radii[parents[rows]], radii[rows])
    obj = ap.add_set(shapes, attributes={"id": ids[rows].astype(int)})
    elements, is_thick = ap.PrimitiveSet(obj), radii[rows] > 30
    elements.keep(is_thick)
    obj.scale = (0.001,) * 3
    select_only(obj)
    bpy.ops.object.transform_apply()
    expected = shapes[is_thick].transformed(np.diag((0.001, 0.001, 0.001, 1)))
    assert_same(in_world(obj), expected, 1e-4)
    assert elements.attributes["id"].tolist() == ids[rows][is_thick].tolist()
    export_and_import(tmp_path, "obj")
    nearest = ap.World.from_scene(meshes=True).closest(expected.center)
    assert (nearest.distance <= 1.001 * 0.001 * expected.extents[:, :2].max(axis=1)).all()


def test_a_newer_format_is_left_untouched():
    obj = ap.add_set(ap.sphere((0, 0, 0), 1))
    obj.modifiers[0].node_group[SET_FORMAT_PROPERTY] = layout.FORMAT_VERSION + 1
    assert ap.ray_cast((0, 0, 5), DOWN) is None
    with pytest.raises(ValueError, match="newer"):
        ap.PrimitiveSet(obj)


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
@pytest.mark.slow
def test_a_render_with_no_add_on_shows_each_element_in_its_colour(tmp_path, monkeypatch, engine):
    rod, cone = ap.capsule((-1, 0, -1), (-1, 0, 1), 0.5), ap.cone((1, 0, 0), (1, 0, 2), 0.8, 0.3)
    ap.add_set([rod, cone, ap.box((1, 0, -1), 1)], color=np.eye(3))
    camera = add_camera((0, -5, 0), (0, 0, 0), type="ORTHO", ortho_scale=4)
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler, sun.data.specular_factor = camera.rotation_euler, 0
    bpy.context.scene.collection.objects.link(sun)
    pixels = render_without_add_on(tmp_path, monkeypatch, engine)
    assert pixels[..., 3].mean() * 16 == pytest.approx(2 + np.pi / 4 + 2.2 + 1, abs=0.1)
    colors = pixels[(32, 44, 16), (16, 48, 48), :3]
    assert (colors.diagonal() > 0.2).all() and (colors.diagonal() > 0.6 * colors.sum(axis=1)).all()


@pytest.mark.parametrize("suffix", BUILT)
def test_each_stock_exporter_gets_the_shapes_by_default(tmp_path, suffix):
    shapes = mixed_shapes(18, side=6)
    ap.add_set(shapes, (1, 0, 0), attributes={"serial": np.arange(18), "name": "axon"})
    export_and_import(tmp_path, suffix)
    assert_mesh_has(shapes)


@pytest.mark.parametrize("suffix", BUILT)
def test_what_each_stock_exporter_gets_of_instances(tmp_path, suffix):
    """docs/sets.md has this table."""
    obj = ap.add_set([ap.capsule((0, 0, 0), (0, 0, 2), 1), ap.box((5, 0, 0), 2)])
    ap.PrimitiveSet(obj).display = "INSTANCES"
    set_input(obj, mesh_limit=0)
    export_and_import(tmp_path, suffix)
    hits = [ap.ray_cast((x, 0.01, 10), DOWN, meshes=True) for x in (0, 5)]
    if suffix in ("glb", "obj", "stl", "ply"):
        assert [hit.distance for hit in hits] == pytest.approx([7, 9], abs=0.01)
    else:
        # The elements' points are not written again for each instance.
        assert not any(hits) and sum(len(mesh.vertices) for mesh in bpy.data.meshes) <= 10
