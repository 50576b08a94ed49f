"""Holds the elements of the sets in the mirror, and reads them again only when they change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

from . import attributes, layout
from .blocks import ShapeBlocks
from .columns import Columns, read_columns

# The session id of the object that a set's mesh came from, and which of its meshes it is.
Source = tuple[int, int]

_keys = count(1)


class Elements:
    """One state of a set. What has not changed since the `previous` state is the same array."""

    def __init__(self, mesh: Any, source: Source, previous: "Elements | None") -> None:
        self.source, self.key = source, next(_keys)
        self.is_exact = bool(attributes.read(mesh.attributes[layout.DISPLAY]).max() == layout.EXACT)
        self.columns: Columns = read_columns(mesh)
        if previous is None:
            self.blocks = ShapeBlocks(self.columns.shapes())
            return
        pairs = list(zip(self.columns, previous.columns, strict=True))
        is_same = Columns(*(np.array_equal(*pair) for pair in pairs))  # type: ignore[arg-type]
        self.columns = Columns(*(pair[same] for pair, same in zip(pairs, is_same, strict=True)))
        has_moved = not all((is_same.center, is_same.code, is_same.extent, is_same.axes))
        self.blocks = ShapeBlocks(self.columns.shapes()) if has_moved else previous.blocks
        if all(is_same) and self.is_exact == previous.is_exact:
            self.key = previous.key


class SetStore:
    def __init__(self) -> None:
        self.by_key: dict[int, Elements] = {}
        self._by_source: dict[Source, Elements] = {}
        self._fresh: set[Source] = set()

    def note_changes(self, session_ids: set[int]) -> None:
        self._fresh = {source for source in self._fresh if source[0] not in session_ids}

    def key_of_mesh(self, mesh: Any, source: Source) -> int:
        """The key of an evaluated mesh's elements, or 0 if it is not a set."""
        if not is_set(mesh):
            return 0
        if source not in self._fresh:
            elements = Elements(mesh, source, self._by_source.get(source))
            self._by_source[source] = self.by_key[elements.key] = elements
            self._fresh.add(source)
        return self._by_source[source].key

    def key_of_object(self, evaluated: Any) -> int:
        with evaluated_set_mesh(evaluated) as mesh:
            return self.key_of_mesh(mesh, (evaluated.original.session_uid, 0))

    def of_object(self, obj: Any) -> Elements | None:
        return self._by_source.get((obj.session_uid, 0))

    def keep_only(self, keys: Iterable[int]) -> None:
        self.by_key = {key: self.by_key[key] for key in keys if key}
        self._by_source = {elements.source: elements for elements in self.by_key.values()}
        self._fresh &= self._by_source.keys()


def is_set(mesh: Any) -> bool:
    display = mesh and mesh.attributes.get(layout.DISPLAY)
    return bool(display) and display.data_type == "INT" and len(display.data) > 0


@contextmanager
def evaluated_set_mesh(evaluated: Any) -> Iterator[Any]:
    """The mesh of an evaluated object's elements, or None if its nodes make no set."""
    groups = [item.node_group for item in evaluated.modifiers if item.type == "NODES"]
    if not any(groups) or any(map(layout.is_newer, filter(None, groups))):
        yield None
    elif evaluated.type == "MESH" and evaluated.original.data.is_editmode:
        mesh = evaluated.to_mesh()  # In Edit Mode, `data` answers for what is being edited.
        try:
            yield mesh if is_set(mesh) else None
        finally:
            evaluated.to_mesh_clear()
    else:
        geometry = evaluated.evaluated_geometry()
        yield geometry.mesh if is_set(geometry.mesh) else None
