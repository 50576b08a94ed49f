"""Turns the stand-ins of a stage that Blender's own exporter wrote into shapes."""

from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from ...geometry.arguments import Array
from ..animation import Track, sampled
from ..fallback import CHANGED, STRETCHED
from ..scene_graph import Form
from . import schema, specs
from .values import EARLIEST, sample_times

# What a mesh has and a shape has not. Its transform, material and custom properties stay.
MESH_ONLY = ("points", "normals", "extent", "velocities", "face", "subdivision", "primvars:")


class Known(NamedTuple):
    forms: dict[tuple[int, int, int], Form]  # by checksum, count of points and count of faces
    primitives: set[str]  # the names of objects
    meshes: set[str]  # of those that are surely no stand-in, though they may have the same points


def replace_stand_ins(stage: Any, known: Known, colliders: bool) -> list[str]:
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
        if key in known.forms and name not in known.meshes and not is_animated:
            world = world_of(prim) if colliders else None
            found.append((spec, name, known.forms[key], Track(first), world))
        elif name in known.primitives:
            notes[name] = "its size is animated" if is_animated else CHANGED
            if colliders:
                specs.mark_collider(spec, [None])
    with Sdf.ChangeBlock():
        for spec, name, form, points, world in found:
            if why := _replace(spec, Track(form), points, world, worlds.get(spec.path, [])):
                notes[name] = why
    return [f"{name!r} left as a mesh: {why}" for name, why in notes.items()]


def _replace(
    spec: Any,
    shape: Track[Form],
    points: Track[Any],
    world: Track[Array] | None,
    others: list[Array],
) -> str:
    """`others` are the world matrices of its instances, which must suit the same collider."""
    held, why = specs.as_held(shape, world)
    if not why and not all(specs.suits_collider(held.first, other) for other in others):
        why = STRETCHED
    if why:
        specs.put_description(spec, shape, points)
        frame = Track(shape.first.frame)
        specs.put(spec, schema.FRAME, specs.TYPES.Matrix4d, frame, specs.as_matrix)
        if world:
            specs.mark_collider(spec, shape.values)
        return why
    for attribute in list(spec.attributes):
        is_constant = attribute.GetInfo("interpolation") in ("constant", "", None)
        if attribute.name.startswith(MESH_ONLY) and not (
            "display" in attribute.name and is_constant
        ):
            spec.RemoveProperty(attribute)
    order = spec.attributes.get("xformOpOrder")
    before = list(order.default) if order else []
    if order:
        spec.RemoveProperty(order)
    specs.put_transforms(spec, {schema.SHAPE_OP: specs.put_shape(spec, shape, world)[0]}, before)
    return ""


def world_of(prim: Any) -> Track[Array]:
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


def _instance_worlds(stage: Any) -> dict[Any, list[Array]]:
    """For the path of each mesh that others refer to, their world matrices."""
    worlds: dict[Any, list[Array]] = {}
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if (
            prim.GetTypeName() == "Mesh"
            and (source := prim.GetPrimStack()[-1].path) != prim.GetPath()
        ):
            worlds.setdefault(source, []).extend(world_of(prim).values)
    return worlds
