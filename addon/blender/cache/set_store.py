"""Holds the elements of the scene cache's sets, and reads them again only when they change."""

from collections.abc import Iterable
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ...geometry.arrays import BoolArray, FloatArray
from ...geometry.shapes import ColoredShapes, Shapes
from ..bulk import point_attribute
from ..sets import layout
from ..sets.attributes import shown_attributes
from ..sets.element_rows import element_rows, is_set
from ..sets.evaluated import evaluated_set_mesh, is_being_edited, is_rendered_as_curves
from ..sets.reading import read_elements, read_flags
from ..sets.writing import edit_mode_flag
from ..typed import mesh_data, original, uid_of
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
        hidden: BoolArray,
        state: int,
        source: Source,
        previous: "Elements | None",
    ) -> None:
        self.source, self.key, self.state = source, next(_keys), state
        self.attributes = colored.attributes
        *columns, axes = colored.shapes.columns()
        self._with_hidden = colored.shapes if hidden.any() else None
        if self._with_hidden is not None:  # What is singular is neither drawn nor hit.
            axes = axes * ~hidden[:, np.newaxis, np.newaxis]
        arrays: list[Any] = [*columns, axes, colored.colors, selected]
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
            else Partitions(Shapes(*arrays[:-2]), previous.partitions if previous else None)
        )
        if previous and all(is_same) and state == previous.state:
            self.key = previous.key

    @cached_property
    def has_translucent(self) -> bool:
        return bool(self.colors[:, 3].min(initial=1) < 1)

    @property
    def colored(self) -> ColoredShapes:
        """Hidden elements too."""
        shapes = self.partitions.shapes if self._with_hidden is None else self._with_hidden
        return ColoredShapes(shapes, self.colors)


class SetStore:
    def __init__(self) -> None:
        self.by_key: dict[int, Elements] = {}
        self._by_source: dict[Source, Elements] = {}
        self._fresh: set[Source] = set()

    def note_changes(self, session_ids: set[int]) -> None:
        self._fresh = {source for source in self._fresh if source[0] not in session_ids}

    def key_of_mesh(self, mesh: Mesh, evaluated: Object, number: int = 0) -> int:
        """The key of the elements of one of an object's meshes, or 0 if it is not a set."""
        return self._read(mesh, evaluated, number) if is_set(mesh) else 0

    def key_of_object(self, evaluated: Object) -> int:
        with evaluated_set_mesh(evaluated) as mesh:
            if mesh is None and is_rendered_as_curves(evaluated):
                return self._read(_stored_mesh(evaluated), evaluated, 0)
            return self._read(mesh, evaluated, 0) if mesh else 0

    def _read(self, mesh: Mesh, evaluated: Object, number: int) -> int:
        source = uid_of(evaluated), number
        if source not in self._fresh:
            found = element_rows(mesh)
            names = [layout.SELECTED, layout.HIDDEN]
            if not number and is_being_edited(evaluated):
                # Those of a live set's edges are on the elements by now.
                of_edges = point_attribute(mesh, edit_mode_flag(layout.SELECTED, "EDGE"), "BOOLEAN")
                names = [edit_mode_flag(name, "EDGE" if of_edges else "POINT") for name in names]
            selected, hidden = (read_flags(mesh, name, found) for name in names)
            colored, previous = read_elements(mesh, found), self._by_source.get(source)
            colored = colored._replace(attributes=shown_attributes(evaluated, mesh, found))
            elements = Elements(
                colored,
                selected,
                hidden,
                layout.INSTANCED if found.state is None else found.state,
                source,
                previous,
            )
            self._by_source[source] = self.by_key[elements.key] = elements
            self._fresh.add(source)
        return self._by_source[source].key

    def of_object(self, obj: Object) -> Elements | None:
        return self._by_source.get((obj.session_uid, 0))

    def keep_only(self, keys: Iterable[int]) -> None:
        self.by_key = {key: self.by_key[key] for key in keys if key}
        self._by_source = {elements.source: elements for elements in self.by_key.values()}
        self._fresh &= self._by_source.keys()


def _stored_mesh(evaluated: Object) -> Mesh:
    """The mesh of a set whose elements are as they are stored."""
    mesh = mesh_data(original(evaluated)) if evaluated.type == "MESH" else None
    if not mesh or len(evaluated.modifiers) > 1 or mesh.shape_keys or mesh.animation_data:
        raise ValueError(
            f"Cycles has {evaluated.name!r} as curves, so the render's depsgraph lacks it."
            " Ask the viewport's: give no depsgraph, and turn on Render > Lock Interface"
        )
    return mesh
