"""Recovering an affine map from float32 points."""

import numpy as np
import pytest

from analytic_primitives.addon.geometry.affine_fit import fit_affine, moved, simplest_placement

CUBE = np.indices((2, 2, 2)).reshape(3, -1).T * 2.0 - 1


def similarity(rng, scale=1.0, distance=1.0):
    matrix, turn = np.eye(4), np.linalg.qr(rng.normal(size=(3, 3)))[0]
    matrix[:3, :3] = turn * np.sign(np.linalg.det(turn)) * scale
    matrix[:3, 3] = rng.normal(size=3) * distance
    return matrix


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_maps_are_found_and_edits_are_noticed(size):
    rng = np.random.default_rng(0)
    matrices = np.array([similarity(rng, distance=size) for _ in range(20)])
    matrices[:, :3, :3] += 0.5 * rng.normal(size=(20, 3, 3))
    before = np.float32(rng.normal(size=(20, 30, 3)) * size)
    after = np.float32(moved(matrices, before))
    after[10:, 7, 1] += 0.001 * size
    found, is_close = fit_affine(before, after)
    assert is_close.tolist() == [True] * 10 + [False] * 10
    np.testing.assert_allclose(found[:10, :3, :3], matrices[:10, :3, :3], atol=1e-6)


@pytest.mark.parametrize("sizes", [(1, 2, 0), (0, 0, 3)])
def test_a_direction_without_size_takes_the_scale_of_the_others(sizes):
    rng = np.random.default_rng(1)
    for _ in range(20):
        after = np.float32(moved(similarity(rng, 2.0), CUBE * sizes))
        (found,), (is_close,) = fit_affine(CUBE[np.newaxis] * sizes, after[np.newaxis])
        assert is_close and np.linalg.det(found) > 0
        np.testing.assert_allclose(found[:3, :3].T @ found[:3, :3], 4 * np.eye(3), atol=1e-5)


def test_a_point_only_moves():
    (found,), (is_close,) = fit_affine(np.zeros((1, 8, 3)), np.full((1, 8, 3), 5.0))
    assert is_close
    np.testing.assert_allclose(found[:3], np.column_stack([np.eye(3), [5, 5, 5]]), atol=1e-12)


@pytest.mark.parametrize("distance", [1, 1000])
def test_roundings_do_not_become_stretch(distance):
    rng, points = np.random.default_rng(2), CUBE * (0.01, 0.02, 1)
    for _ in range(50):
        placed = np.float32(moved(similarity(rng, distance=distance), points))
        (fitted,), _ = fit_affine(points[np.newaxis], placed[np.newaxis])
        axes = simplest_placement(fitted, np.eye(4), points, placed)[:3, :3]
        np.testing.assert_allclose(axes.T @ axes, np.eye(3), atol=1e-7)
