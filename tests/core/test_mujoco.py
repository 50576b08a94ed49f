"""The four kinds that MuJoCo also has, against its ray casts."""

import mujoco
import numpy as np
import pytest

import analytic_primitives as ap
from support.many_shapes import points

GEOMS = ("capsule", "cylinder", "box", "sphere")


def both_scenes(kinds, count=40):
    """The same turned and scattered shapes, as a MuJoCo model with its data, and a `World`."""
    random, spec = np.random.default_rng(0), mujoco.MjSpec()
    for number, center in enumerate(points(count, 4.0)):
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{kinds[number % len(kinds)].upper()}")
        size, turn = random.uniform(0.2, 1.0, 3), random.normal(size=4)
        spec.worldbody.add_geom(type=kind, size=size, pos=center, quat=turn / np.linalg.norm(turn))
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    shapes = []
    for number, (center, size) in enumerate(zip(data.geom_xpos, model.geom_size, strict=True)):
        axes = data.geom_xmat[number].reshape(3, 3)
        ends = center - size[1] * axes[:, 2], center + size[1] * axes[:, 2]
        made = ap.capsule(*ends, size[0]), ap.cylinder(*ends, size[0])
        made += ap.box(center, 2 * size, axes), ap.sphere(center, size[0])
        shapes.append(made[GEOMS.index(kinds[number % len(kinds)])])
    return model, data, ap.World(shapes)


@pytest.mark.parametrize("kinds", [*((kind,) for kind in GEOMS), GEOMS], ids="-".join)
def test_casts_agree_with_mujoco(kinds, compiled):
    model, data, world = both_scenes(kinds)
    origins, directions = points(4000, 5.0, seed=2), points(4000, seed=3)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    geoms, normals = np.empty((len(origins), 1), np.int32), np.zeros_like(origins)
    distances = np.array(
        [
            mujoco.mj_ray(model, data, origin, direction, None, True, -1, geom, normal)
            for origin, direction, geom, normal in zip(
                origins, directions, geoms, normals, strict=True
            )
        ]
    )
    hits = world.cast(origins, directions)
    assert hits.hit.sum() > 500 and hits.backface.sum() > 50
    np.testing.assert_array_equal(hits.index, geoms[:, 0])
    np.testing.assert_allclose(hits.distance, np.where(distances < 0, np.inf, distances), atol=1e-9)
    np.testing.assert_allclose(hits.normal, normals, atol=1e-6)
    np.testing.assert_array_equal(world.occluded(origins, directions), distances >= 0)
