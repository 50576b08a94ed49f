"""The same rays, through every entry point, on objects, sets, meshes and instances of each."""

import pickle
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache import scene_cache
from analytic_primitives.addon.blender.queries.view import View
from analytic_primitives.addon.queries.contents import placed
from support.scenes import (
    EVERY_KIND,
    add,
    add_camera,
    add_cube,
    add_hair,
    add_points,
    emit,
    instance_collection,
    placement,
    scatter,
)
from support.tools import attribute

SIZE = 14, 10
LABELS = "index object instancer element face backface part material_index"


def an_object():
    return add(EVERY_KIND["tapered capsule"], segments=8)


def a_set():
    kinds = EVERY_KIND["box"], EVERY_KIND["funnel"], EVERY_KIND["sphere"]
    return ap.add_set(
        [s.transformed(placement((n - 1, 0, 0), (n, 1, 0))) for n, s in enumerate(kinds)]
    )


def a_mesh():
    bpy.ops.mesh.primitive_monkey_add()
    return bpy.context.object


SOURCES = {
    "object": an_object,
    "set": a_set,
    "mesh": a_mesh,
    "points": lambda: add_points([(0, 0, 0), (1, 0, 0.5)], [0.9, 0.6]),
    "hair": lambda: add_hair([[(0, 0, -1), (0, 0, 0), (1, 0, 1)]], 0.5, "CATMULL_ROM"),
}
PLACINGS = {
    "alone": lambda source: source,
    "collection": lambda source: instance_collection([source], (0, 0, 0)),
    "objects": lambda source: held(source, lambda holder: scatter(holder, source, True)),
    "geometry": lambda source: held(source, lambda holder: scatter(holder, source, False)),
    "particles": lambda source: held(source, lambda holder: emit(holder, source, 6, 0.7)),
}


def held(source, instance):
    holder = add_cube((0, 0, 0), 2, "Holder")
    instance(holder)
    source.hide_set(True)
    holder.show_instancer_for_viewport = (
        holder.show_instancer_for_render
    ) = not holder.particle_systems
    return holder


def viewport(camera, monkeypatch):
    """A context whose viewport looks through a camera."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    space = next(a for s in bpy.data.screens for a in s.areas if a.type == "VIEW_3D").spaces[0]
    monkeypatch.setattr(
        View, "of_context", lambda _context: View.of_camera(camera, depsgraph, SIZE)
    )
    return SimpleNamespace(
        space_data=space,
        view_layer=bpy.context.view_layer,
        evaluated_depsgraph_get=bpy.context.evaluated_depsgraph_get,
        region_data=SimpleNamespace(view_perspective="CAMERA"),
    )


def assert_same(hit, expected, tolerance=1e-11):
    assert (hit is None) == (expected is None)
    if hit:
        for name in LABELS.split():
            assert getattr(hit, name) == getattr(expected, name), name
        for name in ["distance", "position", "normal", "uv", "matrix"]:
            np.testing.assert_allclose(getattr(hit, name), getattr(expected, name), atol=tolerance)


@pytest.mark.parametrize("placing", PLACINGS)
@pytest.mark.parametrize("source", SOURCES)
def test_every_entry_point_agrees(source, placing, monkeypatch):
    if placing == "objects":  # These then get BVHs of their own, as many instances would.
        monkeypatch.setattr(placed, "MANY_INSTANCES", 2)
        monkeypatch.setattr(scene_cache, "MANY_ROWS", 2)
    if (source, placing) == ("hair", "geometry"):
        placing = "objects"  # No render has the curves that a mesh object makes.
    root = PLACINGS[placing](SOURCES[source]())
    scale = (1, 1, 1) if placing == "particles" else (1.3, -0.8, 1.1)
    root.matrix_world = placement((0.1, 0.2, 0.3), (0.4, 0.2, 0.9), scale)
    camera = add_camera((1, -8, 2), (0, 0, 0), lens=60)
    origins, directions = ap.camera_rays(camera, *SIZE)
    rays, depsgraph = (
        list(zip(origins, directions, strict=True)),
        bpy.context.evaluated_depsgraph_get(),
    )

    singles = [ap.ray_cast(*ray, meshes=True) for ray in rays]
    world = ap.World.from_scene(meshes=True)
    hits, crossings = world.cast(origins, directions), world.cast_all(origins, directions)
    assert hits.hit.sum() >= 8
    assert world.occluded(origins, directions).tolist() == hits.hit.tolist()
    spelled_out = ap.World(
        world.shapes,
        [(world.triangles.reshape(-1, 3), np.arange(3 * len(world.triangles)).reshape(-1, 3))],
    )
    for other in (spelled_out, pickle.loads(pickle.dumps(world)), world.refit(world.shapes)):
        found = other.cast(origins, directions)
        # Two segments of hair share a ball, where a rounding decides between them.
        assert found.index.tolist() == hits.index.tolist() or source == "hair"
        np.testing.assert_allclose(found.position, hits.position, atol=1e-11)

    context, last = viewport(camera, monkeypatch), bpy.context.window_manager.analytic_hit
    for row in [*np.flatnonzero(hits.hit)[:12], *np.flatnonzero(~hits.hit)[:2]]:
        ray, hit = rays[row], hits[row]
        assert_same(singles[row], hit)
        assert_same(ap.ray_cast(*ray, include=root), hit)
        assert_same(
            ap.pick(context, (row % SIZE[0] + 0.5, row // SIZE[0] + 0.5), meshes=True), hit, 1e-9
        )
        every = ap.ray_cast_all(*ray, meshes=True, depsgraph=depsgraph)
        assert len(every) == crossings.offsets[row + 1] - crossings.offsets[row]
        for place, crossing in enumerate(every, crossings.offsets[row]):
            assert_same(crossing, crossings[place])
        is_hit, position, normal, index, obj, matrix = ap.scene_ray_cast(depsgraph, *ray)
        bpy.ops.analytic.ray_cast(origin=ray[0], direction=ray[1], meshes=True)
        assert is_hit == last.hit == (hit is not None)
        if hit is None:
            continue
        assert (obj, index) == (
            hit.object,
            next(n for n in (hit.face, hit.element, -1) if n is not None),
        )
        assert (last.object_name, last.part) == (hit.object.name, hit.part)
        for found in ((position, normal), (last.position, last.normal)):
            np.testing.assert_allclose(found, (hit.position, hit.normal), atol=1e-4)
        np.testing.assert_allclose(matrix, hit.matrix, atol=1e-6)

        # The contract: a ray that leaves a hit outward does not meet it again.
        again = ap.ray_cast(hit.position, hit.normal, meshes=True)
        assert again is None or again.distance > 1e-6
        onward = ap.ray_cast(*ray, min_distance=np.nextafter(hit.distance, np.inf), meshes=True)
        assert_same(onward, next((c for c in every if c.distance > hit.distance), None))

    bpy.ops.analytic.cursor(origin=rays[hits.hit.argmax()][0], direction=rays[hits.hit.argmax()][1])
    np.testing.assert_allclose(
        bpy.context.scene.cursor.location, hits.position[hits.hit][0], atol=1e-4
    )
    (points,) = ap.scan(camera, width=SIZE[0], height=SIZE[1])
    bpy.ops.analytic.scan(sensor=camera.name, width=SIZE[0], height=SIZE[1])
    assert points["ray"].tolist() == np.flatnonzero(hits.hit).tolist()
    assert (
        points["object_names"][points["object_id"]].tolist() == hits.object_name[hits.hit].tolist()
    )
    for found in (points["position"], attribute(bpy.context.object, "position")):
        np.testing.assert_allclose(found, hits.position[hits.hit], atol=1e-6)


@pytest.mark.parametrize("placing", ["alone", "collection", "objects", "particles"])
def test_scene_ray_cast_stands_in_for_blenders(placing):
    root = PLACINGS[placing](a_mesh())
    root.show_instancer_for_viewport = True  # Blender's own hits an emitter that is hidden.
    root.matrix_world = Matrix.Translation((0.1, 0.2, 0.3))
    camera, scene = add_camera((1, -8, 2), (0, 0, 0), lens=60), bpy.context.scene
    depsgraph, count = bpy.context.evaluated_depsgraph_get(), 0
    for ray in zip(*ap.camera_rays(camera, *SIZE), strict=True):
        for options in ({}, {"distance": 7.5}):
            ours, theirs = (
                ap.scene_ray_cast(depsgraph, *ray, **options),
                scene.ray_cast(depsgraph, *ray, **options),
            )
            assert list(map(type, ours)) == list(map(type, theirs))
            assert (ours[0], *ours[3:5]) == (theirs[0], theirs[3], theirs[4] and theirs[4].original)
            np.testing.assert_allclose(ours[1], theirs[1], atol=1e-4)
            assert ours[2].dot(theirs[2]) > 0.7 * ours[0] - 1e-9  # Blender's is the whole face's.
            np.testing.assert_allclose(ours[5], theirs[5], atol=1e-5)
            count += ours[0]
    assert count > 15
