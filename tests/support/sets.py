"""Sets that several tests use, and ways to compare them with rays."""

import bpy
import numpy as np
from mathutils import Euler

import analytic_primitives as ap
from support.scenes import EVERY_KIND

FINITE_KINDS = [shape for name, shape in EVERY_KIND.items() if name != "infinite cylinder"]


def mixed_shapes(count=60, side=4.0, seed=0, kinds=FINITE_KINDS):
    """Every kind, turned, sheared and in part mirrored, scattered through a cube."""
    random = np.random.default_rng(seed)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    turns = np.array([Euler(angles).to_matrix() for angles in random.uniform(0, 6, (count, 3))])
    matrices[:, :3, :3] = turns @ (0.6 * np.eye(3) + random.uniform(-0.15, 0.15, (count, 3, 3)))
    matrices[::7, :3, 0] *= -1
    matrices[:, :3, 3] = random.uniform(-side, side, (count, 3))
    return ap.concatenate(kinds)[np.arange(count) % len(kinds)].transformed(matrices)


def rays_at(shapes, count=40, seed=1):
    """From outside, toward some of the shapes."""
    random = np.random.default_rng(seed)
    targets = shapes.center[random.integers(len(shapes), size=count)]
    targets = targets + random.uniform(-0.1, 0.1, (count, 3))
    directions = random.normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return targets - 40 * directions, directions


def assert_scene_has(shapes, count=40):
    """`ray_cast` and `World.from_scene` both meet these shapes in world space."""
    origins, directions = rays_at(shapes, count)
    expected = ap.World(shapes).cast(origins, directions)
    assert expected.hit.mean() > 0.5
    found = ap.World.from_scene().cast(origins, directions)
    np.testing.assert_allclose(found.distance, expected.distance, atol=1e-4)
    for origin, direction, wanted, other in zip(origins, directions, expected, found, strict=True):
        hit = ap.ray_cast(origin, direction)
        assert (hit is None) == (wanted is None)
        if hit:
            assert (hit.object, hit.instancer) == (other.object, other.instancer)
            assert (hit.element, hit.backface) == (other.element, wanted.backface)
            np.testing.assert_allclose(hit.position, wanted.position, atol=1e-4)
            np.testing.assert_allclose(hit.normal, wanted.normal, atol=1e-3)
            assert abs(hit.distance - wanted.distance) < 1e-4


def select_only(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]
