"""Reads Blender's collections into arrays."""

from typing import Any

import numpy as np

from ..geometry.arguments import Array


def read_values(items: Any, name: str, dtype: type, *row_shape: int) -> Array:
    values: Array = np.empty((len(items), *row_shape), dtype)
    items.foreach_get(name, values.ravel())
    return values


class BareInstances:
    """The instances in a geometry set that has some."""

    def __init__(self, cloud: Any) -> None:
        found = cloud.attributes
        self._references = read_values(found[".reference_index"].data, "value", np.int32)
        self._columns = read_values(found["instance_transform"].data, "value", np.float32, 4, 4)

    def matrices(self, reference: int, placed: Array) -> Array:
        """Those of one reference's instances, under each of (N, 4, 4) matrices."""
        local = self._columns[self._references == reference].swapaxes(1, 2)
        return (placed[:, np.newaxis] @ local).reshape(-1, 4, 4)
