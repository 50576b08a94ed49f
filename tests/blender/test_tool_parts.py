"""Parts of the scene tools that the window's tests reach only in passing."""

from types import SimpleNamespace

import bpy
import make_icons
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.queries.mesh_index import mesh_index
from analytic_primitives.addon.ui.tools.gestures.numeric_input import NumericInput
from analytic_primitives.addon.ui.tools.toolbar import OPERATORS
from support.scenes import add, add_cube, instance_collection
from support.sets import select_only
from support.tools import active


def assert_index_agrees_with_a_world(expected_names):
    random, depsgraph = np.random.default_rng(0), bpy.context.evaluated_depsgraph_get()
    world, index = ap.World.from_scene(meshes=True), mesh_index(depsgraph)
    only_meshes, met = np.zeros(len(world.shapes), bool), set()
    centers = world.triangles.mean(axis=1)
    for name in set(world.contents.object_name[len(world.shapes) :]):
        own = centers[world.contents.object_name[len(world.shapes) :] == name]
        for target in random.choice(own, 4):
            direction = random.normal(size=3)
            direction /= np.linalg.norm(direction)
            origin = target - 9 * direction
            crossings = world.cast_all(origin, direction, mask=only_meshes)
            firsts = np.sort(np.unique(crossings.body, return_index=True)[1])
            ray = origin, direction, (0.0, np.inf)
            hits = index.hits(depsgraph, ray, lambda *_: True, backfaces=True)
            for hit, expected in zip(hits, map(crossings.__getitem__, firsts), strict=True):
                assert (hit.object, hit.instancer) == (expected.object, expected.instancer)
                assert (hit.face, hit.distance) == pytest.approx(
                    (expected.face, expected.distance), abs=1e-4
                )
                assert hit.normal == pytest.approx(expected.normal, abs=1e-4)
                met.add(hit.object.name)
    assert met == expected_names


def test_the_mesh_index_follows_the_scene():
    add(ap.sphere((0, 0, 0), 3))
    cube, mirrored = add_cube((0, 0, 0)), add_cube((1, 0.3, 0.2), name="Mirrored")
    mirrored.scale, mirrored.rotation_euler = (-1, 2, 0.5), (0.3, 0.2, 0.1)
    empty = instance_collection([add_cube((0, 0, 1), name="Source")], (0, 1.2, 0.1))
    bpy.ops.object.text_add(location=(0, 0, -1))
    names = {"Cube", "Mirrored", "Source", active().name}
    assert_index_agrees_with_a_world(names)
    for moved in (cube, empty):
        moved.location.x += 3
        assert_index_agrees_with_a_world(names)
    cube.modifiers.new("Row", "ARRAY").relative_offset_displace = (3, 0, 0)
    assert_index_agrees_with_a_world(names)
    bpy.data.objects.remove(mirrored)
    select_only(cube)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, 4))
    assert_index_agrees_with_a_world(names - {"Mirrored"})


def test_the_mesh_index_can_pass_back_faces():
    add_cube((0, 0, 0)).modifiers.new("Row", "ARRAY").relative_offset_displace = (3, 0, 0)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    ray = np.zeros(3), np.array([1.0, 0.0, 0.0]), (0.0, 9.0)
    for backfaces, distance in ((True, 0.5), (False, 2.5)):
        (hit,) = mesh_index(depsgraph).hits(depsgraph, ray, lambda *_: True, backfaces)
        assert (hit.distance, hit.backface) == (pytest.approx(distance), backfaces)


@pytest.mark.parametrize(
    ("keys", "units", "length"),
    [
        ("1,5-", {}, -1.5),
        ("2ft", {}, 0.6096),
        ("25", {"length_unit": "MILLIMETERS", "scale_length": 0.001}, 25),
        ("1/2", {"system": "IMPERIAL"}, 0.1524),
        ("3", {"system": "NONE"}, 3),
        ("3c", {}, None),
        ("1/0", {}, None),
        ("2*3", {}, 6),
        ("2*3-1", {"length_unit": "CENTIMETERS"}, 0.05),
        ("(1+2)/4", {}, 0.75),
        ("1m 20cm", {"scale_length": 2}, 0.6),
        ("-1m 20cm", {}, -1.2),
        ("5'3\"", {"system": "IMPERIAL"}, 1.6002),
        ("2", {"length_unit": "ADAPTIVE"}, 2),
        ("2", {"length_unit": "KILOMETERS"}, 2000),
        ("2", {"length_unit": "MICROMETERS", "scale_length": 1e-3}, 2e-3),
        ("2", {"system": "IMPERIAL", "length_unit": "MILES"}, 3218.688),
        ("2", {"system": "IMPERIAL", "length_unit": "INCHES"}, 0.0508),
        ("2", {"system": "IMPERIAL", "length_unit": "THOU"}, 5.08e-5),
        ("3", {"scale_length": 2, "system": "NONE"}, 3),
        ("3cm", {"system": "NONE"}, None),
        ("g", {}, None),
        ("2*", {}, None),
        ("(1", {}, None),
        ("1e30", {}, None),
    ],
)
def test_typed_lengths(capsys, keys, units, length):
    typed, settings = NumericInput(), bpy.context.scene.unit_settings
    for name, value in units.items():
        setattr(settings, name, value)
    for letter in keys:
        typed.take(SimpleNamespace(type="", value="PRESS", unicode=letter), settings)
    assert typed.lengths == [pytest.approx(length)]
    assert not capsys.readouterr().err


def test_the_icons_are_fresh():
    written = {path.stem: path.read_bytes() for path in make_icons.FOLDER.iterdir()}
    assert written == {name: make_icons.encoded(icon) for name, icon in make_icons.ICONS.items()}
    assert {f"analytic.{name}" for name in written} == set(OPERATORS)
