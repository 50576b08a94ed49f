"""Turns primitives into ordinary meshes, within a stated error."""

from math import acos, ceil, pi

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...kinds.table import kind_named
from ..cache.rows import shape_of_object
from ..typed import mesh_data, present
from . import stored_format as stored
from .creation import make_primitive
from .node_group import OPEN_REFINEMENT
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS, ParameterValue
from .primitive import Primitive


def convert_to_meshes(objects: list[Object], max_error: float, depsgraph: Depsgraph) -> None:
    """No surface moves by more than `max_error`, in world units. Other modifiers stay."""
    if not max_error > 0:
        raise ValueError(f"max_error must be greater than zero, not {max_error!r}")
    settings = [_settings(obj, max_error, depsgraph) for obj in objects]
    # Copies carry no animation and no other modifier, so their result is the stand-in alone.
    copies = [bpy.data.objects.new(obj.name, obj.data) for obj in objects]
    try:
        for copy, values in zip(copies, settings, strict=True):
            make_primitive(copy, **values)
            present(bpy.context.scene).collection.objects.link(copy)
        depsgraph.update()
        meshes = [bpy.data.meshes.new_from_object(copy.evaluated_get(depsgraph)) for copy in copies]
    finally:
        bpy.data.batch_remove(copies)
    for obj, mesh in zip(objects, meshes, strict=True):
        for name in (
            stored.DESCRIPTION_ATTRIBUTE,
            stored.POSITION_ATTRIBUTE,
            stored.MARKER_ATTRIBUTE,
        ):
            if name in mesh.attributes:
                mesh.attributes.remove(mesh.attributes[name])
        while len(mesh.materials) > len(mesh_data(obj).materials):
            mesh.materials.pop()
        obj.modifiers.remove(Primitive(obj).modifier)
        obj.data = mesh


def _settings(obj: Object, max_error: float, depsgraph: Depsgraph) -> dict[str, ParameterValue]:
    evaluated = obj.evaluated_get(depsgraph)
    primitive = Primitive(evaluated)
    kind, values = kind_named(primitive.kind), primitive.values()
    if not kind.is_round:
        return values
    shape = shape_of_object(evaluated)
    axes = np.array(evaluated.matrix_world)[:3, :3] if shape is None else shape.axes[0]
    radius = max(primitive.radius, primitive.radius_top) * np.linalg.norm(axes, 2)
    # A facet's middle lies at cos(pi / segments) of the radius, once for each way that it curves.
    curves = 2 if kind.has_balls else 1
    core = 1 - max_error / radius if radius > max_error else 0.0
    half_turn = acos(core ** (1 / curves)) * (1 if values.get("caps", True) else OPEN_REFINEMENT)
    if half_turn * MAX_SEGMENTS < pi:
        raise ValueError(
            f"max_error is too small for {obj.name!r}: it needs over {MAX_SEGMENTS} segments"
        )
    return values | {"segments": max(ceil(pi / half_turn), MIN_SEGMENTS)}
