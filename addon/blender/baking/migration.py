"""Migrates primitives of format 1, whose base mesh was six marker vertices."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

import bpy
import numpy as np
from bpy.types import Mesh, NodeTree, Object

from ...geometry.arrays import Float64Array
from ..bulk import read_or_zeros
from ..nodes.fingerprint import fingerprint
from ..objects import stored_format as stored
from ..objects.inputs import DEFAULT_SPEC, ModifierInputs, ShapeSpec
from ..objects.node_group import node_group
from ..objects.validation import is_linked
from ..typed import mesh_data, present
from .base_mesh import Baked
from .mesh_keys import new_key
from .sync import Sync
from .unsharing import user_count
from .writing import bake

# The markers lie at +X, -X, +Y, -Y, +Z and -Z of the shape's own space.
MARKER_ATTRIBUTE = ".analytic_frame"
MARKER_COUNT = 6
# Of the node group as 0.1 and 0.2 made it.
RELEASED_FINGERPRINTS = (1794629708, 1478689501)


def migrate(objects: Iterable[Object]) -> set[int]:
    """Returns the session ids of the objects that it changed. `why_not_migrated` has the rest."""
    is_released = cache(_is_released)
    users: defaultdict[Mesh, list[ModifierInputs]] = defaultdict(list)
    for obj in objects:
        modifier = stored.our_modifier(obj)
        is_old = modifier and stored.group_format(modifier.node_group) == 1
        if modifier and is_old and not why_not_migrated(obj, is_released):
            users[mesh_data(obj)].append(ModifierInputs(obj, modifier))
    everyone = [inputs for some in users.values() for inputs in some]
    if not everyone:
        return set()

    old_groups, group = {present(inputs.modifier.node_group) for inputs in everyone}, node_group()
    for markers, some in users.items():
        _migrate_users(markers, some, group)
    bpy.data.batch_remove([old for old in old_groups if not (old.users or old.library)])
    if stored.GROUP_NAME not in bpy.data.node_groups:
        group.name = stored.GROUP_NAME
    Sync().run(inputs.object for inputs in everyone)
    return {inputs.object.session_uid for inputs in everyone}


def _is_released(group: NodeTree) -> bool:
    return fingerprint(group) in RELEASED_FINGERPRINTS


def why_not_migrated(obj: Object, is_released: Callable[[NodeTree], bool] = _is_released) -> str:
    """For a primitive of format 1: what the current format could not hold, or an empty string."""
    modifier = present(stored.our_modifier(obj))
    if is_linked(obj):
        return "it is linked from a file of that format"
    if not is_released(present(modifier.node_group)):
        return "its node group was edited"
    if obj.modifiers[0] != modifier or obj.type != "MESH":
        return "a modifier comes before its own"
    if mesh_data(obj).shape_keys or marked_placement(mesh_data(obj)) is None:
        return "its mesh was edited"
    return "it is in Edit Mode" if mesh_data(obj).is_editmode else ""


def marked_placement(mesh: Mesh, is_alone: bool = True) -> Float64Array | None:
    """None unless the mesh starts with its markers, and if `is_alone` has nothing else."""
    positions = read_or_zeros(mesh, "position", "FLOAT_VECTOR").astype(float)
    marker_count = read_or_zeros(mesh, MARKER_ATTRIBUTE, "BOOLEAN")[:MARKER_COUNT].sum()
    has_more = len(positions) > marker_count or bool(mesh.edges)
    if marker_count < MARKER_COUNT:  # With any deleted, format 1 used the object's own space.
        return None if has_more else np.eye(4)
    if is_alone and has_more:
        return None
    positions = positions[:MARKER_COUNT]
    placement = np.eye(4)
    placement[:3, :3] = (positions[0::2] - positions[1::2]).T / 2
    placement[:3, 3] = positions[:2].mean(axis=0)
    return placement if np.isfinite(placement).all() else None


def _migrate_users(markers: Mesh, users: list[ModifierInputs], group: NodeTree) -> None:
    """Linked duplicates go on sharing a mesh where they have the same shape."""
    alike: defaultdict[ShapeSpec, list[ModifierInputs]] = defaultdict(list)
    for inputs in users:
        inputs.switch_group(group)
        alike[inputs.spec() or DEFAULT_SPEC].append(inputs)

    placement = present(marked_placement(markers))
    is_ours = len(users) == user_count(markers) and not is_linked(markers)
    meshes = [markers if is_ours and not number else markers.copy() for number in range(len(alike))]
    for mesh, (spec, some) in zip(meshes, alike.items(), strict=True):
        key, names = new_key(mesh), some[0].object.vertex_groups.keys()
        for inputs in some:
            inputs.object.data = mesh
            inputs.write({"mesh_key": key})
        bake(mesh, Baked(spec, placement, key))
        for name in names:
            if name not in some[0].object.vertex_groups:
                some[0].object.vertex_groups.new(name=name)
