"""Draws the scene's primitives into arrays, with or without a window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np
from gpu.types import GPUFrameBuffer

from ..blender.cache.rows import SOLID
from ..blender.cache.scene_cache import SceneCache
from ..blender.cache.tracking import scene_cache_of
from ..blender.compat import start_gpu
from ..blender.objects import stored_format as stored
from ..blender.queries.cameras import check_picture
from ..blender.queries.view import View
from ..geometry.arrays import Float32Array, RecordArray
from . import lighting
from .appearance import NO_LINE, ViewportStyle
from .gpu import device
from .gpu.uniforms import view_block
from .objects.layers import layered_texels
from .objects.packing import PackedRows
from .objects.programs import IMAGE_PASS
from .objects.renderer import ObjectLayer, ObjectRenderer
from .sets.layers import SetLayers
from .sets.renderer import SetRenderer

NO_COLOR = (0.0, 0.0, 0.0, 0.0)
NO_NORMAL_DEPTH = (0.0, 0.0, 0.0, np.inf)


@dataclass(frozen=True, eq=False)
class Image:
    """Arrays of (height, width, ...), bottom row first, as in `bpy.types.Image.pixels`."""

    color: Float32Array  # linear RGBA, premultiplied
    normal: Float32Array  # outward, in world space; zero where there is nothing
    depth: Float32Array  # along the camera's axis; infinite where there is nothing


def draw_image(camera: bpy.types.Object, width: int, height: int) -> Image:
    """The visible primitives and sets through a camera, opaque, under the default studio light."""
    check_picture(camera, width, height)
    if bpy.app.background:
        start_gpu()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    scene_cache = scene_cache_of(depsgraph)
    view = View.of_camera(camera, depsgraph, (width, height))
    block = view_block(view)
    lighting.set_default_lights(block)
    color, normal_depth = _draw_objects(scene_cache.table[scene_cache.visible], view, block)
    if scene_cache.sets.by_key:
        set_color, set_normal_depth = _draw_sets(scene_cache, view, block)
        is_nearer = set_normal_depth[..., 3] < normal_depth[..., 3]
        color[is_nearer] = set_color[is_nearer]
        normal_depth[is_nearer] = set_normal_depth[is_nearer]
    return Image(color, normal_depth[..., :3], normal_depth[..., 3])


def _draw_objects(
    table: RecordArray, view: View, block: RecordArray
) -> tuple[Float32Array, Float32Array]:
    table["description"][:, stored.HEADER_ROW, 2] = 0  # No stand-in is drawn here.
    packed, everything = PackedRows(), np.ones(len(table), bool)
    packed.update(_made_opaque(table))
    layers = layered_texels(packed, everything, np.full(len(table), NO_LINE), ViewportStyle())
    if not layers:
        return _filled(view, NO_COLOR), _filled(view, NO_NORMAL_DEPTH)
    (texels,), renderer = layers.values(), ObjectRenderer(block)
    renderer.draw_ids(ObjectLayer(texels))
    color = _drawn(view, NO_COLOR, partial(renderer.shade, IMAGE_PASS, tests_depth=False))
    return color, _drawn(view, NO_NORMAL_DEPTH, renderer.write_normal_depth)


def _draw_sets(
    scene_cache: SceneCache, view: View, block: RecordArray
) -> tuple[Float32Array, Float32Array]:
    layers, renderer = SetLayers(), SetRenderer(view, block)
    layers.update(scene_cache)
    table, lines = _made_opaque(scene_cache.table.copy()), np.full(len(scene_cache.table), NO_LINE)
    placed = layers.placed(scene_cache, table, scene_cache.visible, lines, ViewportStyle())
    opaque = [item._replace(uses_element_alpha=False) for item in placed.get(False, [])]
    renderer.draw_gbuffer(opaque)
    color = _drawn(view, NO_COLOR, partial(renderer.resolve, wants_color=True))
    return color, _drawn(view, NO_NORMAL_DEPTH, partial(renderer.resolve, wants_color=False))


def _made_opaque(table: RecordArray) -> RecordArray:
    table["display"], table["in_front"], table["material"][:, 3] = SOLID, False, 1.0
    return table


def _filled(view: View, background: tuple[float, ...]) -> Float32Array:
    return np.full((*view.size[::-1], 4), background, np.float32)


def _drawn(view: View, background: tuple[float, ...], draw: Callable[[], None]) -> Float32Array:
    texture = device.upload(_filled(view, background))
    target = GPUFrameBuffer(color_slots=texture)
    with device.drawing_into(target):
        draw()
    return device.download(texture)
