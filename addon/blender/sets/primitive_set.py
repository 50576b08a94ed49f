"""Makes sets, and is the scripting view of one."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Mesh, NodesModifier, Object
from numpy.typing import ArrayLike, NDArray

from ...geometry import arguments
from ...geometry.arrays import BoolArray, Float32Array, Float64Array, FloatArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import Shapes, concatenate
from .. import compat
from ..bulk import AttributeArray, Scalar
from ..cache.set_store import evaluated_set_mesh
from ..nodes.node_groups import input_of
from ..objects.creation import active_collection
from ..objects.validation import is_linked, require_name, require_object
from ..typed import mesh_data, present
from . import layout, writing
from .material import give_color_material
from .nodes.groups import add_modifier
from .reading import read_elements, read_selected

Read = TypeVar("Read")

DISPLAYS = tuple(label.upper() for label in layout.DISPLAY_LABELS)


def add_set(
    shapes: Shapes | Iterable[Shapes], color: ArrayLike | None = None, name: str | None = None
) -> Object:
    """Adds any number of shapes to the active collection as one object, and returns the object.

    `color` is linear RGB or RGBA: one, or one a shape.
    """
    require_name(name)
    collection = active_collection()
    obj = bpy.data.objects.new(name or "Set", bpy.data.meshes.new(name or "Set"))
    try:
        add_modifier(obj, layout.SET_GROUP)
        PrimitiveSet(obj).update(shapes=concatenate(shapes), color=color)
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
            self._read(read_selected)  # Raises for what is not a set.

    def __repr__(self) -> str:
        return f"<PrimitiveSet {self.object.name!r}: {len(self)} elements>"

    def __len__(self) -> int:
        return len(self._read(read_selected))

    @property
    def shapes(self) -> Shapes:
        codes, extents, caps, center, axes = self._read(read_elements).shapes.columns()
        return Shapes(codes, extents.astype(float), caps, center.astype(float), axes.astype(float))

    @shapes.setter
    def shapes(self, shapes: Shapes | Iterable[Shapes]) -> None:
        self.update(shapes=concatenate(shapes))

    @property
    def center(self) -> FloatArray:
        """(N, 3). Assigning moves the elements and leaves the rest, which is the quickest edit."""
        return _read_only(self._read(read_elements).shapes.center)

    @center.setter
    def center(self, center: ArrayLike) -> None:
        self._assign("center", "position", "FLOAT_VECTOR", _centers(center))

    @property
    def color(self) -> Float32Array:
        """(N, 4) linear RGBA."""
        colors = self._read(read_elements).or_color(layout.DEFAULT_COLOR).colors
        return _read_only(colors.astype(np.float32, copy=False))

    @color.setter
    def color(self, color: ArrayLike) -> None:
        self._assign("color", layout.COLOR, "FLOAT_COLOR", _colors(color))
        give_color_material(self.object)

    @property
    def selected(self) -> BoolArray:
        """(N,) what Box Select Elements has chosen."""
        return _read_only(self._read(read_selected))

    @selected.setter
    def selected(self, selected: ArrayLike) -> None:
        flags = arguments.flags("selected", arguments.rows("selected", selected))
        self._assign("selected", layout.SELECTED, "BOOLEAN", flags)

    @property
    def display(self) -> str:
        """What the viewport shows: "EXACT", or "INSTANCES" for meshes with real materials."""
        index: int = compat.get_input(*self._display_input(), layout.DISPLAY_LABELS)
        return DISPLAYS[index]

    @display.setter
    def display(self, display: str) -> None:
        if not (isinstance(display, str) and display in DISPLAYS):
            raise ValueError(f"display must be one of {', '.join(DISPLAYS)}, not {display!r}")
        compat.set_input(*self._display_input(), DISPLAYS.index(display), layout.DISPLAY_LABELS)

    def update(self, shapes: Shapes | Iterable[Shapes], color: ArrayLike | None = None) -> None:
        """Replaces the elements with any number of others. If a value is bad, nothing changes."""
        mesh, shapes = self._editable_mesh(), concatenate(shapes)
        if color is not None:
            _require_count("color", _colors(color), len(shapes))
        writing.write_shapes(mesh, shapes)
        mesh.update_tag()
        if color is not None:
            self.color = color

    def _assign(self, name: str, attribute: str, data_type: str, values: AttributeArray) -> None:
        mesh = self._editable_mesh()
        markers = writing.markers_of(mesh)
        _require_count(name, values, markers.element_count)
        writing.write_column(mesh, markers, attribute, data_type, values)
        mesh.update_tag()

    def _is_stored(self) -> bool:
        """Whether the elements are in the object's own mesh, rather than made by nodes."""
        obj = self.object
        modifier = layout.modifier_of(obj, layout.SET_GROUP)
        if modifier and layout.is_newer(present(modifier.node_group)):
            raise ValueError(
                f"{obj.name!r} was saved by a newer Analytic Primitives."
                " Update the add-on to edit it"
            )
        if not modifier or obj.type != "MESH" or obj.is_evaluated:
            return False
        return layout.KIND in mesh_data(obj).attributes or modifier == obj.modifiers[0]

    def _read(self, read: Callable[[Mesh], Read]) -> Read:
        obj = self.object
        if self._is_stored() and not mesh_data(obj).is_editmode:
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
        if mesh_data(obj).is_editmode:
            raise ValueError(f"{obj.name!r} is in Edit Mode, which would drop the change")
        if is_linked(mesh_data(obj)):
            raise ValueError(f"the elements of {obj.name!r} are linked from another file")
        return mesh_data(obj)

    def _display_input(self) -> tuple[NodesModifier, str]:
        modifier = layout.modifier_of(self.object, layout.SET_GROUP)
        if modifier is None:
            raise ValueError(f"the display of {self.object.name!r} is set in its own node tree")
        return input_of(modifier, "Display")


def _centers(center: ArrayLike) -> Float64Array:
    return arguments.coordinates("center", arguments.rows("center", center, (3,)))


def _colors(color: ArrayLike) -> Float32Array:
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
