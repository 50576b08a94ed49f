"""Many shapes at once: the BVH against brute force, distance ranges, and what `cast` returns."""

from math import inf

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry.records import pack_records, read_record
from analytic_primitives.addon.kernels.precision import FAR
from analytic_primitives.addon.kernels.vector import Vec3, unit_or
from analytic_primitives.addon.queries.surface import cross_shape
from support.families import Draw

BEADS = ap.sphere([(0, 0, 0), (4, 0, 0)], 1)
ALONG_BEADS = (-5, 0, 0), (2, 0, 0)


def brute_force(shapes, origin, direction, start, stop):
    """(distance, index) from asking every shape in turn, with no BVH."""
    records = memoryview(pack_records(shapes)[0].ravel())
    origin, direction = Vec3(*origin), unit_or(Vec3(*direction), None)
    crossings = [
        (cross_shape(read_record(records, index), origin, direction, start)[0].t, index)
        for index in range(len(shapes))
    ]
    return min((c for c in crossings if c[0] <= min(stop, 0.5 * FAR)), default=(inf, -1))


@pytest.mark.parametrize("offset", [0.0, 1e7])
def test_the_bvh_gives_what_brute_force_gives(offset, each_mode):
    draw = Draw(3)
    families = ["ordinary", "grazing", "through a rim or edge", "along an axis", "needles"]
    families += ["wafers", "open ends", "sheared", "zero sizes", "from afar"]
    cases = [draw.case(family) for family in families * 12]
    moves = np.tile(np.eye(4), (len(cases), 1, 1))
    moves[:, :3, 3] = offset + draw.rng.uniform(-8, 8, (len(cases), 3))
    shapes = ap.concatenate(case.shape() for case in cases).transformed(moves)
    origins = moves[:, :3, 3] + [case.origin for case in cases]
    directions = np.array([case.direction for case in cases])
    starts = draw.rng.choice([0.0, 0.0, 3.0], len(cases))
    stops = starts + draw.rng.choice([inf, inf, 5.0], len(cases))

    hits = ap.World(shapes).cast(origins, directions, min_distance=starts, max_distance=stops)
    rays = zip(origins.tolist(), directions.tolist(), starts.tolist(), stops.tolist(), strict=True)
    distances, indices = zip(*(brute_force(shapes, *ray) for ray in rays), strict=True)
    assert 0.5 < hits.hit.mean() < 1
    np.testing.assert_array_equal(hits.index, indices)
    np.testing.assert_allclose(hits.distance, distances, rtol=1e-12)


def test_the_lowest_index_wins_a_tie(each_mode):
    assert ap.World(ap.sphere(np.zeros((50, 3)), 1)).cast(*ALONG_BEADS).index == 0


@pytest.mark.parametrize(
    ("start", "stop", "expected"),
    [
        (0, inf, (4, 0, False)),
        (4, 4, (4, 0, False)),
        (0, 3.999, None),
        (0, 0, None),
        (4.001, inf, (6, 0, True)),
        (4.001, 5.999, None),
        (6.001, inf, (8, 1, False)),
        (9, 10, (10, 1, True)),
        (10.001, inf, None),
        (1e300, inf, None),
    ],
)
def test_the_range_includes_its_ends_and_is_in_world_units(start, stop, expected, each_mode):
    hit = ap.World(BEADS).cast(*ALONG_BEADS, min_distance=start, max_distance=stop)[0]
    assert (hit and (hit.distance, hit.index, hit.backface)) == expected


def test_each_ray_may_have_its_own_range(each_mode):
    hits = ap.World(BEADS).cast(*ALONG_BEADS, min_distance=[0, 5, 7], max_distance=[9, 5.5, 9])
    assert hits.distance.tolist() == [4, inf, 8]


def test_hits_have_one_row_a_ray_with_misses_included(each_mode):
    hits = ap.World(BEADS).cast((4, 0, 5), [(0, 0, 1), (0, 0, -1)])
    assert len(hits) == 2
    assert hits.hit.tolist() == [False, True]
    assert hits.distance.tolist() == [inf, 4]
    assert hits.index.tolist() == [-1, 1]
    assert hits.backface.tolist() == [False, False]
    np.testing.assert_allclose(hits.position, [(0, 0, 0), (4, 0, 1)], atol=1e-12)
    np.testing.assert_allclose(hits.normal, [(0, 0, 0), (0, 0, 1)])
    miss, hit = hits
    assert miss is None
    assert (hit.distance, hit.index, hit.backface, hit.object) == (4, 1, False, None)
    assert hits[-1].index == 1
    with pytest.raises(IndexError):
        hits[2]


def test_an_empty_world_is_missed(each_mode):
    for shapes in ([], BEADS[:0]):
        assert list(ap.World(shapes).cast(*ALONG_BEADS)) == [None]
