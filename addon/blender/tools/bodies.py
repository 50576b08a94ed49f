"""The geometry of objects in world space: exact shapes, and the vertices of everything else."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np
from bpy.types import Curves, Depsgraph, Mesh, Object, PointCloud
from mathutils import Matrix
from numpy.typing import NDArray

from ...geometry.arrays import Float64Array, FloatArray, IntArray
from ...geometry.fitting.clouds import hemisphere
from ...geometry.shapes import NO_SHAPES, Shapes, concatenate
from ...geometry.support import CORNERS, end_centers, support_points, surface_samples
from ...geometry.traits import where_kind
from ...queries.contents.bodies import runs
from ..bulk import read_attribute, read_values
from ..cache.rows import placers
from ..queries.filters import ObjectFilter
from ..queries.scene_bodies import Wanted
from ..queries.scene_worlds import scene_worlds
from ..typed import mesh_data

MESHED_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
# The thickest shapes of a body are sampled closely. The others count as their axes, with room.
SAMPLED_SHAPES, SAMPLES, MOST_DIRECTIONS = 256, 100_000, 2000
# No direction is further than this over the root of their number from one of a hemisphere's.
SAMPLE_ANGLE = 2.5

Geometry = Mesh | PointCloud | Curves
Scalar = TypeVar("Scalar", bound=np.generic)


@dataclass(frozen=True)
class Body:
    shapes: Shapes = NO_SHAPES
    vertices: Float64Array = field(default_factory=lambda: np.empty((0, 3)))
    edges: IntArray = field(default_factory=lambda: np.empty((0, 2), int))
    triangles: IntArray = field(default_factory=lambda: np.empty((0, 3), int))

    @classmethod
    def of_selection(cls, obj: Object) -> Self:
        """The selected vertices of an object in Edit Mode."""
        obj.update_from_editmode()
        mesh = mesh_data(obj)
        is_selected = read_values(mesh.vertices, "select", np.bool_)
        edges = read_values(mesh.edges, "vertices", np.int32, 2)
        edges = (is_selected.cumsum() - 1)[edges[is_selected[edges].all(axis=1)]]
        vertices = read_values(mesh.vertices, "co", np.float32, 3)[is_selected]
        return cls(NO_SHAPES, _placed(vertices, obj.matrix_world), edges)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        parts = [cls(), *parts]
        starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
        return cls(
            concatenate(part.shapes for part in parts),
            np.concatenate([part.vertices for part in parts]),
            np.concatenate([part.edges + starts[n] for n, part in enumerate(parts)]),
            np.concatenate([part.triangles + starts[n] for n, part in enumerate(parts)]),
        )

    @property
    def is_empty(self) -> bool:
        return not (len(self.shapes) or len(self.vertices))

    def or_point(self, point: Float64Array) -> Self:
        return replace(self, vertices=point[None]) if self.is_empty else self

    def transformed(self, matrix: Float64Array) -> Self:
        shapes = self.shapes.transformed(matrix) if self.shapes else NO_SHAPES
        return replace(self, shapes=shapes, vertices=_placed(self.vertices, matrix))

    def outermost(self, directions: Float64Array) -> Float64Array:
        """The furthest point along each of (D, 3) directions."""
        found = []
        for direction in directions:
            points = np.vstack([self.vertices, support_points(self.shapes, direction[None])[:, 0]])
            found.append(points[(points @ direction).argmax()])
        return np.array(found)

    def reach(self, directions: Float64Array) -> Float64Array:
        distances: Float64Array = (self.outermost(directions) * directions).sum(axis=1)
        return distances

    def hull_points(self) -> tuple[Float64Array, float]:
        """Points, and a distance from their hull within which the whole body lies."""
        is_round = where_kind(self.shapes.codes, lambda kind: kind.is_round)
        rounded = self.shapes[is_round]
        points = [self.vertices, surface_samples(self.shapes[~is_round], CORNERS)]
        slack = 0.0
        if rounded:
            gram = np.abs(rounded.axes.transpose(0, 2, 1) @ rounded.axes)
            radii = rounded.extents[:, :2].max(axis=1) * np.sqrt(gram.sum(axis=1).max(axis=1))
            thin, thick = np.split(np.argsort(radii), [max(len(radii) - SAMPLED_SHAPES, 0)])
            half = hemisphere(min(SAMPLES // len(thick), MOST_DIRECTIONS))
            points += [surface_samples(rounded[thick], np.vstack([half, -half]))]
            points += [end_centers(rounded[thin])]
            sag = 1 - np.cos(SAMPLE_ANGLE / np.sqrt(len(half)))
            slack = max(sag * radii.max(), radii[thin].max(initial=0.0))
        return np.concatenate([part.reshape(-1, 3) for part in points]), float(slack)


def bodies_of(groups: list[list[Object]], depsgraph: Depsgraph) -> list[Body]:
    """For each group, what its visible objects are and what they instance."""
    objects = [obj for group in groups for obj in group]
    world = scene_worlds(depsgraph).world(Wanted(True, ObjectFilter.of(objects, None)))
    bodies, owners = world.queries.bodies, world.owners.table
    parts: defaultdict[int, list[Body]] = defaultdict(list)
    located = bodies.locate(np.arange(bodies.shape_count))
    shapes, of_shapes = bodies.shapes(located), owners[located.owner]
    for uid, rows in runs(placers(of_shapes), np.ones(len(shapes), bool)):
        parts[uid].append(Body(shapes[rows]))
    exact = set(of_shapes["object"][of_shapes["instancer"] == 0].tolist())

    for owner, mesh, matrix in bodies.placed_meshes():
        if uid := int(owners["instancer"][owner]):
            edges = mesh.triangles[:, [0, 1, 1, 2]].reshape(-1, 2)
            parts[uid].append(
                Body(NO_SHAPES, _placed(mesh.vertices, matrix), edges, mesh.triangles)
            )
    # Queries know only faces, so an object's own mesh is read here, with its loose geometry.
    for obj in objects:
        if obj.session_uid not in exact and obj.visible_get():
            parts[obj.session_uid].append(_own_geometry(obj.evaluated_get(depsgraph)))
    return [Body.joined([p for obj in group for p in parts[obj.session_uid]]) for group in groups]


def world_vertices(mesh: Geometry, matrix: Matrix | Float64Array) -> Float64Array:
    return _placed(_attribute(mesh, "position", np.float32, 3), matrix)


def _attribute(mesh: Geometry, name: str, dtype: type[Scalar], *row_shape: int) -> NDArray[Scalar]:
    """A mesh with no vertices, edges or faces lacks their attributes."""
    if name not in mesh.attributes:
        return np.empty((0, *row_shape), dtype)
    return read_attribute(mesh.attributes[name], dtype)


def _own_geometry(evaluated: Object) -> Body:
    if isinstance(evaluated.data, PointCloud | Curves):
        return Body(NO_SHAPES, world_vertices(evaluated.data, evaluated.matrix_world))
    mesh = evaluated.to_mesh() if evaluated.type in MESHED_TYPES else None
    if mesh is None:
        return Body()
    corners = _attribute(mesh, ".corner_vert", np.int32)
    body = Body(
        NO_SHAPES,
        world_vertices(mesh, evaluated.matrix_world),
        _attribute(mesh, ".edge_verts", np.int32, 2),
        corners[read_values(mesh.loop_triangles, "loops", np.uint32, 3)],
    )
    evaluated.to_mesh_clear()
    return body


def _placed(points: FloatArray, matrix: Matrix | Float64Array) -> Float64Array:
    affine = np.array(matrix, float)
    placed: Float64Array = points @ affine[:3, :3].T + affine[:3, 3]
    return placed
