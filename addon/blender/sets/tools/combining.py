"""Combines primitives and sets into one set, and separates elements into primitives."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ....geometry import arguments
from ....geometry.arrays import BoolArray
from ....geometry.records import inverse_axes
from ....geometry.shapes import ColoredShapes, concatenate
from ...bulk import AttributeArray
from ...cache.rows import shape_of_object
from ...exchange.node_data import color_of, object_color
from ...identity import collections_by_object
from ...objects.creation import add_object, require_within_range
from ...objects.inputs import parameters_of
from ...objects.validation import is_linked
from ...typed import mesh_data
from .. import layout, stack
from ..attributes import DATA_TYPES, is_storable_name, shown_attributes
from ..element_rows import has_ordinary_geometry
from ..evaluated import elements_mesh
from ..material import SOURCE_PROPERTY, for_ordinary_mesh, material_of
from ..nodes.groups import set_input_value
from ..primitive_set import PrimitiveSet, add_set
from ..reading import read_elements, read_flags

# Blender takes minutes over many more.
MAX_OBJECTS = 20_000
# The attribute that keeps the names of combined primitives.
NAME = "name"


class Separated(NamedTuple):
    """The elements of one set that are to become objects, in world space."""

    elements: ColoredShapes
    rows: list[int]
    is_taken: BoolArray


def combine(objects: list[Object], origin: Object, depsgraph: Depsgraph) -> Object:
    """The objects are deleted, as Join deletes them. Their custom properties become attributes."""
    for obj in filter(layout.uses_set_group, objects):
        if _has_joined_mesh(obj, depsgraph):
            raise ValueError(f"a mesh was joined to {obj.name!r}, and would be lost. Use Join")
    parts = [_in_world(obj, depsgraph) for obj in objects]
    location, to_origin = origin.matrix_world.translation[:], np.eye(4)
    to_origin[:3, 3] -= location
    shapes = concatenate([part.shapes for part in parts]).transformed(to_origin)
    colors = np.concatenate([part.or_color(layout.DEFAULT_COLOR).colors for part in parts])
    has_colors = any(len(part.colors) for part in parts)
    materials = {material_of(obj, set_input_value(obj, "material")) for obj in objects}
    combined = add_set(shapes, colors if has_colors else None, "Set", _joined_attributes(parts))
    if len(materials) == 1 and (shared := materials.pop()) and not shared.get(SOURCE_PROPERTY):
        mesh_data(combined).materials.clear()
        mesh_data(combined).materials.append(shared)
    combined.location = location
    _delete(objects)
    return combined


def separate(sets: list[Object], depsgraph: Depsgraph) -> list[Object]:
    """The selected elements, or all of a set that has none selected, become primitives.

    A stored set loses them, and is deleted if it is then empty. Any other is hidden if all go.
    """
    parts = [_separated(obj, depsgraph) for obj in sets]
    arguments.require_within_limit(sum(len(part.rows) for part in parts), MAX_OBJECTS, "objects")
    for shapes in (part.elements.shapes for part in parts):
        for code, extent, caps in zip(
            shapes.codes, shapes.extents.tolist(), shapes.caps, strict=True
        ):
            require_within_range(parameters_of(code, extent, caps))
    with_meshes = {obj for obj in sets if _has_joined_mesh(obj, depsgraph)}
    collections, made, emptied = collections_by_object(), [], []
    for obj, (elements, rows, is_taken) in zip(sets, parts, strict=True):
        with bpy.context.temp_override(collection=collections[obj][0]):  # type: ignore[attr-defined]
            made += [_primitive(obj, elements, place, row) for place, row in enumerate(rows)]
        is_own = stack.is_stored(obj) and not is_linked(mesh_data(obj))
        if not is_taken.all():
            if is_own and len(PrimitiveSet(obj)) == len(is_taken):
                PrimitiveSet(obj).keep(~is_taken)
        elif not is_own:
            obj.hide_render = True
            obj.hide_set(True)
        elif obj in with_meshes:
            PrimitiveSet(obj).keep([])
        else:
            emptied.append(obj)
    _delete(emptied)
    return made


def _has_joined_mesh(obj: Object, depsgraph: Depsgraph) -> bool:
    with elements_mesh(obj.evaluated_get(depsgraph)) as mesh:
        return has_ordinary_geometry(mesh)


def _in_world(obj: Object, depsgraph: Depsgraph) -> ColoredShapes:
    evaluated = obj.evaluated_get(depsgraph)
    if layout.uses_set_group(obj):
        with elements_mesh(evaluated) as mesh:
            shapes, colors, _ = read_elements(mesh)
            attributes = shown_attributes(obj, mesh)
        return ColoredShapes(
            shapes.transformed(np.array(evaluated.matrix_world)), colors, attributes
        )
    own = shape_of_object(evaluated)
    if own is None:
        raise ValueError(f"{obj.name!r} is treated as a mesh. Its panel says why")
    material = material_of(obj, None)
    color = color_of(object_color(obj), *([material.diffuse_color[:]] if material else []))  # type: ignore[index]
    has_color = material is not None or color != (1, 1, 1, 1)
    values = {name: np.array(value) for name, value in obj.items() if _is_storable(name, value)}
    values[NAME] = np.array(obj.name)
    attributes = {name: np.stack([value] * len(own)) for name, value in values.items()}
    return ColoredShapes(own, np.tile(color, (len(own) * has_color, 1)), attributes)


def _is_storable(name: str, value: object) -> bool:
    is_plain = isinstance(value, str | int | float) or hasattr(value, "to_list")
    if not (is_plain and is_storable_name(name)):
        return False
    array = np.array(value)
    return isinstance(value, str) or (array.dtype.kind, array.shape) in DATA_TYPES


def _joined_attributes(parts: list[ColoredShapes]) -> dict[str, AttributeArray]:
    """What a part lacks is zero, or empty text."""
    examples = {name: values for part in parts for name, values in part.attributes.items()}
    joined = {}
    for name, example in examples.items():
        columns = [
            part.attributes.get(
                name, np.zeros((len(part.shapes), *example.shape[1:]), example.dtype)
            )
            for part in parts
        ]
        if len({(column.shape[1:], column.dtype.kind == "U") for column in columns}) > 1:
            raise ValueError(f"{name!r} holds values of different types on the selected objects")
        joined[name] = np.concatenate(columns)
    return joined


def _separated(obj: Object, depsgraph: Depsgraph) -> Separated:
    shapes, colors, attributes = _in_world(obj, depsgraph)
    with elements_mesh(obj.evaluated_get(depsgraph)) as mesh:
        selected = read_flags(mesh, layout.SELECTED)
    is_taken = selected if selected.any() else ~selected
    rows = np.flatnonzero(is_taken & inverse_axes(shapes.axes)[1])
    attributes = {name: values[rows] for name, values in attributes.items()}
    elements = ColoredShapes(shapes[rows], colors[rows] if len(colors) else colors, attributes)
    return Separated(elements, rows.tolist(), is_taken)


def _primitive(source: Object, elements: ColoredShapes, place: int, row: int) -> Object:
    values = {name: column[place].ravel().tolist() for name, column in elements.attributes.items()}
    single = {name: value[0] if len(value) == 1 else value for name, value in values.items()}
    name = single.pop(NAME) if isinstance(single.get(NAME), str) else ""
    obj = add_object(elements.shapes[place], name or f"{source.name} {row:05}")
    for key, value in single.items():
        obj[key] = value
    material = for_ordinary_mesh(material_of(source, set_input_value(source, "material")), "OBJECT")
    if len(elements.colors):
        obj.color = elements.colors[place].tolist()
    if material:
        mesh_data(obj).materials.append(material)
    return obj


def _delete(objects: list[Object]) -> None:
    """Their children stay where they are."""
    doomed = set(objects)
    for child in bpy.data.objects:
        if child.parent in doomed and child not in doomed:
            world, child.parent = child.matrix_world.copy(), None
            child.matrix_world = world
    bpy.data.batch_remove(doomed)
