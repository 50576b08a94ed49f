"""A world of instances answers as the same shapes and triangles do when they are spelled out."""

import pickle

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.bvh.pool import Pool
from analytic_primitives.addon.bvh.trees import build_tree
from analytic_primitives.addon.bvh.workspace import ALL_HITS, CLOSEST_HIT
from analytic_primitives.addon.geometry.shapes import NO_SHAPES
from analytic_primitives.addon.geometry.triangle_meshes import checked_meshes
from analytic_primitives.addon.queries import single_rays
from analytic_primitives.addon.queries.batches import single_ray
from analytic_primitives.addon.queries.contents.accelerators import accelerate
from analytic_primitives.addon.queries.contents.bodies import Bodies
from analytic_primitives.addon.queries.contents.groups import InstanceGroup
from analytic_primitives.addon.queries.contents.prototypes import (
    MeshPrototype,
    ShapePrototype,
    build_all,
    flat_leaves,
)
from support.many_shapes import mixed, points
from support.polyhedra import cube, sheet, torus


def turns(random, count):
    return np.linalg.qr(random.normal(size=(count, 3, 3)))[0]  # Half of them are mirrors.


# Each gives the 3x3 parts of some matrices.
LINEAR = {
    "rigid": turns,
    "stretched": lambda random, n: turns(random, n) * random.uniform(0.2, 3, (n, 1, 3)),
    "sheared": lambda random, n: turns(random, n) * (0.3, 1, 2) @ turns(random, n),
    "thin": lambda random, n: turns(random, n) * (1, 1, 1e-9),
}
FLATTENING = {
    "flat": lambda random, n: turns(random, n) * (1, 2, 0),
    "flat askew": lambda random, n: np.diag([1, 1, 0]) @ turns(random, n),
}


def matrices(random, linear, count, spread=6.0):
    made = np.tile(np.eye(4), (count, 1, 1))
    made[:, :3, :3], made[:, :3, 3] = (
        linear(random, count),
        random.uniform(-1, 1, (count, 3)) * spread,
    )
    return made


def mesh(given):
    return MeshPrototype(*checked_meshes([given]))


def group(random, members, count):
    references = random.integers(len(members), size=count)
    placed = matrices(random, LINEAR["stretched"], count)
    return InstanceGroup(members, references, placed, np.arange(count))


def instanced(linear, offset=0.0, scale=1.0, has_shapes=True, is_complete=True):
    random = np.random.default_rng(0)
    beads = ShapePrototype(mixed(points(20, 2.0), 0.4))
    rod = ShapePrototype(ap.capsule((0, 0, 0), (0, 0, 1), 0.3))
    ring, box, floor = mesh(torus()), mesh(cube()), mesh(sheet(0.5, 2.0))
    prototypes = [beads, group(random, [beads, rod], 9), rod] if has_shapes else []
    prototypes += [ring, group(random, [box, ring, floor], 12), box, floor, ring]
    placed = matrices(random, linear, len(prototypes))
    placed[:, :3] *= scale
    placed[:, :3, 3] += offset
    own = mixed(points(10) * scale + offset, scale)
    accelerator = accelerate(Bodies(ShapePrototype(own), prototypes, placed), Pool(), None)
    if is_complete:
        accelerator.complete()
    return ap.World.of(accelerator, None)


def rays_at(world, scale=1.0, count=150):
    random = np.random.default_rng(1)
    corners = random.choice(world.triangles, count)
    targets = np.einsum("nc,nci->ni", random.dirichlet((1, 1, 1), count), corners)
    shapes = world.bodies.shapes(world.bodies.locate(np.arange(world.bodies.shape_count)))
    targets[::3] = random.choice(shapes.center, len(targets[::3]))
    directions = random.normal(size=(count, 3))
    return targets - directions * scale * random.uniform(0, 20, (count, 1)), directions


def assert_same(found, expected, names, scale=1.0):
    assert len(found) > 0
    np.testing.assert_array_equal(found.index, expected.index)
    for name in names:
        unit = 1.0 if name in ("normal", "backface", "ray") else scale
        a, b = (np.asarray(getattr(rows, name), float) / unit for rows in (found, expected))
        np.testing.assert_allclose(a, b, atol=1e-7, rtol=1e-13, err_msg=name)


SURFACE = "distance", "position", "normal", "backface"


@pytest.mark.parametrize("name", ["rigid", "stretched", "sheared"])
def test_every_query_agrees_with_a_flat_world(name, each_mode):
    world = instanced(LINEAR[name])
    flat, rays = ap.World.of(world.flat, None), rays_at(world, count=60)
    hits = world.cast(*rays)
    assert_same(hits, flat.cast(*rays), SURFACE)
    assert {"FACE", "SIDE"} < set(hits.part)
    assert_same(world.cast_all(*rays), flat.cast_all(*rays), (*SURFACE, "ray"))
    assert_same(world.passages(*rays), flat.passages(*rays), ("entry", "exit", "ray"))
    limits = {"min_distance": 3.0, "max_distance": 9.0}
    assert world.occluded(*rays, **limits).tolist() == flat.occluded(*rays, **limits).tolist()
    near = hits.position - 0.1 * hits.normal
    assert 0 < flat.contains(near).sum() < len(near)
    assert world.contains(near).tolist() == flat.contains(near).tolist()
    for some in (near[:20], rays[0][:20]):
        found, expected = world.closest(some), flat.closest(some)
        np.testing.assert_allclose(found.distance, expected.distance, atol=1e-8)
        assert found.body.tolist() == expected.body.tolist()
    mask = np.random.default_rng(2).random(len(world)) < 0.5
    for flags in (mask, mask[: world.bodies.shape_count]):
        assert_same(world.cast(*rays, mask=flags), flat.cast(*rays, mask=flags), SURFACE)


def test_a_long_batch_does_without_instances_only_if_no_answer_changes(compiled):
    for world, is_flattened in (
        (instanced(LINEAR["sheared"], has_shapes=False), True),
        (instanced(LINEAR["sheared"]), False),
    ):
        rays = rays_at(world, count=100_000)
        few, many = world.cast(*(part[:20_000] for part in rays)), world.cast(*rays)
        assert ("flat" in vars(world)) == is_flattened
        for name in ("index", *SURFACE):
            np.testing.assert_array_equal(getattr(many, name)[:20_000], getattr(few, name))


@pytest.mark.parametrize("name", ["thin", *FLATTENING])
def test_flattened_meshes_are_still_hit(name, each_mode):
    world = instanced((LINEAR | FLATTENING)[name], has_shapes=False)
    flat, rays = ap.World.of(world.flat, None), rays_at(world, count=25)
    hits = world.cast(*rays)
    assert hits.hit.sum() > 15
    np.testing.assert_allclose(hits.distance, flat.cast(*rays).distance, atol=1e-7)
    found, expected = (np.abs(w.closest(rays[0][:6]).distance) for w in (world, flat))
    np.testing.assert_allclose(found, expected, atol=1e-7)


def test_flattened_shapes_are_not(each_mode):
    bodies = Bodies(
        ShapePrototype(NO_SHAPES),
        [ShapePrototype(ap.sphere((0, 0, 0), 1))],
        np.diag([1.0, 1, 0, 1])[None],
    )
    accelerator = accelerate(bodies, Pool(), None)
    accelerator.complete()
    world = ap.World.of(accelerator, None)
    assert not world.cast((0, 0, 5), (0, 0, -1)).hit[0] and not world.closest((0, 0, 5)).hit[0]


@pytest.mark.parametrize(("offset", "scale"), [(1e6, 1.0), (0.0, 1e-9), (0.0, 1e12), (1e3, 1e-3)])
def test_no_hit_is_lost_far_away_or_at_any_scale(offset, scale, compiled):
    world = instanced(LINEAR["sheared"], offset, scale)
    rays = rays_at(world, scale, 3000)
    found, expected = world.cast_all(*rays), ap.World.of(world.flat, None).cast_all(*rays)
    assert_same(found, expected, ("distance", "ray"), scale)


def test_an_instanced_mesh_is_watertight_and_is_left_cleanly(compiled):
    random, ring = np.random.default_rng(3), mesh(cube())
    placed = matrices(random, LINEAR["sheared"], 1, 1e3)
    accelerator = accelerate(Bodies(ShapePrototype(NO_SHAPES), [ring], placed), Pool(), None)
    accelerator.complete()
    world, inside = ap.World.of(accelerator, None), placed[0, :3, 3]
    a, b = world.triangles[:, :2].swapaxes(0, 1)
    on_edges = (a + (b - a) * np.linspace(0, 1, 500)[:, None, None]).reshape(-1, 3)
    assert np.diff(world.cast_all(inside, on_edges - inside).offsets).tolist() == [1] * 6000
    hits = world.cast(inside, random.normal(size=(5000, 3)))
    assert not world.occluded(hits.position, hits.normal).any()


@pytest.mark.parametrize("mode", [CLOSEST_HIT, ALL_HITS])
@pytest.mark.parametrize("slow_to_build", [1, 10_000])
def test_single_rays_build_only_what_they_reach(mode, slow_to_build, monkeypatch):
    monkeypatch.setattr(single_rays, "SLOW_TO_BUILD", slow_to_build)
    whole, lazy = (instanced(LINEAR["sheared"], is_complete=flag) for flag in (True, False))
    assert not lazy.hits_along(single_ray((0, 0, 999), (0, 0, 1), 0, np.inf), mode, None)
    assert not any(prototype.tree for prototype in lazy.bodies.catalog.references)
    for ray in zip(*rays_at(whole, count=25), strict=True):
        expected = whole.cast(*ray) if mode == CLOSEST_HIT else whole.cast_all(*ray)
        hits = lazy.hits_along(single_ray(*ray, 0, np.inf), mode, None)
        assert [hit.index for hit in hits] == expected.index.tolist()
        assert [hit.distance for hit in hits] == expected.distance.tolist()


def test_trees_that_are_built_together_are_as_good_as_any(compiled):
    random = np.random.default_rng(4)
    sizes = [1, 2, 9, 1, 300, 64, 17, *random.integers(1, 40, 50)]
    prototypes = [ShapePrototype(mixed(points(n, 3.0, n) + 50 * n, 0.5)) for n in sizes]
    prototypes.insert(3, ShapePrototype(ap.sphere((0, 0, 0), 1).transformed(np.diag([1, 0, 1, 1]))))
    build_all(prototypes)
    placed = np.tile(np.eye(4), (len(prototypes), 1, 1))
    world = ap.World.of(
        accelerate(Bodies(ShapePrototype(NO_SHAPES), prototypes, placed), Pool(), None), None
    )
    flat = ap.World([prototype.shapes for prototype in prototypes])
    directions = random.normal(size=(len(flat), 3))
    rays = flat.shapes.center - 5 * directions, directions
    assert_same(world.cast_all(*rays), flat.cast_all(*rays), SURFACE)
    alone = build_tree(flat_leaves(prototypes[5].shapes))
    assert len(prototypes[5].tree.bvh.children) < 1.2 * len(alone.bvh.children)


def test_a_pool_frees_what_is_no_longer_used_and_old_worlds_stay_right():
    world = instanced(LINEAR["rigid"])
    rays, old = rays_at(world, count=20), world.bodies
    expected, accelerator = world.cast(*rays), world.accelerator
    for step in range(12):
        own = ShapePrototype(ap.sphere(points(2000) + 99 + step, 0.1))
        bodies = Bodies(own, old.catalog.prototypes, old.matrices, before=old)
        accelerator = accelerate(bodies, accelerator.pool, accelerator)
    assert len(accelerator.tables.records) < 16 * 20_000
    assert_same(world.cast(*rays), expected, SURFACE)
    moved = ap.World.of(accelerator, None).cast(*rays)
    is_instance = expected.index >= old.own.size
    assert moved.distance[is_instance].tolist() == expected.distance[is_instance].tolist()


def test_a_refit_gives_way_to_a_build_once_the_leaves_have_strayed():
    def tree(centers, before=None):
        return build_tree(flat_leaves(ap.sphere(centers, 0.1)), before)

    first = tree(points(2000))
    np.testing.assert_array_equal(tree(points(2000) + 0.1, first).bvh.children, first.bvh.children)
    shuffled = points(2000, seed=9)
    np.testing.assert_array_equal(tree(shuffled, first).bvh.children, tree(shuffled).bvh.children)


def test_a_world_of_instances_pickles_with_its_trees(each_mode):
    world, buffers = instanced(LINEAR["sheared"]), []
    data = pickle.dumps(world, protocol=5, buffer_callback=buffers.append)
    copy = pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])
    rays = rays_at(world, count=20)
    assert copy.accelerator.is_complete
    assert_same(copy.cast(*rays), world.cast(*rays), SURFACE)
