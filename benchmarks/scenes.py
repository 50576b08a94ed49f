"""The shapes and the rays that the benchmarks time. Every scene is seeded."""

from typing import NamedTuple

import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon.geometry.arrays import Float64Array

VOLUME_PER_SHAPE = 14.0
CLUSTER_SCALES = np.geomspace(1e-2, 1e2, 10)
CAMERA_DIRECTION = np.array([0.64, -0.6, 0.48])


class Scene(NamedTuple):
    """Shapes, and the cubes that they were scattered in."""

    shapes: ap.Shapes
    cube_centers: Float64Array
    cube_sides: Float64Array


def cloud(count: int, seed: int = 0) -> Scene:
    """Equal numbers of the five bounded kinds, about a unit long, turned at random."""
    random = np.random.default_rng(seed)
    side, center, axis = _scatter(random, count)
    half = axis * random.uniform(0.3, 0.8, (count, 1))
    radius = random.uniform(0.15, 0.35, count)
    cylinders = ap.cylinder(center - half, center + half, radius)
    kinds = [
        ap.capsule(center - half, center + half, radius),
        cylinders,
        ap.cone(center - half, center + half, radius),
        ap.box(center, cylinders.size, cylinders.axes),
        ap.sphere(center, radius),
    ]
    shapes = ap.concatenate(kind[first :: len(kinds)] for first, kind in enumerate(kinds))
    return Scene(shapes, np.zeros((1, 3)), np.array([side]))


def rods(count: int) -> Scene:
    """Cylinders about a hundred times as long as they are wide, which boxes fit badly."""
    random = np.random.default_rng(0)
    side, center, axis = _scatter(random, count)
    half = axis * random.uniform(3.0, 6.0, (count, 1))
    shapes = ap.cylinder(center - half, center + half, random.uniform(0.03, 0.06, count))
    return Scene(shapes, np.zeros((1, 3)), np.array([side]))


def clusters(count: int) -> Scene:
    """Ten clouds, one within another, whose sizes span four orders of magnitude."""
    random = np.random.default_rng(0)
    parts, centers, sides = [], [], []
    for seed, scale in enumerate(CLUSTER_SCALES):
        part = cloud(count // len(CLUSTER_SCALES), seed)
        side = part.cube_sides[0] * scale
        matrix = np.diag([scale, scale, scale, 1.0])
        matrix[:3, 3] = random.uniform(-0.25, 0.25, 3) * side
        parts.append(part.shapes.transformed(matrix))
        centers.append(matrix[:3, 3])
        sides.append(side)
    return Scene(ap.concatenate(parts), np.array(centers), np.array(sides))


def random_rays(scene: Scene, count: int) -> tuple[Float64Array, Float64Array]:
    """Rays from anywhere among the shapes, in any direction."""
    random = np.random.default_rng(100)
    cube = random.integers(len(scene.cube_sides), size=count)
    offsets = random.uniform(-0.5, 0.5, (count, 3)) * scene.cube_sides[cube, None]
    return scene.cube_centers[cube] + offsets, _unit(random.normal(size=(count, 3)))


def camera_rays(scene: Scene, count: int) -> tuple[Float64Array, Float64Array]:
    """The rows of a square picture that the scene fills, seen from outside."""
    largest = scene.cube_sides.argmax()
    eye = scene.cube_centers[largest] + 1.5 * scene.cube_sides[largest] * CAMERA_DIRECTION
    right = _unit(np.cross([0.0, 0.0, 1.0], CAMERA_DIRECTION))
    up = np.cross(CAMERA_DIRECTION, right)
    steps = np.linspace(-0.36, 0.36, round(count**0.5))
    directions = steps[:, None, None] * up + steps[:, None] * right - CAMERA_DIRECTION
    return np.tile(eye, (len(steps) ** 2, 1)), _unit(directions.reshape(-1, 3))


def _scatter(random: np.random.Generator, count: int) -> tuple[float, Float64Array, Float64Array]:
    """The side of a cube about the origin, points in it, and a unit vector for each."""
    side = (VOLUME_PER_SHAPE * count) ** (1 / 3)
    return side, random.uniform(-0.5, 0.5, (count, 3)) * side, _unit(random.normal(size=(count, 3)))


def _unit(vectors: Float64Array) -> Float64Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
