"""Finds the points or edges of an object's own data that its elements come from."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ....geometry.arrays import BoolArray, IntArray
from ...bulk import Attributed, read_or_zeros, write_attribute
from ...typed import attributed_data
from .. import format_1, layout, stack
from ..element_rows import element_rows
from ..evaluated import elements_mesh
from ..writing import share_with_edit_mode

# While a set is traced to its source: one more than the index of each point or edge.
NUMBER = ".analytic_number"


class Source(NamedTuple):
    data: Attributed
    domain: str

    def flags(self, name: str) -> BoolArray:
        return read_or_zeros(self.data, name, "BOOLEAN", self.domain)

    def set_flags(self, name: str, flags: BoolArray) -> None:
        write_attribute(self.data, name, "BOOLEAN", flags, self.domain)
        if isinstance(self.data, Mesh):
            share_with_edit_mode(self.data, name, self.domain)
        self.data.update_tag()


def source_of(obj: Object) -> Source | None:
    """None unless it has a place for a flag of each element."""
    data, domain = attributed_data(obj), stack.source_domain(obj)
    if not (data and domain and layout.uses_set_group(obj)):
        return None
    return Source(data, domain) if domain == "POINT" or isinstance(data, Mesh) else None


def editable_source(obj: Object) -> Source:
    source = source_of(obj)
    if source is None:
        raise ValueError(
            f"the elements of {obj.name!r} do not come from its own edges or points,"
            " so there is nowhere to keep a selection"
        )
    if not source.data.is_editable:
        raise ValueError(f"the data of {obj.name!r} is linked from another file")
    format_1.require_migrated(obj)
    return source


def source_indices(obj: Object, source: Source, count: int) -> IntArray:
    """For each of `count` evaluated elements, its point or edge, or -1."""
    data, domain = source
    size = data.attributes.domain_size(domain)  # type: ignore[arg-type]
    if count == size:
        return np.arange(count)
    # Modifiers have dropped or copied some, so a number is sent through them.
    write_attribute(data, NUMBER, "INT", np.arange(size) + 1, domain)
    data.update_tag()
    try:
        with elements_mesh(obj.evaluated_get(bpy.context.evaluated_depsgraph_get())) as mesh:
            return read_or_zeros(mesh, NUMBER, "INT")[element_rows(mesh).rows] - 1
    finally:
        data.attributes.remove(data.attributes[NUMBER])
