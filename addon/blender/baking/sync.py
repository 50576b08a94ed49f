"""Brings the parameters and the base mesh of primitives into agreement, whichever has changed.

All of it follows from stored data, so it is right again after undo, and after work that was done
without the add-on.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...geometry.arrays import Float64Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import broadcast_shapes
from ...geometry.transforms import can_absorb_scale
from ...kinds.kind import Kind
from ...kinds.scaling import SCALE_TOLERANCE
from ...kinds.table import kind_of
from ..objects import stored_format as stored
from ..objects.inputs import ModifierInputs, ShapeSpec, inputs_for
from ..objects.parameters import ParameterValue
from ..objects.validation import is_linked
from ..typed import mesh_data
from . import mesh_keys
from .base_mesh import Baked, BaseMesh, read_base
from .unsharing import unshare, user_count
from .user_data import is_inside_out, relies_on_vertices, user_data_of, vertex_parents
from .writing import bake, loses_data


def editable_inputs(obj: Object) -> ModifierInputs | None:
    """Those of a local primitive of the current format."""
    modifier = stored.our_modifier(obj) if obj.type == "MESH" and not is_linked(obj) else None
    if modifier is None or stored.group_format(modifier.node_group) != stored.FORMAT_VERSION:
        return None
    return ModifierInputs(obj, modifier)


def set_parameters(inputs: ModifierInputs, values: Mapping[str, ParameterValue]) -> None:
    """Writes checked values, and bakes them."""
    if inputs.object.is_evaluated or editable_inputs(inputs.object) is None:
        inputs.write(values)
        return
    sync, mesh = Sync(), mesh_data(inputs.object)
    base = sync.follow_mesh(mesh, [inputs])
    inputs.write(values)
    if base:
        sync.follow_inputs(mesh, base, [inputs])


class Sync:
    """One pass. Its sets hold session ids of objects.

    An animated shape is baked only while it is selected, as it must be for Join or Edit Mode,
    unless `bakes_animated` says otherwise. Baking every frame would slow playback.
    """

    def __init__(self, *, bakes_animated: bool = False, absorbs_stretch: bool = False) -> None:
        self.bakes_animated = bakes_animated
        self.absorbs_stretch = absorbs_stretch  # also of meshes that have not just moved
        self.written: set[int] = set()
        self.resized: set[int] = set()  # those whose inputs had changed
        self.animated: set[int] = set()
        self.parents: set[Object | None] = set()  # known to have children on their vertices

    def run(self, objects: Iterable[Object]) -> "Sync":
        users: defaultdict[Mesh, list[ModifierInputs]] = defaultdict(list)
        for inputs in filter(None, map(editable_inputs, objects)):
            users[mesh_data(inputs.object)].append(inputs)
        for mesh, some in users.items():
            with suppress(ValueError):  # A node group that has lost an input. The panel says so.
                if base := self.follow_mesh(mesh, some):
                    self.follow_inputs(mesh, base, some)
        return self

    def follow_mesh(self, mesh: Mesh, users: list[ModifierInputs]) -> BaseMesh | None:
        """Takes in what was done to a mesh. None if there is nothing to bake into."""
        if mesh.is_editmode or any(inputs.object.mode != "OBJECT" for inputs in users):
            for inputs in users:
                self._set(inputs, "mesh_use", stored.SHOWN)
            return None
        base = read_base(mesh)
        if not (base or is_linked(mesh)):
            base = read_base(mesh, may_be_shuffled=True)  # Separate and Sort Elements do that.
        if base is None:
            return None
        is_copied = mesh_keys.is_copied(mesh, base.baked.key)
        is_moved = base.now is not base.baked or self.absorbs_stretch
        if is_linked(mesh) or not (is_moved or is_copied or base.is_shuffled):
            self._adopt(base.baked, users)
            return base

        users = self._all_users(mesh, users)
        owners, now = self._adopt(base.baked, users), base.now
        # Only some ways to apply a mirror flip the faces. Normals that a user set are left alone.
        is_plain = users[0].read("mesh_use") != stored.SHOWN
        if now.is_mirrored != base.baked.is_mirrored and is_plain and is_inside_out(mesh):
            mesh.flip_normals()
        user = user_data_of(users[0].object, mesh, now, base.is_shuffled)
        is_absorbed = False
        if is_moved and len(owners) == user_count(mesh):
            now = self._absorb_scale(now, owners)
            is_absorbed = now is not base.now
        if is_copied or is_absorbed:
            now = self._rekeyed(mesh, now, owners)
        bake(mesh, now, user)
        self.written.update(inputs.object.session_uid for inputs in users)
        return BaseMesh(now, now, False)

    def follow_inputs(self, mesh: Mesh, base: BaseMesh, users: list[ModifierInputs]) -> None:
        """Bakes the inputs that have changed. Users that disagree get meshes of their own."""
        baked, left = base.now, user_count(mesh)
        user = user_data_of(users[0].object, mesh, baked)
        changed: defaultdict[ShapeSpec, list[ModifierInputs]] = defaultdict(list)
        for inputs in users:
            obj = inputs.object
            self._set_mesh_use(inputs, user.mesh_use)
            if inputs.is_animated():
                self.animated.add(obj.session_uid)
                if not (self.bakes_animated or obj.select_get()):
                    continue
            spec = inputs.spec()
            if not spec or spec == baked.spec or inputs.read("mesh_key") != baked.key:
                continue
            if not loses_data(user, baked._replace(spec=spec)):
                changed[spec].append(inputs)

        for spec, alike in changed.items():
            target, wanted = mesh, baked._replace(spec=spec)
            if len(alike) < left or is_linked(mesh):
                target, left = unshare([inputs.object for inputs in alike]), left - len(alike)
                wanted = self._rekeyed(target, wanted, alike)
            uids = {inputs.object.session_uid for inputs in alike}
            bake(
                target,
                _with_texture_space(target, wanted, not uids.isdisjoint(self.animated)),
                user,
            )
            self.written |= uids
            self.resized |= uids

    def _adopt(self, baked: Baked, users: list[ModifierInputs]) -> list[ModifierInputs]:
        """Gives the mesh's shape to users that had another mesh. Returns those that it belongs to.

        Keys and drivers would overrule the shape, so for their objects it stays an ordinary mesh.
        """
        owners = []
        for inputs in users:
            if inputs.read("mesh_key") != baked.key:
                if inputs.is_animated():
                    continue
                inputs.write(inputs_for(baked.spec) | {"mesh_key": baked.key})
                self.written.add(inputs.object.session_uid)
            owners.append(inputs)
        return owners

    def _absorb_scale(self, baked: Baked, owners: list[ModifierInputs]) -> Baked:
        """Moves the placement's scale into the sizes of all, if they can hold it."""
        axes = baked.placement[:3, :3]
        factors = np.linalg.norm(axes, axis=0)
        if np.abs(factors - 1).max() <= SCALE_TOLERANCE / 4:
            return baked
        sizes = [scaled_sizes(inputs, axes) for inputs in owners]
        if not (all(sizes) and can_absorb(baked.spec.kind, axes)):
            return baked
        for inputs, values in zip(owners, sizes, strict=True):
            inputs.write(values)
        x, y, z = factors
        extent = np.multiply(baked.spec.extent, (x, x if baked.spec.kind.is_round else y, z))
        spec = baked.spec._replace(extent=tuple(extent.astype(np.float32).tolist()))
        return baked._replace(spec=spec, placement=baked.placement / (*factors, 1.0))

    def _rekeyed(self, mesh: Mesh, baked: Baked, owners: list[ModifierInputs]) -> Baked:
        key = mesh_keys.new_key(mesh)
        for inputs in owners:
            self._set(inputs, "mesh_key", key)
        return baked._replace(key=key)

    def _set_mesh_use(self, inputs: ModifierInputs, of_mesh: int) -> None:
        obj = inputs.object
        is_needed = of_mesh == stored.REBUILT and (
            relies_on_vertices(obj)
            or obj in self.parents
            # Finding children walks the file, so it is done only before a mesh is let go.
            or (inputs.read("mesh_use") != stored.REBUILT and obj in self._vertex_parents)
        )
        self._set(inputs, "mesh_use", stored.KEPT if is_needed else of_mesh)

    def _set(self, inputs: ModifierInputs, name: str, value: int) -> None:
        if inputs.read(name) != value:
            inputs.write({name: value})
            self.written.add(inputs.object.session_uid)

    def _all_users(self, mesh: Mesh, known: list[ModifierInputs]) -> list[ModifierInputs]:
        return known if len(known) == user_count(mesh) else self._users_by_mesh[mesh]

    @cached_property
    def _users_by_mesh(self) -> Mapping[Mesh, list[ModifierInputs]]:
        users = defaultdict(list)
        for inputs in filter(None, map(editable_inputs, bpy.data.objects)):
            users[mesh_data(inputs.object)].append(inputs)
        return users

    @cached_property
    def _vertex_parents(self) -> set[Object | None]:
        return vertex_parents()


def can_absorb(kind: Kind, axes: Float64Array) -> bool:
    shape = broadcast_shapes(1, kind.code, np.zeros(3), True, np.zeros(3), axes)
    return bool(can_absorb_scale(shape)[0])


def scaled_sizes(inputs: ModifierInputs, axes: Float64Array) -> dict[str, ParameterValue]:
    """The sizes that take in the scale of some axes. Empty if they cannot, or are animated."""
    kind = kind_of(inputs.read("kind"))
    if not can_absorb(kind, axes) or inputs.is_animated():
        return {}
    x, _, z = factors = np.linalg.norm(axes, axis=0)
    by_name = {"radius": x, "radius_top": x, "length": z, "size": factors}
    sizes = {n: by_name[n] * np.array(inputs.read(n)) for n in kind.parameters if n in by_name}
    if not all(((size >= 0) & (size <= MAX_MAGNITUDE)).all() for size in sizes.values()):
        return {}
    return {n: tuple(size.tolist()) if size.ndim else float(size) for n, size in sizes.items()}


def _with_texture_space(mesh: Mesh, baked: Baked, is_animated: bool) -> Baked:
    """Generated coordinates must not depend on the frame at which a shape was last selected."""
    if is_animated and mesh.use_auto_texspace:
        location, size = mesh.texspace_location.copy(), mesh.texspace_size.copy()
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = location, size
        return baked._replace(has_texture_lock=True)
    if baked.has_texture_lock and not is_animated:
        mesh.use_auto_texspace = True
        return baked._replace(has_texture_lock=False)
    return baked
