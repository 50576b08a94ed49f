"""Writes one shape as a gprim, or as a mesh where none can hold it, and makes it a collider."""

from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike
from pxr import Gf, Sdf, Vt

from ...geometry.tessellation import PolygonMesh, polygon_mesh
from ...geometry.transforms import with_scale_as_size
from ...kinds.kind import BALL, RECTANGLE
from ...kinds.scaling import absorbs_scale
from ..fallback import CHANGED, FLAT, OPEN, STRETCHED, is_convex_solid, is_flat
from ..scene_graph import IDENTITY, Geometry, LocalShape, Matrix4, is_analytic, stacked_shapes
from ..time_samples import TimeSamples, without_gaps
from . import schema
from .authoring import TYPES, author_attribute, author_uniform, extent_of
from .shapes import USD_KINDS, plainest_type


def author_shape(
    spec: Sdf.PrimSpec,
    geometry: TimeSamples[Geometry],
    collider_world: TimeSamples[Matrix4] | None = None,
) -> tuple[TimeSamples[Matrix4], str]:
    """Makes a prim a gprim, or else a mesh. Returns its transform in its node, and why a mesh.

    Given the node's world matrix, it is also made a collider.
    """
    shapes, why = as_gprim_holds(geometry, collider_world)
    if shapes is None:
        if collider_world:
            author_mesh_collider(spec, all(map(is_convex_solid, geometry.values)))
        _author_mesh(spec, geometry)
        return geometry.map(lambda g: g.transform if isinstance(g, LocalShape) else IDENTITY), why
    if collider_world:
        _apply_schemas(spec, "PhysicsCollisionAPI")
    gprim_type = plainest_type(shapes.values)
    spec.typeName, gprims = gprim_type.name, shapes.map(gprim_type.write)
    sizes, extents = gprims.map(lambda gprim: gprim.sizes), gprims.map(lambda gprim: gprim.extent)
    for place, name in enumerate(gprim_type.size_names):
        author_attribute(spec, name, TYPES.Double, sizes.map(itemgetter(place)), float)
    author_attribute(spec, "extent", TYPES.Float3Array, extents, Vt.Vec3fArray)
    return gprims.map(lambda gprim: gprim.transform), ""


def as_gprim_holds(
    geometry: TimeSamples[Geometry], collider_world: TimeSamples[Matrix4] | None
) -> tuple[TimeSamples[LocalShape] | None, str]:
    """The shape as a gprim would hold it, or None and the reason why none can."""
    for sample in geometry.values:
        if why := _why_mesh(sample, geometry.first, collider_world is not None):
            return None, why
    assert is_analytic(geometry)
    if not collider_world:
        return geometry, ""
    shapes = without_gaps(geometry.combined(collider_world, _without_scale))
    return shapes, "" if shapes else STRETCHED


def suits_collider(shape: LocalShape, world: Matrix4) -> bool:
    """Whether UsdPhysics takes its world scale: any for a Cube, and uniform for the others."""
    axes = (world @ shape.transform)[:3, :3]
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = (axes.T @ axes).tolist()
    section = BALL if shape.kind.is_round else RECTANGLE
    return bool(absorbs_scale(section, xx, yy, zz, xy, xz, yz) and np.linalg.det(axes) > 0)


def author_mesh_collider(spec: Sdf.PrimSpec, is_convex: bool) -> None:
    author_uniform(
        spec, "physics:approximation", TYPES.Token, "convexHull" if is_convex else "none"
    )
    _apply_schemas(spec, "PhysicsCollisionAPI", "PhysicsMeshCollisionAPI")


def author_description(
    spec: Sdf.PrimSpec, shapes: TimeSamples[LocalShape], points: TimeSamples[ArrayLike]
) -> None:
    """Notes on a mesh which shape it left in place of."""
    author_attribute(spec, schema.KIND, TYPES.Token, shapes.map(lambda s: s.kind.name), str)
    author_attribute(spec, schema.CAPS, TYPES.Bool, shapes.map(lambda s: s.caps), bool)
    author_attribute(spec, schema.EXTENT, TYPES.Double3, shapes.map(lambda s: s.extent), Gf.Vec3d)
    author_attribute(spec, schema.CHECKSUM, TYPES.UInt, points.map(schema.checksum), int)


def _why_mesh(sample: Geometry, first: Geometry, is_collider: bool) -> str:
    """Why no gprim holds both a sample and the first one. Empty if one does."""
    if isinstance(sample, PolygonMesh) or isinstance(first, PolygonMesh):
        return CHANGED
    row = USD_KINDS[sample.kind]
    if row.why_mesh or not sample.caps:
        return row.why_mesh or OPEN
    if sample.code != first.code:
        return "its kind is animated"
    needs_volume = is_collider or (not row.can_be_flat and any(sample.extent))
    return FLAT if needs_volume and is_flat(sample) else ""


def _without_scale(shape: LocalShape, world: Matrix4) -> LocalShape | None:
    """If need be, its sizes absorb its world scale and its transform cancels that."""
    if suits_collider(shape, world):
        return shape
    placed = shape.transformed(world)
    rigid, absorbs = with_scale_as_size(stacked_shapes([placed]))
    if not absorbs[0]:
        return None
    scale = np.einsum("ij,ij->j", rigid.axes[0], placed.transform[:3, :3])
    extent = tuple(rigid.extents[0].tolist())
    return shape._replace(extent=extent, transform=shape.transform / (*scale, 1.0))


def _apply_schemas(spec: Sdf.PrimSpec, *names: str) -> None:
    applied = [*spec.GetInfo("apiSchemas").GetAddedOrExplicitItems(), *names]
    spec.SetInfo("apiSchemas", Sdf.TokenListOp.Create(prependedItems=applied))


def _author_mesh(spec: Sdf.PrimSpec, geometry: TimeSamples[Geometry]) -> None:
    spec.typeName = "Mesh"
    meshes = geometry.map(_as_mesh)
    points = meshes.map(lambda mesh: mesh.points.astype(np.float32))
    as_vectors = Vt.Vec3fArray.FromNumpy
    author_attribute(spec, "points", TYPES.Point3fArray, points, as_vectors)
    author_attribute(spec, "extent", TYPES.Float3Array, points.map(extent_of), as_vectors)
    for name, numbers in (
        ("faceVertexCounts", meshes.map(lambda mesh: mesh.face_sizes.astype(np.int32))),
        ("faceVertexIndices", meshes.map(lambda mesh: mesh.corners.astype(np.int32))),
    ):
        author_attribute(spec, name, TYPES.IntArray, numbers, Vt.IntArray.FromNumpy)
    author_uniform(spec, "subdivisionScheme", TYPES.Token, "none")
    if is_analytic(geometry):
        author_description(spec, geometry, points)
        if not all(shape.caps and shape.kind.is_bounded for shape in geometry.values):
            author_uniform(spec, "doubleSided", TYPES.Bool, True)


def _as_mesh(geometry: Geometry) -> PolygonMesh:
    if isinstance(geometry, PolygonMesh):
        return geometry
    return polygon_mesh(geometry.kind, geometry.extent, geometry.caps, geometry.segments)
