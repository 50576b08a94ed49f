"""Turns the stand-ins of a stage that Blender's own exporter wrote into shapes."""

from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pxr import Sdf, Usd, UsdGeom

from ..fallback import CHANGED, STRETCHED, is_convex_solid
from ..scene_graph import LocalShape, Matrix4
from ..time_samples import TimeSamples, sampled
from . import schema
from .attributes import EARLIEST, sample_times
from .authoring import author_matrix, author_transforms
from .writing_shapes import (
    as_gprim_holds,
    author_description,
    author_mesh_collider,
    author_shape,
    suits_collider,
)

# What a mesh has and a shape has not. Its transform, material and custom properties stay.
MESH_ONLY = ("points", "normals", "extent", "velocities", "face", "subdivision", "primvars:")
PAINTED = "its faces have materials of their own"

MeshKey = tuple[int, int, int]  # the checksum of the points, their count, and the count of faces


class KnownObjects(NamedTuple):
    shapes: dict[MeshKey, list[LocalShape]]  # by their stand-ins, which may hold several copies
    primitives: set[str]  # the names of objects
    meshes: set[str]  # of those that are surely no stand-in, though they may have the same points


def replace_stand_ins(stage: Usd.Stage, known: KnownObjects, colliders: bool) -> list[str]:
    """Returns a line for each primitive that stays a mesh."""
    layer, notes, found = stage.GetRootLayer(), {}, []
    worlds = _instance_worlds(stage) if colliders else {}
    for prim in stage.TraverseAll():
        spec = layer.GetPrimAtPath(prim.GetPath())
        if not (spec and spec.typeName == "Mesh" and "points" in spec.attributes):
            continue
        names = (item.GetAttribute(schema.OBJECT_NAME).Get() for item in (prim, prim.GetParent()))
        name = next(filter(None, names), prim.GetParent().GetName())
        points = prim.GetAttribute("points")
        first, faces = points.Get(EARLIEST), prim.GetAttribute("faceVertexCounts").Get(EARLIEST)
        key = schema.checksum(first), len(first), len(faces or ())
        is_animated = any(points.Get(time) != first for time in sample_times([points]))
        if key in known.shapes and name not in known.meshes and not is_animated:
            world = world_matrix_of(prim) if colliders else None
            found.append((spec, name, known.shapes[key], TimeSamples(first), world))
        elif name in known.primitives:
            notes[name] = "its size is animated" if is_animated else CHANGED
            if colliders:
                author_mesh_collider(spec, is_convex=False)
    with Sdf.ChangeBlock():
        for spec, name, shapes, points, world in found:
            if why := _why_mesh(spec, shapes, world, worlds.get(spec.path, [])):
                notes[name] = why
                _keep_mesh(spec, shapes, points, colliders)
            else:
                _replace(spec, shapes, world)
    return [f"{name!r} left as a mesh: {why}" for name, why in notes.items()]


def _why_mesh(
    spec: Sdf.PrimSpec,
    shapes: list[LocalShape],
    world: TimeSamples[Matrix4] | None,
    others: list[Matrix4],
) -> str:
    """`others` are the world matrices of its instances, which must suit the same collider."""
    for shape in shapes:
        held, why = as_gprim_holds(TimeSamples(shape), world)
        if held is None:
            return why
        if not all(suits_collider(held.first, other) for other in others):
            return STRETCHED
    return PAINTED if any(child.typeName == "GeomSubset" for child in spec.nameChildren) else ""


def _keep_mesh(
    spec: Sdf.PrimSpec, shapes: list[LocalShape], points: TimeSamples[ArrayLike], colliders: bool
) -> None:
    shape, *copies = shapes
    if not copies:
        author_description(spec, TimeSamples(shape), points)
        author_matrix(spec, schema.SHAPE_TRANSFORM, TimeSamples(shape.transform))
    if colliders:
        author_mesh_collider(spec, is_convex_solid(shape) and not copies)


def _replace(
    spec: Sdf.PrimSpec, shapes: list[LocalShape], world: TimeSamples[Matrix4] | None
) -> None:
    """Copies become the children of an Xform, whose material and colour they inherit."""
    for attribute in list(spec.attributes):
        is_constant = attribute.GetInfo("interpolation") in ("constant", "", None)
        if attribute.name.startswith(MESH_ONLY) and not (
            "display" in attribute.name and is_constant
        ):
            spec.RemoveProperty(attribute)
    if len(shapes) == 1:
        _author_gprim(spec, shapes[0], world)
        return
    spec.typeName = "Xform"
    if sided := spec.attributes.get("doubleSided"):
        spec.RemoveProperty(sided)
    names = (f"{spec.name}_{number}" for number in count())
    free = (name for name in names if name not in spec.nameChildren)
    for shape, name in zip(shapes, free, strict=False):
        _author_gprim(Sdf.PrimSpec(spec, name, Sdf.SpecifierDef), shape, world)


def _author_gprim(
    spec: Sdf.PrimSpec, shape: LocalShape, world: TimeSamples[Matrix4] | None
) -> None:
    order = spec.attributes.get("xformOpOrder")
    before = list(order.default) if order else []
    if order:
        spec.RemoveProperty(order)
    transform, _ = author_shape(spec, TimeSamples(shape), world)
    author_transforms(spec, {schema.SHAPE_OP: transform}, before)


def world_matrix_of(prim: Usd.Prim) -> TimeSamples[Matrix4]:
    times: set[float] = set()
    above = prim
    while above:
        times.update(
            UsdGeom.Xformable(above).GetTimeSamples() if above.IsA(UsdGeom.Xformable) else ()
        )
        above = above.GetParent()
    xformable = UsdGeom.Xformable(prim)
    return sampled(
        sorted(times) or [0.0],
        lambda time: np.array(xformable.ComputeLocalToWorldTransform(time)).T,
    )


def _instance_worlds(stage: Usd.Stage) -> dict[Sdf.Path, list[Matrix4]]:
    """For the path of each mesh that others refer to, their world matrices."""
    worlds: dict[Sdf.Path, list[Matrix4]] = {}
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if (
            prim.GetTypeName() == "Mesh"
            and (source := prim.GetPrimStack()[-1].path) != prim.GetPath()
        ):
            worlds.setdefault(source, []).extend(world_matrix_of(prim).values)
    return worlds
