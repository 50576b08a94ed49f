"""A rigged mesh's vertices, sorted by the bones that move them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np
from bpy.types import Armature, Depsgraph, Mesh, Object, ViewLayer
from mathutils import Matrix

from ...geometry.arrays import Float64Array
from .bodies import world_vertices


def rigged_meshes(selected: list[Object], view_layer: ViewLayer) -> dict[Object, list[Object]]:
    """For each armature, its selected meshes, or all its visible ones if none is selected."""
    rigs: dict[Object, list[Object]] = {}
    for obj in selected:
        if rig := _rig_of(obj):
            rigs.setdefault(rig, []).append(obj)
    for rig in selected:
        if rig.type == "ARMATURE" and rig not in rigs:
            rigs[rig] = [o for o in view_layer.objects if _rig_of(o) == rig and o.visible_get()]
    return rigs


@contextmanager
def at_rest(rig: Object) -> Iterator[None]:
    armature = _armature_of(rig)
    before, armature.pose_position = armature.pose_position, "REST"
    try:
        yield
    finally:
        armature.pose_position = before


def points_by_bone(
    rig: Object, meshes: list[Object], depsgraph: Depsgraph, min_weight: float
) -> dict[str, Float64Array]:
    """World positions. A vertex goes to its heaviest bone, and to any with `min_weight` of it."""
    deforming = (bone.name for bone in _armature_of(rig).bones if bone.use_deform)
    found: dict[str, list[Float64Array]] = {name: [] for name in deforming}
    for obj in meshes:
        evaluated = obj.evaluated_get(depsgraph)
        mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
        points, listed = world_vertices(mesh, evaluated.matrix_world), _weights(mesh)
        names = [group.name for group in evaluated.vertex_groups]
        evaluated.to_mesh_clear()
        bones = {number: name for number, name in enumerate(names) if name in found}
        listed = listed[np.isin(listed[:, 1], list(bones)) & (listed[:, 2] > 0)]
        vertex, group, weight = listed[:, 0].astype(int), listed[:, 1], listed[:, 2]
        heaviest, total = np.zeros(len(points)), np.bincount(vertex, weight, len(points))
        np.maximum.at(heaviest, vertex, weight)
        counts = weight >= np.minimum(heaviest, min_weight * total)[vertex]
        vertex, group = vertex[counts], group[counts]
        for number, name in bones.items():
            if len(own := vertex[group == number]):
                found[name].append(points[own])
    return {name: np.concatenate(parts) for name, parts in found.items() if parts}


def parent_to_bone(obj: Object, rig: Object, name: str) -> None:
    """Hangs an object that was placed for the rest pose from a bone."""
    bone = _armature_of(rig).bones[name]
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    hook = rig.matrix_world if bone.use_relative_parent else rig.matrix_world @ tail
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", name
    obj.matrix_parent_inverse = hook.inverted_safe()


def _armature_of(rig: Object) -> Armature:
    return cast(Armature, rig.data)


def _rig_of(obj: Object) -> Object | None:
    return obj.find_armature() if obj.type == "MESH" else None


def _weights(mesh: Mesh) -> Float64Array:
    """Rows of vertex, group and weight. Blender has no bulk read for these."""
    listed = [
        (number, item.group, item.weight)
        for number, vertex in enumerate(mesh.vertices)
        for item in vertex.groups
    ]
    return np.array(listed).reshape(-1, 3)
