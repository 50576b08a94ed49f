"""Holds the elements of the scene cache's sets, and reads them again only when they change."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...geometry.arrays import BoolArray, FloatArray
from ...geometry.shapes import ColoredShapes, Shapes
from ..bulk import read_attribute
from ..sets import layout
from ..sets.reading import read_elements, read_selected
from ..typed import attribute_data, mesh_data, nodes_modifiers, original, uid_of
from .set_partitions import Partitions

# The session id of the object that a set's mesh came from, and which of its meshes it is.
Source = tuple[int, int]

_keys = count(1)


class Elements:
    """One state of a set. What has not changed since the `previous` state is the same array."""

    def __init__(
        self,
        colored: ColoredShapes,
        selected: BoolArray,
        is_exact: bool,
        source: Source,
        previous: "Elements | None",
    ) -> None:
        self.source, self.key, self.is_exact = source, next(_keys), is_exact
        arrays: list[Any] = [*colored.shapes.columns(), colored.colors, selected]
        is_same = [False]
        if previous:
            before = [*previous.partitions.shapes.columns(), previous.colors, previous.selected]
            is_same = list(map(np.array_equal, arrays, before))
            arrays = [pair[same] for *pair, same in zip(arrays, before, is_same, strict=True)]
        self.colors: FloatArray = arrays[-2]
        self.selected: BoolArray = arrays[-1]
        self.partitions: Partitions = (
            previous.partitions
            if previous and all(is_same[:-2])
            else Partitions(Shapes(*arrays[:-2]))
        )
        if previous and all(is_same) and self.is_exact == previous.is_exact:
            self.key = previous.key

    @property
    def colored(self) -> ColoredShapes:
        return ColoredShapes(self.partitions.shapes, self.colors)


class SetStore:
    def __init__(self) -> None:
        self.by_key: dict[int, Elements] = {}
        self._by_source: dict[Source, Elements] = {}
        self._fresh: set[Source] = set()

    def note_changes(self, session_ids: set[int]) -> None:
        self._fresh = {source for source in self._fresh if source[0] not in session_ids}

    def key_of_mesh(self, mesh: Mesh, source: Source) -> int:
        """The key of an evaluated mesh's elements, or 0 if it is not a set."""
        if not is_set(mesh):
            return 0
        if source not in self._fresh:
            display = read_attribute(mesh.attributes[layout.DISPLAY], np.int32)
            is_exact = bool(display.max() == layout.EXACT)
            state = read_elements(mesh), read_selected(mesh), is_exact
            elements = Elements(*state, source, self._by_source.get(source))
            self._by_source[source] = self.by_key[elements.key] = elements
            self._fresh.add(source)
        return self._by_source[source].key

    def key_of_object(self, evaluated: Object) -> int:
        with evaluated_set_mesh(evaluated) as mesh:
            return self.key_of_mesh(mesh, (uid_of(evaluated), 0)) if mesh else 0

    def of_object(self, obj: Object) -> Elements | None:
        return self._by_source.get((obj.session_uid, 0))

    def keep_only(self, keys: Iterable[int]) -> None:
        self.by_key = {key: self.by_key[key] for key in keys if key}
        self._by_source = {elements.source: elements for elements in self.by_key.values()}
        self._fresh &= self._by_source.keys()


def is_set(mesh: Mesh | None) -> bool:
    display = mesh.attributes.get(layout.DISPLAY) if mesh else None
    return display is not None and display.data_type == "INT" and len(attribute_data(display)) > 0


@contextmanager
def evaluated_set_mesh(evaluated: Object) -> Iterator[Mesh | None]:
    """The mesh of an evaluated object's elements, or None if its nodes make no set."""
    groups = [item.node_group for item in nodes_modifiers(evaluated)]
    if not any(groups) or any(map(layout.is_newer, filter(None, groups))):
        yield None
    elif evaluated.type == "MESH" and mesh_data(original(evaluated)).is_editmode:
        mesh = evaluated.to_mesh()  # In Edit Mode, `data` answers for what is being edited.
        try:
            yield mesh if is_set(mesh) else None
        finally:
            evaluated.to_mesh_clear()
    else:
        geometry = evaluated.evaluated_geometry()
        yield geometry.mesh if is_set(geometry.mesh) else None
