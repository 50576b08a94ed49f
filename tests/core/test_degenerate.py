"""Zero sizes, singular transforms, and rays that once went wrong."""

import numpy as np
import pytest

import analytic_primitives as ap
from support.battery import FLOAT32, judge, pose
from support.cases import KINDS, Case, Solid
from support.float32 import cast_in_float32, float32_kernels

ORIGIN, DOWN, UP = (0, 0, 0), (0, 0, -1), (0, 0, 1)
ONE_OF_EACH = ap.concatenate(Solid(kind, (1.0, 1.0, 1.0)).shape() for kind in KINDS)


def stretch(x=1.0, y=1.0, z=1.0):
    return tuple(map(tuple, np.diag([x, y, z, 1.0])))


MENDED = {
    "into the tip of an open cone": Case(
        Solid("CONE", (0.0, 0.75, 5.0), caps=False), stretch(), (0, 0, -74), UP
    ),
    "out by the tip of an open cone": Case(
        Solid("CONE", (1.0, 0.0, 1.0), caps=False), stretch(), (0, 0, -5), UP
    ),
    "almost along an infinite cylinder": Case(
        Solid("INFINITE_CYLINDER", (1.0, 1.0, 0.0)), stretch(), (0.5, 0, 0), (2.0**-52, 0, 1)
    ),
    "tilted in an infinite cylinder that is squashed along its axis": Case(
        Solid("INFINITE_CYLINDER", (1.0, 1.0, 0.0)), stretch(z=2.0**-14), ORIGIN, (2.0**-8, 0, 1)
    ),
    "beside the seam of a needle": Case(
        Solid("CAPSULE", (5.006284482078627e-05, 5.255575888440944e-05, 0.7311773896217346)),
        stretch(),
        (-3.6600689782062545e-05, -9.206209506373852e-05, -2.895949602127075),
        (9.680738912720699e-06, 2.0559360564220697e-05, 1.0),
    ),
    "onto the end of a needle": Case(
        Solid("CAPSULE", (3.15996803692542e-05, 3.15996803692542e-05, 0.5402249693870544)),
        stretch(),
        (6.7354017119214404e-06, 8.826573321130127e-06, 0.5404514074325562),
        (6.335781563393539e-06, 2.7179466997040436e-06, -1.0),
    ),
    "along a direction near the largest float32": Case(
        Solid("CYLINDER", (0.25, 0.25, 1.0)),
        stretch(),
        ORIGIN,
        (-(2.0**124), 2.0**126, -(2.0**127)),
    ),
    "across a capsule of no width": Case(
        Solid("CAPSULE", (0.0, 0.0, 1.0)), stretch(), (3, 0, 4), (-3, 0, -4)
    ),
}


@pytest.mark.parametrize("name", MENDED)
def test_mended_rays(name, each_mode):
    case = MENDED[name]
    assert not judge(pose(case), case.cast()).fault


@pytest.mark.parametrize("name", MENDED)
def test_mended_rays_in_float32(name):
    case = MENDED[name]
    with float32_kernels():
        found = cast_in_float32(case)
    assert not judge(pose(case, FLOAT32), found).fault


@pytest.mark.parametrize("make", [ap.cone, ap.capsule])
def test_a_wall_thinner_than_a_rounding_has_a_wall_normal(make, each_mode):
    hit = ap.World(make(ORIGIN, UP, 1e-4, 0)).cast((1e5, 0, 1 - 1e-9), (-1, 0, 0))[0]
    np.testing.assert_allclose(hit.normal, (1, 0, 1e-4), atol=1e-8)


def test_rays_that_pass_just_over_a_tip_along_the_slant_miss(each_mode):
    world = ap.World(ap.cone((0, 0, -0.5), (0, 0, 0.5), 0, 0.75))
    directions = [(3 + 2.0**-40, 2.0**-power, 4) for power in range(4, 30)]
    assert not world.cast((2.0**-46, 0, -0.5), directions).hit.any()


def test_a_ray_along_the_axis_of_an_infinite_cylinder_never_meets_it(each_mode):
    rng = np.random.default_rng(4)
    for _ in range(100):
        axis = rng.normal(size=3) * 10 ** rng.uniform(-3, 3, 3)
        world = ap.World(ap.infinite_cylinder(ORIGIN, axis, 1))
        assert not world.cast(rng.normal(size=(4, 3)), [axis, -axis] * 2).hit.any(), axis


@pytest.mark.parametrize(
    "flat",
    [
        ap.cylinder(ORIGIN, ORIGIN, 1),
        ap.cone(ORIGIN, ORIGIN, 1),
        ap.cone(ORIGIN, ORIGIN, 0.1, 1),
        ap.box(ORIGIN, (2, 2, 0)),
    ],
    ids=repr,
)
def test_a_shape_of_no_height_is_hit_from_both_sides(flat, each_mode):
    hits = ap.World(flat).cast([(0.5, 0, 3), (0.5, 0, -3), (1.5, 0, 3)], [DOWN, UP, DOWN])
    assert hits.distance.tolist() == [3, 3, np.inf]
    assert hits.normal[:2].tolist() == [list(UP), list(DOWN)]
    assert not hits.backface.any()


def test_an_open_cone_of_no_height_is_a_ring(each_mode):
    world = ap.World(ap.cone(ORIGIN, ORIGIN, 1, 0.5, caps=False))
    assert world.cast([(x, 0, 3) for x in (0.4, 0.6, 1.1)], DOWN).hit.tolist() == [0, 1, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_shape_of_no_size_gives_no_nan(kind, each_mode):
    directions = np.array([DOWN, UP, (1, 0, 0), (1, 2, 2)])
    world = ap.World(Solid(kind, (0.0, 0.0, 0.0)).shape())
    for origins in (ORIGIN, -2 * directions):
        hits = world.cast(origins, directions)
        np.testing.assert_allclose(hits.position, 0, atol=1e-12)
        np.testing.assert_allclose(np.linalg.norm(hits.normal, axis=1), hits.hit)
    assert not world.cast((0.1, 0.2, 3), directions).hit.any()


@pytest.mark.parametrize(
    "axes",
    [
        np.zeros((3, 3)),
        np.diag([1, 1, 0]),
        np.diag([0, 1, 1]),
        [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
        np.eye(3) - np.outer((0.6, 0.64, 0.48), (0.6, 0.64, 0.48)),
    ],
    ids=["zero", "flat in z", "flat in x", "dependent", "projection"],
)
def test_a_shape_under_a_singular_transform_is_never_hit(axes, each_mode):
    matrix = np.eye(4)
    matrix[:3, :3] = axes
    world = ap.World([ONE_OF_EACH.transformed(matrix), ap.sphere(ORIGIN, 100)])
    origins = np.random.default_rng(5).normal(size=(20, 3))
    assert (world.cast(origins, -origins).index == len(ONE_OF_EACH)).all()


@pytest.mark.parametrize("length", [5e-324, 1e-300, 1e308])
def test_a_direction_of_any_length_is_a_direction(length, each_mode):
    hit = ap.World(ap.box(ORIGIN, 2)).cast((-3, -2.5, 0), (length, length, 0))[0]
    assert hit.distance == pytest.approx(8**0.5, rel=1e-15)
