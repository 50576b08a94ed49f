"""Makes primitives again of meshes that were primitives."""

import numpy as np
from bpy.types import Mesh, Object

from ...geometry.affine_fit import ROUNDING, fit_affine, moved, simplest_placement
from ...geometry.arrays import Float32Array, Float64Array
from ...geometry.transforms import decomposed
from ...kernels.shape import OPEN_ENDS
from ..baking.base_mesh import (
    IDENTITY,
    Baked,
    baked_of,
    has_joined_parts,
    is_foreign_part,
    placement_of,
    read_base,
)
from ..baking.mesh_keys import new_key
from ..baking.migration import marked_placement
from ..baking.sync import Sync
from ..baking.unsharing import own_mesh
from ..baking.user_data import UserData, user_data_of
from ..baking.writing import bake
from ..bulk import read_or_zeros, read_vectors, write_attribute
from ..nodes.node_groups import add_nodes_modifier
from ..typed import mesh_data, present
from . import stored_format as stored
from .description import describe
from .inputs import DEFAULT_SPEC, ModifierInputs, inputs_for
from .node_group import node_group
from .primitive import Primitive

# Each round of the fit to an edited mesh keeps this share of the vertices, those that agree best.
FIT_ROUNDS, KEPT_SHARE = 4, 0.85


def former_shape(mesh: Mesh) -> Baked | None:
    """The shape that an unedited mesh still has, after its modifier was applied or removed."""
    if base := read_base(mesh, may_be_shuffled=True):
        return base.now
    description = describe(mesh)
    if description is None or len(description) > 1:
        return None
    rows = description[0]
    rows[stored.COUNTS_ROW, 2], rows[stored.HEADER_ROW, 1] = divmod(rows[0, 1], OPEN_ENDS)
    rows[stored.HEADER_ROW, 0], rows[stored.STATE_ROW] = stored.FORMAT_VERSION, 0
    return baked_of(rows)


def why_not_restorable(obj: Object) -> str:
    """Empty unless there is no shape to go back to, or joined geometry would be lost."""
    mesh, modifier = mesh_data(obj), stored.our_modifier(obj)
    is_old = modifier and stored.group_format(modifier.node_group) < stored.FORMAT_VERSION
    if is_old and mesh.polygons:
        return "geometry was added to it. Separate that in Edit Mode first"
    if is_foreign_part(mesh):
        return "this part of a joined mesh was never a primitive"
    if has_joined_parts(mesh):
        then = "" if modifier else ", then Restore Primitive,"
        way_back = f"Separate by Loose Parts{then} gives joined primitives back"
        return f"geometry was added to it. {way_back}"
    if not modifier and former_shape(mesh) is None:
        return "its modifier is gone, and its geometry has changed"
    return ""


def restore(objects: list[Object]) -> None:
    """Drops the edits of each mesh. Its materials, UVs and weights stay, and other modifiers."""
    for obj in objects:
        if stored.our_modifier(obj):
            Primitive(obj).values()  # Raises for a newer format, or a lost input.
        if why := why_not_restorable(obj):
            raise ValueError(f"{obj.name!r} cannot be restored: {why}")
    for obj in objects:
        _restore(obj)
    Sync().run(objects)


def clear_stretch(objects: list[Object]) -> None:
    """Leaves each shape at the size of its parameters, where it is and as it is turned."""
    bases = [read_base(mesh_data(obj)) for obj in objects]
    for obj, base in zip(objects, bases, strict=True):
        if base is None:
            raise ValueError(f"{obj.name!r} is treated as a mesh. Its panel says why")
    for obj, base in zip(objects, bases, strict=True):
        baked, mesh = present(base).now, own_mesh(obj)
        user, placement = user_data_of(obj, mesh, baked), baked.placement.copy()
        rotation, scale, _ = decomposed(placement[np.newaxis, :3, :3])
        placement[:3, :3] = rotation[0] * np.where(scale[0] < 0, -1, 1)
        bake(mesh, baked._replace(placement=placement), user)


def _restore(obj: Object) -> None:
    mesh, modifier = own_mesh(obj), stored.our_modifier(obj)
    former = former_shape(mesh)
    if modifier is None:
        modifier = add_nodes_modifier(obj, stored.GROUP_NAME, node_group())
        ModifierInputs(obj, modifier).write(inputs_for(present(former).spec))
        obj.modifiers.move(len(obj.modifiers) - 1, 0)
    inputs, placement = ModifierInputs(obj, modifier), former.placement if former else None
    if stored.group_format(modifier.node_group) < stored.FORMAT_VERSION:
        inputs.switch_group(node_group())
        placement = marked_placement(mesh, is_alone=False)
    modifier.show_viewport = True
    if placement is None:
        placement = _likely_placement(mesh)
    wanted = Baked(inputs.spec() or DEFAULT_SPEC, placement, new_key(mesh))
    inputs.write({"mesh_key": wanted.key})
    _drop_what_the_modifier_added(mesh)

    user = UserData()
    if mesh.polygons:
        spec = (former or baked_of(_surviving_rows(mesh)) or wanted).spec
        user = user_data_of(obj, mesh, wanted._replace(spec=spec), is_shuffled=True)
        if not (former or stored.BAKED_INDEX in mesh.attributes):
            user = user._replace(smoothing=False, is_inside_out=False)
        # The old faces are matched where they now lie.
        local = moved(np.linalg.pinv(placement), present(read_vectors(mesh, "position")))
        write_attribute(mesh, stored.BAKED_POSITION, "FLOAT_VECTOR", local)
    elif mesh.shape_keys:  # There is no surface to take their offsets from.
        obj.shape_key_clear()
    bake(mesh, wanted, user)


def _drop_what_the_modifier_added(mesh: Mesh) -> None:
    rows = read_vectors(mesh, stored.DESCRIPTION_ATTRIBUTE)
    names = [stored.DESCRIPTION_ATTRIBUTE, stored.POSITION_ATTRIBUTE]
    is_described = rows is not None and len(rows) >= stored.DESCRIPTION_ROWS
    if is_described and present(rows)[stored.STATE_ROW, 1] != stored.SHOWN:
        names += ["custom_normal", "sharp_edge"]  # for the tip of a cone
    for name in names:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])


def _surviving_rows(mesh: Mesh) -> Float32Array:
    """An edited mesh's description, with zeros for the vertices that were deleted."""
    indices, firsts = np.unique(read_or_zeros(mesh, stored.BAKED_INDEX, "INT"), return_index=True)
    is_row = np.isin(indices, range(stored.DESCRIPTION_ROWS))
    rows = np.zeros((stored.DESCRIPTION_ROWS, 3), np.float32)
    rows[indices[is_row]] = read_or_zeros(mesh, stored.BAKED_DESCRIPTION, "FLOAT_VECTOR")[
        firsts[is_row]
    ]
    return rows


def _likely_placement(mesh: Mesh) -> Float64Array:
    """Where most of an edited mesh's vertices put the shape."""
    local, positions = read_vectors(mesh, stored.BAKED_POSITION), read_vectors(mesh, "position")
    if local is None or positions is None:
        return IDENTITY
    is_usable = local.any(axis=1) & np.isfinite(local + positions).all(axis=1)
    local, positions = local[is_usable], positions[is_usable]
    if len(local) < 4:
        return IDENTITY
    before = placement_of(_surviving_rows(mesh))
    errors = np.abs(moved(before, local) - positions).max(axis=1)
    # A lost row is an axis of no length, which the vertices that did not need it cannot show.
    if (errors <= ROUNDING * np.abs(positions).max()).sum() >= 4 and before[:3, :3].any(
        axis=0
    ).all():
        return before
    for _ in range(FIT_ROUNDS):
        (placement,), (is_close,) = fit_affine(local[np.newaxis], positions[np.newaxis])
        errors = np.linalg.norm(moved(placement, local) - positions, axis=1)
        if is_close:
            break
        best = np.argsort(errors)[: max(int(KEPT_SHARE * len(errors)), 4)]
        local, positions = local[best], positions[best]
    return simplest_placement(placement, IDENTITY, local, positions)
