"""Turns `include` and `exclude` into masks."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Collection, Object

from ...geometry.arrays import BoolArray, Int64Array
from ..typed import uid_of

# What `include` and `exclude` take.
Objects = Object | Collection | Iterable[Object | Collection]


class ObjectFilter:
    """Passes what is included and not excluded. An instance answers to its instancer too."""

    def __init__(self, include: object, exclude: object) -> None:
        self.include = None if include is None else _session_ids("include", include)
        self.exclude = set() if exclude is None else _session_ids("exclude", exclude)

    def mask(self, objects: Int64Array, instancers: Int64Array) -> BoolArray:
        def is_among(uids: set[int]) -> BoolArray:
            return np.isin(objects, list(uids)) | np.isin(instancers, list(uids))

        passed = ~is_among(self.exclude)
        return passed if self.include is None else passed & is_among(self.include)

    def allows(self, *uids: int) -> bool:
        """`mask` for one object and its instancer."""
        is_included = self.include is None or not self.include.isdisjoint(uids)
        return is_included and self.exclude.isdisjoint(uids)

    def passes(self, obj: Object, instancer: Object | None) -> bool:
        """`allows` for objects, which must be visible too."""
        uids = obj.session_uid, instancer.session_uid if instancer else 0
        return (instancer or obj).visible_get() and self.allows(*uids)


def _session_ids(name: str, given: object) -> set[int]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    objects: list[Object] = []
    for row, item in enumerate(items):
        if not isinstance(item, Object | Collection):
            raise ValueError(f"{name} must hold objects or collections, but row {row} is {item!r}")
        objects += item.all_objects if isinstance(item, Collection) else [item]
    return {uid_of(obj) for obj in objects}
