"""Keeps on the GPU what viewports draw of a scene cache, until the scene or a setting changes."""

from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bpy.types import SpaceView3D, ViewLayer

from ..blender.cache.scene_cache import SceneCache
from ..blender.queries.view import has_own_visibility, shown_rows
from .appearance import ViewportStyle, selection_lines
from .gpu import resources
from .objects.layers import LayerKey, layered_texels
from .objects.packing import PackedRows
from .objects.renderer import ObjectLayer
from .sets.layers import PlacedSet, SetLayers

# Viewports with the same settings share their layers. This many different settings are kept.
MOST_VARIANTS = 4
# The types of object that can place a primitive or a set, and that a viewport can hide.
PLACER_TYPES = ("mesh", "empty", "curve", "curves", "pointcloud")


class ViewportLayers(NamedTuple):
    objects: dict[LayerKey, ObjectLayer]
    sets: dict[bool, list[PlacedSet]]  # by whether they are In Front
    version: Hashable


class LayerCache:
    def __init__(self) -> None:
        self.packed, self.sets = PackedRows(), SetLayers()
        self.revisions = 0, 0
        self.variants: dict[Hashable, ViewportLayers] = {}


_caches: WeakKeyDictionary[SceneCache, LayerCache] = resources.weak_cache()


def layers_for(
    scene_cache: SceneCache, space: SpaceView3D, view_layer: ViewLayer, style: ViewportStyle
) -> ViewportLayers:
    cache = _caches.get(scene_cache) or _caches.setdefault(scene_cache, LayerCache())
    revisions = scene_cache.revision, scene_cache.scene_revision
    if cache.revisions != revisions or len(cache.variants) > MOST_VARIANTS:
        cache.revisions, cache.variants = revisions, {}
        cache.packed.update(scene_cache.table)
        cache.sets.update(scene_cache)
    types_shown = tuple(getattr(space, f"show_object_viewport_{name}") for name in PLACER_TYPES)
    active = view_layer.objects.active
    mode = active and active.mode  # Only Object Mode has an outline.
    variant = (style, types_shown, mode, has_own_visibility(space) and space.as_pointer())
    if variant not in cache.variants:
        shown = shown_rows(scene_cache, space, view_layer)
        lines = selection_lines(scene_cache.table, view_layer)
        texels = layered_texels(cache.packed, shown & style.has_exact_objects, lines, style)
        cache.variants[variant] = ViewportLayers(
            {key: ObjectLayer(members) for key, members in texels.items()},
            cache.sets.placed(scene_cache, scene_cache.table, shown, lines, style)
            if scene_cache.sets.by_key
            else {},
            (revisions, variant),
        )
    return cache.variants[variant]
