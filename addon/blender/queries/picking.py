"""Finds what a viewport shows at a pixel."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from numbers import Integral
from typing import cast

from bpy.types import Collection, Context, LayerCollection, Object, SpaceView3D
from numpy.typing import ArrayLike

from ...bvh.workspace import ALL_HITS, CLOSEST_HIT
from ...geometry import arguments
from ...geometry.arrays import BoolArray, Float64Array
from ...queries.batches import single_ray
from ...queries.results import Hit
from ..typed import present
from .filters import ObjectFilter, Objects
from .scene_bodies import Wanted
from .scene_worlds import scene_worlds
from .view import View, eye_along, has_own_visibility, is_shown_in, shows_type, xray_alpha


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
    the eye, or in an orthographic view from the eye's plane. The ray passes through `exclude`, with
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
    hit = next(islice(ray.bodies(meshes), skip, None), None)
    if hit is None or (not meshes and ray.is_hidden(hit)):
        return None
    hit.distance -= eye_along(context, ray.origin, ray.direction)
    return hit


class _PixelRay:
    """One pixel's ray. What is In Front is a layer of its own, over everything else."""

    def __init__(
        self, context: Context, pixel: Float64Array, selectable: bool, exclude: Objects | None
    ) -> None:
        self.origin, self.direction, (self.start, self.stop) = View.of_context(context).ray(pixel)
        self.space = cast(SpaceView3D, context.space_data)
        self.view_layer = present(context.view_layer)
        self.selectable, self.chosen = selectable, ObjectFilter.of(None, exclude)
        self.worlds = scene_worlds(context.evaluated_depsgraph_get())
        self.revealed = self.worlds.closed() if has_own_visibility(self.space) else frozenset()
        shading = self.shading = present(self.space.shading)
        self.is_culling = shading.type == "SOLID" and shading.show_backface_culling

    def bodies(self, has_meshes: bool) -> Iterator[Hit]:
        """Those In Front and then the rest, nearest first, and each once."""
        world = self.worlds.world(Wanted(has_meshes, None, self.revealed))
        passed, in_front = world.passed(self.chosen), world.in_front()
        layers = passed & in_front, passed & ~in_front
        return chain(*(self._along(has_meshes, own, self.stop, self._can_pick) for own in layers))

    def is_hidden(self, primitive: Hit) -> bool:
        def hides(hit: Hit) -> bool:
            styles = {hit.object.display_type, (hit.instancer or hit.object).display_type}
            return styles.isdisjoint(("WIRE", "BOUNDS"))

        if xray_alpha(self.shading) < 1.0:
            return False
        world = self.worlds.world(Wanted(True, None, self.revealed))
        meshes, in_front = world.passed(self.chosen) & world.queries.mesh_owners, world.in_front()
        layers = [(meshes & in_front, self.stop), (meshes, primitive.distance)]
        if primitive.object.show_in_front:
            layers = [(meshes & in_front, primitive.distance)]
        return any(any(self._along(True, own, stop, hides)) for own, stop in layers)

    def _along(
        self, has_meshes: bool, owners: BoolArray, stop: float, is_wanted: Callable[[Hit], bool]
    ) -> Iterator[Hit]:
        """The first hit on each wanted body of some owners. Most callers take only the nearest."""

        def is_seen(hit: Hit) -> bool:
            is_shown = is_shown_in(self.space, self.view_layer, hit.instancer or hit.object)
            return is_shown and shows_type(self.space, hit.object) and is_wanted(hit)

        queries = self.worlds.world(Wanted(has_meshes, None, self.revealed)).queries
        rays, owners = single_ray(self.origin, self.direction, self.start, stop), owners.copy()
        while hits := owners.any() and queries.hits_along(rays, CLOSEST_HIT, owners):
            if is_seen(hits[0]):
                break
            owners[hits[0].owner] = False
        if not hits:
            return
        met = set()
        if not (hits[0].backface and self.is_culling):
            yield hits[0]
            met.add(hits[0].body)
        for hit in queries.hits_along(rays, ALL_HITS, owners):
            if not (hit.backface and self.is_culling) and hit.body not in met and is_seen(hit):
                yield hit
                met.add(hit.body)

    def _can_pick(self, hit: Hit) -> bool:
        return not self.selectable or self._can_select(hit.instancer or hit.object)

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
            and obj.visible_get(view_layer=self.view_layer, viewport=self.space)
            and (not _has_locked(present(root.collection)) or is_open_to(root))
        )


def _has_locked(collection: Collection) -> bool:
    return collection.hide_select or any(map(_has_locked, collection.children))
