"""Awkward scenes of many shapes with rays for them, and answers that use no BVH."""

from math import inf

import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon.bvh import workspace
from analytic_primitives.addon.geometry import records
from analytic_primitives.addon.geometry.records import read_record
from analytic_primitives.addon.kernels.precision import FAR
from analytic_primitives.addon.kernels.vector import Vec3, unit_or
from analytic_primitives.addon.queries.surface import cross_shape, surface_at

RAY_COUNT = workspace.WAVEFRONT + 45  # A whole wavefront and a ragged one.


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
    """Rays that lie in the faces and edges of a grid of cubes, which are also the BVH's planes."""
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
    placed = {i: read_record(flat, i) for i in np.flatnonzero(is_regular & enabled).tolist()}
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


def assert_same_rows(found, expected, rows=slice(None)):
    """Bit for bit."""
    assert (expected.index >= 0).any()
    for name in ("index", "distance", "backface", "position", "normal"):
        np.testing.assert_array_equal(getattr(found, name)[rows], getattr(expected, name), name)
