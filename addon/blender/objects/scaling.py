"""Moves an object's scale into its parameters."""

import bpy
import numpy as np
from bpy.types import Object

from ..baking.base_mesh import read_base
from ..baking.sync import Sync, can_absorb, editable_inputs, scaled_sizes
from ..baking.unsharing import own_mesh
from ..typed import mesh_data
from .inputs import animated_paths


def apply_scale(objects: list[Object]) -> None:
    """Leaves each shape where and as it was, at a scale of one. If one cannot be, none changes."""
    for obj in objects:
        _require_absorbable(obj)
    for obj in objects:
        own_mesh(obj)
    with bpy.context.temp_override(selected_editable_objects=objects):  # type: ignore[attr-defined]
        bpy.ops.object.transform_apply(location=False, rotation=False, scale=True)
    Sync(absorbs_stretch=True).run(objects)


def _require_absorbable(obj: Object) -> None:
    inputs, base = editable_inputs(obj), read_base(mesh_data(obj))
    if inputs is None or base is None or inputs.read("mesh_key") != base.baked.key:
        raise ValueError(f"{obj.name!r} is treated as a mesh. Its panel says why")
    if inputs.is_animated() or "scale" in animated_paths(obj):
        raise ValueError(f"{obj.name!r} has an animated scale or size, which would undo the change")
    axes = base.now.placement[:3, :3] * np.array(obj.scale)[:, None]
    if not can_absorb(base.now.spec.kind, axes):
        raise ValueError(
            f"{obj.name!r} is flattened, stretched or sheared, which its parameters cannot hold"
        )
    if not scaled_sizes(inputs, axes):
        raise ValueError(f"{obj.name!r} would have a size that is out of range")
