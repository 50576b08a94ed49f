"""`closest` and `contains`, against a search that shares no formula with them.

A convex shape's signed distance is the point's greatest height over any plane that touches it.
So an answer is right if its own normal gives that height and no other direction gives more.
"""

from math import inf

import numpy as np
import pytest

import analytic_primitives as ap
from support.cases import Solid
from support.many_shapes import SCENES, points
from support.polyhedra import segment_distances

# A share of distance + size, as for rays.
TOLERANCE = 1e-9
SOLIDS = {
    "sphere": Solid("SPHERE", (0.8, 0.8, 0.0)),
    "capsule": Solid("CAPSULE", (0.5, 0.5, 0.7)),
    "stubby capsule": Solid("CAPSULE", (0.9, 0.8, 0.1)),
    "tapered capsule": Solid("CAPSULE", (0.7, 0.2, 0.6)),
    "pointed capsule": Solid("CAPSULE", (0.0, 0.6, 0.6)),
    "swallowed ball": Solid("CAPSULE", (0.2, 0.9, 0.2)),
    "line": Solid("CAPSULE", (0.0, 0.0, 0.8)),
    "cylinder": Solid("CYLINDER", (0.6, 0.6, 0.9)),
    "disc": Solid("CYLINDER", (0.7, 0.7, 0.0)),
    "cone": Solid("CONE", (0.8, 0.0, 0.7)),
    "frustum": Solid("CONE", (0.3, 0.9, 0.5)),
    "flat cone": Solid("CONE", (0.9, 0.3, 0.0)),
    "box": Solid("BOX", (0.4, 0.7, 0.9)),
    "flat box": Solid("BOX", (0.5, 0.0, 0.9)),
    "point": Solid("SPHERE", (0.0, 0.0, 0.0)),
    "infinite cylinder": Solid("INFINITE_CYLINDER", (0.6, 0.6, 0.0)),
    "tube": Solid("CYLINDER", (0.6, 0.6, 0.9), caps=False),
    "funnel": Solid("CONE", (0.9, 0.0, 0.4), caps=False),
    "ring": Solid("CONE", (0.9, 0.4, 0.0), caps=False),
}
TURN, OTHER_TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(2, 3, 3)))[0]
AXES = {
    "as it is": np.eye(3),
    "turned, scaled and mirrored": -3 * TURN,
    "lengthened": TURN * (1, 1, 2.5),
    "flattened": np.diag([2, 2, 0.5]),
    "stretched": np.diag([0.4, 1, 2]),
    "barely stretched": TURN * (1, 1 + 1e-5, 1),
    "sheared": TURN * (0.3, 1, 2) @ OTHER_TURN,
    "squashed": TURN * (1e-3, 1, 2) @ OTHER_TURN,
}


def heights(solid, axes, at, normals):
    """Of (P, 3) points over the touching planes with (P, N, 3) unit normals."""
    x, y, z = np.moveaxis(normals @ axes, -1, 0)
    radius, radius_top, half_length = solid.extent
    spread = np.sqrt(x * x + y * y + z * z * (solid.kind in ("CAPSULE", "SPHERE")))
    reach = np.maximum(radius * spread - half_length * z, radius_top * spread + half_length * z)
    if solid.kind == "BOX":
        reach = np.abs(normals @ axes) @ solid.extent
    return np.einsum("pi,pni->pn", at, normals) - reach


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def greatest_heights(solid, axes, at):
    """By ever finer random tries about the best direction yet."""
    random, best = np.random.default_rng(1), np.zeros((len(at), 1, 3))
    along = unit(axes[:, 2]) * (solid.kind == "INFINITE_CYLINDER")
    for step in range(24):
        tries = best + 0.6**step * random.normal(size=(40 if step else 1500, 3))
        tries = unit(tries - (tries @ along)[..., None] * along)
        if step:
            tries[:, :1] = best
        best = tries[np.arange(len(at)), heights(solid, axes, at, tries).argmax(axis=1), None]
    return heights(solid, axes, at, best)[:, 0]


def wall_distances(solid, axes, at):
    """To the nearest of ever finer fans of the wall's straight lines."""
    radius, radius_top, half_length = solid.extent
    # Each sector is searched by itself, as a thin tube has two minima that are nearly equal.
    best, width = np.tile(np.arange(16) * np.pi / 8, (len(at), 1))[..., None], np.pi / 16
    for _ in range(14):
        angles = best + np.linspace(-width, width, 13)
        spokes = np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ axes.T[:2]
        rise, point = half_length * axes[:, 2], at[:, None, None]
        found = segment_distances(point, radius * spokes - rise, radius_top * spokes + rise)
        best, width = np.take_along_axis(angles, found.argmin(axis=2)[..., None], 2), width / 6
    return found.min(axis=(1, 2))


def probes(axes):
    """In, near and far, and on the shape's axis and planes of symmetry."""
    local = np.vstack([points(20, 0.5), points(16, 1.3, seed=2), points(4, 50.0, seed=3)])
    local[:12] *= np.repeat([(0, 0, 1), (0, 1, 1), (1, 1, 0), (1, 0, 0)], 3, axis=0)
    return np.vstack([np.zeros(3), local @ axes.T, points(8, 2.0, seed=4)])


def placed(solid, axes, center=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes, center
    return ap.World(solid.shape().transformed(matrix))


def assert_closest(solid, axes):
    at = probes(axes)
    world = placed(solid, axes)
    found, allowed = world.closest(at), TOLERANCE * (np.linalg.norm(at, axis=1) + 2)
    np.testing.assert_allclose(np.linalg.norm(found.normal, axis=1), 1)
    signed = np.abs(found.distance) * np.where(found.backface, -1, 1)
    assert (allowed >= np.abs(found.position + signed[:, None] * found.normal - at).T).all()
    is_clear = np.abs(found.distance) > allowed
    assert (world.contains(at) == (found.distance < 0))[is_clear].all()
    if not solid.caps:
        assert (np.abs(found.distance - wall_distances(solid, axes, at)) <= allowed).all()
        assert (wall_distances(solid, axes, found.position) <= allowed).all()
        return
    assert (found.backface == (found.distance < 0))[is_clear].all()
    own = heights(solid, axes, at, found.normal[:, None])[:, 0]
    assert (np.abs(own - found.distance) <= allowed)[is_clear].all()
    assert (greatest_heights(solid, axes, at) <= found.distance + allowed).all()
    assert (greatest_heights(solid, axes, found.position) <= allowed).all()


@pytest.mark.parametrize("solid", SOLIDS)
@pytest.mark.parametrize("axes", AXES)
def test_the_closest_point_is_exact_under_any_transform(solid, axes, compiled):
    assert_closest(SOLIDS[solid], AXES[axes])


@pytest.mark.parametrize("solid", SOLIDS)
@pytest.mark.parametrize("axes", ["as it is", "flattened", "sheared"])
def test_it_is_exact_uncompiled_too(solid, axes, uncompiled):
    assert_closest(SOLIDS[solid], AXES[axes])


@pytest.mark.parametrize("solid", ["sphere", "capsule", "cylinder", "cone", "box", "tube"])
@pytest.mark.parametrize("axes", ["turned, scaled and mirrored", "sheared"])
def test_a_point_on_the_surface_gets_the_normal_there(solid, axes, compiled):
    world = placed(SOLIDS[solid], AXES[axes], (5, 6, 7))
    hits = world.cast((5, 6, 7), points(200))
    found = world.closest(hits.position[hits.hit])
    np.testing.assert_allclose(found.distance, 0, atol=TOLERANCE)
    np.testing.assert_allclose(found.normal, hits.normal[hits.hit], atol=1e-6)


@pytest.mark.parametrize("solid", ["tapered capsule", "frustum", "box"])
def test_float32_rotations_keep_the_distance_exact(solid, compiled):
    axes = TURN.astype(np.float32).astype(float)
    at = points(60, 1.5)
    found = placed(SOLIDS[solid], axes).closest(at)
    assert (greatest_heights(SOLIDS[solid], axes, at) <= found.distance + TOLERANCE).all()
    exact = placed(SOLIDS[solid], TURN).closest(at)
    np.testing.assert_allclose(found.position, exact.position, atol=1e-6)


@pytest.mark.parametrize("name", [name for name in SCENES if name != "barely tilted rays"])
def test_the_bvh_gives_what_asking_each_shape_gives(name, compiled):
    shapes, origins, _ = SCENES[name]()
    at = np.vstack([origins[:100], shapes.center[:50]])
    random = np.random.default_rng(5)
    mask = (random.random(len(shapes)) < 0.8) | (np.arange(len(shapes)) == 0)
    world = ap.World(shapes)
    # With one shape left on, the walk can pass over nothing before it gets there.
    alone = np.eye(len(shapes), dtype=bool) & mask
    distances = np.array([world.closest(at, mask=one).distance for one in alone])
    least = distances.min(axis=0)
    reach = np.where(random.random(len(at)) < 0.7, inf, np.abs(np.median(least)))
    found = world.closest(at, mask=mask, max_distance=reach)
    np.testing.assert_array_equal(found.distance, np.where(least <= reach, least, inf))
    np.testing.assert_array_equal(found.index, np.where(least <= reach, distances.argmin(0), -1))
    is_clear = np.abs(least) > 1e-15 * np.abs(at).max(axis=1)
    np.testing.assert_array_equal(world.contains(at, mask=mask)[is_clear], (least < 0)[is_clear])


def test_the_surface_counts_as_inside_and_a_reach_includes_its_end(each_mode):
    world = ap.World(ap.box((0, 0, 0), 2))
    assert world.contains([(1, 0, 0), (-1, 1, 1), (1.001, 0, 0)]).tolist() == [True, True, False]
    found = world.closest((3, 0, 0), max_distance=[2, 1.999])
    assert (found.distance.tolist(), found[1]) == ([2, inf], None)
    with pytest.raises(ValueError, match=r"^max_distance must .* row 1"):
        world.closest((3, 0, 0), max_distance=[2, -1])
