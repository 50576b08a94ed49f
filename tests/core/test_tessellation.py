"""Meshes lie on their shapes, close where the shapes do, and face outwards."""

from collections import Counter
from math import pi

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry.tessellation import polygon_mesh, triangulate
from analytic_primitives.addon.kinds.table import KINDS, kind_of

LOW, HIGH = (0, 0, -0.5), (0, 0, 0.5)
# Each with its volume, if it is closed, and its number of triangles.
CASES = {
    "capsule": (ap.capsule(LOW, HIGH, 0.5), pi / 4 + pi / 6, 1024),
    "teardrop": (ap.capsule(LOW, HIGH, 0.5, 0.0), 3 * pi / 16, 704),
    "inverted teardrop": (ap.capsule(LOW, HIGH, 0.0, 0.5), 3 * pi / 16, 704),
    "cylinder": (ap.cylinder(LOW, HIGH, 0.5), pi / 4, 128),
    "tube": (ap.cylinder(LOW, HIGH, 0.5, caps=False), None, 64),
    "infinite cylinder": (ap.infinite_cylinder((0, 0, 0), (0, 0, 1), 0.25), None, 64),
    "cone": (ap.cone(LOW, HIGH, 0.6), 0.12 * pi, 64),
    "inverted cone": (ap.cone(LOW, HIGH, 0.0, 0.6), 0.12 * pi, 64),
    "truncated cone": (ap.cone(LOW, HIGH, 0.6, 0.3), 0.21 * pi, 128),
    "box": (ap.box((0, 0, 0), (0.8, 1.0, 1.2)), 0.96, 12),
    "sphere": (ap.sphere((0, 0, 0), 0.5), pi / 6, 960),
}


def polygons_of(shape, segments=32):
    mesh = polygon_mesh(kind_of(shape.codes[0]), shape.extents[0], shape.caps[0], segments)
    return mesh.points, np.split(mesh.corners, np.cumsum(mesh.face_sizes)[:-1])


def triangles_of(shape, segments=32):
    return triangulate(shape, segments)[:2]


def volume_of(points, faces):
    fans = [(face[0], *face[i : i + 2]) for face in faces for i in range(1, len(face) - 1)]
    return np.linalg.det(points[np.array(fans)].astype(float)).sum() / 6


def boundary_edges(faces):
    edges = Counter(edge for face in faces for edge in zip(face, np.roll(face, -1), strict=True))
    assert set(edges.values()) == {1}
    return [(a, b) for a, b in edges if (b, a) not in edges]


def test_the_cases_cover_every_kind():
    assert {kind_of(shape.codes[0]) for shape, _, _ in CASES.values()} == set(KINDS)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("mesh_of", "rounding"), [(polygons_of, 1e-14), (triangles_of, 1e-7)])
def test_a_mesh_lies_on_its_shape_and_fills_it(name, mesh_of, rounding):
    shape, volume, _ = CASES[name]
    points, faces = mesh_of(shape, 64)
    assert np.abs(ap.World(shape).closest(points).distance).max() < rounding
    assert len(boundary_edges(faces)) == (0 if volume else 2 * 64)
    if volume:  # A sphere of 64 segments lacks 0.4%.
        assert 0.995 < volume_of(points, faces) / volume < 1 + 1e-6


@pytest.mark.parametrize("radii", [(2.0, 0.5), (0.5, 2.0)])
def test_a_ball_within_the_other_is_left_out(radii):
    points, faces = polygons_of(ap.capsule(LOW, HIGH, *radii), 64)
    center = LOW if radii[0] > radii[1] else HIGH
    np.testing.assert_allclose(np.linalg.norm(points - center, axis=1), 2.0, rtol=1e-14)
    assert 0.995 < volume_of(points, faces) / (32 * pi / 3) < 1


def test_triangle_counts():
    mesh = triangulate(ap.concatenate(shape for shape, _, _ in CASES.values()))
    assert np.bincount(mesh.shape_index).tolist() == [count for _, _, count in CASES.values()]


def test_shapes_in_bulk_get_the_triangles_that_they_get_alone():
    random = np.random.default_rng(0)
    (a, b), radii = random.normal(size=(2, 40, 3)), random.choice([0, 0.1, 0.5, 3], (2, 40))
    radii[0, ~radii.any(axis=0)] = 1
    made = [ap.capsule(a, b, *radii), ap.cone(a, b, *radii, caps=random.random(40) < 0.5)]
    shapes = ap.concatenate([*made, ap.box(a, np.abs(b)), ap.sphere(a, radii.max(axis=0))])
    shapes = shapes[random.permutation(len(shapes))]
    mesh = triangulate(shapes)
    for row, shape in enumerate(shapes):
        vertices, triangles = triangles_of(shape)
        own = mesh.vertices[mesh.triangles[mesh.shape_index == row]]
        np.testing.assert_allclose(own, vertices[triangles], rtol=0, atol=1e-6)
        assert np.abs(ap.World(shape).closest(vertices).distance).max() < 1e-6


def test_no_shapes_give_no_triangles():
    assert [len(part) for part in triangulate(ap.concatenate([]))] == [0, 0, 0]


def test_an_unknown_code_raises():
    shape = CASES["box"][0]
    with pytest.raises(ValueError, match="is not the code of a kind"):
        triangulate(ap.Shapes(np.array([len(KINDS)], np.uint8), *shape.columns()[1:]))
