from itertools import combinations, product

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry.fitting import FIT_KINDS, fit_each
from support.surfaces import (
    furthest_outside,
    random_placement,
    random_shape,
    surface_points,
    volume,
)

NAMES = (
    *("CAPSULE", "tapered CAPSULE", "CYLINDER", "CONE", "truncated CONE"),
    *("BOX", "cubic BOX", "SPHERE"),
)
ANGLES = np.arange(32) * np.pi / 16
RING = np.stack([np.cos(ANGLES), np.sin(ANGLES), np.zeros(32)], axis=1)
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def moved(rng, points):
    matrix = random_placement(rng)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@pytest.mark.parametrize("name", NAMES)
def test_points_from_a_turned_shape_give_it_back(rng, name):
    shapes = [random_shape(rng, name) for _ in range(6)]
    clouds = [surface_points(rng, shape, 1500) for shape in shapes]
    for shape, points, found in zip(shapes, clouds, fit_each(clouds, "BEST"), strict=True):
        assert found.kind == shape.kind
        assert volume(found) == pytest.approx(volume(shape), rel=0.02)
        assert furthest_outside(found, points) <= 0
        assert found.axes[0].T @ found.axes[0] == pytest.approx(np.eye(3))
        assert np.linalg.det(found.axes[0]) > 0 and found.radius >= found.radius_top
        assert (found.radius == found.radius_top) == (shape.radius == shape.radius_top)


@pytest.mark.parametrize("height", [1e-3, 0.5, 2, 1e3])
def test_the_vertices_of_wafers_and_needles(rng, height):
    top = np.array([0, 0, height])
    for kind, points in (("CONE", [*RING, top]), ("CYLINDER", [*RING, *(RING + top)])):
        found = ap.fit(moved(rng, np.array(points)))
        assert found.kind == kind
        assert (found.radius[0], found.length[0]) == pytest.approx((1, height), rel=1e-3)


@pytest.mark.parametrize("kind", FIT_KINDS)
def test_every_point_of_any_cloud_is_enclosed(rng, kind):
    clouds = [
        moved(rng, rng.normal(size=(count, 3)) * 10 ** rng.uniform(-2, 0, 3)) * scale + offset
        for count in (1, 2, 3, 4, 9, 300)
        for scale, offset in ((1, 0), (1e-9, 0), (1e9, 0), (1, 1e7))
    ]
    for points, found in zip(clouds, fit_each(clouds, kind), strict=True):
        assert furthest_outside(found, points) <= 0
        assert found.size.max() <= 3 * np.ptp(points, axis=0).max()


def test_a_sphere_is_the_least_through_any_few_points(rng):
    points, least = rng.normal(size=(9, 3)), np.inf
    for first, *rest in (few for count in (2, 3, 4) for few in combinations(points, count)):
        sides = rest - first
        center = first + np.linalg.pinv(sides) @ (0.5 * (sides * sides).sum(axis=1))
        least = min(least, np.linalg.norm(points - center, axis=1).max())
    assert ap.fit(points, "SPHERE").radius[0] == pytest.approx(least, rel=1e-6)


def test_a_box_need_not_lie_on_a_face(rng):
    tetrahedron = CORNERS[CORNERS.prod(axis=1) > 0]
    assert ap.fit(moved(rng, tetrahedron), "BOX").size[0] == pytest.approx(1, rel=1e-4)


def test_a_box_that_is_not_turned_keeps_the_axes():
    found = ap.fit(CORNERS * (3, 1, 2) + 5)
    assert found.axes[0] == pytest.approx(np.eye(3), abs=1e-12)
    assert (*found.size[0], *found.center[0]) == pytest.approx((3, 1, 2, 5, 5, 5), abs=1e-12)


def test_flat_collinear_and_single_points(rng):
    disc, card = ap.fit(moved(rng, RING)), ap.fit(moved(rng, CORNERS * (2, 0.5, 0)))
    assert disc.kind == "CYLINDER" and disc.size[0] == pytest.approx((2, 2, 0), abs=1e-5)
    assert card.kind == "BOX" and sorted(card.size[0]) == pytest.approx((0, 0.5, 2), abs=1e-5)
    line = moved(rng, np.outer(np.linspace(0, 3, 99), (1, 0, 0)))
    for kind in ("CAPSULE", "CYLINDER", "CONE", "BOX"):
        assert sorted(ap.fit(line, kind).size[0]) == pytest.approx((0, 0, 3), abs=1e-5)
    dot = ap.fit((1, 2, 3))
    assert dot.kind == "SPHERE" and dot.radius == 0 and dot.center.tolist() == [[1, 2, 3]]


def test_without_a_taper_and_with_a_margin(rng):
    points = surface_points(rng, random_shape(rng, "CONE"), 500)
    straight = ap.fit(points, "CAPSULE", taper=False)
    assert straight.radius == straight.radius_top and ap.fit(points, taper=False).kind != "CONE"
    for kind in FIT_KINDS:
        assert furthest_outside(fit_each([points], kind, margin=0.1), points) <= -0.1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([], "BOX"), "points must hold at least one"),
        (([(0, 0, 0), (0, np.nan, 0)], "BOX"), "points must be finite.*row 1"),
        ((np.zeros((4, 2)), "BOX"), r"points must have shape \(3,\)"),
        ((RING, "INFINITE_CYLINDER"), "kind must be one of BEST"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        ap.fit(*arguments)
