"""Marks the elements of a set that lie in a rectangle of a viewport."""

from typing import Literal

import numpy as np
from bpy.types import Context, Object

from ...geometry.arrays import BoolArray, FloatArray
from ..bulk import write_attribute
from ..queries.view import View
from ..typed import attributed_data
from . import layout
from .conversion import elements_mesh
from .primitive_set import PrimitiveSet
from .reading import read_elements, read_selected

PixelRectangle = tuple[tuple[int, int], tuple[int, int]]


def select_in_box(context: Context, obj: Object, box: PixelRectangle, mode: str) -> int:
    """Writes the attribute, hidden elements included. Returns how many are then selected."""
    view = View.of_context(context)
    evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
    with elements_mesh(evaluated) as mesh:
        centers, selected = read_elements(mesh).shapes.center, read_selected(mesh)
    inside = _are_inside(centers, np.array(evaluated.matrix_world), view, box)
    flags = {"SET": inside, "ADD": selected | inside, "SUB": selected & ~inside}
    _write(obj, flags[mode])
    return int(flags[mode].sum())


def _are_inside(
    centers: FloatArray, to_world: FloatArray, view: View, box: PixelRectangle
) -> BoolArray:
    x, y, z, w = view.projection @ np.linalg.inv(view.to_world)
    (left, low), (right, high) = 2.0 * np.add(box, [[0], [1]]) / view.size - 1.0
    planes = [x - left * w, right * w - x, y - low * w, high * w - y, w + z, w - z]
    inside = np.ones(len(centers), bool)
    for plane in np.array([*planes, *view.clip_planes]) @ to_world:
        inside &= centers @ plane[:3] >= -plane[3]
    return inside


def _write(obj: Object, flags: BoolArray) -> None:
    """A live set's flags go on the edges or points that its elements come from."""
    emitter = layout.modifier_of(obj, layout.EDGES_GROUP, layout.POINTS_GROUP)
    if emitter is None:
        PrimitiveSet(obj).selected = flags
        return
    domain: Literal["EDGE", "POINT"] = (
        "EDGE" if layout.role_of(emitter.node_group) == layout.EDGES_GROUP else "POINT"
    )
    data = attributed_data(obj)
    if not (data and data.attributes.domain_size(domain) == len(flags)):
        raise ValueError(
            f"the elements of {obj.name!r} do not match its own edges or points one to one,"
            " so there is nowhere to keep a selection"
        )
    if not data.is_editable:
        raise ValueError(f"the data of {obj.name!r} is linked from another file")
    write_attribute(data, layout.SELECTED, "BOOLEAN", flags, domain)
    data.update_tag()
