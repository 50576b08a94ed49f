"""Turns `include` and `exclude` into masks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...geometry.arrays import BoolArray, Int64Array, RecordArray
from ..tools.hierarchy import lineage
from ..typed import original, uid_of

# What `include` and `exclude` take.
Objects = Object | Collection | Iterable[Object | Collection | list[Object]]


@dataclass(frozen=True)
class ObjectFilter:
    """Passes what is included and not excluded. An instance answers to its instancer too."""

    include: frozenset[int] | None = None
    exclude: frozenset[int] = frozenset()

    @classmethod
    def of(cls, include: object, exclude: object) -> ObjectFilter:
        if include is None and exclude is None:
            return EVERYTHING
        return cls(
            None if include is None else frozenset(map(uid_of, _objects("include", include))),
            frozenset(() if exclude is None else map(uid_of, _objects("exclude", exclude))),
        )

    def wants_meshes(self, meshes: bool | None) -> bool:
        """By default, only those that `include` names."""
        return self.include is not None if meshes is None else bool(meshes)

    def mask(self, owners: RecordArray) -> BoolArray:
        """For rows with an `object` and an `instancer`."""

        def is_named(uids: frozenset[int]) -> BoolArray:
            return is_among(owners["object"], uids) | is_among(owners["instancer"], uids)

        passed = ~is_named(self.exclude)
        return passed if self.include is None else passed & is_named(self.include)


EVERYTHING = ObjectFilter()


def is_among(uids: Int64Array, wanted: frozenset[int] | set[int]) -> BoolArray:
    return np.isin(uids, list(wanted)) if wanted else np.zeros(len(uids), bool)


def with_children(objects: Objects) -> list[Object]:
    """Some objects, and everything that they carry at any depth: for `include` and `exclude`."""
    given = dict.fromkeys(map(original, _objects("objects", objects)))
    carried = (obj for obj in bpy.data.objects if not given.keys().isdisjoint(lineage(obj.parent)))
    return list(given | dict.fromkeys(carried))


def _objects(name: str, given: object) -> list[Object]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    objects: list[Object] = []
    for row, item in enumerate(items):
        if isinstance(item, Object | Collection):
            objects += item.all_objects if isinstance(item, Collection) else [item]
        elif isinstance(item, list | tuple):
            objects += _objects(name, item)
        else:
            raise ValueError(f"{name} must hold objects or collections, but row {row} is {item!r}")
    return objects
