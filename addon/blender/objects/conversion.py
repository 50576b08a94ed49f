"""Turns primitives into ordinary meshes, within a stated error."""

from math import acos, ceil, pi

import numpy as np
from bpy.types import Depsgraph, Object

from ..baking.base_mesh import read_base
from ..baking.unsharing import own_mesh
from ..baking.user_data import user_data_of
from ..baking.writing import bake, strip
from ..typed import mesh_data
from . import stored_format as stored
from .inputs import ModifierInputs, ShapeSpec
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS
from .primitive import Primitive


def convert_to_meshes(objects: list[Object], max_error: float, depsgraph: Depsgraph) -> None:
    """No surface moves by more than `max_error`, in world units. Other modifiers stay."""
    if not max_error > 0:
        raise ValueError(f"max_error must be greater than zero, not {max_error!r}")
    specs = [_spec(obj, max_error, depsgraph) for obj in objects]
    for obj, spec in zip(objects, specs, strict=True):
        mesh = own_mesh(obj)
        if spec and (base := read_base(mesh)):
            bake(mesh, base.now._replace(spec=spec), user_data_of(obj, mesh, base.now))
        strip(mesh)
        obj.modifiers.remove(Primitive(obj).modifier)


def _spec(obj: Object, max_error: float, depsgraph: Depsgraph) -> ShapeSpec | None:
    """None for a mesh that was edited, which stays as it is."""
    evaluated = obj.evaluated_get(depsgraph)
    inputs, base = ModifierInputs(obj, Primitive(evaluated).modifier), read_base(mesh_data(obj))
    if stored.group_format(inputs.modifier.node_group) < stored.FORMAT_VERSION:
        raise ValueError(f"{obj.name!r} has an old format. Use Object > Convert > Mesh")
    if base is None or inputs.read("mesh_key") != base.baked.key:
        return None
    if (spec := inputs.spec()) is None:
        raise ValueError(f"{obj.name!r} has a size that is negative or not finite")
    if not spec.kind.is_round:
        return spec
    axes = np.array(evaluated.matrix_world)[:3, :3] @ base.now.placement[:3, :3]
    radius = max(spec.extent[:2]) * np.linalg.norm(axes, 2)
    # A facet's middle lies at cos(pi / segments) of the radius, once for each way that it curves.
    curves = 2 if spec.kind.has_balls else 1
    core = 1 - max_error / radius if radius > max_error else 0.0
    refinement = stored.OPEN_REFINEMENT if spec.is_open else 1
    half_turn = acos(core ** (1 / curves)) * refinement
    if half_turn * MAX_SEGMENTS < pi:
        raise ValueError(
            f"max_error is too small for {obj.name!r}: it needs over {MAX_SEGMENTS} segments"
        )
    return spec._replace(segments=max(ceil(pi / half_turn), MIN_SEGMENTS) * refinement)
