"""The BVH must never change an answer: it gives, bit for bit, what trying every shape gives."""

from functools import cache

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.bvh.build import build_bvh
from analytic_primitives.addon.geometry import records
from support.many_shapes import RAY_COUNT, SCENES, brute_force, points


@cache
def solved(name):
    scene = SCENES[name]()
    return scene, brute_force(*scene)


def assert_same(hits, expected):
    assert (expected["index"] >= 0).sum() >= 20, "too few hits to show anything"
    for name, column in expected.items():
        np.testing.assert_array_equal(getattr(hits, name), column, name)
    np.testing.assert_array_equal(hits.hit, expected["index"] >= 0)


@pytest.mark.parametrize("name", SCENES)
def test_the_bvh_equals_brute_force(name, each_mode):
    (shapes, origins, directions), expected = solved(name)
    assert_same(ap.World(shapes).cast(origins, directions), expected)


@pytest.mark.parametrize("name", ["cloud", "far ray origins", "touching boxes", "beyond float32"])
def test_a_range_that_starts_and_stops_at_the_hit_keeps_it(name, each_mode):
    (shapes, origins, directions), expected = solved(name)
    distance = np.where(expected["index"] >= 0, expected["distance"], 0.0)
    hits = ap.World(shapes).cast(origins, directions, min_distance=distance, max_distance=distance)
    assert_same(hits, expected)


def test_ranges_and_a_mask_equal_brute_force(each_mode):
    shapes, origins, directions = SCENES["cloud"]()
    random = np.random.default_rng(9)
    start, stop = np.sort(random.uniform(0.0, 15.0, (2, RAY_COUNT)), axis=0)
    enabled = random.random(len(shapes)) < 0.5
    hits = ap.World(shapes).cast(
        origins, directions, min_distance=start, max_distance=stop, mask=enabled
    )
    assert_same(hits, brute_force(shapes, origins, directions, start, stop, enabled))


def test_single_rays_equal_a_batch(each_mode):
    (shapes, origins, directions), expected = solved("cloud")
    world = ap.World(shapes)
    hits = list(map(world.first_hit, origins, directions))
    assert [hit.index if hit else -1 for hit in hits] == expected["index"].tolist()
    for name, column in expected.items():
        found = [getattr(hit, name) for hit in hits if hit]
        np.testing.assert_array_equal(found, column[expected["index"] >= 0], name)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"origin": (0, np.nan, 0)}, "origin"),
        ({"origin": np.zeros((2, 3))}, "origin"),
        ({"direction": (0, 0, 0)}, "direction"),
        ({"direction": (1, 0)}, "direction"),
        ({"max_distance": -1.0}, "max_distance"),
        ({"enabled": np.ones(2, bool)}, "enabled"),
    ],
)
def test_a_bad_single_ray_is_named(change, name, each_mode):
    world, ray = ap.World(ap.sphere((0, 0, 0), 1.0)), {"origin": (0, 0, 0), "direction": (1, 0, 0)}
    assert world.first_hit(**ray).distance == 1.0
    with pytest.raises(ValueError, match=f"^{name} must"):
        world.first_hit(**ray | change)


@pytest.mark.parametrize("count", [0, 3])
def test_a_world_with_nothing_to_hit_is_missed(count, each_mode):
    flattened = ap.sphere(points(count), 1.0).transformed(np.diag([1, 1, 0, 1]))
    hits = ap.World(flattened).cast(points(50, 1e15), np.vstack([points(47), np.eye(3)]))
    assert not hits.hit.any()


def test_a_world_of_several_chunks_finds_each_shape(compiled):
    centers = 3.0 * np.random.default_rng(10).permutation(np.indices((30, 30, 30)).reshape(3, -1).T)
    assert len(centers) > 3 * records.ROW_CHUNK
    hits = ap.World(ap.sphere(centers, 1.0)).cast(centers, points(len(centers)))
    np.testing.assert_array_equal(hits.index, np.arange(len(centers)))


@pytest.mark.parametrize("name", SCENES)
def test_each_shape_is_one_leaf_of_a_shallow_bvh(name):
    shapes = SCENES[name]()[0]
    bvh = build_bvh(*records.bounds(shapes), np.arange(len(shapes)))
    children = bvh.children[bvh.aabbs[:, 0] <= bvh.aabbs[:, 3]]
    assert sorted(~children[children < 0]) == list(range(len(shapes)))
    assert sorted(children[children >= 0]) == list(range(1, len(bvh.children)))
    assert bvh.depth <= 12
