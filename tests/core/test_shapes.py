"""The constructors put shapes where they say, and Shapes behaves as an array of them."""

from math import inf, pi

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import analytic_primitives as ap
from support.families import Draw

START = np.array([1.0, -2.0, 3.0])
AXES = [(0, 0, 1), (0, 0, -1), (1, 0, 0), (0.6, 0.64, -0.48), (1e-9, 0, -1), (0, -1e-200, 1)]
ROW = ap.sphere([(x, 0, 0) for x in range(4)], [1, 2, 3, 4])


def reach(shapes, origin, directions):
    return ap.World(shapes).cast(origin, directions).distance


@pytest.mark.parametrize("axis", AXES, ids=str)
def test_constructors_place_shapes_along_any_axis(axis):
    """From a point a quarter of the way along: back, forward and sideways."""
    axis = np.array(axis)
    side = np.cross(axis, (0.3, 0.5, 0.7))
    end, directions = START + 4 * axis, [-axis, axis, side]
    for shapes, expected in [
        (ap.capsule(START, end, 0.5), (1.5, 3.5, 0.5)),
        (ap.capsule(START, end, 2, 1), (3, 4, 1.75 / np.sqrt(1 - 0.25**2))),
        (ap.cylinder(START, end, 2), (1, 3, 2)),
        (ap.cylinder(START, end, 2, caps=False), (inf, inf, 2)),
        (ap.infinite_cylinder(START, 7 * axis, 2), (inf, inf, 2)),
        (ap.cone(START, end, 2), (1, 3, 1.5)),
        (ap.cone(START, end, 2, 6, caps=False), (inf, inf, 3)),
        (ap.cone_from_apex(START, 7 * axis, pi / 4, 4), (1, 3, 1)),
        (ap.cone_from_apex(START, axis, pi / 4, 4, caps=False), (1, inf, 1)),
        (ap.sphere(START, 2), (3, 1, np.sqrt(3))),
    ]:
        assert_allclose(reach(shapes, START + axis, directions), expected, rtol=1e-13)
        assert_allclose(shapes.axes[0].T @ shapes.axes[0], np.eye(3), atol=1e-15)
        assert np.linalg.det(shapes.axes[0]) > 0


@pytest.mark.parametrize("length", [1e-161, 1e-300])
def test_a_disc_faces_along_its_axis_however_short_that_is(length):
    disc = ap.cylinder((0, 0, 0), (3 * length, 4 * length, 0), 1)
    assert_allclose(disc.axes[0, :, 2], (0.6, 0.8, 0))


def test_a_box_has_full_extents_along_the_columns_of_its_rotation():
    rotation = Draw(6).rotation()
    assert_allclose(reach(ap.box(START, (2, 4, 6), rotation), START, rotation.T), (1, 2, 3))


def test_shapes_report_their_parameters():
    low, high = (0, 0, 0), (0, 0, 4)
    shapes = ap.concatenate(
        [ap.capsule(low, high, 2, 1), ap.cone(low, high, 3), ap.box(low, (1, 2, 3)), ROW[1]]
    )
    assert shapes.kind.tolist() == ["CAPSULE", "CONE", "BOX", "SPHERE"]
    assert shapes.radius.tolist() == [2, 3, 0, 2]
    assert shapes.radius_top.tolist() == [1, 0, 0, 2]
    assert shapes.length.tolist() == [4, 4, 3, 0]
    assert shapes.size.tolist() == [[4, 4, 7], [6, 6, 4], [1, 2, 3], [4, 4, 4]]
    assert repr(shapes) == "<Shapes: 1 CAPSULE, 1 CONE, 1 BOX, 1 SPHERE>"


def test_arguments_broadcast():
    shapes = ap.cylinder((0, 0, 0), [(0, 0, 1), (0, 0, 2)], [3], caps=[True, False])
    assert shapes.length.tolist() == [1, 2]
    assert shapes.radius.tolist() == [3, 3]
    assert shapes.caps.tolist() == [True, False]


@pytest.mark.parametrize(
    ("index", "radii"),
    [
        (1, [2]),
        (np.int64(-1), [4]),
        (slice(None, None, -2), [4, 2]),
        ([2, 2, 0], [3, 3, 1]),
        ([], []),
        (np.array([True, False, False, True]), [1, 4]),
    ],
    ids=repr,
)
def test_indexing_gives_shapes(index, radii):
    assert ROW[index].radius.tolist() == radii
    assert len(ap.World(ROW[index])) == len(radii)


@pytest.mark.parametrize("index", [4, -5, (0, 1), [[0]], [True], 0.5, "radius", None], ids=repr)
def test_a_bad_index_is_an_index_error(index):
    with pytest.raises(IndexError):
        ROW[index]


def test_concatenate_keeps_the_order():
    assert_array_equal(ap.concatenate(reversed(list(ROW))).radius, [4, 3, 2, 1])
    assert len(ap.concatenate([])) == 0


def test_transforms_compose_and_broadcast():
    draw = Draw(7)
    first, second = (draw.sheared(draw.solid()) for _ in range(2))
    cone = ap.cone(START, (0, 0, 0), 1)
    assert_allclose(
        cone.transformed(first).transformed(second).matrix, second @ first @ cone.matrix
    )
    assert_allclose(cone.transformed([first, second]).matrix, [first, second] @ cone.matrix)
    assert_allclose(ROW.transformed(first).matrix, first @ ROW.matrix)
    with pytest.raises(ValueError, match="shapes has 4, matrix has 2"):
        ROW.transformed([first, second])


def test_shapes_never_change():
    for shapes in (ROW, ROW[[0]], ap.concatenate([ROW, ROW])):
        with pytest.raises(ValueError, match="read-only"):
            shapes.center[0] = 1
