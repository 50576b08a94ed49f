"""A fixed fan of rays, to tell whether two worlds hold the same shapes."""

import numpy as np

# Blender stores float32, and a ray that nearly grazes magnifies its roundings.
FLOAT32_TOLERANCE = 1e-4


def fan(center, count=120):
    random = np.random.default_rng(1)
    origins = random.normal(size=(count, 3))
    origins *= 9 / np.linalg.norm(origins, axis=1, keepdims=True)
    return origins + center, random.uniform(-0.6, 0.6, (count, 3)) - origins


def assert_same_hits(world, expected, center=(0, 0, 0)):
    found, wanted = world.cast(*fan(center)), expected.cast(*fan(center))
    assert wanted.hit.sum() > 10
    np.testing.assert_allclose(found.distance, wanted.distance, rtol=0, atol=FLOAT32_TOLERANCE)
    np.testing.assert_array_equal(found.backface, wanted.backface)
