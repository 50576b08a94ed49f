"""Makes sets, and is the scripting view of one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Mesh, NodesModifier, Object
from numpy.typing import ArrayLike, NDArray

from ...geometry import arguments
from ...geometry.arrays import BoolArray, Float32Array, Float64Array, FloatArray, IntArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import Shapes, concatenate
from ..bulk import AttributeArray, Scalar
from ..objects.creation import active_collection
from ..objects.validation import is_linked, require_name, require_object
from ..typed import mesh_data, present
from . import format_1, layout, stack, writing
from .attributes import attribute_names, checked_columns, read_column, write_columns
from .element_rows import element_rows
from .evaluated import evaluated_set_mesh
from .material import give_color_material
from .nodes.groups import add_modifier, read_input, write_inputs
from .reading import read_colors, read_elements, read_flags
from .shape_keys import mixed_centers

Read = TypeVar("Read")

DISPLAYS = tuple(label.upper() for label in layout.DISPLAY_LABELS)


def add_set(
    shapes: Shapes | Iterable[Shapes],
    color: ArrayLike | None = None,
    name: str | None = None,
    attributes: Mapping[str, ArrayLike] | None = None,
) -> Object:
    """Adds any number of shapes to the active collection as one object, and returns the object.

    `color` is linear RGB or RGBA: one, or one a shape. So is each of the `attributes`.
    """
    require_name(name)
    collection = active_collection()
    obj = bpy.data.objects.new(name or "Set", bpy.data.meshes.new(name or "Set"))
    try:
        add_modifier(obj, layout.SET_GROUP)
        PrimitiveSet(obj).update(shapes, color, attributes)
    except (ValueError, MemoryError):
        bpy.data.batch_remove([obj, mesh_data(obj)])
        raise
    collection.objects.link(obj)
    return obj


class PrimitiveSet:
    """The elements of a set as arrays, in the object's own space.

    A set that nodes make is read as it is now evaluated, and cannot be assigned to.
    """

    __slots__ = ("object",)

    def __init__(self, obj: Object) -> None:
        require_object(obj)
        self.object = obj
        if not self._is_stored():
            len(self)  # Raises for what is not a set.

    def __repr__(self) -> str:
        return f"<PrimitiveSet {self.object.name!r}: {len(self)} elements>"

    def __len__(self) -> int:
        return self._read(element_rows).total

    @property
    def shapes(self) -> Shapes:
        codes, extents, caps, center, axes = self._shapes().columns()
        return Shapes(codes, extents.astype(float), caps, center.astype(float), axes.astype(float))

    @shapes.setter
    def shapes(self, shapes: Shapes | Iterable[Shapes]) -> None:
        self.update(shapes)

    @property
    def center(self) -> FloatArray:
        """(N, 3). Assigning moves the elements and leaves the rest, which is the quickest edit."""
        return self._shapes().center

    @center.setter
    def center(self, center: ArrayLike) -> None:
        centers, found = _centers(center), element_rows(self._editable_mesh())
        _require_count("center", centers, found.total)
        writing.write_centers(self.object, found, centers)

    @property
    def color(self) -> Float32Array:
        """(N, 4) linear RGBA."""
        colors = self._read(lambda mesh: read_colors(mesh, element_rows(mesh)))
        if not len(colors):
            colors = np.tile(np.array(layout.DEFAULT_COLOR, np.float32), (len(self), 1))
        colors[colors[:, 0] == writing.CLEAR_BLACK, 0] = 0
        return _read_only(colors)

    @color.setter
    def color(self, color: ArrayLike) -> None:
        colors, mesh = checked_colors(color), self._editable_mesh()
        found = element_rows(mesh)
        _require_count("color", colors, found.total)
        writing.write_colors(mesh, found, colors)
        give_color_material(self.object)

    @property
    def selected(self) -> BoolArray:
        """(N,) what the element tools, or Edit Mode, have chosen."""
        return _read_only(self._read(lambda mesh: read_flags(mesh, layout.SELECTED)))

    @selected.setter
    def selected(self, selected: ArrayLike) -> None:
        self._assign_flags("selected", layout.SELECTED, selected)

    @property
    def hidden(self) -> BoolArray:
        """(N,) those that the viewport neither shows nor hits. They still render."""
        return _read_only(self._read(lambda mesh: read_flags(mesh, layout.HIDDEN)))

    @hidden.setter
    def hidden(self, hidden: ArrayLike) -> None:
        self._assign_flags("hidden", layout.HIDDEN, hidden)

    @property
    def attributes(self) -> "ElementAttributes":
        """The user's own data by name, with one row for each element."""
        return ElementAttributes(self)

    @property
    def display(self) -> str:
        """What Blender is given to draw: "EXACT", or "INSTANCES" with all their segments."""
        index: int = read_input(self._modifier(), "display")
        return DISPLAYS[index]

    @display.setter
    def display(self, display: str) -> None:
        if not (isinstance(display, str) and display in DISPLAYS):
            raise ValueError(f"display must be one of {', '.join(DISPLAYS)}, not {display!r}")
        write_inputs(self._modifier(), display=DISPLAYS.index(display))

    def update(
        self,
        shapes: Shapes | Iterable[Shapes],
        color: ArrayLike | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Replaces the elements with any number of others. If a value is bad, nothing changes."""
        mesh, shapes = self._editable_mesh(), concatenate(shapes)
        if color is not None:
            _require_count("color", checked_colors(color), len(shapes))
        columns = checked_columns(
            self.object, {} if attributes is None else attributes, len(shapes)
        )
        writing.write_shapes(self.object, shapes)
        write_columns(mesh, columns)
        if color is not None:
            self.color = color

    def keep(self, rows: ArrayLike) -> None:
        """Leaves the elements of a mask, or of indices in their order, with all that they carry."""
        self._editable_mesh()
        writing.keep_rows(self.object, _indices(rows, len(self)))

    def _shapes(self) -> Shapes:
        obj, shapes = self.object, self._read(read_elements).shapes
        if not (self._reads_own_mesh() and mesh_data(obj).shape_keys):
            return shapes
        codes, extents, caps, _, axes = shapes.columns()
        return Shapes(codes, extents, caps, mixed_centers(obj, self._read(element_rows)), axes)

    def _assign_flags(self, name: str, attribute: str, given: ArrayLike) -> None:
        flags, mesh = arguments.flags(name, arguments.rows(name, given)), self._editable_mesh()
        found = element_rows(mesh)
        _require_count(name, flags, found.total)
        writing.write_flags(mesh, found, attribute, flags)

    def _is_stored(self) -> bool:
        obj = self.object
        modifier = layout.modifier_of(obj, layout.SET_GROUP)
        if modifier and layout.is_newer(present(modifier.node_group)):
            raise ValueError(
                f"{obj.name!r} was saved by a newer Analytic Primitives."
                " Update the add-on to edit it"
            )
        return not obj.is_evaluated and stack.is_stored(obj)

    def _reads_own_mesh(self) -> bool:
        return self._is_stored() and not mesh_data(self.object).is_editmode

    def _read(self, read: Callable[[Mesh], Read]) -> Read:
        obj = self.object
        if self._reads_own_mesh():
            return read(mesh_data(obj))
        if not obj.is_evaluated:
            obj = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        with evaluated_set_mesh(obj) as mesh:
            if mesh is None:
                raise ValueError(f"obj must be a set of primitives, but {obj.name!r} is not")
            return read(mesh)

    def _editable_mesh(self) -> Mesh:
        obj = self.object
        if not self._is_stored():
            raise ValueError(f"the elements of {obj.name!r} come from nodes. Edit their source")
        mesh = mesh_data(obj)
        if mesh.is_editmode:
            raise ValueError(f"{obj.name!r} is in Edit Mode, which would drop the change")
        if is_linked(mesh):
            raise ValueError(f"the elements of {obj.name!r} are linked from another file")
        format_1.require_migrated(obj)
        # What a script does next is not to be taken for Apply Transforms or Join.
        mesh.pop(layout.SEEN_PROPERTY, None)
        mesh.update_tag()
        return mesh

    def _modifier(self) -> NodesModifier:
        modifier = layout.modifier_of(self.object, layout.SET_GROUP)
        if modifier is None:
            raise ValueError(f"the display of {self.object.name!r} is set in its own node tree")
        return modifier


class ElementAttributes(MutableMapping[str, AttributeArray]):
    """A live view. Each array that it returns is a read-only copy."""

    def __init__(self, elements: PrimitiveSet) -> None:
        self._elements = elements

    def __repr__(self) -> str:
        return f"<ElementAttributes: {', '.join(self) or 'none'}>"

    def __iter__(self) -> Iterator[str]:
        return iter(self._elements._read(attribute_names))

    def __len__(self) -> int:
        return len(self._elements._read(attribute_names))

    def __contains__(self, name: object) -> bool:
        return name in self._elements._read(attribute_names)

    def __getitem__(self, name: str) -> AttributeArray:
        if name not in self:
            raise KeyError(name)
        read = self._elements._read
        return _read_only(read(lambda mesh: read_column(mesh, element_rows(mesh), name)))

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        elements, mesh = self._elements, self._elements._editable_mesh()
        write_columns(mesh, checked_columns(elements.object, {name: values}, len(elements)))

    def __delitem__(self, name: str) -> None:
        mesh = self._elements._editable_mesh()
        if name not in self:
            raise KeyError(name)
        mesh.attributes.remove(mesh.attributes[name])


def _indices(given: ArrayLike, count: int) -> IntArray:
    rows = arguments.rows("rows", given)
    if rows.dtype == bool:
        if len(rows) != count:
            raise ValueError(f"a mask must have {count} rows, not {len(rows)}")
        return np.flatnonzero(rows)
    if len(rows) and rows.dtype.kind == "f":
        raise ValueError("rows must be a mask or whole numbers, not floats")
    arguments.require(
        "rows", rows, (rows >= -count) & (rows < count), f"be within the {count} elements"
    )
    return rows.astype(np.int64) % max(count, 1)


def _centers(center: ArrayLike) -> Float64Array:
    return arguments.coordinates("center", arguments.rows("center", center, (3,)))


def checked_colors(color: ArrayLike) -> Float32Array:
    try:
        given = arguments.rows("color", color, (4,))
    except ValueError:
        given = arguments.rows("color", color, (3,))
    colors = np.ones((len(given), 4), np.float32)
    good = (given >= 0) & (given <= MAX_MAGNITUDE)
    arguments.require("color", given, good, "be finite and not negative")
    if given.dtype.kind in "iu":
        arguments.require("color", given, given <= 1, "run from 0 to 1, not to 255")
    colors[:, : given.shape[1]] = given
    arguments.require("color", given, colors[:, 3] <= 1, "have an alpha of at most 1")
    return colors


def _require_count(name: str, values: AttributeArray, count: int) -> None:
    if len(values) not in (1, count):
        raise ValueError(f"{name} must have one row or {count}, not {len(values)}")


def _read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Writing into a copy would change nothing in Blender, so it is made to fail."""
    array.flags.writeable = False
    return array
