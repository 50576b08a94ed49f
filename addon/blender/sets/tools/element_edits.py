"""Deletes, hides and recolours the selected elements of sets."""

from collections.abc import Sequence

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...bulk import read_attribute, read_or_zeros, write_attribute
from .. import layout, stack
from ..element_rows import element_rows
from ..evaluated import elements_mesh
from ..material import give_color_material
from ..nodes.groups import add_modifier, write_inputs
from ..primitive_set import PrimitiveSet, checked_colors
from ..writing import as_stored
from .sources import Source, editable_source, source_of


def has_flagged(obj: Object, name: str = layout.SELECTED) -> bool:
    source = source_of(obj)
    return bool(source and source.flags(name).any())


def delete_selected(sets: list[Object]) -> int:
    """A live set loses the points or edges that they come from. Returns how many went."""
    sources = {editable_source(obj): obj for obj in sets}
    for source, obj in sources.items():
        if not isinstance(source.data, Mesh):
            raise ValueError(f"the points of {obj.name!r} can be deleted only in Edit Mode")
    total = sum(int(source.flags(layout.SELECTED).sum()) for source in sources)
    for source, obj in sources.items():
        if stack.is_stored(obj):
            PrimitiveSet(obj).keep(~PrimitiveSet(obj).selected)
        else:
            _delete_from_source(source)
    return total


def hide(sets: list[Object], unselected: bool) -> None:
    for source in dict.fromkeys(map(editable_source, sets)):
        selected = source.flags(layout.SELECTED)
        hidden = source.flags(layout.HIDDEN) | (selected ^ unselected)
        source.set_flags(layout.SELECTED, selected & ~hidden)
        source.set_flags(layout.HIDDEN, hidden)


def reveal(sets: list[Object]) -> None:
    """As in Edit Mode, what is revealed is selected."""
    for source in dict.fromkeys(map(editable_source, sets)):
        hidden = source.flags(layout.HIDDEN)
        source.set_flags(layout.HIDDEN, hidden & False)
        source.set_flags(layout.SELECTED, source.flags(layout.SELECTED) | hidden)


def paint_selected(sets: list[Object], color: Sequence[float]) -> None:
    """Where nodes make the colours, the paint goes over theirs."""
    paint = checked_colors(color)
    for obj, source in zip(sets, list(map(editable_source, sets)), strict=True):
        if stack.is_stored(obj) and not layout.modifier_of(obj, layout.RAMP_GROUP):
            elements = PrimitiveSet(obj)
            elements.color = np.where(elements.selected[:, np.newaxis], paint, elements.color)
            continue
        colors = read_or_zeros(source.data, layout.PAINT, "FLOAT_COLOR", source.domain)
        colors[source.flags(layout.SELECTED)] = as_stored(paint)
        write_attribute(source.data, layout.PAINT, "FLOAT_COLOR", colors, source.domain)
        source.data.update_tag()
        give_color_material(obj)


def scalar_attributes(evaluated: Object) -> list[str]:
    """Those of a set's elements that hold one number each."""
    with elements_mesh(evaluated) as mesh:
        return [
            item.name
            for item in mesh.attributes
            if item.domain == "POINT" and item.data_type in ("FLOAT", "INT", "INT8", "BOOLEAN")
            if not item.name.startswith((".", layout.PREFIX))
        ] + [group.name for group in evaluated.vertex_groups]


def color_by_attribute(obj: Object, name: str) -> None:
    """Adds a modifier with a ramp, or uses the one there is, over the values' present range."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if name not in (names := scalar_attributes(evaluated)):
        others = ", ".join(map(repr, names)) or "none"
        raise ValueError(f"attribute {name!r} is not among the numbers of {obj.name!r}: {others}")
    last = layout.modifier_of(obj, layout.SET_GROUP)
    if last is None:
        raise ValueError(f"the colors of {obj.name!r} are set in its own node tree")
    with elements_mesh(evaluated) as mesh:
        values = np.array([0.0, 1.0])  # A vertex group is no attribute to Python.
        if name in mesh.attributes:
            values = read_attribute(mesh.attributes[name])[element_rows(mesh).rows].astype(float)
    values = values[np.isfinite(values)]
    modifier = layout.modifier_of(obj, layout.RAMP_GROUP)
    if modifier is None:
        modifier = add_modifier(obj, layout.RAMP_GROUP)
        obj.modifiers.move(obj.modifiers.find(modifier.name), obj.modifiers.find(last.name))
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    write_inputs(modifier, attribute=name, minimum=low, maximum=high)
    give_color_material(obj)


def _delete_from_source(source: Source) -> None:
    assert isinstance(source.data, Mesh)
    edited = bmesh.new()
    edited.from_mesh(source.data)
    is_edges = source.domain == "EDGE"
    items = list(edited.edges if is_edges else edited.verts)
    chosen = [items[row] for row in np.flatnonzero(source.flags(layout.SELECTED)).tolist()]
    bmesh.ops.delete(edited, geom=chosen, context="EDGES" if is_edges else "VERTS")  # type: ignore[arg-type]
    edited.to_mesh(source.data)
    edited.free()
    source.data.update_tag()
