"""Finds the primitive that a viewport shows at a pixel."""

from collections.abc import Iterator
from itertools import chain, islice
from numbers import Integral
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ..core import arguments
from ..core.arguments import Array
from ..core.hits import Hit
from ..core.shapes import Shapes
from .mesh_casts import cast_at_meshes
from .rows import placers, shapes_of
from .sets.placements import Element
from .tracking import mirror_of
from .viewport import View, shown_rows, xray_alpha


def pick(
    context: Any, location: ArrayLike, *, selectable: bool = False, skip: int = 0
) -> Hit | None:
    """The primitive at (x, y) in the pixels of the context's 3D viewport, or None.

    An ordinary mesh in front hides it. The distance is from the eye, or from the near plane of
    an orthographic view. With `selectable`, primitives that cannot be selected are passed through.
    `skip` passes through that many shapes, to reach those that they hide.
    """
    if not (isinstance(skip, Integral) and skip >= 0):
        raise ValueError(f"skip must be a whole number that is not negative, not {skip!r}")
    pixels = arguments.coordinates("location", arguments.rows("location", location, (2,)))
    if len(pixels) != 1:
        raise ValueError(f"location must be one (x, y) pair, not {len(pixels)}")
    space, region_data = context.space_data, getattr(context, "region_data", None)
    if not isinstance(region_data, bpy.types.RegionView3D):
        raise ValueError("context must be that of a 3D viewport's main region")
    depsgraph = context.evaluated_depsgraph_get()
    mirror = mirror_of(depsgraph)
    origin, direction, (start, stop) = View.of_region(context.region, region_data).ray(pixels[0])
    if start > stop:
        return None
    table, shading = mirror.table, space.shading
    shown = shown_rows(mirror, space, context.view_layer)
    if selectable:
        shown &= np.isin(placers(table), [obj.session_uid for obj in context.selectable_objects])
    is_culling = shading.type == "SOLID" and shading.show_backface_culling

    def in_order(enabled: Array) -> Iterator[Hit]:
        passed: list[Element] = []
        while enabled.any() and (
            hit := mirror.first_hit(origin, direction, (start, stop), enabled, passed)
        ):
            if not (hit.backface and is_culling):
                yield hit
            if hit.element is None:
                enabled[hit.index] = False
            else:
                passed.append((hit.index, hit.element))

    def is_hidden(distance: float, in_front: bool) -> bool:
        def hides(hit: Hit) -> bool:
            placer = hit.instancer or hit.object
            return (
                placer.visible_get(view_layer=context.view_layer, viewport=space)
                and {placer.display_type, hit.object.display_type}.isdisjoint(("WIRE", "BOUNDS"))
                and not (hit.backface and is_culling)
                and (hit.object.show_in_front or not in_front)
            )

        reach = (start, distance)
        return cast_at_meshes(mirror, depsgraph, origin, direction, reach, hides) is not None

    hits = chain(in_order(shown & table["in_front"]), in_order(shown & ~table["in_front"]))
    hit = next(islice(hits, skip, None), None)
    if hit is None or xray_alpha(shading) < 1.0:
        return hit
    is_in_front = bool(table["in_front"][hit.index])
    if is_hidden(hit.distance, is_in_front):
        return None
    if not is_in_front and _has_any_in_front(context.view_layer) and is_hidden(stop, True):
        return None
    return hit


def shape_of(hit: Hit) -> Shapes:
    """The shape in world space that `pick` or `ray_cast` has just hit."""
    mirror = mirror_of(bpy.context.evaluated_depsgraph_get())
    row = mirror.table[hit.index : hit.index + 1]
    if hit.element is None:
        return shapes_of(row)
    shapes = mirror.sets.by_key[int(row["elements"][0])].blocks.shapes
    return shapes[hit.element].transformed(row["matrix"])


def _has_any_in_front(view_layer: Any) -> bool:
    flags = np.empty(len(view_layer.objects), bool)
    view_layer.objects.foreach_get("show_in_front", flags)
    return bool(flags.any())
