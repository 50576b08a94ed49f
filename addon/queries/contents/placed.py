"""Prototypes, where they stand and whose they are: what a scene's world is put together from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from ...geometry.arrays import (
    BoolArray,
    Float64Array,
    FloatArray,
    Int64Array,
    IntArray,
    RecordArray,
)
from .groups import InstanceGroup, valid_matrices
from .owners import OWNER
from .prototypes import Prototype

# Fewer instances than this each stand in the top BVH, and more get one of their own.
MANY_INSTANCES = 64


class OwnedGroup(InstanceGroup):
    def __init__(
        self,
        members: list[Prototype],
        owners: RecordArray,
        instances: tuple[IntArray, FloatArray, Int64Array],
        before: Prototype | None,
    ) -> None:
        super().__init__(members, *instances, before)
        self.owners = owners  # of the members, with no instancer yet
        self._narrowed: tuple[bytes, OwnedGroup] | None = None

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_narrowed": None}

    def owners_under(self, instancer: int) -> RecordArray:
        owners = self.owners.copy()
        owners["instancer"] = instancer
        return owners

    def only(self, is_kept: BoolArray) -> OwnedGroup:
        """With some of its members."""
        if self._narrowed is None or self._narrowed[0] != is_kept.tobytes():
            rows = np.flatnonzero(is_kept[self.references])
            references = (is_kept.cumsum() - 1)[self.references[rows]]
            members, instances = list(compress(self.members, is_kept)), self.matrices[rows]
            group = OwnedGroup(
                members, self.owners[is_kept], (references, instances, self.keys[rows]), None
            )
            self._narrowed = is_kept.tobytes(), group
        return self._narrowed[1]


class Placed(NamedTuple):
    """Instances for the top BVH, each with an OWNER. That of a group has only the instancer."""

    prototypes: list[Prototype]
    matrices: Float64Array
    keys: Int64Array
    owners: RecordArray
    has_triangles: BoolArray
    is_group: BoolArray

    @classmethod
    def of(
        cls,
        prototypes: list[Prototype],
        matrices: FloatArray,
        keys: Int64Array,
        owners: RecordArray,
    ) -> Placed:
        has_triangles = np.array([item.has_triangles for item in prototypes], bool)
        is_group = np.array([isinstance(item, OwnedGroup) for item in prototypes], bool)
        return cls(prototypes, np.array(matrices, float), keys, owners, has_triangles, is_group)

    def only(self, is_kept: BoolArray) -> Placed:
        if is_kept.all():
            return self
        columns = (column[is_kept] for column in self[1:])
        return Placed(list(compress(self.prototypes, is_kept.tolist())), *columns)  # type: ignore[arg-type]

    def filtered(self, passes: Callable[[RecordArray], BoolArray]) -> Placed:
        is_kept, prototypes = passes(self.owners), list(self.prototypes)
        for row in np.flatnonzero(self.is_group).tolist():
            group = prototypes[row]
            assert isinstance(group, OwnedGroup)
            members = passes(group.owners_under(self.owners["instancer"][row]))
            is_kept[row] = members.any()
            prototypes[row] = group.only(members) if members.any() > members.all() else group
        return self._replace(prototypes=prototypes).only(is_kept)

    def member_owners(self) -> list[RecordArray]:
        rows, instancers = np.flatnonzero(self.is_group).tolist(), self.owners["instancer"]
        return [self.prototypes[row].owners_under(instancers[row]) for row in rows]  # type: ignore[attr-defined]


NOTHING_PLACED = Placed.of([], np.empty((0, 4, 4)), np.empty(0, np.int64), np.empty(0, OWNER))


def joined(parts: Sequence[Placed]) -> Placed:
    prototypes, *columns = zip(NOTHING_PLACED, *parts, strict=True)
    return Placed(list(chain(*prototypes)), *map(np.concatenate, columns))


class Instances(NamedTuple):
    """All those of one prototype."""

    prototype: Prototype
    owner: RecordArray  # one row
    matrices: FloatArray
    keys: Int64Array


def place_instances(batches: list[Instances], before: Placed | None) -> Placed:
    """For one instancer, which the owners do not name yet. The BVHs of `before` may be refitted."""
    earlier = compress(before.prototypes, before.is_group) if before else ()
    groups, parts = {group.has_triangles: group for group in earlier}, []
    for has_triangles in (False, True):
        alike = [batch for batch in batches if batch.prototype.has_triangles == has_triangles]
        if not alike:
            continue
        members, all_owners, all_matrices, all_keys = zip(*alike, strict=True)
        references = np.arange(len(alike), dtype=np.int32).repeat(list(map(len, all_keys)))
        matrices, keys = (
            np.concatenate(a) if len(a) > 1 else a[0] for a in (all_matrices, all_keys)
        )
        matrices, owners = valid_matrices(matrices), np.concatenate(all_owners)
        if len(keys) < MANY_INSTANCES:
            prototypes = [members[number] for number in references.tolist()]
            parts.append(Placed.of(prototypes, matrices, keys, owners[references]))
        else:
            instances = references, matrices, keys
            group = OwnedGroup(list(members), owners, instances, groups.get(has_triangles))
            whole = np.eye(4)[None], np.zeros(1, np.int64), np.zeros(1, OWNER)
            parts.append(Placed.of([group], *whole))
    return joined(parts)
