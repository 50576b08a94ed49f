"""`World.from_scene`: ordinary meshes, owners in bulk, filters, and leaving Blender."""

import pickle

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.queries.contents import owners
from support.scenes import add, add_cube, instance_collection, scatter

DOWN = (0, 0, -1)


def ball(x=0, name="Ball"):
    return add(ap.sphere((x, 0, 0), 1), name, segments=8)


def above(*xs):
    return [(x, 0.1, 10) for x in xs]


def modified():
    cube = add_cube((0, 0, 0), 3)
    cube.modifiers.new("Round", "SUBSURF")
    cube.rotation_euler, cube.scale = (0.3, 0.2, 0.1), (1, -1.5, 1)


def linked():
    copy = add_cube((1, 0, 0), 1.5).copy()
    copy.location = (-1, 0.5, 0)
    bpy.context.scene.collection.objects.link(copy)


def text():
    bpy.ops.object.text_add(location=(-2, -1, 0))
    bpy.context.object.data.size, bpy.context.object.data.extrude = 3, 0.3


def metaball():
    bpy.ops.object.metaball_add(radius=2)


def edited():
    add_cube((0, 0, 0), 2).select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide(smoothness=1)


def collected():
    text()
    instance_collection([bpy.context.object, add_cube((1, 0, 0), 1.5)], (0, 0, 1))


def scattered(as_instance, is_nested=False):
    source, holder = add_cube((20, 0, 0), 1.2, "Source"), add_cube((0, 0, 0), 2)
    source.hide_set(True)
    scatter(holder, source, as_instance)
    if is_nested:
        instance_collection([holder], (0, 0, 0.5))


def on_vertices():
    child, parent = add_cube((0, 0, 0), 1, "Child"), add_cube((0, 0, 0), 2)
    child.parent, parent.instance_type = parent, "VERTS"


SCENES = {build.__name__: build for build in (modified, linked, text, metaball, edited, collected)}
SCENES |= {
    "on vertices": on_vertices,
    "scattered objects": lambda: scattered(True),
    "scattered geometry": lambda: scattered(False),
    "nested objects": lambda: scattered(True, True),
    "nested geometry": lambda: scattered(False, True),
}


@pytest.mark.parametrize("name", SCENES)
def test_meshes_are_hit_where_blender_hits_them(name):
    SCENES[name]()
    random = np.random.default_rng(0)
    origins = random.normal(size=(150, 3)) + np.array([0, 0, 9])
    directions = random.uniform(-1.5, 1.5, (150, 3)) - origins
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    hits = ap.World.from_scene(meshes=True).cast(origins, directions)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    assert hits.hit.sum() > 15 and not hits.backface.any()
    for hit, origin, direction in zip(hits, origins, directions, strict=True):
        found, position, _, face, obj, _ = depsgraph.scene.ray_cast(depsgraph, origin, direction)
        assert found == (hit is not None)
        if hit:
            np.testing.assert_allclose(hit.position, position, atol=1e-4)
            assert hit.object == obj.original
            assert hit.face == face or name == "edited"


@pytest.mark.parametrize("way", ["plain", "collection", "objects", "geometry", "nested geometry"])
def test_stand_ins_are_never_counted(way):
    source = ball()
    if way == "collection":
        instance_collection([source], (0, 0, 0))
    elif way != "plain":
        scatter(holder := add_cube((0, 0, 0), 4), source, way == "objects")
        if way == "nested geometry":
            instance_collection([holder], (0, 0, 0))
    world = ap.World.from_scene(meshes=True)
    assert len(world.shapes) > 0 == len(world.triangles)


def test_a_changed_stand_in_is_an_ordinary_mesh():
    ball().modifiers.new("Bumps", "DISPLACE")
    world = ap.World.from_scene(meshes=True)
    assert len(world.triangles) > 0 == len(world.shapes)


def test_the_instances_that_show_a_set_are_never_counted():
    balls = ap.add_set(ap.sphere([(0, 0, 0), (3, 0, 0)], 1))
    ap.PrimitiveSet(balls).display = "INSTANCES"
    instance_collection([ap.add_set(ap.sphere((6, 0, 0), 1))], (0, 0, 0))
    ap.PrimitiveSet(bpy.data.collections["Sources"].objects[0]).display = "INSTANCES"
    assert len(ap.World.from_scene(meshes=True)) == 3
    for x in (3, 6):
        hit = ap.ray_cast((x, 0, 0), (1, 0.4, 0.3), meshes=True)
        assert hit.distance == pytest.approx(1, abs=1e-6) and hit.face is None


def test_hidden_meshes_and_bad_vertices_are_left_out():
    add_cube((0, 0, 0)).hide_set(True)
    add_cube((3, 0, 0)).hide_viewport = True
    hidden = add_cube((0, 0, 0))
    hidden.instance_type, hidden.show_instancer_for_viewport = "VERTS", False
    add_cube((6, 0, 0)).data.vertices[0].co.x = np.nan
    world = ap.World.from_scene(meshes=True)
    assert world.cast(above(0, 3, 6), DOWN).hit.tolist() == [False, False, True]
    assert 6 <= len(world.triangles) < 12


@pytest.fixture
def mixed():
    """Along X: a ball, two elements, an instanced ball, a cube, and nothing."""
    ball(0, "Zed")
    ap.add_set(ap.sphere([(3, 0, 0), (6, 0, 0)], 1), name="Beads")
    instance_collection([ball(0, "Source")], (9, 0, 0))
    add_cube((12, 0, 0), 2)
    return ap.World.from_scene(meshes=True), above(0, 3, 6, 9, 12, 15)


def test_hits_name_their_owners_in_bulk(mixed):
    world, origins = mixed
    hits = world.cast(origins, DOWN)
    assert world.object_names == ("Beads", "Cube", "Instancer", "Source", "Zed")
    assert hits.object_name.tolist() == ["Zed", "Beads", "Beads", "Source", "Cube", ""]
    assert hits.object_id.tolist() == [4, 0, 0, 3, 1, -1]
    assert hits.instancer_name.tolist() == ["", "", "", "Instancer", "", ""]
    assert hits.element.tolist() == [-1, 0, 1, -1, -1, -1]
    assert hits.face.tolist() == [-1, -1, -1, -1, 5, -1]
    assert hits.object.tolist() == [hit and hit.object for hit in hits]
    assert hits.instancer.tolist() == [hit and hit.instancer for hit in hits]
    assert hits.object[4] == bpy.data.objects["Cube"]
    assert world.passages(origins, DOWN).object_id.tolist() == [4, 0, 0, 3, 1]
    assert world.closest(origins[:5]).object_id.tolist() == [4, 0, 0, 3, 1]


def test_filters_on_a_query_match_those_on_the_snapshot(mixed):
    world, origins = mixed
    objects = bpy.data.objects
    for options, expected in (
        ({"include": [objects["Cube"], objects["Beads"]]}, [1, 2, 4]),
        ({"exclude": objects["Instancer"]}, [0, 1, 2, 4]),
        ({"include": bpy.data.collections["Sources"]}, [3]),
        ({"include": bpy.context.scene.collection, "exclude": objects["Cube"]}, [0, 1, 2, 3]),
        ({"include": []}, []),
    ):
        filtered = ap.World.from_scene(meshes=True, **options)
        for found in (
            filtered.occluded(origins, DOWN),
            world.occluded(origins, DOWN, **options),
            world.contains(np.subtract(origins, (0, 0, 10)), **options),
        ):
            assert np.flatnonzero(found).tolist() == expected
    both = {"exclude": objects["Zed"], "mask": world.contents.element != 1}
    assert np.flatnonzero(world.cast(origins, DOWN, **both).hit).tolist() == [1, 3, 4]


def test_a_snapshot_outlives_its_scene(mixed):
    world, origins = mixed
    before = world.cast(origins, DOWN)
    bpy.ops.wm.read_homefile(use_empty=True)
    after = world.cast(origins, DOWN)
    assert after.distance.tolist() == before.distance.tolist()
    assert (after.object_name[0], after.object[0], after[0].object) == ("Zed", None, None)


@pytest.mark.slow
def test_a_snapshot_keeps_its_names_where_there_is_no_blender(mixed, monkeypatch):
    world, origins = mixed
    sent, zed = pickle.dumps(world), bpy.data.objects["Zed"]
    assert b".blender." not in sent  # Importing that layer loads Blender.
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(owners, "sessions", {})
        hits = pickle.loads(sent).cast(origins, DOWN)
        assert (hits.object_name[0], hits.object[0], hits[0].object) == ("Zed", None, None)
        with pytest.raises(ValueError, match=r"^include and exclude need"):
            pickle.loads(sent).cast(origins, DOWN, exclude=zed)
        returned = pickle.dumps(hits)
    assert pickle.loads(returned).object[0] == zed


@pytest.mark.slow
def test_a_previous_snapshot_lends_its_bvh_while_the_bodies_are_the_same(mixed):
    world, origins = mixed
    bpy.data.objects["Cube"].location.x, bpy.data.objects["Zed"].location.x = 0, 12
    moved = ap.World.from_scene(meshes=True, previous=world)
    np.testing.assert_array_equal(moved.bvh().children, world.bvh().children)
    assert moved.cast(origins, DOWN).object_name[[0, 4]].tolist() == ["Cube", "Zed"]
    assert world.cast(origins, DOWN).object_name[[0, 4]].tolist() == ["Zed", "Cube"]
    bpy.data.objects["Cube"].modifiers.new("Round", "SUBSURF")
    for _ in range(2):
        moved = ap.World.from_scene(meshes=True, previous=moved)
        fresh = ap.World.from_scene(meshes=True)
        assert moved.cast(origins, DOWN).index.tolist() == fresh.cast(origins, DOWN).index.tolist()
        ball(15)
