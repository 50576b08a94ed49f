"""Holds the elements of the sets in the mirror, and reads them again only when they change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

from ...geometry.arguments import Array
from ...geometry.shapes import ColoredShapes, Shapes
from ..sets import attributes, layout
from ..sets.columns import read_elements, read_selected
from .set_blocks import ShapeBlocks

# The session id of the object that a set's mesh came from, and which of its meshes it is.
Source = tuple[int, int]

_keys = count(1)


class Elements:
    """One state of a set. What has not changed since the `previous` state is the same array."""

    def __init__(
        self,
        colored: ColoredShapes,
        selected: Array,
        is_exact: bool,
        source: Source,
        previous: "Elements | None",
    ) -> None:
        self.source, self.key, self.is_exact = source, next(_keys), is_exact
        arrays = [*colored.shapes.columns(), colored.colors, selected]
        is_same = [False]
        if previous:
            before = [*previous.blocks.shapes.columns(), previous.colors, previous.selected]
            is_same = list(map(np.array_equal, arrays, before))
            arrays = [pair[same] for *pair, same in zip(arrays, before, is_same, strict=True)]
        self.colors: Array = arrays[-2]
        self.selected: Array = arrays[-1]
        self.blocks: ShapeBlocks = (
            previous.blocks if previous and all(is_same[:-2]) else ShapeBlocks(Shapes(*arrays[:-2]))
        )
        if previous and all(is_same) and self.is_exact == previous.is_exact:
            self.key = previous.key

    @property
    def colored(self) -> ColoredShapes:
        return ColoredShapes(self.blocks.shapes, self.colors)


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
            is_exact = bool(attributes.read(mesh.attributes[layout.DISPLAY]).max() == layout.EXACT)
            state = read_elements(mesh), read_selected(mesh), is_exact
            elements = Elements(*state, source, self._by_source.get(source))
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
