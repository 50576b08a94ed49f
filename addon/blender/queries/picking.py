"""Finds what a viewport shows at a pixel."""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import chain, islice
from numbers import Integral
from typing import cast

import bpy
from bpy.types import Collection, Context, LayerCollection, Object, SpaceView3D
from numpy.typing import ArrayLike

from ...geometry import arguments
from ...geometry.arrays import Float64Array
from ...geometry.shapes import Shapes
from ...queries.results import Hit
from ..cache.rows import shapes_of
from ..cache.set_placements import Element
from ..cache.tracking import scene_cache_of
from ..typed import present
from .filters import ObjectFilter, Objects
from .mesh_index import mesh_index
from .view import View, shown_rows, xray_alpha


def pick(
    context: Context,
    location: ArrayLike,
    *,
    selectable: bool = False,
    skip: int = 0,
    meshes: bool = False,
    exclude: Objects | None = None,
) -> Hit | None:
    """The primitive at (x, y) in the pixels of the context's 3D viewport, or None.

    An ordinary mesh in front hides it, or with `meshes` is itself the hit. The distance is from
    the eye, or from the near plane of an orthographic view. The ray passes through `exclude`, with
    `selectable` through what cannot be selected, and then through the first `skip` bodies.
    """
    if not (isinstance(skip, Integral) and skip >= 0):
        raise ValueError(f"skip must be a whole number that is not negative, not {skip!r}")
    pixels = arguments.coordinates("location", arguments.rows("location", location, (2,)))
    if len(pixels) != 1:
        raise ValueError(f"location must be one (x, y) pair, not {len(pixels)}")
    ray = _PixelRay(context, pixels[0], selectable, exclude)
    if ray.start > ray.stop:
        return None
    layer = ray.bodies if meshes else ray.primitives
    hit = next(islice(chain(layer(in_front=True), layer(in_front=False)), skip, None), None)
    return None if hit is None or (not meshes and ray.is_hidden(hit)) else hit


def shape_of(hit: Hit) -> Shapes | None:
    """The shape in world space that `pick` or `ray_cast` has just hit. None for a mesh."""
    if hit.index < 0:
        return None
    scene_cache = scene_cache_of(bpy.context.evaluated_depsgraph_get())
    row = scene_cache.table[hit.index : hit.index + 1]
    if hit.element is None:
        return shapes_of(row)
    shapes = scene_cache.sets.by_key[int(row["elements"][0])].partitions.shapes
    return shapes[hit.element].transformed(row["matrix"])


class _PixelRay:
    """One pixel's ray. What is In Front is a layer of its own, over everything else."""

    def __init__(
        self, context: Context, pixel: Float64Array, selectable: bool, exclude: Objects | None
    ) -> None:
        view = View.of_context(context)
        self.space, self.view_layer = (
            cast(SpaceView3D, context.space_data),
            present(context.view_layer),
        )
        self.selectable, self.wanted = selectable, ObjectFilter(None, exclude)
        self.depsgraph = context.evaluated_depsgraph_get()
        self.scene_cache = scene_cache_of(self.depsgraph)
        self.origin, self.direction, (self.start, self.stop) = view.ray(pixel)
        self.shown = shown_rows(self.scene_cache, self.space, self.view_layer)
        shading = self.shading = present(self.space.shading)
        self.is_culling = shading.type == "SOLID" and shading.show_backface_culling

    def primitives(self, in_front: bool) -> Iterator[Hit]:
        """Nearest first, and each once."""
        enabled = self.shown & (self.scene_cache.table["in_front"] == in_front)
        skipped: list[Element] = []
        ray = self.origin, self.direction, (self.start, self.stop)
        while enabled.any() and (hit := self.scene_cache.closest_hit(*ray, enabled, skipped)):
            is_wanted = self._is_wanted(hit.object, hit.instancer or hit.object)
            if is_wanted and not (hit.backface and self.is_culling):
                yield hit
            if hit.element is None or not is_wanted:
                enabled[hit.index] = False
            else:
                skipped.append((hit.index, hit.element))

    def bodies(self, in_front: bool) -> Iterator[Hit]:
        """`primitives`, with the ordinary meshes between them."""

        def is_wanted(obj: Object, placer: Object) -> bool:
            return obj.show_in_front == in_front and self._is_wanted(obj, placer)

        meshes = self._meshes(self.stop, is_wanted)
        return merge(self.primitives(in_front), meshes, key=lambda hit: hit.distance)

    def is_hidden(self, primitive: Hit) -> bool:
        def is_covered(stop: float, in_front: bool) -> bool:
            def hides(obj: Object, placer: Object) -> bool:
                is_solid = {obj.display_type, placer.display_type}.isdisjoint(("WIRE", "BOUNDS"))
                return is_solid and (obj.show_in_front or not in_front)

            return any(self._meshes(stop, hides))

        is_in_front = bool(self.scene_cache.table["in_front"][primitive.index])
        return xray_alpha(self.shading) >= 1.0 and (
            is_covered(primitive.distance, is_in_front)
            or (not is_in_front and is_covered(self.stop, True))
        )

    def _meshes(self, stop: float, is_wanted: Callable[[Object, Object], bool]) -> Iterator[Hit]:
        def is_seen(obj: Object, instancer: Object | None) -> bool:
            placer = instancer or obj
            return (
                is_wanted(obj, placer)
                and placer.visible_get(view_layer=self.view_layer, viewport=self.space)
                and self.wanted.allows(obj.session_uid, placer.session_uid)
            )

        index, ray = mesh_index(self.depsgraph), (self.origin, self.direction, (self.start, stop))
        return index.hits(self.depsgraph, ray, is_seen, backfaces=not self.is_culling)

    def _is_wanted(self, obj: Object, placer: Object) -> bool:
        is_allowed = self.wanted.allows(obj.session_uid, placer.session_uid)
        return is_allowed and (not self.selectable or self._can_select(placer))

    def _can_select(self, obj: Object) -> bool:
        """What `context.selectable_objects` says, without listing every object."""

        def is_open_to(layer: LayerCollection) -> bool:
            collection = present(layer.collection)
            return not (layer.exclude or collection.hide_select) and (
                any(map(is_open_to, layer.children)) or obj.name in collection.objects
            )

        is_type_open = getattr(self.space, f"show_object_select_{obj.type.lower()}", True)
        root = present(self.view_layer.layer_collection)
        return (
            is_type_open
            and not obj.hide_select
            and (not _has_locked(present(root.collection)) or is_open_to(root))
        )


def _has_locked(collection: Collection) -> bool:
    return collection.hide_select or any(map(_has_locked, collection.children))
