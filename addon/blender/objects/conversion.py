"""Turns primitives into ordinary meshes, within a stated error."""

from math import acos, ceil, pi
from typing import Any

import bpy
import numpy as np

from ..cache.rows import shape_of_object
from . import stored_format as stored
from .creation import make_primitive
from .node_group import OPEN_REFINEMENT
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS
from .primitive import Primitive


def convert_to_meshes(objects: list[Any], max_error: float, depsgraph: Any) -> None:
    """No surface moves by more than `max_error`, in world units. Other modifiers stay."""
    if not max_error > 0:
        raise ValueError(f"max_error must be greater than zero, not {max_error!r}")
    settings = [_settings(obj, max_error, depsgraph) for obj in objects]
    # Copies carry no animation and no other modifier, so their result is the stand-in alone.
    copies = [bpy.data.objects.new(obj.name, obj.data) for obj in objects]
    try:
        for copy, values in zip(copies, settings, strict=True):
            make_primitive(copy, **values)
            bpy.context.scene.collection.objects.link(copy)
        depsgraph.update()
        meshes = [bpy.data.meshes.new_from_object(copy.evaluated_get(depsgraph)) for copy in copies]
    finally:
        bpy.data.batch_remove(copies)
    for obj, mesh in zip(objects, meshes, strict=True):
        for name in (
            stored.DESCRIPTION_ATTRIBUTE,
            stored.POSITION_ATTRIBUTE,
            stored.FRAME_ATTRIBUTE,
        ):
            if name in mesh.attributes:
                mesh.attributes.remove(mesh.attributes[name])
        while len(mesh.materials) > len(obj.data.materials):
            mesh.materials.pop()
        obj.modifiers.remove(stored.our_modifier(obj))
        obj.data = mesh


def _settings(obj: Any, max_error: float, depsgraph: Any) -> dict[str, Any]:
    evaluated = obj.evaluated_get(depsgraph)
    primitive = Primitive(evaluated)
    values = primitive.values()
    if primitive.kind == "BOX":
        return values
    frame = shape_of_object(evaluated)
    axes = np.array(evaluated.matrix_world)[:3, :3] if frame is None else frame.axes[0]
    radius = max(primitive.radius, primitive.radius_top) * np.linalg.norm(axes, 2)
    # A facet's middle lies at cos(pi / segments) of the radius, once for each way that it curves.
    curves = 2 if primitive.kind in ("CAPSULE", "SPHERE") else 1
    core = 1 - max_error / radius if radius > max_error else 0.0
    half_turn = acos(core ** (1 / curves)) * (1 if values.get("caps", True) else OPEN_REFINEMENT)
    if half_turn * MAX_SEGMENTS < pi:
        raise ValueError(
            f"max_error is too small for {obj.name!r}: it needs over {MAX_SEGMENTS} segments"
        )
    return values | {"segments": max(ceil(pi / half_turn), MIN_SEGMENTS)}
