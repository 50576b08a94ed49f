"""Triangles in a `World`, against plain NumPy."""

import pickle

import numpy as np
import pytest

import analytic_primitives as ap
from support.many_shapes import assert_same_rows, mixed, points
from support.polyhedra import crossing_distances, cube, mesh_distances, sheet, torus

MESHES = [torus(), cube((2, 0, 0.5)), sheet(-1.5)]
ORIGINS, DIRECTIONS = points(300, 3.0), points(300, seed=2)


def corners_of(mesh):
    return mesh[0][mesh[1]]


def test_rays_cross_the_triangles_that_solving_for_each_finds(each_mode):
    world = ap.World([], MESHES)
    corners = np.concatenate([corners_of(mesh) for mesh in MESHES])
    np.testing.assert_array_equal(world.triangles, corners)
    table = crossing_distances(corners, ORIGINS, DIRECTIONS)
    hits, every = world.cast(ORIGINS, DIRECTIONS), world.cast_all(ORIGINS, DIRECTIONS)
    np.testing.assert_allclose(hits.distance, table.min(axis=1), rtol=1e-9)
    np.testing.assert_array_equal(world.occluded(ORIGINS, DIRECTIONS), hits.hit)
    assert len(every) == np.isfinite(table).sum() > 200
    np.testing.assert_allclose(every.distance, table[every.ray, every.index], rtol=1e-9)
    a, b, c = corners[every.index].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    np.testing.assert_allclose(
        every.normal.T, normals.T / np.linalg.norm(normals, axis=1), atol=1e-12
    )
    np.testing.assert_array_equal(every.backface, (normals * DIRECTIONS[every.ray]).sum(1) > 0)
    assert not world.occluded(every.position, every.normal, max_distance=1e-6).any()


@pytest.mark.parametrize("mesh", [torus((-2, 0, 0), 24, 12), cube(), cube(size=(1e-3, 1e3, 1))])
@pytest.mark.parametrize("offset", [0.0, 1e6])
def test_no_ray_slips_through_an_edge_or_a_corner_or_counts_it_twice(mesh, offset, compiled):
    corners, random = corners_of(mesh), np.random.default_rng(0)
    chosen = corners[random.integers(len(corners), size=60_000)]
    shares = random.choice([0.0, 0.5, 0.25, 0.3], (len(chosen), 1))
    targets = chosen[:, 0] + shares * (chosen[:, 1] - chosen[:, 0])
    starts = random.choice([0.0, 1e-4], (len(chosen), 1)) * points(len(chosen), 1.0)
    world = ap.World([], [(mesh[0] + offset, mesh[1])])
    assert world.cast(starts + offset, targets - starts).hit.all()
    every = world.cast_all(starts + offset, targets - starts)
    assert (np.bincount(every.ray, np.where(every.backface, 1, -1), len(chosen)) == 1).all()


@pytest.mark.slow
def test_points_are_signed_by_closed_meshes_alone(each_mode):
    shapes = mixed(points(10, 3.0, seed=7), 0.6)
    world, at = ap.World(shapes, MESHES), ORIGINS * (1, 1, 0.6)
    table = [ap.World(shapes).closest(at).distance]
    table += [mesh_distances(corners_of(mesh), at) for mesh in MESHES]
    found = world.closest(at)
    np.testing.assert_allclose(found.distance, np.min(table, axis=0), atol=1e-12)
    np.testing.assert_array_equal((found.body - 9).clip(0), np.argmin(table, axis=0))
    np.testing.assert_array_equal(world.contains(at), found.distance < 0)
    assert ((np.array(table) < 0).sum(axis=0) > 1).any() and (found.body == 12).any()
    signed = np.abs(found.distance) * np.where(found.backface, -1, 1)
    np.testing.assert_allclose(found.position + signed[:, None] * found.normal, at, atol=1e-9)


def test_passages_through_meshes_hold_the_points_that_they_contain(each_mode):
    world = ap.World([], MESHES)
    found = world.passages(ORIGINS, DIRECTIONS, min_distance=0.2, max_distance=2.5)
    units = DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
    assert set(found.body) == {0, 1} and found.entry.min() == 0.2 and found.exit.max() == 2.5
    for t in np.linspace(0.21, 2.49, 7):
        for body in (0, 1):
            inside = mesh_distances(corners_of(MESHES[body]), ORIGINS + t * units) < 0
            about = (found.body == body) & (found.entry < t) & (t < found.exit)
            np.testing.assert_array_equal(found.ray[about], np.flatnonzero(inside))


def joined(*meshes):
    firsts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    triangles = [mesh[1] + first for mesh, first in zip(meshes, firsts, strict=False)]
    return np.vstack([vertices for vertices, _ in meshes]), np.vstack(triangles)


def flipped(mesh):
    return mesh[0], mesh[1][:, ::-1]


@pytest.mark.parametrize(
    ("mesh", "lengths"),
    [
        (cube(), [2]),
        (flipped(cube()), [2]),
        ((corners_of(cube()).reshape(-1, 3), np.arange(36).reshape(-1, 3)), [2]),
        (joined(cube(), cube((0, 0, 1))), [3]),
        (joined(cube(), flipped(cube(size=1))), [0.5, 0.5]),
        ((cube()[0], cube()[1][1:]), []),
    ],
    ids=["plain", "inside out", "unwelded", "overlapping", "hollow", "with a hole"],
)
def test_what_counts_as_the_inside_of_a_mesh(mesh, lengths, each_mode):
    world = ap.World([], [mesh])
    assert world.passages((0, 0, 5), (0, 0, -1)).length.tolist() == lengths
    found = world.closest([(0.1, 0, -0.75), (0.1, 0, -3)])
    assert found.distance.tolist() == [-0.25 if lengths else 0.25, 2]
    np.testing.assert_array_equal(found.normal[1], (0, 0, -1))


def test_meshes_follow_the_shapes_and_take_masks(each_mode):
    world = pickle.loads(pickle.dumps(ap.World(ap.sphere((0, 0, 3), 1), [cube(), sheet(-2)])))
    down = (0.3, 0.1, 9), (0, 0, -1)
    assert (len(world), world.cast_all(*down).body.tolist()) == (15, [0, 0, 1, 1, 2])
    hit = world.cast(*down, mask=[False])[0]
    assert (hit.distance, hit.face, hit.index) == (8, 10, 11)
    assert world.cast(*down, mask=world.contents.body == 2).face.tolist() == [0]
    assert not world.contains((0, 0, 0), mask=world.contents.body != 1)


def test_triangles_of_no_area_give_no_nan(each_mode):
    vertices = [(0, 0, 0), (1, 1, 1), (2, 2, 2)]
    world = ap.World([], [(vertices, [(0, 1, 2), (0, 0, 1), (2, 2, 2)]), ([], [])])
    hits, found = world.cast(ORIGINS, 0.5 - ORIGINS), world.closest((1, 1, 4))
    assert np.isfinite([hits.position, hits.normal]).all()
    np.testing.assert_allclose(found.position, [(2, 2, 2)])


def test_a_refit_keeps_or_moves_the_meshes(compiled):
    shapes, moved = mixed(points(20), 1.0), mixed(points(20, 3.0), 0.5)
    world, others = ap.World(shapes, MESHES), [(2 * v + 1, t) for v, t in MESHES]
    for given, meshes in ((None, MESHES), (others, others)):
        expected = ap.World(moved, meshes).cast(ORIGINS, DIRECTIONS)
        assert_same_rows(world.refit(moved, given).cast(ORIGINS, DIRECTIONS), expected)
    with pytest.raises(ValueError, match=r"^meshes must"):
        world.refit(moved, MESHES[::-1])


@pytest.mark.parametrize(
    ("meshes", "words"),
    [
        (3, "meshes must"),
        ([cube(), cube()[0]], r"meshes\[1\] must"),
        ([([(0, 0, np.nan)], [])], r"the vertices of meshes\[0\] must .* row 0"),
        ([(cube()[0], [(0, 1, 2), (0, 1, 8)])], r"the triangles of meshes\[0\] must .* row 1"),
        ([(cube()[0], [(0, 1, 2.5)])], r"the triangles of meshes\[0\] must"),
    ],
)
def test_a_bad_mesh_is_named(meshes, words):
    with pytest.raises(ValueError, match=f"^{words}"):
        ap.World([], meshes)
