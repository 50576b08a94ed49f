"""Writes one prim's attributes straight into a layer, which is far quicker than through a stage."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pxr import Gf, Sdf, Vt

from ...geometry.arguments import Array
from ...geometry.transforms import with_scale_as_size
from ...kernels.shape import BOX
from ...kinds.scaling import SCALE_TOLERANCE
from ...kinds.table import KIND_NAMES
from ..animation import Track, combined
from ..fallback import CHANGED, FLAT, STRETCHED, is_flat, mesh_of, why_not_closed
from ..scene_graph import IDENTITY, Color, Form, PolygonMesh, as_shapes
from . import schema

TYPES = Sdf.ValueTypeNames


def put(spec: Any, name: str, kind: Any, track: Track[Any], convert: Callable[[Any], Any]) -> Any:
    """An attribute with a default, for readers that ignore time, and samples if it varies."""
    attribute = Sdf.AttributeSpec(spec, name, kind, declaresCustom=name.startswith("analytic:"))
    attribute.default = convert(track.first)
    if track.varies:
        layer, path = spec.layer, attribute.path
        for time, value in zip(track.times, track.values, strict=True):
            layer.SetTimeSample(path, time, convert(value))
    return attribute


def put_uniform(spec: Any, name: str, kind: Any, value: Any) -> None:
    Sdf.AttributeSpec(spec, name, kind, Sdf.VariabilityUniform).default = value


def as_matrix(matrix: Array) -> Any:
    return Gf.Matrix4d(matrix.T.tolist())


def put_transforms(
    spec: Any, matrices: dict[str, Track[Array]], before: Sequence[str] = ()
) -> None:
    for name, track in matrices.items():
        put(spec, name, TYPES.Matrix4d, track, as_matrix)
    if before or matrices:
        put_uniform(spec, "xformOpOrder", TYPES.TokenArray, [*before, *matrices])


def put_colors(spec: Any, colors: Track[Color] | Track[Array], interpolation: str = "") -> None:
    rows: Track[Array] = colors.map(lambda color: np.array(color, "f4").reshape(-1, 4))
    rgb, alpha = rows.map(lambda rgba: rgba[:, :3].copy()), rows.map(lambda rgba: rgba[:, 3].copy())
    made = [put(spec, "primvars:displayColor", TYPES.Color3fArray, rgb, Vt.Vec3fArray.FromNumpy)]
    if alpha.varies or alpha.first.min(initial=1) < 1:
        name = "primvars:displayOpacity"
        made.append(put(spec, name, TYPES.FloatArray, alpha, Vt.FloatArray.FromNumpy))
    for attribute in made if interpolation else ():
        attribute.SetInfo("interpolation", interpolation)


def put_shape(
    spec: Any, shape: Track[Any], collider_world: Track[Array] | None = None
) -> tuple[Track[Array], str]:
    """Makes a prim a shape, or else a mesh. Returns where it sits in its node, and why a mesh.

    Given the node's world matrix, it is also made a collider.
    """
    shape, why = as_held(shape, collider_world)
    if collider_world:
        mark_collider(spec, shape.values if why else ())
    if why:
        _put_mesh(spec, shape)
        return shape.map(lambda form: getattr(form, "frame", IDENTITY)), why
    type_name = spec.typeName = schema.prim_type(shape.values)
    prims = shape.map(lambda form: schema.as_prim(form, type_name))
    for place, name in enumerate(schema.SIZES[type_name]):
        put(spec, name, TYPES.Double, prims.map(lambda prim, i=place: prim.sizes[i]), float)  # type: ignore[misc]
    put(spec, "extent", TYPES.Float3Array, prims.map(lambda prim: prim[2:]), Vt.Vec3fArray)
    return prims.map(lambda prim: prim.frame), ""


def as_held(shape: Track[Any], collider_world: Track[Array] | None) -> tuple[Track[Any], str]:
    """The shape as a prim would hold it, or as it is with the reason why none can."""
    why = _why_mesh(shape.values, collider_world is not None)
    if why or not collider_world:
        return shape, why
    unscaled = combined(_without_scale, shape, collider_world)
    return (shape, STRETCHED) if None in unscaled.values else (unscaled, "")


def suits_collider(form: Form, world: Array) -> bool:
    return _without_scale(form, world) is form


def _why_mesh(shapes: Sequence[Any], is_collider: bool) -> str:
    """Why no prim holds these samples of a shape. Empty if one does."""
    for shape in shapes:
        if isinstance(shape, PolygonMesh):
            return CHANGED
        if why := why_not_closed(shape):
            return why
        if shape.code != shapes[0].code:
            return "its kind is animated"
        # A flat box is a Cube under a singular matrix.
        if is_flat(shape) and (is_collider or (shape.code == BOX and any(shape.extent))):
            return FLAT
    return ""


def mark_collider(spec: Any, meshed: Sequence[Any]) -> None:
    """`meshed` has the samples of a shape that leaves as a mesh."""
    names = [*spec.GetInfo("apiSchemas").GetAddedOrExplicitItems(), "PhysicsCollisionAPI"]
    if meshed:
        names.append("PhysicsMeshCollisionAPI")
        is_solid = all(isinstance(f, Form) and f.caps and not is_flat(f) for f in meshed)
        put_uniform(
            spec, "physics:approximation", TYPES.Token, "convexHull" if is_solid else "none"
        )
    spec.SetInfo("apiSchemas", Sdf.TokenListOp.Create(prependedItems=names))


def _without_scale(form: Form, world: Array) -> Form | None:
    """The form with a frame that makes its world scale uniform, as UsdPhysics demands."""
    placed = form._replace(frame=world @ form.frame)
    axes = placed.frame[:3, :3]
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = (axes.T @ axes).tolist()
    uneven = 0.0 if form.code == BOX else max(abs(xx - yy), abs(xx - zz)) / 2
    is_even = max(abs(xy), abs(xz), abs(yz), uneven) <= SCALE_TOLERANCE * min(xx, yy, zz)
    if is_even and np.linalg.det(axes) > 0:
        return form
    rigid, fits = with_scale_as_size(as_shapes([placed]))
    if not fits[0]:
        return None
    scale = np.einsum("ij,ij->j", rigid.axes[0], axes)
    extent = tuple(rigid.extents[0].tolist())
    return form._replace(extent=extent, frame=form.frame / (*scale, 1.0))


def _put_mesh(spec: Any, shape: Track[Any]) -> None:
    spec.typeName = "Mesh"
    meshes = shape.map(lambda form: form if isinstance(form, PolygonMesh) else mesh_of(form))
    points = meshes.map(lambda mesh: mesh.points.astype("f4"))
    put(spec, "points", TYPES.Point3fArray, points, Vt.Vec3fArray.FromNumpy)
    put(spec, "extent", TYPES.Float3Array, points.map(bounds_of), Vt.Vec3fArray.FromNumpy)
    for name, numbers in (
        ("faceVertexCounts", meshes.map(lambda mesh: mesh.face_sizes.astype("i4"))),
        ("faceVertexIndices", meshes.map(lambda mesh: mesh.corners.astype("i4"))),
    ):
        put(spec, name, TYPES.IntArray, numbers, Vt.IntArray.FromNumpy)
    put_uniform(spec, "subdivisionScheme", TYPES.Token, "none")
    if all(isinstance(form, Form) for form in shape.values):
        put_description(spec, shape, points)
        if any(map(why_not_closed, shape.values)):
            put_uniform(spec, "doubleSided", TYPES.Bool, True)


def put_description(spec: Any, forms: Track[Form], points: Track[Any]) -> None:
    """Notes on a mesh which shape it left in place of."""
    put(spec, schema.KIND, TYPES.Token, forms.map(lambda form: form.code), KIND_NAMES.__getitem__)
    put(spec, schema.CAPS, TYPES.Bool, forms.map(lambda form: form.caps), bool)
    put(spec, schema.EXTENT, TYPES.Double3, forms.map(lambda form: form.extent), Gf.Vec3d)
    put(spec, schema.CHECKSUM, TYPES.UInt, points.map(schema.checksum), int)


def bounds_of(points: Array) -> Array:
    corners = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 3))
    return np.array(corners, "f4")
