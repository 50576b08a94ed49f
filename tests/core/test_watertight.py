"""No ray leaks out of a closed shape, and none that leaves a hit outward meets the shape again."""

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry.limits import MAX_MAGNITUDE
from support.families import Draw
from support.solids import ENDED, unit

PLACEMENTS = [Draw.rigid, Draw.scaled, Draw.stretched, Draw.sheared, Draw.remote]
CREASED = {
    "ordinary": lambda draw: draw.solid(ENDED),
    "pointed": Draw.pointed,
    "needle": Draw.needle,
    "wafer": Draw.wafer,
    "almost cylinder": Draw.almost_cylinder,
    "swallowing": Draw.swallowing,
}
OTHERS = {"any kind": Draw.solid, "open": Draw.open_solid, "zero sizes": Draw.with_zeros}


def in_world(matrix, points):
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def units(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("solids", CREASED)
def test_rays_aimed_at_rims_edges_and_tips_find_the_way_out(solids, compiled):
    draw, ray_count = Draw(1), 0
    for place in PLACEMENTS * 4:
        solid = CREASED[solids](draw)
        matrix = place(draw, solid)
        inner = [draw.inner_point(solid) for _ in range(20)]
        inner += [point * (0, 0, 1) for point in inner[:4]]
        creases = [draw.crease_point(solid) for _ in range(30)]
        rows = draw.rng.integers((len(inner), len(creases)), size=(9_000, 2))
        origins, targets = np.array(inner)[rows[:, 0]], np.array(creases)[rows[:, 1]]
        # Half are aimed exactly, and half to one side by a rounding or more.
        asides = 10 ** draw.rng.uniform(-17, -6, (len(rows), 1)) * draw.rng.normal(
            size=targets.shape
        )
        targets[::2] += (asides * solid.half_size)[::2]

        world = ap.World(solid.shape().transformed(matrix))
        hits = world.cast(in_world(matrix, origins), (targets - origins) @ matrix[:3, :3].T)
        assert hits.hit.all() and hits.backface.all(), (solid, matrix)
        assert np.abs(np.linalg.norm(hits.normal, axis=1) - 1).max() < 1e-15
        ray_count += len(hits)
    assert ray_count * len(CREASED) >= 1_000_000


@pytest.mark.parametrize("solids", CREASED | OTHERS)
def test_a_ray_leaving_a_hit_outward_does_not_hit_again(solids, compiled):
    draw, hit_count = Draw(2), 0
    for place in PLACEMENTS * 3:
        solid = (CREASED | OTHERS)[solids](draw)
        matrix = place(draw, solid)
        makers = [Draw.ray, Draw.grazing, Draw.through_crease, Draw.along_axis, Draw.from_inside]
        origins, directions = np.array([make(draw, solid) for make in makers * 8]).swapaxes(0, 1)
        sizes_back = np.array([0, 1, 1e3, 1e5])[:, None, None] * 2 * solid.half_size.max()
        origins = (origins - sizes_back * units(directions)).reshape(-1, 3)
        directions = np.tile(directions, (len(sizes_back), 1)) @ matrix[:3, :3].T
        world = ap.World(solid.shape().transformed(matrix))
        first = world.cast(in_world(matrix, origins), directions)

        rows = np.flatnonzero(first.distance < 0.5 * MAX_MAGNITUDE).repeat(40)
        positions, normals = first.position[rows], first.normal[rows]
        # Half leave along the wall, where a normal that is slightly wrong does most harm.
        sideways = draw.rng.normal(size=normals.shape)
        sideways[::2] = np.cross(normals[::2], unit(matrix[:3, 2]) + 1e-9 * sideways[::2])
        tangents = units(np.cross(normals, units(sideways)))
        tangents = units(np.cross(normals, np.cross(normals, tangents)))
        tangents *= draw.rng.choice((-1, 1), (len(rows), 1))
        leaving = tangents + normals * 10 ** draw.rng.uniform(-14, 1, (len(rows), 1))
        again = world.cast(positions, leaving)
        assert not again.hit.any(), (solid, matrix, again.distance[again.hit])
        hit_count += first.hit.sum()
    assert hit_count > 500
