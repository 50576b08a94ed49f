"""Every form of input gives the same answers."""

import numpy as np
import pytest

import analytic_primitives as ap

ORIGINS = np.array([(-5.0, 0, 0), (0, 0, 0), (1, 7, 1), (9, 9, 9)])
DIRECTIONS = np.array([(2.0, 0, 0), (1, 2, 3), (0, -1, 0), (1, 0, 0)])
ENDS = np.array([(0.0, 0, -1), (3, 0, 0)]), np.array([(0.0, 1, 2), (3, 4, 0)])
RADII = np.array([2.0, 1.0])


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"." + array.tobytes(), offset=1).reshape(array.shape)


def as_tuples(array):
    return tuple(map(as_tuples, array)) if array.ndim else float(array)


def as_vectors(array):
    from mathutils import Vector

    return [Vector(row) for row in array] if array.ndim == 2 else Vector(array)


FORMS = {
    "list": np.ndarray.tolist,
    "tuple": as_tuples,
    "int list": lambda array: array.astype(int).tolist(),
    "int8": lambda array: array.astype(np.int8),
    "float16": lambda array: array.astype(np.float16),
    "float32": lambda array: array.astype(np.float32),
    "longdouble": lambda array: array.astype(np.longdouble),
    "object": lambda array: array.astype(object),
    "big-endian": lambda array: array.astype(">f8"),
    "strided": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "column-major": np.asfortranarray,
    "read-only": read_only,
    "unaligned": unaligned,
    "memoryview": memoryview,
    "mathutils": as_vectors,
}


@pytest.fixture(scope="module")
def mathutils():
    pytest.importorskip("bpy")
    return pytest.importorskip("mathutils")


def assert_same(found, expected):
    for name in vars(expected).keys() - {"bodies"}:
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))


def cast_in(form):
    a, b, radii = *map(form, ENDS), form(RADII)
    world = ap.World([ap.cone(a, b, radii), ap.infinite_cylinder(b, a, radii), ap.sphere(a, radii)])
    stops = form(np.array([9.0, 9, 9, 1]))
    return world.cast(form(ORIGINS), form(DIRECTIONS), max_distance=stops)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answers(form, each_mode, request):
    if form == "mathutils":
        request.getfixturevalue("mathutils")
    expected = cast_in(np.array)
    assert expected.hit.tolist() == [True, True, True, False]
    assert_same(cast_in(FORMS[form]), expected)


def test_narrow_numbers_are_widened_before_any_arithmetic():
    assert ap.cylinder(np.int8([-100, 0, 0]), np.int8([100, 0, 0]), 1).length == 200
    assert ap.cylinder(np.uint8([3, 0, 0]), np.uint8([1, 0, 0]), 1).length == 2
    assert_same(ap.box((0, 0, 0), np.array(2)), ap.box((0, 0, 0), (2, 2, 2)))


def test_mathutils_rotations_and_matrices(mathutils):
    euler = mathutils.Euler((0.3, -0.7, 1.1))
    axes = np.array([list(row) for row in euler.to_matrix()])
    for rotation in (euler, euler.to_quaternion() * 3, euler.to_matrix(), [euler, euler]):
        np.testing.assert_allclose(ap.box((0, 0, 0), 1, rotation).axes[-1], axes, atol=1e-6)
    np.testing.assert_allclose(ap.box((0, 0, 0), 1, euler.to_matrix().to_4x4()).axes[0], axes)
    matrix = mathutils.Matrix.LocRotScale((1, 2, 3), euler, (1, 2, -3))
    with pytest.raises(ValueError, match=r"^rotation must"):
        ap.box((0, 0, 0), 1, matrix)
    for given in (matrix, [matrix]):
        moved = ap.sphere(mathutils.Vector((0, 0, 0)), 1).transformed(given)
        np.testing.assert_array_equal(moved.matrix[0], [list(row) for row in matrix])


def test_one_row_broadcasts(each_mode):
    world = ap.World(ap.capsule(*ENDS, RADII))
    for one in (ORIGINS[0], ORIGINS[:1]):
        assert_same(world.cast(one, DIRECTIONS), world.cast(ORIGINS[[0] * 4], DIRECTIONS))
    assert_same(world.cast(ORIGINS, DIRECTIONS[0]), world.cast(ORIGINS, DIRECTIONS[[0] * 4]))


@pytest.mark.parametrize("empty", [[], (), np.empty((0, 3)), np.empty((0, 3), np.int32)], ids=repr)
def test_empty_input_gives_empty_output(empty):
    world = ap.World(ap.sphere((0, 0, 0), 1))
    for hits in (world.cast(empty, empty), world.cast((0, 0, 0), empty)):
        assert len(hits) == 0
        assert hits.position.shape == hits.normal.shape == (0, 3)
    for shapes in (
        ap.sphere(empty, 1),
        ap.box(empty, empty),
        ap.capsule(empty, empty, []),
        ap.infinite_cylinder(empty, empty, 1),
        ap.cone_from_apex(empty, empty, 0.5, 1),
    ):
        assert len(ap.World(shapes.transformed(np.eye(4)))) == 0


def test_input_is_neither_changed_nor_kept(each_mode):
    center, directions = np.zeros(3), DIRECTIONS.copy()
    shapes = ap.sphere(center, 1)
    center += 50
    assert ap.World(shapes).cast(ORIGINS, directions).distance[0] == 4
    np.testing.assert_array_equal(directions, DIRECTIONS)
