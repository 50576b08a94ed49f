"""Bad input raises a ValueError that names the argument and its first bad row."""

import sys
import tracemalloc
from math import inf, nan, pi

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry.limits import MAX_RAYS, MAX_SHAPES

POINT, AXIS = (0.0, 0.0, 0.0), (0.0, 0.0, 1.0)
BALL = ap.sphere(POINT, 1)

# Each argument's good value, and its bad ones.
PLACE = POINT, [(0, nan, 0), (inf, 0, 0), (0, 0, -inf), (1e16, 0, 0)]
HEADING = AXIS, [POINT, (nan, 1, 0), (0, inf, 0)]
SIZE = 1.0, [-1e-300, nan, inf, 1e16]
CAPS = True, [2, 0.5, nan]
MATRIX = np.eye(4), [np.diag([1, nan, 1, 1]), np.diag([inf, 1, 1, 1]), np.ones((4, 4))]


def cast(**arguments):
    return ap.World(BALL).cast(**arguments)


CALLS = {
    ap.capsule: {"a": PLACE, "b": PLACE, "radius": SIZE, "radius_b": SIZE},
    ap.cylinder: {"a": PLACE, "b": PLACE, "radius": SIZE, "caps": CAPS},
    ap.cone: {"a": PLACE, "b": PLACE, "radius": SIZE, "radius_b": SIZE, "caps": CAPS},
    ap.infinite_cylinder: {"point": PLACE, "axis": HEADING, "radius": SIZE},
    ap.cone_from_apex: {
        "apex": PLACE,
        "axis": HEADING,
        "half_angle": (0.5, [0, -0.1, pi / 2, 45, nan, inf]),
        "height": SIZE,
        "caps": CAPS,
    },
    ap.box: {
        "center": PLACE,
        "size": ((1, 1, 1), [(1, -1, 1), (nan, 1, 1), (1, 1, inf)]),
        "rotation": (np.eye(3), [np.diag([1, nan, 1]), np.diag([1, 1, inf])]),
    },
    ap.sphere: {"center": PLACE, "radius": SIZE},
    BALL.transformed: {"matrix": MATRIX},
    cast: {
        "origins": PLACE,
        "directions": HEADING,
        "min_distance": (0.0, [-1, nan, inf]),
        "max_distance": (inf, [-1, nan, -inf]),
    },
}

each_argument = pytest.mark.parametrize(
    ("call", "name"),
    [pytest.param(c, name, id=f"{c.__name__}-{name}") for c in CALLS for name in CALLS[c]],
)


def call_with(call, **changed):
    return call(**{name: good for name, (good, _) in CALLS[call].items()} | changed)


@each_argument
def test_a_bad_value_is_named_with_its_first_row(call, name):
    good, bad_values = CALLS[call][name]
    assert len(call_with(call, **{name: [good] * 3})) == 3
    for bad in bad_values:
        with pytest.raises(ValueError, match=rf"^{name} must .* row 2 is"):
            call_with(call, **{name: [good, good, bad, good, bad]})
        with pytest.raises(ValueError, match=rf"^{name} must .* row 0 is"):
            call_with(call, **{name: bad})


@each_argument
def test_the_first_bad_row_is_named_whatever_is_wrong_with_it(call, name):
    good, bad_values = CALLS[call][name]
    for ordered in (bad_values, bad_values[::-1]):
        with pytest.raises(ValueError, match=rf"^{name} must .* row 1 is"):
            call_with(call, **{name: [good, *ordered]})


@each_argument
@pytest.mark.parametrize(
    "wrong",
    ["1", 1j, [None] * 3, {}, [[1, 2, 3], [1, 2]], np.ones((2, 5)), np.ones((2, 2, 2, 3)), 10**400],
    ids=["text", "complex", "None", "dict", "ragged", "too wide", "too deep", "huge"],
)
def test_a_wrong_type_or_shape_is_named(call, name, wrong):
    with pytest.raises(ValueError, match=rf"^{name} must "):
        call_with(call, **{name: wrong})


@pytest.mark.parametrize("call", [c for c in CALLS if len(CALLS[c]) > 1], ids=lambda c: c.__name__)
def test_mismatched_row_counts_are_named(call):
    (first, (one, _)), (second, (other, _)), *_ = CALLS[call].items()
    with pytest.raises(ValueError, match=f"{first} has 2, {second} has 3"):
        call_with(call, **{first: [one] * 2, second: [other] * 3})


def test_bad_rays_are_refused_in_each_mode(each_mode):
    for name, (good, bad_values) in CALLS[cast].items():
        for bad in bad_values:
            with pytest.raises(ValueError, match=rf"^{name} must .* row 1 is"):
                call_with(cast, **{name: [good, bad]})
    with pytest.raises(ValueError, match=r"^max_distance must be at least min_distance.* row 1"):
        call_with(cast, min_distance=[0, 2], max_distance=1)


def test_the_first_bad_row_of_a_large_batch_is_named(compiled):
    directions = np.ones((100_000, 3))
    directions[[54_321, 99_999]] = 0
    with pytest.raises(ValueError, match=r"^directions must .* row 54321 is"):
        call_with(cast, directions=directions)


def test_an_unknown_device_is_named():
    with pytest.raises(ValueError, match=r"^device must"):
        call_with(cast, device="TPU")


def test_the_gpu_needs_blender(monkeypatch):
    monkeypatch.setitem(sys.modules, "bpy", None)
    with pytest.raises(RuntimeError, match="needs Blender"):
        call_with(cast, device="GPU")


@pytest.mark.parametrize("call", [ap.World, ap.concatenate])
def test_what_is_not_shapes_is_named(call):
    with pytest.raises(ValueError, match=r"^shapes must .* row 1 is str"):
        call([BALL, "box"])
    with pytest.raises(ValueError, match=r"^shapes must .* not NoneType"):
        call(None)


def assert_refused_without_allocating(call):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="is over the limit of"):
            call()
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@each_argument
def test_too_many_rows_are_refused_before_allocating(call, name):
    good = np.float32(CALLS[call][name][0])
    count = 1 + (MAX_RAYS if call is cast else MAX_SHAPES)
    many = np.broadcast_to(good, (count, *good.shape))
    assert_refused_without_allocating(lambda: call_with(call, **{name: many}))


@pytest.mark.parametrize("call", [ap.World, ap.concatenate])
def test_too_many_shapes_in_all_are_refused_before_allocating(call):
    part = ap.sphere(np.zeros((MAX_SHAPES // 1000, 3)), 1)
    assert_refused_without_allocating(lambda: call([part] * 1001))
