"""Selects the elements of sets: under the mouse, in a box or a lasso, or all."""

from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Object, SpaceView3D

from ....geometry.arrays import BoolArray, FloatArray, IntArray
from ...cache.rows import placers
from ...cache.tracking import scene_cache_of
from ...identity import find_object
from ...queries.view import View, shown_rows
from ...typed import present
from .. import layout
from ..element_rows import element_rows
from ..evaluated import elements_mesh
from ..reading import read_elements
from .sources import editable_source, source_indices


def select_inside(context: Context, sets: list[Object], outline: FloatArray, mode: str) -> int:
    """By their centres, seen or not, in a polygon of pixels. Returns how many are then selected."""
    view = View.of_context(context)
    mask = _filled(outline, view.size)
    for obj in sets:
        editable_source(obj)
    total = 0
    for obj in sets:
        evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
        with elements_mesh(evaluated) as mesh:
            centers = read_elements(mesh).shapes.center
        inside = _are_inside(centers, np.array(evaluated.matrix_world), view, mask)
        total += _select(obj, inside, mode)
    return total


def sets_inside(context: Context, outline: FloatArray) -> set[Object]:
    """The objects that show a set with an element's centre in a polygon of pixels."""
    view, cache = View.of_context(context), scene_cache_of(context.evaluated_depsgraph_get())
    mask, placed = _filled(outline, view.size), cache.placements()
    shown = shown_rows(cache, cast(SpaceView3D, context.space_data), present(context.view_layer))
    uids = set()
    for row, matrix, elements in zip(placed.rows, placed.matrix, placed.elements, strict=True):
        shapes = elements.partitions.shapes
        if shown[row] and shapes.axes[_are_inside(shapes.center, matrix, view, mask)].any():
            uids.add(int(placers(cache.table[row : row + 1])[0]))
    return set(filter(None, map(find_object, uids)))


def select_one(obj: Object, element: int, mode: str) -> None:
    with elements_mesh(obj.evaluated_get(bpy.context.evaluated_depsgraph_get())) as mesh:
        count = element_rows(mesh).total
    _select(obj, np.arange(count) == element, mode)


def select_all(sets: list[Object], action: str) -> None:
    for source in list(map(editable_source, sets)):
        flags = ~source.flags(layout.SELECTED) | (action == "SELECT")
        source.set_flags(
            layout.SELECTED, flags & ~source.flags(layout.HIDDEN) & (action != "DESELECT")
        )


def _select(obj: Object, chosen: BoolArray, mode: str) -> int:
    source = editable_source(obj)
    indices, selected = source_indices(obj, source, len(chosen)), source.flags(layout.SELECTED)
    flags = np.zeros(len(selected) + 1, bool)
    flags[indices[chosen]] = True
    flags = flags[:-1] & ~source.flags(layout.HIDDEN)
    by_mode = {
        "SET": flags,
        "ADD": selected | flags,
        "SUB": selected & ~flags,
        "XOR": selected ^ flags,
    }
    source.set_flags(layout.SELECTED, by_mode[mode])
    return int(by_mode[mode].sum())


def _filled(outline: FloatArray, size: tuple[int, int]) -> BoolArray:
    """(height, width): the pixels whose centres a closed polygon holds, by the even-odd rule."""
    width, height = size
    crossings = np.zeros((height, width + 1), np.uint8)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        rows = np.arange(*np.ceil(np.clip(sorted((y0, y1)), 0, height) - 0.5).astype(int))
        columns = np.ceil(x0 + (rows + 0.5 - y0) * (x1 - x0) / ((y1 - y0) or 1) - 0.5)
        crossings[rows, np.clip(columns, 0, width).astype(int)] ^= 1
    return np.bitwise_xor.accumulate(crossings, axis=1)[:, :width] > 0


def _are_inside(
    centers: FloatArray, to_world: FloatArray, view: View, mask: BoolArray
) -> BoolArray:
    x, y, z, w = view.projection @ np.linalg.inv(view.to_world) @ to_world
    inside = np.ones(len(centers), bool)
    for plane in (w + x, w - x, w + y, w - y, w + z, w - z, *view.clip_planes @ to_world):
        inside &= centers @ plane[:3] > -plane[3]
    clip = centers[inside] @ np.array([x, y, w])[:, :3].T + (x[3], y[3], w[3])
    pixels: IntArray = ((clip[:, :2] / clip[:, 2:] + 1) / 2 * view.size).astype(int)
    columns, rows = np.minimum(pixels, np.subtract(view.size, 1)).T
    inside[inside] = mask[rows, columns]
    return inside
