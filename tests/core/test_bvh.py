"""The tree must never change an answer: it gives, bit for bit, what trying every shape gives."""

from functools import cache
from math import inf

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.core import records, wave
from analytic_primitives.addon.core.bvh import build_bvh
from analytic_primitives.addon.core.surface import cross_shape, placed_shape, surface_at
from analytic_primitives.addon.kernels.precision import FAR
from analytic_primitives.addon.kernels.vector import Vec3, unit_or

RAY_COUNT = wave.WAVE + 45  # A whole wave and a ragged one.


def mixed(center, size, seed=0):
    """Every bounded kind in turn, some with open ends."""
    random = np.random.default_rng(seed)
    count = len(center)
    size = np.broadcast_to(size, count)
    half = random.normal(size=(count, 3)) * size[:, None]
    a, b, radius = center - half, center + half, size * random.uniform(0.2, 1.0, count)
    caps = random.random(count) < 0.7
    kinds = [
        ap.capsule(a, b, radius, 0.6 * radius),
        ap.cylinder(a, b, radius, caps),
        ap.cone(a, b, radius, caps=caps),
        ap.box(center, 2 * np.abs(half), ap.cylinder(a, b, radius).axes),
        ap.sphere(center, radius),
    ]
    return ap.concatenate(kind[first :: len(kinds)] for first, kind in enumerate(kinds))


def points(count, spread=10.0, seed=1):
    return np.random.default_rng(seed).uniform(-spread, spread, (count, 3))


def aimed_rays(shapes, reach):
    """Rays from `reach` sizes away towards points about the shapes. A third run along an axis."""
    random = np.random.default_rng(2)
    targets = shapes[random.integers(len(shapes), size=RAY_COUNT)]
    size = targets.extents.max(axis=1, keepdims=True)
    directions = random.normal(size=(RAY_COUNT, 3))
    directions[::3] = np.vstack([np.eye(3), -np.eye(3)])[random.integers(6, size=len(size[::3]))]
    aims = targets.center + 0.4 * size * random.normal(size=(RAY_COUNT, 3))
    return aims - directions * size * reach * random.random((RAY_COUNT, 1)), directions


def aimed(shapes, reach=10.0):
    return shapes, *aimed_rays(shapes, reach)


def touching_boxes(offset):
    """Rays that lie in the faces and edges of a grid of cubes, which are also the tree's planes."""
    random = np.random.default_rng(3)
    cells = np.indices((4, 4, 4)).reshape(3, -1).T
    origins = random.integers(-2, 9, (RAY_COUNT, 3)) / 2
    directions = random.integers(-1, 2, (RAY_COUNT, 3))
    directions[~directions.any(axis=1)] = 1
    return ap.box(random.permutation(cells) + offset, 1.0), origins + offset, directions


def barely_tilted_rays():
    """Their hits lie much further along an infinite cylinder than any box reaches."""
    shapes = ap.concatenate([ap.infinite_cylinder((0, 0, 0), (0, 0, 1), 1.0), mixed(points(20), 1)])
    origins = np.geomspace(2.0, 1e15, RAY_COUNT)[:, None] * (1, 0, 0)
    return shapes, origins, np.tile((-1e-9, 0.0, 1.0), (RAY_COUNT, 1))


MAGNITUDES = np.geomspace(1e-9, 1e9, 100)
SCENES = {
    "cloud": lambda: aimed(mixed(points(150), 0.7)),
    "one shape": lambda: aimed(mixed(points(1), 1.0)),
    "two shapes": lambda: aimed(mixed(points(2), 1.0)),
    "nine shapes": lambda: aimed(mixed(points(9), 1.0)),
    "outliers": lambda: aimed(mixed(np.vstack([points(80), points(20, 1e9)]), 0.7)),
    "far from the origin": lambda: aimed(mixed(points(100) + 1e12, 0.7)),
    "far ray origins": lambda: aimed(mixed(points(100), 0.7), reach=1e11),
    "identical": lambda: aimed(mixed(points(5), 1.0)[np.arange(150) % 5]),
    "nested": lambda: aimed(ap.sphere((1, 2, 3), 1.2 ** np.arange(100)), reach=2.0),
    "many magnitudes": lambda: aimed(mixed(points(100) * MAGNITUDES[:, None], MAGNITUDES)),
    "below float32": lambda: aimed(ap.sphere(points(60, 1e-44), 1e-45)),
    "beyond float32": lambda: (
        ap.sphere(points(20, 1.0), 1e15).transformed(np.diag([1e15, 1e15, 1e15, 1])),
        points(RAY_COUNT, 1e15),
        points(RAY_COUNT, seed=4),
    ),
    "rods": lambda: aimed(ap.cylinder(points(100), points(100, seed=5), 0.3), reach=1.0),
    "infinite cylinders": lambda: aimed(
        ap.concatenate(
            [
                mixed(points(50), 0.7),
                ap.infinite_cylinder(points(20, seed=6), points(20, seed=7), 0.3),
                ap.infinite_cylinder(points(3, seed=8), np.eye(3), 0.5),
            ]
        )
    ),
    "barely tilted rays": barely_tilted_rays,
    "touching boxes": lambda: touching_boxes(0.0),
    "touching boxes far away": lambda: touching_boxes(2.0**40),
    "some singular": lambda: aimed(
        mixed(points(60), 1.0).transformed([np.eye(4), np.diag([1, 0, 1, 1])] * 30)
    ),
}


def brute_force(shapes, origins, directions, start=0.0, stop=inf, enabled=True):
    """The columns of Hits, from the kernels alone."""
    table, is_regular = records.pack_records(shapes)
    flat = table.ravel().tolist()
    placed = {i: placed_shape(flat, i) for i in np.flatnonzero(is_regular & enabled).tolist()}
    rays = np.column_stack(np.broadcast_arrays(*origins.T, *directions.T, start, stop)).tolist()
    rows = []
    for *ray, near, far in rays:
        origin, given = Vec3(*ray[:3]), Vec3(*ray[3:])
        direction = unit_or(given, given)
        crossings = {
            i: cross_shape(shape, origin, direction, near)[0] for i, shape in placed.items()
        }
        index = min(crossings, key=lambda i: crossings[i].t)
        first = crossings[index]
        if first.t <= far and first.t < FAR:
            surface = surface_at(placed[index], origin, direction, first)
            rows.append((index, first.t, first.backface, *surface))
        else:
            rows.append((-1, inf, False, (0, 0, 0), (0, 0, 0)))
    names = ("index", "distance", "backface", "position", "normal")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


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
def test_the_tree_equals_brute_force(name, each_mode):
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


def test_a_world_of_several_blocks_finds_each_shape(compiled):
    centers = 3.0 * np.random.default_rng(10).permutation(np.indices((30, 30, 30)).reshape(3, -1).T)
    assert len(centers) > 3 * records.BLOCK
    hits = ap.World(ap.sphere(centers, 1.0)).cast(centers, points(len(centers)))
    np.testing.assert_array_equal(hits.index, np.arange(len(centers)))


@pytest.mark.parametrize("name", SCENES)
def test_each_shape_is_one_leaf_of_a_shallow_tree(name):
    shapes = SCENES[name]()[0]
    bvh = build_bvh(*records.bounds(shapes), np.arange(len(shapes)))
    children = bvh.children[bvh.boxes[:, 0] <= bvh.boxes[:, 3]]
    assert sorted(~children[children < 0]) == list(range(len(shapes)))
    assert sorted(children[children >= 0]) == list(range(1, len(bvh.children)))
    assert bvh.depth <= 12
