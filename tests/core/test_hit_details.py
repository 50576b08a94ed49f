"""What is worked out from a hit when it is read, and other answers that need no scene."""

import pickle

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.queries import snapshot
from support.polyhedra import cube, sheet

LOW, HIGH = (0, 0, -1), (0, 0, 1)
AXES = np.vstack([np.eye(3), -np.eye(3)])
SHEAR = np.array([(0, -2, 0.3, 5), (1, 0, 0, 6), (0.2, 0, -0.5, 7), (0, 0, 0, 1)])
ROUND = ["SIDE", "SIDE", "TOP", "SIDE", "SIDE", "BOTTOM"]


@pytest.mark.parametrize("matrix", [np.eye(4), SHEAR])
@pytest.mark.parametrize(
    ("shape", "parts"),
    [
        (ap.box((0, 0, 0), (1, 2, 3)), ["POS_X", "POS_Y", "POS_Z", "NEG_X", "NEG_Y", "NEG_Z"]),
        (ap.cylinder(LOW, HIGH, 1), ROUND),
        (ap.capsule(LOW, HIGH, 1, 0.5), ROUND),
        (ap.cone(LOW, HIGH, 9, 0.5), ROUND),
        (ap.cone(LOW, HIGH, 1), ["SIDE"] * 5 + ["BOTTOM"]),
        (ap.sphere((0, 0, 0), 1), ["SIDE"] * 6),
        (ap.cylinder(LOW, HIGH, 1, caps=False), ["SIDE", "SIDE", ""] * 2),
    ],
)
def test_parts(shape, parts, matrix):
    world, directions = ap.World(shape.transformed(matrix)), AXES @ matrix[:3, :3].T
    for sign in (1, -1):  # from within, and from outside
        origins = matrix[:3, 3] + 1e-3 * matrix[:3, 0] + directions * (20 if sign < 0 else 0)
        assert world.cast(origins, sign * directions).part.tolist() == parts
    np.testing.assert_array_equal(world.cast(matrix[:3, 3], directions[0])[0].matrix, matrix)


def test_a_mesh_with_no_uv_map_gives_the_weights_of_its_corners():
    world = ap.World([], [([(0, 0, 0), (4, 0, 0), (0, 2, 0)], [(0, 1, 2)])])
    hit = world.cast((1, 1, 5), (0, 0, -1))[0]
    assert (hit.part, hit.uv.tolist(), hit.material_index, hit.shape) == (
        "FACE",
        [0.25, 0.5],
        0,
        None,
    )
    assert world.closest((9, 0, 1)).uv.tolist() == [[1, 0]]


def test_merged_passages_count_overlaps_once(each_mode):
    balls = ap.sphere([(0, 0, z) for z in (0, 1, 0.5, 3, 8)], [1, 1, 0.1, 1, 0.5])
    world = ap.World(balls, [cube((0, 0, 9)), sheet(6)])
    origins = [(0, 0, -5), (50, 0, 0), (0, 0, 0), (0.9, 0.9, 0)]
    found = world.passages(origins, (0, 0, 1), max_distance=[99, 99, 9, 99], merge=True)
    assert list(zip(found.ray, found.entry, found.exit, found.body, strict=True)) == [
        (0, 4, 9, 0),
        (0, 12.5, 15, 4),
        (2, 0, 4, 0),
        (2, 7.5, 9, 4),
        (3, 8, 10, 5),
    ]
    assert len(world.passages((50, 0, 0), (0, 0, 1), merge=True)) == 0


@pytest.mark.parametrize(
    ("shape", "scale", "radius", "length", "size"),
    [
        (ap.box((0, 0, 0), 2), (0.5, -0.5, 0.04), 0, 0.08, (1, 1, 0.08)),
        (ap.cylinder(LOW, HIGH, 1), (2, 2, 3), 2, 6, (4, 4, 6)),
        (ap.cylinder(LOW, HIGH, 1), (2, 5, 3), 1, 6, (2, 2, 6)),
        (ap.capsule(LOW, HIGH, 1), (2, 2, 2), 2, 4, (4, 4, 8)),
        (ap.capsule(LOW, HIGH, 1), (2, 2, 3), 1, 2, (2, 2, 4)),
        (ap.sphere((0, 0, 0), 1), (0.01,) * 3, 0.01, 0, (0.02,) * 3),
    ],
)
def test_sizes_take_in_the_scale_that_they_can_hold(shape, scale, radius, length, size):
    turn = np.eye(4)[[1, 2, 0, 3]]
    scaled = shape.transformed(turn @ np.diag([*scale, 1]))
    for found in (scaled, scaled.with_scale_in_sizes()):
        assert (*found.radius, *found.length, *found.size[0]) == pytest.approx(
            (radius, length, *size)
        )
    distances = (ap.World(s).cast((0, 0, 0), AXES + 0.3).distance for s in (scaled, found))
    np.testing.assert_allclose(*distances)


def test_a_world_of_another_version_is_refused_by_name(monkeypatch):
    data = pickle.dumps(ap.World(ap.sphere((0, 0, 0), 1)))
    # That version's classes may be anywhere, or gone.
    data = data.replace(b"FlatAccelerator", b"GoneAccelerator").replace(b"Bodies", b"Lodies")
    monkeypatch.setattr(snapshot, "_own_version", lambda: "another")
    with pytest.raises(ValueError, match="pickled by another version"):
        pickle.loads(data)


def test_a_world_of_a_version_that_gave_no_number_is_refused_by_name():
    start = f"c{ap.World.__module__}\nWorld\n".encode()
    with pytest.raises(TypeError, match="pickled by another version"):
        pickle.loads(pickle.PROTO + b"\x02" + start + b")" + pickle.NEWOBJ + b"cgone\nTables\n.")
